"""Harrell's concordance index, up to the horizon."""

from __future__ import annotations

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import RowStats, get_y_true


def event_index(p: Predictions) -> int:
    """The event's place among the two classes of rows with follow-up."""
    return int(get_y_true(p)[0] == p.design.had_event()[0])


def concordance_stats(p: Predictions, scoring: ScoringOptions) -> RowStats:
    """Each row's pseudo-value: their mean is the fold's C, and they vary as it does.

    Pairs lie within a fold. A row with a competing outcome stays free of the event (Wolbers).
    """
    assert p.scores is not None and p.design.durations is not None
    event, risk, weights = p.design.had_event(), p.scores[:, event_index(p)], p.weights
    time = np.where(p.design.had_competing, 1, np.minimum(p.design.durations, 1))
    order = 2 * np.unique(time, return_inverse=True)[1] + ~event  # at one time, events come first
    fold = p.repeat.astype(np.int64) * (p.fold.max() + 1) + p.fold * (p.scheme != "loo")
    values, paired = np.zeros((2, len(p)))
    for rows in (np.flatnonzero(fold == each) for each in np.unique(fold)):
        weight, rank = weights[rows], np.unique(risk[rows], return_inverse=True)[1]
        later, lead = _later_rows(order[rows], rank, weight)
        earlier, lag = _later_rows(-order[rows], rank, weight * event[rows])
        pairs, gain = event[rows] * later + earlier, (event[rows] * lead - lag) / 2
        if usual := np.average(pairs, weights=weight):
            above = np.average(gain, weights=weight) / usual
            values[rows], paired[rows] = 0.5 + above + 2 * (gain - above * pairs) / usual, 1
    return RowStats({"concordance": values, "paired": paired})


def _later_rows(
    order: np.ndarray, rank: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the weight of all later rows; and of those ranked lower, less those higher."""
    by_order = np.argsort(order)
    tail = np.r_[weight[by_order][::-1].cumsum()[::-1], 0]
    later = tail[order[by_order].searchsorted(order, "right")]
    lower, higher = (_later_and_lower(order, each, weight) for each in (rank, rank.max() - rank))
    return later, lower - higher


def _later_and_lower(order: np.ndarray, rank: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """A radix sort by rank, from the top bit down, that adds up what each row passes."""
    rows, found = np.lexsort((-rank, -order)), np.zeros(len(rank))
    for bit in reversed(range(int(rank.max()).bit_length())):
        prefix = rank[rows] >> bit
        high = (prefix & 1).astype(bool)
        passed = np.r_[0, np.cumsum(weight[rows] * ~high)]
        sizes = np.bincount(prefix >> 1)
        found[rows] += high * (passed[:-1] - np.repeat(passed[sizes.cumsum() - sizes], sizes))
        rows = rows[np.argsort(prefix, kind="stable")]
    return found
