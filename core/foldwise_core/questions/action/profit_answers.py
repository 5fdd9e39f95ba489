"""What should I do? The number of rows to act on, what that earns, and what it rests on.

Where the user has a list of new rows, every figure is for that list.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from math import isnan

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Decision, Heading, KeyFigure
from foldwise_core.questions.action.decision import flagged_counts, profit_model, profit_plan
from foldwise_core.questions.action.format_money import (
    describe_profit,
    describe_success,
    format_given,
    format_profit,
)
from foldwise_core.questions.action.new_rows import list_picks
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.questions.trust.guessed_class import class_is_guessed
from foldwise_core.scoring.format_scores import format_percent, format_rate, format_whole
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ActionPlan, Strategy
from foldwise_core.study.rows import parse_numbers
from foldwise_core.wording import join_words


def list_plan(run: Analysis) -> ActionPlan | None:
    """For the rows that the list picks, whichever rule picked them."""
    picks, profits = list_picks(run), profit_model(run, run.model)
    if picks is None or profits is None:
        return None
    amounts = Amounts.of(run.scoring)
    return run.cached("list plan", lambda: profits.plan_for(picks.score, amounts, picks.count))


def decision_table(run: Analysis) -> pd.DataFrame | None:
    """One row for each strategy that the budget allows, and one for any list of new rows."""
    if run.chosen is None or (plan := profit_plan(run, run.chosen)) is None:
        return None
    listed = list_plan(run)
    strategies = {
        "model": plan.model,
        "random": plan.random,
        "everyone": plan.everyone,
        "nobody": Strategy(rows=0, found=0, profit=0, low=0, high=0),
        "list": listed.model if listed else None,
    }
    return pd.DataFrame(
        [{"strategy": name, **asdict(each)} for name, each in strategies.items() if each]
    )


def decision_about(run: Analysis, rows: float, *figures: KeyFigure) -> Decision:
    """The first figure is how many are picked, and from what."""
    picks, profits = list_picks(run), profit_model(run, run.model)
    assert profits is not None
    among = f"of {format_whole(profits.ranked.rows)} tested"
    among = f"of {len(picks.rows):,} on the list" if picks else among
    return Decision(
        title=f"{run.target}: which {run.noun.many} to act on",
        key_figures=(
            KeyFigure(f"{run.noun.heading} to act on", format_whole(rows), among),
            *figures,
        ),
    )


def best_plan(run: Analysis) -> Iterator[Answer]:
    if (past := profit_plan(run, run.model)) is None:
        return
    plan, amounts = list_plan(run) or past, Amounts.of(run.scoring)
    answer = _acting(run, plan, amounts) if plan.model.rows else _not_acting(run, amounts)
    answer = replace(answer, decision=decision_about(run, plan.model.rows, *_money(run, plan)))
    assumptions = tuple(_assumptions(run, amounts))
    if isnan(plan.break_even_rate) or plan.break_even_rate == 0:
        yield replace(answer, assumptions=assumptions)
    else:
        yield answer
        yield replace(_break_even(plan, amounts), assumptions=assumptions)
    if run.scoring.rule != "profit":
        yield from (_own_threshold if plan is past else _own_list)(run, amounts)


def _money(run: Analysis, plan: ActionPlan) -> Iterator[KeyFigure]:
    model, cost = plan.model, run.scoring.action_cost or 0
    if model.rows:
        total, profit, low, high = (
            format_profit(run, x) for x in (model.rows * cost, model.profit, model.low, model.high)
        )
        yield KeyFigure("Cost", total, f"{format_given(run, cost)} each")
        yield KeyFigure("Gain after costs", profit, f"likely {low} to {high}")
        if 0 < plan.break_even_rate <= 1:
            yield KeyFigure(
                "Break-even", format_percent(plan.break_even_rate), "of actions must work"
            )


def _acting(run: Analysis, plan: ActionPlan, amounts: Amounts) -> Answer:
    model, random, everyone, picks = plan.model, plan.random, plan.everyone, list_picks(run)
    top = f"top {run.noun.count(model.rows)}" + (f" in {picks.name}" if picks else "")
    name, works = run.quote_class(run.scoring.positive), describe_success(amounts)
    cost = format_profit(run, model.rows * (amounts.action_cost or 0))
    text = (
        f"{run.target} {'should be' if picks else 'is'} {name} for {'about ' if picks else ''}"
        f"{format_whole(model.found)} of them. If {works}, that {describe_profit(run, model)} "
        f"after costs of {cost}. Picking as many at random {describe_profit(run, random, False)}."
    )
    answer = Answer(
        question=Heading.ACTION,
        level="good",
        headline=f"Act on the {top}, to earn about {format_profit(run, model.profit)}",
        text=text,
        numbers=asdict(model) | {"profit_at_random": random.profit},
        figures=("profit",),
    )
    if everyone is not None and everyone.profit >= model.profit and everyone.profit > 0:
        text = (
            f"If {works}, acting on all {run.noun.count(everyone.rows)} "
            f"{describe_profit(run, everyone)}."
        )
        if model.rows < everyone.rows:
            text += f" Acting on the {top} {describe_profit(run, model, False)}."
        headline = f"The model adds nothing: acting on every {run.noun} earns as much"
        return replace(answer, level="caution", headline=headline, text=text)
    if model.profit <= 0:
        headline = f"Acting on the {top} {'would not pay' if picks else 'did not pay in testing'}"
        return replace(answer, level="bad", headline=headline)
    if model.low <= 0:
        return replace(answer, level="caution", headline=f"Acting on the {top} may not pay")
    # A short list's own luck widens its range, and says nothing about the model.
    past = profit_plan(run, run.model) or plan
    if everyone and past.everyone and past.everyone.profit >= past.model.low:
        more = f"Acting on every {run.noun} {describe_profit(run, everyone, False)}"
        return replace(
            answer, level="caution", text=f"{text} {more}, so the model is no clear gain."
        )
    if past.random.profit >= past.model.low:
        return replace(answer, level="caution", text=f"{text} The model is no clear gain.")
    if (most := plan.unlimited) is not None and most.low > model.profit:
        more = f"{format_whole(most.rows)} would earn {format_profit(run, most.profit)}"
        return replace(answer, text=f"{text} With no budget, {more}.")
    return answer


def _not_acting(run: Analysis, amounts: Amounts) -> Answer:
    picks, many = list_picks(run), run.noun.many
    if amounts.budget == 0:
        text = f"The budget allows no {many}."
    elif amounts.needed_share >= 1:
        text = (
            f"Acting costs {format_given(run, amounts.action_cost)}, and even on a true case it "
            f"brings only {format_profit(run, amounts.gain)} on average."
        )
    elif picks and run.scoring.rule != "profit":
        text = f"Your own threshold picks none in {picks.name}."
    else:
        text = (
            f"Acting pays only where over {per_hundred(amounts.needed_share)} {many} are "
            f"{run.quote_class(run.scoring.positive)}, and the model finds no such {many}"
            + (f" in {picks.name}." if picks else ".")
        )
    return Answer(
        question=Heading.ACTION,
        level="caution",
        headline=f"Act on no {many} at these amounts",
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
        in_brief=1.5 * needed > assumed,  # it is among the key figures
    )


def _own_threshold(run: Analysis, amounts: Amounts) -> Iterator[Answer]:
    """Where the rows that are flagged are not those of the plan."""
    c = flagged_counts(run, run.model)
    if c is None or run.scoring.prevalence is not None:
        return
    rows = float(c.tp + c.fp)
    profit = amounts.profit(rows, float(c.tp))
    over = amounts.budget is not None and rows > amounts.budget
    yield Answer(
        question=Heading.ACTION,
        level="caution",
        headline=f"Your own threshold picks {run.noun.count(rows)}",
        text=f"If {describe_success(amounts)}, that {'loses' if profit < 0 else 'earns'} "
        f"{format_profit(run, abs(profit))}{', and is over the budget' if over else ''}. New "
        f'{run.noun.many} follow it, unless you choose "The most profit" under Threshold.',
        numbers={"rows": rows, "profit": profit},
        figures=("threshold",),
    )


def _own_list(run: Analysis, amounts: Amounts) -> Iterator[Answer]:
    """Where the user's own threshold cuts the list in another place than the amounts would."""
    picks, profits = list_picks(run), profit_model(run, run.model)
    assert picks is not None and profits is not None
    best = profits.plan_for(picks.score, amounts).model
    over = amounts.budget is not None and picks.count > amounts.budget
    if best.rows != picks.count:
        yield Answer(
            question=Heading.ACTION,
            level="caution",
            headline=f"The list follows your own threshold{', over the budget' if over else ''}",
            text=f"Going by the amounts it would take {run.noun.count(best.rows)}, which "
            f"{describe_profit(run, best, False)} if {describe_success(amounts)}.",
            numbers={"rows": best.rows, "profit": best.profit},
            figures=("profit",),
        )


def _assumptions(run: Analysis, amounts: Amounts) -> Iterator[str]:
    profits, picks = profit_model(run, run.model), list_picks(run)
    assert profits is not None
    name, ranked = run.quote_class(run.scoring.positive), profits.ranked
    given = [
        f"acting on {run.noun.any} costs {format_given(run, amounts.action_cost)}",
        f"a success is worth {format_given(run, amounts.success_value)}",
        "it works every time"
        if amounts.success_rate == 1
        else f"it works {format_rate(amounts.success_rate)} of the time",
    ]
    if amounts.budget is not None:
        given.append(f"the budget is {run.noun.count(amounts.budget)}")
    yield f"This assumes that {join_words(given)}."
    if picks:
        yield like_the_past(run)
    else:
        as_tested = run.scoring.prevalence is None and not run.results.recipe.weight
        like = "those tested" if as_tested else "the real world's"
        yield (
            f"The figures are for {run.noun.count(ranked.rows)} like {like}, where "
            f"{per_hundred(ranked.hits / ranked.rows)} are {name}."
        )
        if weight := run.results.recipe.weight:
            weights = parse_numbers(run.study.table[weight], "sampling weights")[run.study.rows]
            counts = run.study.design.take(run.study.rows).counts
            if (
                total := float(np.sum(weights * (1 if counts is None else counts)))
            ) >= 2 * ranked.rows:
                yield (
                    f"The weights add up to {format_whole(total)}. For that many, multiply the "
                    f"figures by {total / ranked.rows:,.1f}."
                )
    if class_is_guessed(run):
        yield f"That {name} is the class to act on is only a guess."


def like_the_past(run: Analysis) -> str:
    return f"{run.noun.heading} on the list are taken to behave like past ones that scored alike."
