"""Plain conditions on one column, such as "tenure is up to 6", and totals over each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.scoring.groups.grouping import (
    MISSING,
    OTHERS,
    format_edge,
    group_by_commonest,
    group_by_number,
)
from foldwise_core.wording import shorten

_MOST_VALUES, _MOST_STEPS = 12, 24
_TENTHS = np.arange(1, 10) / 10


@dataclass(frozen=True, eq=False)
class ColumnConditions:
    """The rows fall into bands, and each condition takes in some of the bands."""

    column: str
    words: tuple[str, ...]  # of each condition
    band: np.ndarray  # of each row
    takes: np.ndarray  # a row for each condition and a column for each band

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each condition, the sum of the values of the rows that meet it."""
        return self.takes @ np.bincount(self.band, values, self.takes.shape[1])

    def met(self, condition: int) -> np.ndarray:
        return self.takes[condition][self.band] > 0


def conditions_on(column: Column, rows: np.ndarray) -> ColumnConditions | None:
    """A category's commoner values, or either side of each step or tenth of a number."""
    if column.kind not in ("number", "category"):
        return None
    name = shorten(column.name, 30)
    if column.kind == "number" and column.values.iloc[rows].nunique() > 2:
        values = column.values.to_numpy()[rows]
        known = np.isfinite(values)
        cuts = np.unique(values[known])[:-1]
        if len(cuts) > _MOST_STEPS:
            cuts = np.quantile(values[known], _TENTHS, method="lower")
        edges = np.unique([x if x % 1 == 0 and abs(x) < 1e4 else float(f"{x:.3g}") for x in cuts])
        bands = np.arange(len(edges) + 2)  # the last holds the missing values
        below = bands <= np.arange(len(edges))[:, None]
        takes = np.vstack([below, ~below & (bands < bands[-1])])
        ends = (f"{side} {format_edge(edge)}" for side in ("up to", "over") for edge in edges)
        band = np.where(known, edges.searchsorted(values), bands[-1])
        return ColumnConditions(
            column.name, tuple(f"{name} is {x}" for x in ends), band, takes * 1.0
        )
    if column.kind == "number":
        groups = group_by_number(column, rows)
    else:
        groups = group_by_commonest(column, rows, _MOST_VALUES)
    named = {at: value for at, value in enumerate(groups.names) if value != OTHERS}
    words = (f"{name} is {'missing' if v == MISSING else shorten(v, 40)}" for v in named.values())
    return ColumnConditions(column.name, tuple(words), groups.codes, np.eye(len(groups))[[*named]])
