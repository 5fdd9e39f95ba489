"""Subgroup discovery: rules of a few conditions, found on half of the rows, checked on the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.figure import Figure, View
from foldwise_core.questions.drawing import Undrawable
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.scoring.estimates import estimate_mean
from foldwise_core.scoring.format_scores import format_number
from foldwise_core.scoring.groups.conditions import ColumnConditions, conditions_on
from foldwise_core.scoring.real_share import class_weights
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words

_MOST_CONDITIONS, _BEAM = 3, 4
_SIDES = (1, 1, 1, -1)  # three rules for where the outcome is high, and one for where it is low
_MOST_COLUMNS, _MOST_SEARCHED = 100, 20_000
_FEWEST_ROWS, _LEAST_SHARE = 20, 0.02  # of a rule, in each half
_LEAST_Z = 3  # by which each condition must sharpen the rule
_SIZE_POWER = 0.35  # a rule's merit is its gap from the average times its size to this power


@dataclass(frozen=True)
class SimpleRule:
    words: str
    size: int  # among all the rows
    checked: int  # those of them that had no part in finding it
    value: float  # their rate or mean, with its 95% interval
    low: float
    high: float
    overall: float  # of all the rows that had no part


Chosen = frozenset[tuple[int, int]]  # the column and the condition of each part of a rule


def best_rule(columns: Sequence[ColumnConditions], y: np.ndarray, start: np.ndarray) -> Chosen:
    """Beam search among the rows of `start` for where `y`, which is centred, is highest."""
    spread, fewest = y[start > 0].std(), max(_FEWEST_ROWS, _LEAST_SHARE * start.sum())
    merits: dict[Chosen, float] = {frozenset(): 0.0}
    beam: list[Chosen] = [frozenset()]
    for _ in range(_MOST_CONDITIONS if spread else 0):
        grown: dict[Chosen, float] = {}
        for chosen in beam:
            inside = start * _meeting(columns, chosen)
            rows, weighted, used = inside.sum(), inside * y, {at for at, _ in chosen}
            for at, column in enumerate(columns):
                size, total = column.totals(inside), column.totals(weighted)
                usable = (size >= fewest) & (size < rows) & (at not in used)
                error = spread * np.sqrt(size * (1 - size / rows))
                usable &= total - size * weighted.sum() / rows >= _LEAST_Z * error
                merit = np.where(usable, total / np.maximum(size, 1) ** (1 - _SIZE_POWER), 0)
                if merit.max(initial=0) > 1.02 * merits[chosen]:
                    grown[chosen | {(at, int(merit.argmax()))}] = merit.max()
        merits |= grown
        beam = sorted(grown, key=lambda rule: -grown[rule])[:_BEAM]
    return max(merits, key=merits.__getitem__)


def _meeting(columns: Sequence[ColumnConditions], chosen: Chosen) -> np.ndarray:
    met = np.ones(len(columns[0].band), dtype=bool)
    for at, condition in chosen:
        met &= columns[at].met(condition)
    return met


def _finding_half(design: Design, rows: int) -> np.ndarray:
    """Half of the subjects, or else the earlier half of dated rows, or else any half."""
    random = np.random.default_rng(0)
    if design.subjects is not None:
        subject = pd.factorize(design.subjects)[0]
        return random.permutation(subject.max() + 1)[subject] % 2 == 0
    if design.times is not None:
        return np.asarray(design.times <= np.median(design.times))
    return random.permutation(rows) % 2 == 0


def simple_rules(run: Analysis) -> tuple[SimpleRule, ...]:
    """About the data, and so the same for every model. Only those that hold when checked."""
    return run.cached("simple rules", lambda: tuple(_find(run)))


def _find(run: Analysis) -> Iterator[SimpleRule]:
    study, rows = run.study, run.study.rows
    if study.actual is None or study.design.is_counted or len(rows) < 4 * _FEWEST_ROWS:
        return
    if len(rows) > _MOST_SEARCHED:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_SEARCHED, replace=False))
    rows, design = study.with_outcome(rows)
    y = study.actual[rows]
    if study.task is Task.CLASSIFICATION:
        y = y == study.classes.index(str(run.scoring.positive))
        if real := run.scoring.prevalence:
            design = design.with_sampling(np.where(y, *class_weights(y, design, real)))
    weight = design.weights(len(rows))
    found = (conditions_on(study.table[name], rows) for name in study.inputs[:_MOST_COLUMNS])
    if not (columns := [each for each in found if each]):
        return
    finding = _finding_half(design, len(rows))
    left, overall = finding * 1.0, float(estimate_mean(y, design, ~finding * weight).value[0])
    for side in _SIDES:
        start = left if side > 0 else finding * 1.0
        if not (chosen := best_rule(columns, side * (y - y[finding].mean()), start)):
            continue
        met = _meeting(columns, chosen)
        left, checked = left * ~met, met & ~finding  # the next rule is about other rows
        seen = estimate_mean(y[checked], design.take(checked))
        holds = seen.low[0] > overall if side > 0 else seen.high[0] < overall
        if holds and checked.sum() >= _FEWEST_ROWS and not run.people.too_few(rows[checked]):
            yield SimpleRule(
                words=join_words(columns[at].words[each] for at, each in sorted(chosen)),
                size=round(np.average(met, weights=weight) * len(study.rows)),
                checked=int(checked.sum()),
                value=float(seen.value[0]),
                low=float(seen.low[0]),
                high=float(seen.high[0]),
                overall=overall,
            )


def _values(run: Analysis, rule: SimpleRule) -> list[str]:
    """The rule's and the overall one, with enough digits to tell them apart."""
    if run.study.task.has_classes:
        return [per_hundred(rule.value), per_hundred(rule.overall)]
    digits = 2 + max(1, int(np.log10(abs(rule.value) / abs(rule.value - rule.overall) + 1)))
    return [run.money(format_number(value, digits)) for value in (rule.value, rule.overall)]


def _outcome(run: Analysis) -> str:
    if run.study.task.has_classes:
        return f"{run.target} is {run.quote_class(run.scoring.positive)} for"
    return f"{run.target} averages"


def first_rule(run: Analysis) -> Iterator[Answer]:
    for rule in simple_rules(run)[:1]:
        about = "about " if len(run.study.rows) > _MOST_SEARCHED else ""
        value, overall = _values(run, rule)
        yield Answer(
            question=Heading.WHY,
            level="caution" if run.serious else "unknown",
            headline=f"Where {rule.words}, {_outcome(run)} {value}",
            text=f"That is {about}{run.noun.count(rule.size)}. Overall it is "
            f"{overall}. Both figures are from {run.noun.many} that had no part "
            f"in finding the rule.{' The serious problem may undo it.' if run.serious else ''}",
            numbers={"rows": rule.size, "value": rule.value, "low": rule.low, "high": rule.high},
            figures=("simple_rules",),
        )


def rules_figure(run: Analysis, view: View) -> Figure:
    if not (rules := simple_rules(run)):
        raise Undrawable("No rule of up to three conditions held when it was checked.")
    measure = "Rate" if run.study.task.has_classes else "Mean"
    table = pd.DataFrame(
        [(r.words, r.size, r.value, r.low, r.high, r.checked) for r in rules],
        columns=["Rule", "Size", measure, "Low", "High", "Checked on"],
    )
    searched = f"the {run.noun.many}"
    if len(run.study.rows) > _MOST_SEARCHED:
        searched = f"{run.noun.count(_MOST_SEARCHED)} drawn at random"
    return Figure(
        key="simple_rules",
        shape="table",
        title=f"Simple rules for {run.target}",
        table=table,
        caption=f"Each rule was found on half of {searched}, and measured on the other "
        f"half, where {_outcome(run)} {_values(run, rules[0])[1]} overall. Rules can overlap.",
        percents=("Rate", "Low", "High") if run.study.task.has_classes else (),
        tips={
            "Size": f"How many {run.noun.many} meet the rule.",
            "Low": "The low end of the 95% interval.",
            "High": "The high end of the 95% interval.",
            "Checked on": "How many of them had no part in finding it.",
        },
    )
