"""Accuracy against the share decided automatically."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import Axis, Figure, Guide, Series, View
from foldwise_core.questions.action.decision import automation, ranked_by_confidence
from foldwise_core.questions.drawing import Undrawable, stack_series, viewed_model
from foldwise_core.scoring.estimates import design_effect, wilson_ends
from foldwise_core.scoring.format_scores import format_percent, format_rate


def sure_rows(run: Analysis, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    ranked, made = ranked_by_confidence(run, model), automation(run, model)
    if ranked is None:
        raise Undrawable("This needs a score for every class, to tell which rows are sure.")
    if made is None:
        raise Undrawable(
            "Type the accuracy that you want, to see how many rows the model can decide alone."
        )
    # The band of the first few rows would dwarf the rest.
    first = min(max(0.02 * ranked.rows, 30), ranked.rows / 3)
    counts = np.unique(np.ceil(np.linspace(first, ranked.rows, 50) - 1e-9))
    accuracy = ranked.hits_in_top(counts) / counts
    low, high = wilson_ends(
        accuracy, counts / design_effect(ranked.hit, ranked.design, ranked.weight)
    )
    line = {"share of rows": counts / ranked.rows, "accuracy": accuracy, "low": low, "high": high}
    pieces: dict[str, dict[str, object]] = {"model": dict(line)}
    colour = max(run.colour(model), 0)
    series = [Series("model", "Surest first", colour, strong=True)]
    caption = "No share of the rows is dependably right as often as you want."
    if made.decided:
        share = made.decided / made.rows
        pieces["automatic"] = {"share of rows": [share], "accuracy": made.accuracy}
        series.append(
            Series("automatic", f"Automatic: {format_percent(share)}", colour + 1, strong=True)
        )
        caption = f"The surest {format_percent(share)} are decided automatically"
        if (accuracy[counts > made.decided] >= made.wanted).any():
            caption += ". More reach the accuracy here, but with no margin for luck"
        caption += "."
    return Figure(
        key="sure_rows",
        shape="lines",
        title=f"Accuracy of the surest {run.noun.many}: {run.title(model)}",
        table=stack_series("line", pieces),
        caption=f"{caption} The band is the 95% interval.",
        x=Axis("share of rows", f"Share of {run.noun.many} decided, surest first", (0, 1)),
        y=Axis("accuracy", "Share that are right"),
        low="low",
        high="high",
        by="line",
        series=tuple(series),
        guides=(Guide(f"Wanted: {format_rate(made.wanted)}", made.wanted),),
        hover=("share of rows", "accuracy", "low", "high"),
    )
