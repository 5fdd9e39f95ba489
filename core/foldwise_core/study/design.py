"""The Design: what a row is. Splits, intervals and tests read it, and nothing else decides them."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from foldwise_core.findings import Finding, Fix

Source = Literal["given", "proven", "cautious"]
CENSORED, EVENT, COMPETING = range(3)  # endings


@dataclass(frozen=True)
class Inference:
    """Something that the table showed, and what came of it.

    The user gave their own word on it, or the table proves it, or it is the cautious reading.
    """

    finding: Finding
    source: Source
    clause: str = ""  # what is done, as it follows "Foldwise"; for a split, why
    shapes_split: bool = False
    overrule: Fix | None = None


@dataclass(frozen=True, eq=False)
class Design:
    """Each array has an entry for every row. With none, the rows are separate cases."""

    subjects: np.ndarray | None = None  # a whole number for each subject
    times: np.ndarray | None = None  # numbers that sort the rows from early to late
    counts: np.ndarray | None = None  # how many cases each row stands for
    # Sampling weights: how much each case stands for, relative to the others. Unlike counts they
    # add no evidence. They are set by `with_sampling`.
    sampling: np.ndarray | None = None
    # Follow-up: how long each row was watched, with the horizon as 1, and how that ended.
    durations: np.ndarray | None = None
    endings: np.ndarray | None = None
    folds: np.ndarray | None = None  # from the fold column, counted from 0
    stretches: np.ndarray | None = None  # of time, from 0, where errors follow one another
    stretches_by: str | None = None  # the column that dates those; None for the file's order
    inferred: tuple[Inference, ...] = ()  # how it came about, where the user did not give it

    @property
    def independent(self) -> bool:
        """Whether each case is evidence of its own."""
        return self.subjects is None and self.stretches is None

    def arrays(self) -> dict[str, np.ndarray]:
        every = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: values for name, values in every if isinstance(values, np.ndarray)}

    def take(self, which: np.ndarray | slice) -> Design:
        parts: dict[str, Any] = {name: values[which] for name, values in self.arrays().items()}
        return Design(**parts)

    def clusterings(self) -> list[np.ndarray]:
        """Each way in which rows go together: subjects, stretches, and with both, their pairs."""
        if self.subjects is None or self.stretches is None:
            return [units for units in (self.subjects, self.stretches) if units is not None]
        pairs = self.stretches.astype(np.int64) * (self.subjects.max(initial=0) + 1) + self.subjects
        return [self.subjects, self.stretches, pd.factorize(pairs)[0]]

    def with_sampling(self, weights: np.ndarray) -> Design:
        """With these sampling weights on top of any others, scaled to a mean of 1 for a case."""
        weights = weights if self.sampling is None else weights * self.sampling
        return replace(self, sampling=weights / np.average(weights, weights=self.counts))

    @property
    def row_weights(self) -> np.ndarray | None:
        """How much each row counts in a total; None where each counts once."""
        if self.counts is None or self.sampling is None:
            return self.counts if self.sampling is None else self.sampling
        return self.counts * self.sampling

    def weights(self, rows: int) -> np.ndarray:
        weights = self.row_weights
        return np.ones(rows) if weights is None else weights

    def drawn(self, weight: np.ndarray) -> np.ndarray:
        """The cases that were really drawn, behind each row's weight in some total."""
        return weight if self.sampling is None else weight / self.sampling

    def still_watched(self, times: np.ndarray) -> np.ndarray:
        """The Kaplan-Meier chance of not being censored before each time. Outcomes go first."""
        assert self.durations is not None
        moments, moment = np.unique(self.durations, return_inverse=True)
        weight = self.weights(len(moment))
        lost = np.bincount(moment, weight * (self.endings == CENSORED))
        later = np.r_[np.bincount(moment, weight)[:0:-1].cumsum()[::-1], 0]
        kept = np.cumprod(1 - lost / np.maximum(later + lost, 1e-300))
        return np.maximum(np.r_[1, kept][moments.searchsorted(times)], 1e-300)

    def censoring_weights(self, horizon: float = 1) -> np.ndarray:
        """The inverse chance that each row's outcome is known by then (IPCW); 0 where it is not."""
        assert self.durations is not None
        known = (self.durations >= horizon) | (self.endings != CENSORED)
        return known / self.still_watched(np.minimum(self.durations, horizon))

    def had_event(self, horizon: float = 1) -> np.ndarray:
        assert self.durations is not None
        return (self.endings == EVENT) & (self.durations <= horizon)

    @property
    def had_competing(self) -> np.ndarray:
        return np.asarray(self.endings == COMPETING)

    def at_horizon(self) -> Design:
        """With censoring weights among the sampling weights, in place of any follow-up."""
        if self.durations is None:
            return self
        plain, weights = replace(self, durations=None, endings=None), self.censoring_weights()
        return plain.with_sampling(weights) if weights.any() and np.ptp(weights) else plain

    def in_proportion(self, rows: np.ndarray, most: int) -> np.ndarray:
        """For a method that takes no weights: each row about as often as it counts.

        A systematic sample of the rows' effective size, up to `most`. Unweighted rows stay.
        """
        mine = self.take(rows)
        if (weight := mine.row_weights) is None or not weight.any():
            return rows
        ends = np.cumsum(weight)
        size = ends[-1] if mine.sampling is None else ends[-1] ** 2 / (weight @ mine.sampling)
        count = max(1, round(min(size, most)))
        return rows[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)]

    @property
    def is_counted(self) -> bool:
        """Whether some row holds several cases, and so cannot be dealt or listed as one."""
        return self.counts is not None and bool((self.counts > 1).any())

    def cases(self, rows: np.ndarray) -> float:
        """How many cases these rows stand for."""
        return len(rows) if self.counts is None else float(self.counts[rows].sum())
