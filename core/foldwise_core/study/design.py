"""The Design: what a row is. Splits, intervals and tests read it, and nothing else decides them."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has an entry for every row. With none, the rows are separate cases."""

    subjects: np.ndarray | None = None  # a whole number for each subject
    times: np.ndarray | None = None  # numbers that sort the rows from early to late
    counts: np.ndarray | None = None  # how many cases each row stands for
    folds: np.ndarray | None = None  # from the fold column, counted from 0

    @property
    def independent(self) -> bool:
        """Whether each case is evidence of its own."""
        return self.subjects is None

    def arrays(self) -> dict[str, np.ndarray]:
        every = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: values for name, values in every if values is not None}

    def take(self, which: np.ndarray | slice) -> Design:
        return Design(**{name: values[which] for name, values in self.arrays().items()})

    def weights(self, rows: int) -> np.ndarray:
        """How much each of the rows counts in a total."""
        return np.ones(rows) if self.counts is None else self.counts

    def cases(self, rows: np.ndarray) -> float:
        """How many cases these rows stand for."""
        return len(rows) if self.counts is None else float(self.counts[rows].sum())
