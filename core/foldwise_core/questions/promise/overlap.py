"""Which later rows are rows of the study itself."""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.unstack import rows_by_case
from foldwise_core.questions.promise.later_rows import LaterStudy
from foldwise_core.recipe import Unstack
from foldwise_core.scoring.groups.group_columns import dating_columns
from foldwise_core.study.rows import hash_rows
from foldwise_core.study.study import Study

_FEWEST_IN_TURN = 30


def repeated_rows(later: LaterStudy) -> np.ndarray:
    """A mask of the later rows. Equal cells count only where there are too many for chance.

    An ID alone proves nothing, since two sites may both number their patients from 1. The outcome
    plays no part, or only the rows whose outcome stayed the same would go.
    """
    table, rows = later.study.table, np.flatnonzero(later.kept)
    repeated = np.zeros(len(later.kept), dtype=bool)
    repeated[rows] = _repeats(later.study, later.start + rows, rows)
    for step in later.study.recipe.steps:
        if isinstance(step, Unstack):  # a case goes with every model's row
            own = table.take(np.arange(later.start, len(table)))
            cases = rows_by_case(own, step, np.ones(len(own), dtype=bool))
            cases = cases[(repeated[cases] & (cases >= 0)).any(axis=1)]
            repeated[cases[cases >= 0]] = True
    return repeated


def _repeats(study: Study, new: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`places` says where each of the `new` rows stands in its own file."""
    table = study.table
    read, first = np.unique(study.as_read(study.rows), return_index=True)
    old = study.rows[first]

    def filled(names: Iterable[str | None]) -> list[str]:
        return [name for name in names if name and table[name].values.iloc[new].notna().any()]

    ids = filled([study.recipe.group, *(c.name for c in table.columns if _names_rows(c, old))])
    names = [name for name in (*study.inputs, *filled(dating_columns(study))) if name not in ids]
    cells = pd.Series(hash_rows(table, names or study.inputs))
    before, now = cells.iloc[old], cells.iloc[new]
    same = now.isin(before).to_numpy()
    if _beyond_chance(same.sum(), len(new) * before.duplicated(keep=False).mean()):
        return same
    if ids:
        named = pd.Series(hash_rows(table, ids))
        both = cells ^ named
        same = both.iloc[new].isin(both.iloc[old]).to_numpy()
        pairs = named.iloc[new].map(named.iloc[old].value_counts()).sum()
        if _beyond_chance(same.sum(), pairs * (before.value_counts(normalize=True) ** 2).sum()):
            return same
    # With few kinds of row only their order tells: the same file again, or one that has grown.
    _, mine, theirs = np.intersect1d(places, read, return_indices=True)
    assert study.actual is not None
    alike = np.array_equal(before.iloc[theirs], now.iloc[mine]) and study.design.counts is None
    alike = alike and np.array_equal(study.actual[old[theirs]], study.actual[new[mine]])
    return np.isin(places, read) & (alike and len(mine) >= _FEWEST_IN_TURN and before.nunique() > 1)


def _names_rows(column: Column, rows: np.ndarray) -> bool:
    """An ID, or a column of serial numbers or names that was not read as one."""
    values = column.values.iloc[rows]
    if column.kind not in ("number", "category") or values.nunique() < 0.9 * len(rows):
        return column.kind == "id"
    return column.kind == "category" or bool(
        (values % 1 == 0).all() and np.ptp(values) < 3 * len(rows)
    )


def _beyond_chance(matches: float, expected: float) -> bool:
    return matches > 1.5 * expected + 4 * sqrt(expected)
