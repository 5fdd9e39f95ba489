"""Inputs that give the answer away.

Every column gets one cheap, optimistic look. The few that pass are then tested on held-out rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import (
    FOLDS,
    CheckContext,
    column_values,
    is_coded,
    quote_whole,
    rank_transform,
)
from foldwise_core.design.leaks import multi_column
from foldwise_core.design.leaks import single_column as single
from foldwise_core.design.leaks.codes import answer_in_code
from foldwise_core.design.leaks.lags import TargetHistory
from foldwise_core.design.leaks.spelt_out import spelt_out
from foldwise_core.findings import Finding, Level
from foldwise_core.wording import join_words, quote

LEAK = 0.98
_FEWEST_ROWS = 20
_MOST_TESTED = 30
_WHY = (
    "That is typical of something recorded after the outcome or worked out from it. A model will "
    "lean on it, and fail where it is not known yet."
)


@dataclass(frozen=True, eq=False)
class ClassSample:
    """The rows on which leaks of a class are tested. `y` counts places in `classes`."""

    rows: np.ndarray
    y: np.ndarray
    folds: np.ndarray
    classes: list[str]


def _finding(
    names: list[str], seen: str, evidence: str = "", level: Level = "serious", examples: str = ""
) -> Finding:
    advice = (
        "Leave it out, unless it is really known before the outcome."
        if len(names) == 1
        else "Leave them out, unless all are really known before the outcome."
    )
    return Finding(
        "leak", level, seen, _WHY, advice, names[0], leave_out(names), examples, evidence
    )


def _accuracy(score: float) -> str:
    return f"On held-out rows, that has a balanced accuracy of {_percent(score)}."


def _variation(score: float) -> str:
    return f"On held-out rows, that explains {_percent(score)} of the variation."


def _percent(share: float) -> str:
    return f"{np.floor(share * 1000 + 1e-9) / 10:g}%"


def _suspects(context: CheckContext) -> list[Column]:
    if len(context.rows) < _FEWEST_ROWS:
        return []
    aside = {*context.explained, *context.recipe.known}
    return [column for column in context.inputs if column.name not in aside]


def _coarse(column: Column, values: np.ndarray, bins: int) -> np.ndarray:
    """Levels for the first look. Of words that hardly repeat, only being missing can be learnt."""
    if not is_coded(column):
        return single.binned(single.filled(values), bins)
    level = single.levels(single.filled(values))
    return np.where(np.bincount(level)[level] > 1, level + 1, 0) if level.max() > bins else level


def _by_promise(
    columns: list[Column], look: Callable[[Column], float]
) -> list[tuple[float, Column]]:
    return sorted(((look(column), column) for column in columns), key=lambda pair: -pair[0])


def class_score(column: Column, values: np.ndarray, y: np.ndarray, folds: np.ndarray) -> float:
    """The held-out balanced accuracy of one column."""
    values = single.filled(values)
    level = single.levels(values)
    score = single.class_by_level(level, y, folds) if is_coded(column) or level.max() < 50 else 0.0
    return score if is_coded(column) else max(score, single.class_by_range(values, y, folds))


def _could_be_luck(y: np.ndarray, tries: int) -> bool:
    """Among many columns and few rows, one will split the classes by chance."""
    counts = np.bincount(y)
    return bool(-(counts * np.log(counts / len(y))).sum() < 9 + np.log(max(tries, 1)))


def class_sample(context: CheckContext, tries: int) -> ClassSample | None:
    """None if the rows are too few to tell a leak from the luckiest of so many columns."""
    study = context.study
    assert study.actual is not None
    answers = study.actual[context.sample]
    enough = np.bincount(answers)[answers] >= FOLDS  # a class of two rows must not hide a leak
    places, y = np.unique(answers[enough], return_inverse=True)
    if not tries or len(places) < 2 or _could_be_luck(y, tries):
        return None
    return ClassSample(
        rows=context.sample[enough],
        y=y,
        folds=context.folds[enough],
        classes=[study.classes[place] for place in places],
    )


def rank_by_promise(columns: list[Column], sample: ClassSample) -> list[tuple[float, Column]]:
    """Each column's balanced accuracy on the rows that it was fitted to, best first."""
    classes = len(sample.classes)
    bins = max(min(len(sample.y) // 6, 64), 3 * classes)

    def look(column: Column) -> float:
        level = _coarse(column, column_values(column, sample.rows), bins)
        shares = single.class_shares(level, sample.y, level.max() + 1, classes)
        return shares.max(axis=1).sum() / classes

    return _by_promise(columns, look)


def class_leaks(context: CheckContext) -> Iterator[Finding]:
    columns = _suspects(context)
    if (sample := class_sample(context, len(columns))) is None:
        return
    rows, y, folds = sample.rows, sample.y, sample.folds
    target, ranking = quote(context.recipe.targets[0]), rank_by_promise(columns, sample)
    history = TargetHistory(context)
    yield from _by_codes(context, sample, target)
    for promise, column in ranking[:_MOST_TESTED]:
        if promise < 0.8 or column.name in context.explained:
            continue
        values, name = column_values(column, rows), quote_whole(column.name)
        if (score := class_score(column, values, y, folds)) < LEAK:
            continue
        if history.is_lag(column):
            context.explained.add(column.name)
            continue
        blank = single.class_by_level(np.isnan(values).astype(int), y, folds)
        what = f"Whether {name} is blank" if blank >= LEAK else f"Column {name} alone"
        context.explained.add(column.name)
        yield _finding(
            [column.name],
            f"{what} gives away {target}.",
            _accuracy(blank if blank >= LEAK else score),
        )
    rest = [column for _, column in ranking if column.name not in context.explained]
    yield from _by_words(rest, rows[:2_000], y[:2_000], folds[:2_000], target)
    yield from _one_class_by_marks(context, rest[:200], sample)
    if len(y) >= 100 and np.sort(np.bincount(y))[-2] >= 15:
        rest = [column for column in rest if column.name not in context.explained]
        if together := list(_classes_together(rest, sample, target)):
            yield from together
        elif rule := spelt_out(rest, sample.rows, sample.y, sample.folds):
            names, how, score = rule
            columns_named = join_words(map(quote_whole, names), 12)
            seen = f"{target} seems to be worked out from {how} {columns_named}."
            yield replace(
                _finding(names, seen, _accuracy(score)), code="spelt_out", doubts_score=True
            )


def _by_codes(context: CheckContext, sample: ClassSample, target: str) -> Iterator[Finding]:
    """Even a column that names subjects: keeping their rows together does not hide the code."""
    for column in context.inputs:
        if column.name in context.recipe.known:
            continue
        if found := answer_in_code(column, sample.rows, sample.y, sample.folds):
            code, part, score = found
            context.explained.add(column.name)
            yield _finding(
                [column.name],
                f"The codes in {quote_whole(column.name)} give away {target}.",
                _accuracy(score),
                examples=f"That part is {quote(part)} in {quote(code)}.",
            )


def _by_words(
    columns: list[Column], rows: np.ndarray, y: np.ndarray, folds: np.ndarray, target: str
) -> Iterator[Finding]:
    for column in [column for column in columns if column.kind == "text"][:5]:
        texts = column.values.iloc[rows].astype(object).fillna("").tolist()
        telling, score = single.class_by_words(texts, y, folds)
        if score >= LEAK:
            yield _finding(
                [column.name],
                f"Words in {quote_whole(column.name)} give away {target}.",
                _accuracy(score),
                examples=f"Look for {join_words(map(quote, telling))}.",
            )


def _marks(column: Column, values: np.ndarray) -> Iterator[tuple[np.ndarray, str]]:
    """The rows in which something was recorded, and those in which it was not."""
    blank = np.isnan(values)
    if blank.any():
        yield ~blank, "filled in"
        yield blank, "blank"
    zero = values == 0
    # An amount, unlike a yes/no column or a small count, which may well belong to one class.
    if column.kind == "number" and zero.any() and len(np.unique(values[~blank])) > 10:
        yield ~zero & ~blank, "not zero"
        yield zero, "zero"


def _one_class_by_marks(
    context: CheckContext, columns: list[Column], sample: ClassSample
) -> Iterator[Finding]:
    """A date of leaving, or a debt recovered, is there for one class only, if not for all of it."""
    y, sizes = sample.y, np.bincount(sample.y)
    found: dict[tuple[int, str], dict[str, float]] = {}
    for column in columns:
        for marked, state in _marks(column, column_values(column, sample.rows)):
            shares = np.bincount(y[marked], minlength=len(sizes)) / sizes
            top = int(shares.argmax())
            only = np.delete(shares, top).max() <= 0.01 * shares[top]
            luck = marked.sum() * -np.log(sizes[top] / len(y)) < 20
            least = 0.25 if len(sizes) == 2 else 0.5  # of many classes, one is apt to stand apart
            if only and shares[top] >= least and not luck:
                found.setdefault((top, state), {})[column.name] = shares[top]
                break
    for (top, state), shares_of in found.items():
        # Many readings that are zero together are a class that gives no signal.
        silent = state == "zero" and len(shares_of) >= 3
        if silent and (len(sizes) > 2 or max(shares_of.values()) < LEAK):
            continue
        for name, share in shares_of.items():
            context.explained.add(name)
            yield _finding(
                [name],
                f"Column {quote_whole(name)} is {state} for {_percent(share)} of the rows of "
                f"{quote(sample.classes[top])}, and for hardly any other row.",
                level="serious" if share >= LEAK else "warning",
            )


def _classes_together(columns: list[Column], sample: ClassSample, target: str) -> Iterator[Finding]:
    """Categories are picked apart from amounts, so that many measurements cannot crowd them out."""
    few: dict[str, np.ndarray] = {}
    amounts: dict[str, np.ndarray] = {}
    for column in columns:
        values = column_values(column, sample.rows)
        if len(amounts) == 20 and len(np.unique(values[:60])) > 12:
            continue
        level = single.levels(single.filled(values))
        if 0 < level.max() < 12:
            few[column.name] = level
        if level.max() >= 5 and not is_coded(column) and len(amounts) < 20:
            amounts[column.name] = values
        if len(few) == 40:
            break
    for _ in range(3):  # the class may have been recorded in more than one way
        found = multi_column.class_by_combination(few, sample.y, sample.folds)
        if found is None and len(sample.y) >= 200 and np.bincount(sample.y).min() >= 15:
            found = multi_column.class_by_arithmetic(amounts, sample.y, sample.folds)
        if found is None:
            return
        names, score = found
        for name in names:
            few.pop(name, None)
            amounts.pop(name, None)
        seen = f"Together, {join_words(map(quote_whole, names), 12)} give away {target}."
        yield replace(_finding(names, seen, _accuracy(score)), doubts_score=True)


def label_leaks(context: CheckContext) -> Iterator[Finding]:
    """Of many rare labels some are easy, so a column must also be right when it says yes."""
    study, rows = context.study, context.sample
    assert study.actual is not None
    columns, sizes = _suspects(context), study.actual[rows].sum(axis=0)
    judged = np.flatnonzero(np.minimum(sizes, len(rows) - sizes) >= 20)
    if not columns or not len(judged):
        return
    ticks, sizes = study.actual[rows][:, judged], sizes[judged]
    row, label = np.nonzero(ticks)
    best = {}

    def look(column: Column) -> float:
        level = _coarse(column, column_values(column, rows), min(len(rows) // 6, 64))
        totals = np.bincount(level)[:, None]
        yes = np.bincount(level[row] * len(judged) + label, minlength=len(totals) * len(judged))
        yes = yes.reshape(len(totals), -1)
        wrong = np.minimum(yes, totals - yes).sum(axis=0) / np.minimum(sizes, len(rows) - sizes)
        best[column.name] = wrong.argmin()
        return float(1 - wrong.min())

    bar = 0.95 if len(judged) <= 10 else 0.99
    for promise, column in _by_promise(columns, look)[:_MOST_TESTED]:
        if promise < (bar if column.values.nunique() <= 12 else 0.8):  # bins blur a boundary
            continue
        y = ticks[:, best[column.name]].astype(int)
        if (score := class_score(column, column_values(column, rows), y, context.folds)) >= LEAK:
            context.explained.add(column.name)
            yield _finding(
                [column.name],
                f"Column {quote_whole(column.name)} alone gives away the label "
                f"{quote(study.classes[judged[best[column.name]]])}.",
                _accuracy(score),
            )


def _amount_score(column: Column, values: np.ndarray, y: np.ndarray, folds: np.ndarray) -> float:
    full = single.filled(values)
    score = single.amount_by_level(single.levels(full), y, folds)
    known = ~np.isnan(values)
    if is_coded(column) or known.sum() < max(_FEWEST_ROWS, len(y) / 2):
        return score
    x, y, folds = values[known], y[known], folds[known]
    # A logarithm of a long-tailed target keeps its order exactly, but bins follow it badly.
    in_order = single.amount_by_line(rank_transform(x), rank_transform(y), folds)
    return max(
        score,
        single.amount_by_line(x, y, folds),
        single.amount_by_curve(x, y, folds),
        in_order if in_order >= multi_column.EXACT_R2 else 0.0,
    )


def _score_of_lags(columns: list[np.ndarray], y: np.ndarray, folds: np.ndarray) -> float:
    lags = np.column_stack(columns)
    complete = ~np.isnan(lags).any(axis=1)
    return single.amount_by_line(lags[complete], y[complete], folds[complete])


def amount_leaks(context: CheckContext) -> Iterator[Finding]:
    study, rows, folds = context.study, context.sample, context.folds
    assert study.actual is not None
    columns, y = _suspects(context), study.actual[rows]
    if not columns or y.min() == y.max():
        return
    target, indices = quote(study.recipe.targets[0]), rank_transform(y)
    history = TargetHistory(context)

    def look(column: Column) -> float:
        level = _coarse(column, column_values(column, rows), min(len(y) // 5, 64))
        return single.r_squared(indices, single.level_means(level, indices)[level])

    for promise, column in _by_promise(columns, look)[:_MOST_TESTED]:
        if (
            promise >= 0.3
            and (score := _amount_score(column, column_values(column, rows), y, folds)) >= LEAK
            and not history.is_lag(column)
        ):
            context.explained.add(column.name)
            yield _finding(
                [column.name],
                f"Column {quote_whole(column.name)} alone gives away {target}.",
                _variation(score),
            )
    rows, y, folds = rows[:2_000], y[:2_000], folds[:2_000]
    rest = (c for c in columns if not is_coded(c) and c.name not in context.explained)
    every = ((column.name, column_values(column, rows)) for column in rest)
    amounts = {name: values for name, values in every if np.isnan(values).mean() <= 0.3}
    for _ in range(3):  # the target may have been worked out in more than one way
        if (found := multi_column.amount_by_formula(amounts, y, folds)) is None:
            return
        names, score = found
        late = [name for name in names if not history.is_lag(study.table[name])]
        lags = [amounts[name] for name in names if name not in late]
        amounts = {name: values for name, values in amounts.items() if name not in names}
        if not late or (lags and 1 - score > (1 - _score_of_lags(lags, y, folds)) / 2):
            continue  # the formula is little more than the earlier values
        yield _finding(
            [n for n in names if n in late or history.follows_its_own_row(study.table[n])],
            f"{target} can be worked out from {join_words(map(quote_whole, names), 12)}.",
            _variation(score),
        )
