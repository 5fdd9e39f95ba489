"""What should I do? The number of rows to act on, what that earns, and what it rests on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from math import isnan

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.action.decision import flagged_counts, profit_model, profit_plan
from foldwise_core.questions.action.format_money import (
    describe_profit,
    format_amount,
    format_profit,
)
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.questions.trust.guessed_class import class_is_guessed
from foldwise_core.scoring.format_scores import format_percent, format_rate, format_whole
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ActionPlan
from foldwise_core.wording import join_words, pluralise


def best_plan(run: Analysis) -> Iterator[Answer]:
    if (plan := profit_plan(run, run.model)) is None:
        return
    amounts, assumptions = Amounts.of(run.scoring), tuple(_assumptions(run))
    answer = _acting(run, plan) if plan.model.rows else _not_acting(run, amounts)
    if isnan(plan.break_even_rate) or plan.break_even_rate == 0:
        yield replace(answer, assumptions=assumptions)
    else:
        yield answer
        yield replace(_break_even(plan, amounts), assumptions=assumptions)
    yield from _own_threshold(run, plan, amounts)


def _acting(run: Analysis, plan: ActionPlan) -> Answer:
    model, random, everyone = plan.model, plan.random, plan.everyone
    rows, name = pluralise(model.rows, "row"), run.quote_class(run.scoring.positive)
    text = (
        f"They hold {format_whole(model.found)} {name} rows, and acting on them "
        f"{describe_profit(model)}. As many at random {describe_profit(random, False)}."
    )
    answer = Answer(
        question=Heading.ACTION,
        level="good",
        headline=f"Act on the top {rows}, to earn about {format_profit(model.profit)}",
        text=text,
        numbers=asdict(model) | {"profit_at_random": random.profit},
        figures=("profit",),
    )
    if everyone is not None and everyone.profit >= model.profit and everyone.profit > 0:
        text = f"Acting on all {format_whole(everyone.rows)} rows {describe_profit(everyone)}."
        if model.rows < everyone.rows:
            text += f" Acting on its top {rows} {describe_profit(model, False)}."
        headline = "The model adds nothing: acting on every row earns as much"
        return replace(answer, level="caution", headline=headline, text=text)
    if model.profit <= 0:
        return replace(
            answer, level="bad", headline=f"Acting on the top {rows} did not pay in testing"
        )
    if model.low <= 0:
        return replace(answer, level="caution", headline=f"Acting on the top {rows} may not pay")
    if everyone is not None and everyone.profit >= model.low:
        more = f" Acting on every row {describe_profit(everyone, False)}, nearly as much."
        return replace(answer, level="caution", text=text + more)
    if random.profit >= model.low:
        return replace(answer, level="caution", text=f"{text} The model is no clear gain.")
    if plan.unlimited is not None and plan.unlimited.low > model.profit:
        most = plan.unlimited
        more = (
            f" With no budget, {format_whole(most.rows)} would earn {format_profit(most.profit)}."
        )
        return replace(answer, text=text + more)
    return answer


def _not_acting(run: Analysis, amounts: Amounts) -> Answer:
    if amounts.budget == 0:
        text = "The budget allows no rows."
    elif amounts.needed_share >= 1:
        text = (
            f"Acting costs {format_amount(amounts.action_cost or 0)}, and even on a true case it "
            f"brings only {format_profit(amounts.gain)} on average."
        )
    else:
        text = (
            f"Acting pays only where over {per_hundred(amounts.needed_share)} rows are "
            f"{run.quote_class(run.scoring.positive)}, and the model finds no such rows."
        )
    return Answer(
        question=Heading.ACTION,
        level="caution",
        headline="Act on no rows at these amounts",
        text=text,
        numbers={"rows": 0, "profit": 0},
        figures=("profit",),
    )


def _break_even(plan: ActionPlan, amounts: Amounts) -> Answer:
    needed, assumed = plan.break_even_rate, amounts.success_rate
    headline = f"It breaks even if acting works {format_percent(needed)} of the time"
    return Answer(
        question=Heading.ACTION,
        level="good" if 1.5 * needed <= assumed else "caution" if needed < assumed else "bad",
        headline=headline if needed <= 1 else "It would lose even if acting always worked",
        numbers={"break_even_rate": needed, "success_rate": assumed},
        figures=("profit",),
    )


def _own_threshold(run: Analysis, plan: ActionPlan, amounts: Amounts) -> Iterator[Answer]:
    """Where the rows that are flagged are not those of the plan."""
    c = flagged_counts(run, run.model)
    if run.scoring.rule == "profit" or c is None or run.scoring.prevalence is not None:
        return
    rows = float(c.tp + c.fp)
    profit = amounts.profit(rows, float(c.tp))
    over = amounts.budget is not None and rows > amounts.budget
    yield Answer(
        question=Heading.ACTION,
        level="caution",
        headline=f"Your own threshold flags {pluralise(rows, 'row')}",
        text=f"That {'loses' if profit < 0 else 'earns'} {format_profit(abs(profit))}"
        f"{', and is over the budget' if over else ''}. New rows follow it, unless you choose "
        '"The most profit" under Threshold.',
        numbers={"rows": rows, "profit": profit},
        figures=("threshold",),
    )


def _assumptions(run: Analysis) -> Iterator[str]:
    amounts, profits = Amounts.of(run.scoring), profit_model(run, run.model)
    assert profits is not None
    name, ranked = run.quote_class(run.scoring.positive), profits.ranked
    given = [
        f"acting on a row costs {format_amount(amounts.action_cost or 0)}",
        f"a success is worth {format_amount(amounts.success_value or 0)}",
        f"it works {format_rate(amounts.success_rate)} of the time",
    ]
    if amounts.budget is not None:
        given.append(f"the budget is {pluralise(amounts.budget, 'row')}")
    yield f"This assumes that {join_words(given)}."
    like = "those tested" if run.scoring.prevalence is None else "the real world's"
    yield (
        f"The figures are for {pluralise(ranked.rows, 'row')} like {like}, where "
        f"{per_hundred(ranked.hits / ranked.rows)} are {name}."
    )
    if class_is_guessed(run):
        yield f"That {name} is the class to act on is only a guess."
