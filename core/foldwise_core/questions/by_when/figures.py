"""Kaplan-Meier curves by predicted risk, the numbers at risk, and the score across horizons."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, Guide, Series, View
from foldwise_core.format_values import format_amount
from foldwise_core.questions.by_when.risks import risk_levels, scores_by_horizon
from foldwise_core.questions.drawing import Undrawable, model_series, stack_series, viewed_model
from foldwise_core.scoring.format_scores import format_whole
from foldwise_core.study.follow_up import FollowUp
from foldwise_core.wording import shorten

_POINTS = 48  # up to the horizon. A grid, so that no row's own time shows
_FARTHEST = 2  # horizons


def _follow_up(run: Leaderboard) -> FollowUp:
    assert run.study.follow_up is not None
    return run.study.follow_up


def _time_axis(follow_up: FollowUp, last: float | None = None) -> Axis:
    label = f"{follow_up.unit}s".title() if follow_up.unit else shorten(follow_up.column, 30)
    return Axis("time", label, None if last is None else (0, last))


def risk_curves(run: Leaderboard, view: View) -> Figure:
    (model, _), follow_up = viewed_model(run, view), _follow_up(run)
    last = min(follow_up.longest / follow_up.horizon, _FARTHEST)
    grid, pieces, series, few = np.arange(int(last * _POINTS) + 1) / _POINTS, {}, [], []
    marks, counts = np.array([0, 0.5, 1]), []
    for place, level in enumerate(risk_levels(run, model)):
        watched = level.at_risk(grid)
        times = grid[: np.count_nonzero(watched)]
        pieces[level.name] = {
            "time": times * follow_up.horizon,
            "per 100 with the event": 100 * level.incidence(times),
            "still at risk": watched[: len(times)],
        }
        few += [run.people.too_few(level.rows)] * len(times)
        counts.append(f"{level.name.lower()} {', '.join(map(format_whole, level.at_risk(marks)))}")
        series.append(Series(level.name, f"{level.name} risk", place, place))
    moments = ", ".join(format_amount(t * follow_up.horizon) for t in marks)
    method = "Aalen-Johansen" if run.results.recipe.competing else "Kaplan-Meier"
    target = shorten(run.results.recipe.targets[0], 20)
    event = f"{target} is {run.quote_class(follow_up.classes[1], 20)}"
    table = stack_series("predicted risk", pieces)
    return Figure(
        key="risk_curves",
        shape="lines",
        title="What happened, by predicted risk",
        table=table,
        caption=f"{method} curves by the risk from {run.title(model)}: further apart is better. "
        f"Still at risk at {moments}: {'; '.join(counts)}.",
        x=_time_axis(follow_up, grid[-1] * follow_up.horizon),
        y=Axis("per 100 with the event", f"Per 100: {event}"),
        by="predicted risk",
        series=tuple(series),
        guides=(Guide("Horizon", follow_up.horizon, upright=True),),
        hover=tuple(table.columns),
        few_people=np.array(few),
    )


def horizons(run: Leaderboard, view: View) -> Figure:
    (model, card), follow_up = viewed_model(run, view), _follow_up(run)
    if card.predictions.scores is None:
        raise Undrawable("It needs risks or scores, not only predicted classes.")
    rows = run.cached(("horizons", model), lambda: scores_by_horizon(run, model))
    table = pd.DataFrame(rows, columns=["time", "ROC AUC", "low", "high"])
    return Figure(
        key="horizons",
        shape="lines",
        title="ROC AUC at other horizons",
        table=table.assign(model=model),
        caption="How well the same risks tell who has had the event by each time. The band is "
        "the 95% interval.",
        x=_time_axis(follow_up),
        y=Axis("ROC AUC", "ROC AUC"),
        low="low",
        high="high",
        by="model",
        series=(model_series(run, model, model, markers=True),),
        guides=(Guide("Guessing", 0.5),),
        hover=tuple(table.columns),
    )
