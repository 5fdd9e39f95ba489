"""Inputs that nearly give the answer away: one column, its blanks or zeros, a pair or a sum."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.context import CheckContext, column_values, is_coded, quote_whole
from foldwise_core.design.leaks import single_column as single
from foldwise_core.design.leaks.lags import TargetHistory
from foldwise_core.design.leaks.multi_column import amount_by_plain_sum
from foldwise_core.design.leaks.outright import (
    ClassSample,
    class_sample,
    class_score,
    rank_by_promise,
)
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words

SUSPECT = 0.87  # balanced accuracy; a column that gives 90% scores lower on some samples
_NEAR_COPY, _NEAR_SUM = 0.9, 0.97  # R², with no fitting
_MOST_LABELS = 10
_MOST_TESTED = 60
_MOST_COMPARED = 60
_COMPARED_ROWS = 1_000


@dataclass(frozen=True)
class Suspect:
    columns: tuple[str, ...]
    what: str  # reads on into "... nearly gives away"
    score: float  # balanced accuracy or, for an amount, R²


def leak_suspects(context: CheckContext) -> list[Suspect]:
    """The strongest first. Free text is exempt: telling the answer is what it is there for."""
    columns = [c for c in context.inputs if c.kind != "text" and c.name not in context.recipe.known]
    if len(context.inputs) < 2 or not columns:
        return []
    found = _SEARCHES[context.study.task](context, columns)
    return sorted(found, key=lambda suspect: -suspect.score)


def _of_a_class(context: CheckContext, columns: list[Column]) -> list[Suspect]:
    if (sample := class_sample(context, len(columns))) is None:
        return []
    found, rest, history = [], [], TargetHistory(context)
    for place, (promise, column) in enumerate(rank_by_promise(columns, sample)):
        suspect = _alone(column, sample) if place < _MOST_TESTED and promise >= 0.8 else None
        if suspect is None:
            rest.append(column)
        elif not history.is_lag(column):
            found.append(suspect)
    if sample.y.max() <= 2:  # a comparison has three outcomes
        found += _compared(rest[:_MOST_COMPARED], sample)
    return found


def _of_labels(context: CheckContext, columns: list[Column]) -> list[Suspect]:
    """Of many labels some are easy, so only the commonest are looked at, and the bar is higher."""
    assert context.study.actual is not None
    ticks, found = context.study.actual[context.sample], {}
    sizes = np.minimum(ticks.sum(axis=0), (~ticks).sum(axis=0))
    for label in np.argsort(-sizes)[: min(_MOST_LABELS, np.count_nonzero(sizes >= 30))]:
        sample = ClassSample(context.sample, ticks[:, label] * 1, context.folds, ["no", "yes"])
        for promise, column in rank_by_promise(columns[:200], sample)[:3]:
            if promise >= 0.9 and (suspect := _alone(column, sample)) and suspect.score >= 0.9:
                found[column.name] = suspect
    return list(found.values())


def _of_an_amount(context: CheckContext, columns: list[Column]) -> list[Suspect]:
    """One strong input is normal, so only a near copy in the target's own units, or a near sum."""
    assert context.study.actual is not None
    rows, history = context.sample[:2_000], TargetHistory(context)
    y, found = context.study.actual[rows], []
    numbers = {c.name: column_values(c, rows) for c in columns[:200] if c.kind == "number"}
    numbers = {name: x for name, x in numbers.items() if np.isnan(x).mean() <= 0.3}
    for name, x in list(numbers.items()) if y.std() else ():
        known = ~np.isnan(x)
        if (score := single.r_squared(y[known], x[known])) >= _NEAR_COPY:
            del numbers[name]
            if not history.is_lag(context.study.table[name]):
                found.append(Suspect((name,), f"{quote_whole(name)} alone", score))
    if y.std() and (summed := amount_by_plain_sum(numbers, y, _NEAR_SUM)):
        names, score = summed
        if not any(history.is_lag(context.study.table[name]) for name in names):
            what = f"the sum of {join_words(map(quote_whole, names), 12)}"
            found.append(Suspect(tuple(names), what, score))
    return found


_SEARCHES = {
    Task.CLASSIFICATION: _of_a_class,
    Task.MULTILABEL: _of_labels,
    Task.REGRESSION: _of_an_amount,
}


def _alone(column: Column, sample: ClassSample) -> Suspect | None:
    values, name = column_values(column, sample.rows), quote_whole(column.name)
    score = class_score(column, values, sample.y, sample.folds)
    marks = {f"whether {name} is blank": np.isnan(values)}
    if not is_coded(column) and len(np.unique(values)) > 3:
        marks[f"whether {name} is zero"] = values == 0
    for what, marked in marks.items():
        by_mark = single.class_by_level(marked.astype(int), sample.y, sample.folds)
        if by_mark >= max(SUSPECT, score - 0.01):
            return Suspect(columns=(column.name,), what=what, score=by_mark)
    if score < SUSPECT:
        return None
    return Suspect(columns=(column.name,), what=f"{name} alone", score=score)


def _compared(columns: list[Column], sample: ClassSample) -> list[Suspect]:
    """Pairs such as paid and due: which is larger, or for categories whether they are equal."""
    few = np.sort(
        np.concatenate([np.flatnonzero(sample.y == y)[: _COMPARED_ROWS // 2] for y in range(3)])
    )
    comparable = {column.name: _comparable(column, sample.rows) for column in columns}
    brief = {name: values[few] for name, values in comparable.items()}
    found = []
    for a, b in combinations(columns, 2):
        if a.kind != b.kind:
            continue
        level = _comparison(a, brief[a.name], brief[b.name])
        shares = single.class_shares(level, sample.y[few], 4, sample.y.max() + 1)
        if shares.max(axis=1).sum() / shares.shape[1] < SUSPECT - 0.03:
            continue
        level = _comparison(a, comparable[a.name], comparable[b.name])
        if (score := single.class_by_level(level, sample.y, sample.folds)) >= SUSPECT:
            what = f"comparing {quote_whole(a.name)} with {quote_whole(b.name)}"
            found.append(Suspect(columns=(a.name, b.name), what=what, score=score))
    return found


def _comparable(column: Column, rows: np.ndarray) -> np.ndarray:
    """Categories become numbers that are equal in two columns where the words are."""
    if not is_coded(column):
        return column_values(column, rows)
    words = column.values.iloc[rows]
    hashes = pd.util.hash_pandas_object(words, index=False).to_numpy()
    return np.where(words.isna(), np.nan, hashes >> 12)


def _comparison(first: Column, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """0 for less, 1 for equal, 2 for more and 3 where either is missing."""
    level = (a == b) * 1 if is_coded(first) else (a >= b) * 1 + (a > b)
    return np.where(np.isnan(a) | np.isnan(b), 3, level)
