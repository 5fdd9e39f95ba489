"""Profit against the number acted on, and accuracy against the share decided automatically."""

from __future__ import annotations

from dataclasses import asdict

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.action.decision import automation, profit_model, ranked_by_confidence
from foldwise_core.questions.action.format_money import describe_profit
from foldwise_core.questions.drawing import Undrawable, stack_series, viewed_model
from foldwise_core.scoring.estimates import design_effect, wilson_ends
from foldwise_core.scoring.format_scores import format_percent, format_rate, format_whole
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ActionPlan
from foldwise_core.wording import pluralise

_POINTS = 120


def profit(run: Analysis, view: View, amounts: Amounts | None = None) -> Figure:
    """Under the run's own amounts, or under others that are being typed."""
    model, _ = viewed_model(run, view)
    amounts, profits = amounts or Amounts.of(run.scoring), profit_model(run, model)
    if profits is None:
        raise Undrawable(
            f"{run.title(model)} says nothing about {run.quote_class(run.scoring.positive)}."
        )
    if not amounts.priced:
        raise Undrawable(
            "Type what it costs to act on one row and what a success is worth, to see how many "
            "rows to act on and what that earns."
        )
    plan, ranked = profits.plan(amounts), profits.ranked
    best = plan.model.rows
    # Far past the peak, the losses would flatten the part that matters.
    peak = (plan.unlimited or plan.model).rows
    last = min(ranked.rows, max(2.5 * peak, 1.2 * (amounts.budget or 0), 0.05 * ranked.rows, 20))
    counts = np.union1d(np.linspace(0, last, _POINTS).round(), [best])
    curve = pd.DataFrame(map(asdict, profits.curve(amounts, counts, near=best)))
    by_chance = counts * ranked.hits / ranked.rows
    pieces = {
        "model": dict(curve.items()),
        "random": {
            "rows": counts,
            "found": by_chance,
            "profit": by_chance * amounts.gain - counts * (amounts.action_cost or 0),
        },
        "best": {"rows": [best], "found": plan.model.found, "profit": plan.model.profit},
    }
    colour = max(run.colour(model), 0)
    pick = "Best in budget" if peak > best else "Best number"
    guides = [Guide("")]
    if amounts.budget is not None and amounts.budget < ranked.rows:
        guides.append(Guide(f"Budget: {amounts.budget:,}", amounts.budget, upright=True))
    return Figure(
        key="profit",
        shape="lines",
        title=f"Profit from acting on {run.quote_class(run.scoring.positive)} rows: "
        f"{run.title(model)}",
        table=stack_series("strategy", pieces),
        caption=_profit_caption(plan),
        x=Axis(
            "rows", f"Rows acted on, of {format_whole(ranked.rows)} tested", (0, last), whole=True
        ),
        y=Axis("profit", "Profit"),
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
    )


def _profit_caption(plan: ActionPlan) -> str:
    band = "The band is the 95% interval."
    if not plan.model.rows:
        return f"It is best to act on nobody. {band}"
    words = (
        f"Acting on {pluralise(plan.model.rows, 'row')} {describe_profit(plan.model, False)}; as "
        f"many at random {describe_profit(plan.random, False)}. {band}"
    )
    if plan.learnt and plan.unlimited is None:
        words += " The dot can lie off the line, as it is judged on rows that did not pick it."
    return words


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
        title=f"Accuracy of the surest rows: {run.title(model)}",
        table=stack_series("line", pieces),
        caption=f"{caption} The band is the 95% interval.",
        x=Axis("share of rows", "Share of rows decided, surest first", (0, 1)),
        y=Axis("accuracy", "Share that are right"),
        low="low",
        high="high",
        by="line",
        series=tuple(series),
        guides=(Guide(f"Wanted: {format_rate(made.wanted)}", made.wanted),),
        hover=("share of rows", "accuracy", "low", "high"),
    )
