"""How far predicted numbers lie from the actual ones."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import MOST_DOTS, first_pass, sample_indices, viewed_model
from foldwise_core.scoring.format_scores import axis_title, format_number, format_percent
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true

_ERROR = "Predicted minus actual"
_ALWAYS_DRAWN = 30  # the largest errors


def predicted_actual(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    p, indices = card.predictions, first_pass(card)
    error, thinning = get_y_pred(p) - get_y_true(p), ""
    if len(indices) > MOST_DOTS:
        worst = indices[np.argpartition(-np.abs(error[indices]), _ALWAYS_DRAWN)[:_ALWAYS_DRAWN]]
        thinning = f" Drawn: {MOST_DOTS:,} of the {len(indices):,} rows, and the worst."
        indices = np.union1d(sample_indices(indices), worst)
    table = {
        "row": run.study.row_numbers(p.row[indices]),
        "model": model,
        "actual": get_y_true(p)[indices],
        "predicted": get_y_pred(p)[indices],
        "error": error[indices],
    }
    return Figure(
        "predicted_actual",
        "points",
        f"Predicted against actual: {run.title(model)}",
        pd.DataFrame(table),
        caption=f"Each dot is a row; one above the line was predicted too high.{thinning}",
        x=Axis("actual", axis_title("Actual", run.target)),
        y=Axis("predicted", "Predicted"),
        by="model",
        series=(Series(model, colour=run.colour(model)),),
        guides=(Guide("Perfect", 0, 1),),
        hover=("row", "actual", "predicted", "error"),
        pickable=True,
    )


def residuals(run: Leaderboard, view: View) -> Figure:
    dots = predicted_actual(run, view)
    return replace(
        dots,
        key="residuals",
        title=f"Residuals: {run.title(viewed_model(run, view)[0])}",
        caption="A curve is a pattern that it missed; a funnel means that errors grow with the "
        "prediction. An even cloud shows neither, but errors may still be large.",
        x=Axis("predicted", axis_title("Predicted", run.target)),
        y=Axis("error", "Error"),
        guides=(Guide("No error"),),
    )


def error_distribution(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    p = card.predictions
    error = get_y_pred(p) - get_y_true(p)
    shares = [0.002, 0.05, 0.95, 0.998]
    first, low, high, last = np.quantile(
        error, shares, weights=p.design.row_weights, method="inverted_cdf"
    )
    # The end bars take in the few errors beyond them, which would squeeze the rest into one bar.
    counts, edges = np.histogram(
        np.clip(error, first, last),
        int(np.clip(np.sqrt(len(p)), 5, 40)),
        weights=p.design.row_weights,
    )
    table = {"model": model, "error": (edges[1:] + edges[:-1]) / 2, "rows": counts / card.passes}
    return Figure(
        "error_distribution",
        "bars",
        f"Errors: {run.title(model)}",
        pd.DataFrame(table),
        caption=f"Nine in ten errors lie between {format_number(low)} and {format_number(high)}, "
        f"and {format_percent(np.average(error > 0, weights=p.design.row_weights))} of predictions "
        "are too high.",
        x=Axis("error", f"{_ERROR} {run.target}"),
        y=Axis("rows", "Rows"),
        by="model",
        series=(Series(model, colour=run.colour(model)),),
        guides=(Guide("No error", upright=True),),
        hover=("error", "rows"),
    )
