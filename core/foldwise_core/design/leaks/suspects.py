"""Inputs that nearly give a class away: one column, its blanks or zeros, or two compared."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.context import CheckContext, column_values, is_coded, quote_whole
from foldwise_core.design.leaks import single_column as single
from foldwise_core.design.leaks.lags import TargetHistory
from foldwise_core.design.leaks.outright import (
    ClassSample,
    class_sample,
    class_score,
    rank_by_promise,
)

SUSPECT = 0.87  # balanced accuracy; a column that gives 90% scores lower on some samples
_MOST_TESTED = 60
_MOST_COMPARED = 60
_COMPARED_ROWS = 1_000


@dataclass(frozen=True)
class Suspect:
    columns: tuple[str, ...]
    what: str  # reads on into "... gets 93% right"
    balanced_accuracy: float


def leak_suspects(context: CheckContext) -> list[Suspect]:
    """The strongest first. Free text is exempt: telling the answer is what it is there for."""
    columns = [c for c in context.inputs if c.kind != "text" and c.name not in context.explained]
    sample = class_sample(context, len(columns))
    if sample is None or len(context.inputs) < 2:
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
    return sorted(found, key=lambda suspect: -suspect.balanced_accuracy)


def _alone(column: Column, sample: ClassSample) -> Suspect | None:
    values, name = column_values(column, sample.rows), quote_whole(column.name)
    score = class_score(column, values, sample.y, sample.folds)
    marks = {f"whether {name} is blank": np.isnan(values)}
    if not is_coded(column) and len(np.unique(values)) > 3:
        marks[f"whether {name} is zero"] = values == 0
    for what, marked in marks.items():
        by_mark = single.class_by_level(marked.astype(int), sample.y, sample.folds)
        if by_mark >= max(SUSPECT, score - 0.01):
            return Suspect(columns=(column.name,), what=what, balanced_accuracy=by_mark)
    if score < SUSPECT:
        return None
    return Suspect(columns=(column.name,), what=f"{name} alone", balanced_accuracy=score)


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
            found.append(Suspect(columns=(a.name, b.name), what=what, balanced_accuracy=score))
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
