"""Whether one run's chosen model is really better than another's."""

from __future__ import annotations

from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.action.format_money import describe_profit, describe_success
from foldwise_core.questions.drawing import Undrawable
from foldwise_core.questions.odds.added_value import added_answer, added_value
from foldwise_core.questions.odds.ratios import has_odds
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import compare_models
from foldwise_core.scoring.format_scores import format_interval, format_p, format_whole
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ProfitModel


def compare_analyses(runs: dict[str, Any], same_data: bool) -> Answer:
    """Two runs by name, on the later one's headline score, with a paired test where it is valid."""
    (first_name, first), (second_name, second) = runs.items()
    if not (isinstance(first, Analysis) and isinstance(second, Analysis)):
        text = "; ".join(f"{name}: {run.overview.score}" for name, run in runs.items())
        return _open("There is no test of the gap", f"{text}.")
    if first.chosen is None or second.chosen is None:
        return _open("They cannot be compared", "One of them has no model with a score.")
    if (first.study.task, first.results.recipe.targets) != (
        second.study.task,
        second.results.recipe.targets,
    ):
        return _open("They cannot be compared", "They predict different things.")
    score, models = second.score, {first_name: first.chosen, second_name: second.chosen}
    cards = {name: runs[name].card(model) for name, model in models.items()}
    if any(isnan(card.value(score)) for card in cards.values()):
        return _open(
            "They cannot be compared", f"{second.score_title} is undefined for one of them."
        )
    text = f"{second.score_title}: " + "; ".join(
        f"{name}, {runs[name].title(model)}, "
        + format_interval(score, cards[name].value(score), *runs[name].interval(model, score))
        for name, model in models.items()
    )
    money = _money(runs)
    if doubtful := [name for name, run in runs.items() if run.serious]:
        return Answer(
            Heading.MODEL,
            "bad",
            f"{doubtful[0]} has a score that cannot be trusted",
            f"{text}. {runs[doubtful[0]].serious[0].seen}",
        )
    if not (same_data and _pair_up(*(card.predictions for card in cards.values()))):
        return _open(
            "No fair test of the gap",
            f"{text}. They were tested on different rows or folds.{money}",
        )
    (pair,) = compare_models(cards, score)
    if isnan(pair.p_value):
        return _open(
            "No fair test of the gap", f"{text}. There is too little to test it on.{money}"
        )
    numbers = {"difference": -pair.difference, "p_value": pair.p_value}
    if not pair.clear and (added := _added_columns(first, second)):
        return replace(added, question=Heading.MODEL, text=f"{added.text} {text}.{money}")
    p_value = format_p(pair.p_value)
    text += f". Both were tested on the same rows and folds ({pair.method} test, {p_value}).{money}"
    if not pair.clear:
        return Answer(Heading.MODEL, "unknown", "Too close to call", text, numbers)
    first_ahead = (pair.difference > 0) == METRICS[score.metric].higher_is_better
    return Answer(
        Heading.MODEL,
        "good",
        f"{first_name if first_ahead else second_name} is clearly better",
        text,
        numbers,
    )


def _added_columns(*runs: Analysis) -> Answer | None:
    """Where one run has the other's inputs and more, a test of two scores is too blunt."""
    small, large = sorted(runs, key=lambda run: len(run.study.inputs))
    added = tuple(name for name in large.study.inputs if name not in small.study.inputs)
    if not (has_odds(large) and set() < set(small.study.inputs) < set(large.study.inputs)):
        return None
    try:
        return added_answer(large, added_value(large, added))
    except Undrawable:
        return None


def _money(runs: dict[str, Analysis]) -> str:
    """What each earns on its tested rows, under the latest amounts that either was given."""
    priced = [(name, run) for name, run in runs.items() if Amounts.of(run.scoring).priced]
    if not priced:
        return ""
    source, given = priced[-1]
    amounts, earnings = Amounts.of(given.scoring), []
    for name, run in runs.items():
        if (profits := ProfitModel.of(run.tested[run.model], given.scoring)) is None:
            return ""
        plan = profits.plan(amounts).model
        among = f"{format_whole(plan.rows)} of {given.noun.count(profits.ranked.rows)}"
        earnings.append(f"{name} {describe_profit(given, plan)} by acting on {among}")
    return f" At the amounts of {source}, if {describe_success(amounts)}: {'; '.join(earnings)}."


def _open(headline: str, text: str) -> Answer:
    return Answer(Heading.MODEL, "unknown", headline, text)


def _pair_up(a: Predictions, b: Predictions) -> bool:
    """Whether both test the same rows, with the same outcomes, in the same folds."""
    first, second = (replace(p, predicted=None, scores=None, points=None).columns() for p in (a, b))
    alike = (a.scheme, a.classes, first.keys()) == (b.scheme, b.classes, second.keys())
    return alike and all(np.array_equal(first[name], second[name]) for name in first)
