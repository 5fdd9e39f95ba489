"""Share rows out between parts, keeping subjects whole, classes even and time in order."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

_MOST_WEIGHED = 3_000  # subjects; more than this even out by being dealt in turn


@dataclass(frozen=True, eq=False)
class SplitConstraints:
    """What a split must respect. Each array has an entry for every row."""

    strata: np.ndarray | None = None  # classes, or rows of labels
    subjects: np.ndarray | None = None
    times: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> SplitConstraints:
        """Subjects are numbered afresh, so that rows outside have no say in their order."""
        return SplitConstraints(
            None if self.strata is None else self.strata[rows],
            None if self.subjects is None else pd.factorize(self.subjects[rows])[0],
            None if self.times is None else self.times[rows],
        )


def assign_folds(
    constraints: SplitConstraints, size: int, shares: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A part for each row, at random. No part is empty if there are subjects or rows enough."""
    strata = np.zeros(size, dtype=int) if constraints.strata is None else constraints.strata
    units, first = np.arange(size), np.arange(size)
    parts = None
    if constraints.subjects is not None:
        _, first, units = np.unique(constraints.subjects, return_index=True, return_inverse=True)
        if len(first) <= _MOST_WEIGHED:
            parts = _weigh(units, strata, shares, random)[units]
    elif strata.ndim > 1:
        parts = _stratify_labels(strata, shares, random)
    if parts is not None and np.bincount(parts, minlength=len(shares)).all():
        return parts
    order = random.permutation(len(first))
    if strata.ndim == 1:
        order = order[np.argsort(strata[first][order], kind="stable")]
    dealt = np.empty(len(first), dtype=int)
    dealt[order] = _turns(len(first), shares)
    return dealt[units]


def assign_folds_by_time(constraints: SplitConstraints, shares: np.ndarray) -> np.ndarray:
    """A part for each row, from early to late. Equal times stay together, so parts may be fewer.

    A subject counts from its first row.
    """
    assert constraints.times is not None
    times = constraints.times
    if constraints.subjects is not None:
        starts = np.full(constraints.subjects.max() + 1, times.max())
        np.minimum.at(starts, constraints.subjects, times)
        times = starts[constraints.subjects]
    _, moment, rows = np.unique(times, return_inverse=True, return_counts=True)
    middles = (np.cumsum(rows) - rows / 2) / len(times)
    parts = np.searchsorted(np.cumsum(shares)[:-1], middles)
    if len(rows) > 1 and parts[0] == parts[-1]:
        parts = (np.arange(len(rows)) > (0 if parts[0] else len(rows) - 2)).astype(int)
    return np.unique(parts, return_inverse=True)[1][moment]


def subsample(constraints: SplitConstraints, size: int, share: float, seed: int) -> np.ndarray:
    """Places of about that share of the rows. With one seed, a smaller share is within a larger."""
    wanted = max(1, round(size * share))
    random = np.random.default_rng(seed)
    if constraints.times is not None:  # the most recent
        key = -constraints.times.astype(float)
    else:
        key = random.permutation(size).astype(float)
    if constraints.subjects is not None:
        _, first, units = np.unique(constraints.subjects, return_index=True, return_inverse=True)
        key = key[first] if constraints.times is not None else random.permutation(len(first)) * 1.0
    else:
        first = units = np.arange(size)
    if constraints.times is None and constraints.strata is not None:
        key = _evenly(key, _rarest(constraints.strata)[first])
    order = np.argsort(key, kind="stable")
    enough = np.searchsorted(np.cumsum(np.bincount(units)[order]), wanted) + 1
    chosen = np.zeros(len(first), dtype=bool)
    chosen[order[:enough]] = True
    return np.flatnonzero(chosen[units])


def _evenly(key: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """How far through its class each one comes, so that any beginning holds each class's share."""
    order = np.argsort(key)
    order = order[np.argsort(strata[order], kind="stable")]
    sizes = np.bincount(strata)
    index = np.empty(len(key))
    index[order] = np.arange(len(key)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return index / sizes[strata]


def _rarest(strata: np.ndarray) -> np.ndarray:
    """A row's class; of several labels, the rarest that it has."""
    if strata.ndim == 1:
        return strata
    by_rarity = strata[:, np.argsort(strata.sum(axis=0), kind="stable")]
    return np.where(by_rarity.any(axis=1), by_rarity.argmax(axis=1), strata.shape[1])


def _turns(size: int, shares: np.ndarray) -> np.ndarray:
    """Parts in turn, each as often as its share. Shares are equal, or there are two."""
    if np.ptp(shares) == 0:
        return np.arange(size) % len(shares)
    second = int(np.clip(round(size * shares[1]), 1, max(size - 1, 1)))
    turns = np.zeros(size, dtype=int)
    turns[((np.arange(second) + 0.5) * size / second).astype(int)] = 1
    return turns


def _weigh(
    units: np.ndarray, strata: np.ndarray, shares: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Give each subject to the part that is shortest of its classes."""
    sizes = np.bincount(units)
    counts = np.zeros((len(sizes), strata.shape[1] if strata.ndim > 1 else strata.max() + 1))
    np.add.at(counts, *((units, strata) if strata.ndim > 1 else ((units, strata), 1)))
    counts = np.column_stack([counts / np.maximum(counts.sum(axis=0), 1), sizes / len(units)])
    filled = np.zeros((len(shares), counts.shape[1]))
    parts = np.empty(len(sizes), dtype=int)
    # Subjects that could unbalance a part go first; the rest come in random order.
    large = np.where(sizes > len(units) * shares.min() / 2, sizes, 0)
    for unit in np.lexsort((random.random(len(sizes)), -large)):
        parts[unit] = ((filled + counts[unit] / 2) @ counts[unit] / shares).argmin()
        filled[parts[unit]] += counts[unit]
    return parts


def _stratify_labels(
    labels: np.ndarray, shares: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Iterative stratification (Sechidis et al. 2011), placing all rows of a label at once."""
    parts = np.full(len(labels), -1)
    left = labels.sum(axis=0)
    wanted, room = np.outer(shares, left), shares * len(labels)
    while (parts < 0).any():
        free, need = parts < 0, room
        if left.any():
            label = np.where(left > 0, left, len(labels) + 1).argmin()
            free, need = free & labels[:, label], wanted[:, label]
        rows = random.permutation(np.flatnonzero(free))
        # Each row goes to the part that then needs the label most, or else has most room.
        depth = np.clip(np.ceil(need).astype(int) + 1, 1, len(rows))
        part = np.repeat(np.arange(len(shares)), depth)
        taken = np.arange(len(part)) - np.repeat(np.cumsum(depth) - depth, depth)
        urgency = np.round(taken - need[part], 6)
        parts[rows] = np.resize(part[np.lexsort((-room[part], urgency))], len(rows))
        for index in range(len(shares)):
            given = labels[rows[parts[rows] == index]]
            wanted[index] -= given.sum(axis=0)
            room[index] -= len(given)
        left = left - labels[rows].sum(axis=0)
    return parts
