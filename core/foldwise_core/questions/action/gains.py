"""Gains and lift: how many of the cases are found among the likeliest rows."""

from __future__ import annotations

from functools import partial

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, Guide, View
from foldwise_core.questions.drawing import (
    Undrawable,
    make_control,
    model_series,
    stack_series,
    viewed_model,
)
from foldwise_core.questions.quality.curves import UNIT, of_sample
from foldwise_core.scoring import curves
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.thresholds.rules import positive_ranking
from foldwise_core.wording import quote


def gains(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    shown = make_control(view, "gains", "Show", {"gains": "Gains", "lift": "Lift"})
    share = np.linspace(0, 1, 101)[int(shown.chosen == "lift") :]
    found = {}
    for name in run.candidates:
        binary = positive_ranking(run.predictions(name), run.scoring)
        curve = binary and run.cached(
            ("gains", name), partial(curves.ranking_curve, binary, "gains")
        )
        if curve:
            found[name] = np.interp(share, curve.x, curve.y)
    positive = quote(run.scoring.positive, 24)
    if not found:
        raise Undrawable(card.note(MetricKey("roc_auc", label=run.scoring.positive)) or "Waiting.")
    told = model if model in found else next(iter(found))
    top = float(np.interp(0.2, share, found[told]))
    lift = {name: y / np.where(share > 0, share, np.nan) for name, y in found.items()}
    pieces = {
        n: {"share of rows": share, "share found": y, "lift": lift[n]} for n, y in found.items()
    }
    as_gains = shown.chosen == "gains"
    return Figure(
        "gains",
        "lines",
        f"{'Cumulative gains' if as_gains else 'Lift'}: {run.target} is {positive}",
        stack_series("model", pieces),
        caption=f"The 20% of {run.noun.many} that {run.title(told)} scores highest hold "
        f"{format_percent(top)} of those that are {positive}: {top / 0.2:.1f} times as many as a "
        f"random 20%.{of_sample(run)}",
        x=Axis("share of rows", f"Share of {run.noun.many} taken, highest scores first", UNIT),
        y=Axis("share found", "Share found", UNIT) if as_gains else Axis("lift", "Times guessing"),
        by="model",
        series=tuple(model_series(run, name, model) for name in found),
        guides=(Guide("Guessing", 0, 1) if as_gains else Guide("Guessing", 1),),
        hover=("model", "share of rows", "share found", "lift"),
        controls=(shown,),
    )
