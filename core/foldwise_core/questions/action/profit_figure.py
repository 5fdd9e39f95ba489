"""Profit against the number acted on: of the user's list, or of the tested rows."""

from __future__ import annotations

from dataclasses import asdict

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.action.decision import profit_model
from foldwise_core.questions.action.format_money import describe_profit, describe_success
from foldwise_core.questions.action.new_rows import list_picks
from foldwise_core.questions.drawing import (
    Undrawable,
    make_control,
    stack_series,
    viewed_model,
)
from foldwise_core.scoring.format_scores import format_whole
from foldwise_core.scoring.primary_metric import lacks_real_share
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ActionPlan

_POINTS, _POINTS_OF_A_LIST = 120, 30


def profit(run: Analysis, view: View, amounts: Amounts | None = None) -> Figure:
    """Under the run's own amounts, or under others that are being typed."""
    model, _ = viewed_model(run, view)
    amounts, profits = amounts or Amounts.of(run.scoring), profit_model(run, model)
    name, noun = run.quote_class(run.scoring.positive), run.noun
    if profits is None:
        raise Undrawable(f"{run.title(model)} says nothing about {name}.")
    if lacks_real_share(run.study):
        raise Undrawable("Give the real share, a cost and a value, to see what acting earns.")
    if not amounts.priced:
        raise Undrawable(
            f"Type what it costs to act on one {noun} and what a success is worth, to see how many "
            f"{noun.many} to act on and what that earns."
        )
    picks = list_picks(run) if model == run.chosen else None
    choices = {"list": picks.name if picks else "", "tested": f"The tested {noun.many}"}
    control = make_control(view, "profit_of", "For", choices)
    listed = picks if control.chosen == "list" else None
    if listed:
        scores = np.sort(listed.score)[::-1]
        plan, everyone = profits.plan_for(scores, amounts), profits.on_new_rows(scores, amounts)
        rows, hits, among = everyone.rows, everyone.found, f"in {listed.name}"
    else:
        plan = profits.plan(amounts)
        rows, hits, among = profits.ranked.rows, profits.ranked.hits, "tested"
    best = plan.model.rows
    # Far past the peak, the losses would flatten the part that matters.
    peak = (plan.unlimited or plan.model).rows
    last = min(rows, max(2.5 * peak, 1.2 * (amounts.budget or 0), 0.05 * rows, 20))
    points = np.linspace(0, last, _POINTS_OF_A_LIST if listed else _POINTS)
    counts = np.union1d(points.round(), [best])
    if listed:
        curve = [profits.on_new_rows(scores[: int(count)], amounts) for count in counts]
    else:
        curve = profits.curve(amounts, counts, near=best)
    by_chance = counts * hits / rows
    pieces = {
        "model": dict(pd.DataFrame(map(asdict, curve)).items()),
        "random": {
            "rows": counts,
            "found": by_chance,
            "profit": by_chance * amounts.gain - counts * (amounts.action_cost or 0),
        },
        "best": {"rows": [best], "found": plan.model.found, "profit": plan.model.profit},
    }
    colour = max(run.colour(model), 0)
    pick = "The plan, in budget" if peak > best else "The plan"
    guides = [Guide("")]
    if amounts.budget is not None and amounts.budget < rows:
        guides.append(Guide(f"Budget: {amounts.budget:,}", amounts.budget, upright=True))
    return Figure(
        key="profit",
        shape="lines",
        title=f"Profit by the number of {noun.many} acted on: {run.title(model)}",
        table=stack_series("strategy", pieces),
        caption=_caption(run, plan, amounts),
        x=Axis(
            "rows",
            f"{noun.heading} acted on, of {format_whole(rows)} {among}",
            (0, last),
            whole=True,
        ),
        y=Axis("profit", f"Profit ({run.currency})" if run.currency else "Profit"),
        low="low",
        high="high",
        by="strategy",
        series=(
            Series("model", "Likeliest first", colour, strong=True),
            Series("random", "Picked at random", NEUTRAL),
            Series("best", f"{pick}: {format_whole(best)}", colour + 1, strong=True),
        ),
        guides=tuple(guides),
        hover=("strategy", "rows", "found", "profit", "low", "high"),
        controls=(control,) if picks else (),
    )


def _caption(run: Analysis, plan: ActionPlan, amounts: Amounts) -> str:
    band = "The band is the 95% interval."
    if not plan.model.rows:
        return f"It is best to act on nobody. {band}"
    words = (
        f"If {describe_success(amounts)}, acting on {run.noun.count(plan.model.rows)} "
        f"{describe_profit(run, plan.model, False)}; as many at random "
        f"{describe_profit(run, plan.random, False)}. {band}"
    )
    if plan.learnt and plan.unlimited is None:
        words += " The dot can lie off the line, as it is judged on rows that did not pick it."
    return words
