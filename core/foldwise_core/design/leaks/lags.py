"""Inputs that are earlier values of the target (lags). They predict well, and are no leak."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.context import CheckContext, column_values, is_coded, rank_transform
from foldwise_core.design.row_order import is_sorted
from foldwise_core.design.time_order import dates_the_row
from foldwise_core.tasks import Task

_MOST_ROWS = 20_000
_FEWEST_ROWS = 15


class TargetHistory:
    """Each row's target beside those of the rows before and after it, within its subject."""

    def __init__(self, context: CheckContext) -> None:
        self._context, self._study = context, context.study

    @cached_property
    def _times(self) -> np.ndarray | None:
        """None where nothing but the target itself may have put the rows in their order."""
        study, rows = self._study, self._context.rows
        assert study.actual is not None
        if study.design.times is not None:
            return study.design.times[rows]
        dates = (c for c in study.table.columns if c.kind == "date" and dates_the_row(c))
        if (date := next(dates, None)) is not None:
            return column_values(date, rows)
        series = study.task is Task.REGRESSION and not is_sorted(study.actual[rows])
        return rows if series or study.recipe.split == "time" else None

    @cached_property
    def _triples(self) -> np.ndarray:
        """Three lines of rows: the one before, some rows, and the one after."""
        study, rows = self._study, self._context.rows
        if self._times is None:
            return np.empty((3, 0), dtype=int)
        subjects = (
            np.zeros(len(rows)) if study.design.subjects is None else study.design.subjects[rows]
        )
        order = np.lexsort((self._times, subjects))
        inner = np.flatnonzero(subjects[order[:-2]] == subjects[order[2:]])
        inner = inner[:: len(inner) // _MOST_ROWS + 1]
        return rows[order[np.array([inner, inner + 1, inner + 2])]]

    def _beside_targets(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        """The column's known values, and the targets before, in and after their rows."""
        assert self._study.actual is not None
        values = column_values(column, self._triples[1])
        known = ~np.isnan(values)
        return values[known], self._study.actual[self._triples[:, known]]

    def is_lag(self, column: Column) -> bool:
        """Whether the column knows no more of a row's target than the row before does."""
        values, (before, own, after) = self._beside_targets(column)
        if len(values) < max(_FEWEST_ROWS, 0.8 * self._triples.shape[1]):
            return False
        if self._study.task is not Task.REGRESSION:
            return _mistakes(values, before) < min(_mistakes(values, own) / 2, 0.05)
        if is_coded(column):
            return False
        if column.kind == "date":  # a series' own dates follow it too, which `time_order` reports
            return is_sorted(column_values(column, self._context.rows))
        if self._repeats_earlier_values(column):
            return True
        left = _unexplained(values, own)
        looks_back = _unexplained(values, before) <= 1.1 * _unexplained(values, after)
        return looks_back and 0.8 * _unexplained(before, own) <= left < 0.5

    def follows_its_own_row(self, column: Column) -> bool:
        """Whether an amount that passes for a lag is still closer to its own row's target."""
        values, (before, own, _) = self._beside_targets(column)
        closer = _unexplained(values, own) < 0.9 * _unexplained(values, before)
        return closer and not self._repeats_earlier_values(column)

    def _repeats_earlier_values(self, column: Column) -> bool:
        """For several series in one file, whose subjects nobody has named."""
        rows, actual = self._context.rows, self._study.actual
        assert actual is not None
        first_seen = pd.Series(self._times).groupby(actual[rows]).min()
        if len(first_seen) < 0.8 * len(rows):
            return False  # values that recur anyway prove nothing
        values = column_values(column, rows)
        earlier = first_seen.reindex(values).to_numpy() < self._times
        return bool(np.mean(earlier & (values != actual[rows])) >= 0.8)


def _unexplained(x: np.ndarray, y: np.ndarray) -> float:
    """One less the squared correlation, of the values or of their ranks if that is closer."""
    if x.min() == x.max() or y.min() == y.max():
        return 1.0
    pairs = (x / np.abs(x).max(), y / np.abs(y).max()), (rank_transform(x), rank_transform(y))
    return float(1 - max(np.corrcoef(a, b)[0, 1] ** 2 for a, b in pairs))


def _mistakes(values: np.ndarray, classes: np.ndarray) -> float:
    """The share of rows that a look-up from value to class gets wrong."""
    if len(np.unique(values)) > 2 * (classes.max() + 1):
        return 1.0
    return float(1 - pd.crosstab(values, classes).max(axis=1).sum() / len(classes))
