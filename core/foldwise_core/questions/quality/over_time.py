"""Actual and predicted numbers in time order."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.questions.drawing import stack_series, unused_name, viewed_model
from foldwise_core.recipe import LAST_VALUE
from foldwise_core.scoring.format_scores import format_number
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.scoring.resampling import dense_rank

_MOST_POINTS = 1_000


def has_time(run: Analysis) -> bool:
    return run.study.design.times is not None or run.results.recipe.split == "time"


def over_time(run: Analysis, view: View) -> Figure:
    model, card = viewed_model(run, view)
    study, p = run.study, card.predictions
    moment = dense_rank(p.row if study.design.times is None else study.design.times[p.row])
    point = moment // (moment.max() // _MOST_POINTS + 1)
    order = np.argsort(moment, kind="stable")
    first_rows = p.row[order[np.flatnonzero(np.diff(point[order], prepend=-1))]]
    x, when = _time_axis(run, first_rows)
    weight = p.weights
    actual = unused_name("actual", [model])
    pieces = {
        name: {x.column: when, "value": np.bincount(point, weight * y) / np.bincount(point, weight)}
        for name, y in ((actual, get_y_true(p)), (model, get_y_pred(p)))
    }
    caption = "A prediction that trails the actual line is only following it."
    if LAST_VALUE in run.tested and model != LAST_VALUE:
        own, rival = (
            format_number(run.card(n).value(MetricKey("mae"))) for n in (model, LAST_VALUE)
        )
        caption = (
            f"It is off by {own} on average, and repeating the last value by {rival}. {caption}"
        )
    if len(first_rows) < card.cases:
        caption += " Each point is the average of several rows."
    return Figure(
        key="over_time",
        shape="lines",
        title=f"Actual and predicted over time: {run.title(model)}",
        table=stack_series("line", pieces),
        caption=caption,
        x=x,
        y=Axis("value", run.target),
        by="line",
        series=(
            Series(actual, "Actual", NEUTRAL),
            Series(model, run.title(model), run.colour(model)),
        ),
        hover=("line", x.column, "value"),
    )


def _time_axis(run: Analysis, rows: np.ndarray) -> tuple[Axis, np.ndarray]:
    study, name = run.study, run.results.recipe.time
    if name is None or study.design.times is None:
        return Axis("when", "Row of the file", whole=True), study.row_numbers(rows)
    values = study.table[name].values
    if values.dtype == "category":
        return Axis("when", f"Place in the order of {name}", whole=True), study.design.times[
            rows
        ] + 1
    return Axis("when", name, dates=values.dtype.kind == "M"), values.to_numpy()[rows]
