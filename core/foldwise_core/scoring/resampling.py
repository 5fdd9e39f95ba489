"""The resampler: a bootstrap that is drawn once and shared by every metric and every model.

Rows (or subjects, or stretches of time) are dealt at random into at most BLOCKS blocks, and it is
the blocks that are resampled. Each term is added up once for each block, so a resample costs the
same for a million rows as for a thousand. Models that were tested on the same rows get the same
resamples. With both subjects and stretches, a third of the resamples goes to each clustering.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import effective_units, few_units_factor, multiway_variance
from foldwise_core.scoring.metrics.sufficient_stats import SparseStat, sum_by_index

BLOCKS = 400
RESAMPLES = 600
_BAYESIAN = 1_000  # blocks, and resamples
_PIECES = 20_000  # counted rows are cut into about this many pieces in all


@lru_cache(maxsize=8)
def _times_drawn(blocks: int) -> np.ndarray:
    """A row for each resample, after a first row that takes every block once."""
    drawn = np.random.default_rng(0).integers(blocks, size=(RESAMPLES, blocks))
    cells = drawn + blocks * np.arange(RESAMPLES)[:, None]
    counts = np.bincount(cells.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return np.vstack([np.ones(blocks), counts]).astype(np.float32)


@lru_cache(maxsize=2)
def _shuffled(count: int) -> np.ndarray:
    return np.random.default_rng(1).permutation(count)


def dense_rank(ids: np.ndarray) -> np.ndarray:
    """Each id's place among the distinct ids, which are small whole numbers."""
    return (np.cumsum(np.bincount(ids) > 0) - 1)[ids]


def independent_units(p: Predictions) -> np.ndarray:
    """What is dealt as a whole: the subject, else the row, which repeats do not multiply."""
    return dense_rank(p.row if p.design.subjects is None else p.design.subjects)


def assign_blocks(unit: np.ndarray, hands: int) -> np.ndarray:
    """Units dealt evenly and at random, always in the same way."""
    return _shuffled(int(unit.max()) + 1)[unit] % hands


@dataclass(frozen=True, eq=False)
class Resamples:
    """Each row's block, and how often each resample takes each block. The first takes all once."""

    block: np.ndarray
    times: np.ndarray
    spare: np.ndarray | None = None  # Bayesian only: how often it would take one unit more

    @property
    def blocks(self) -> int:
        return self.times.shape[1]


def draw_resamples(unit: np.ndarray, bayesian: bool = False) -> Resamples:
    """Of independent units, numbered from 0. Bayesian weights never lose a rare label."""
    units = int(unit.max()) + 1
    if not bayesian:
        blocks = min(units, BLOCKS)
        return Resamples(assign_blocks(unit, blocks), _times_drawn(blocks))
    random, blocks = np.random.default_rng(0), min(units, _BAYESIAN)
    block = random.permutation(units)[unit] % blocks
    times = np.vstack([np.ones(blocks), random.exponential(size=(_BAYESIAN, blocks))])
    return Resamples(block, times, random.exponential(size=len(times)))


class Bootstrap:
    """Terms must be made from `self.predictions`, in which counted rows are cut into pieces."""

    def __init__(self, p: Predictions) -> None:
        unit, self._moving = independent_units(p), p.design.row_weights
        if p.design.counts is not None and p.design.independent:
            most = max(1, _PIECES // len(p))
            pieces = np.clip(p.design.counts, 1, most).astype(np.int64)
            source = np.repeat(np.arange(len(p)), pieces)
            piece = np.arange(len(source)) - (np.cumsum(pieces) - pieces)[source]
            unit, weight = (
                dense_rank(unit[source] * most + piece),
                (p.design.counts / pieces)[source],
            )
            p = p.take(source)
            p = replace(p, design=replace(p.design, counts=weight))
            # The count of w separate cases varies by the root of w, so only that much is resampled.
            self._moving = p.weights / np.maximum(np.sqrt(weight), 1)
        self.predictions = p
        self._ways = [draw_resamples(dense_rank(u)) for u in p.design.clusterings() or [unit]]
        self.blocks = min(way.blocks for way in self._ways)

    def take(self, rows: np.ndarray) -> Bootstrap:
        """The same resamples, for some of the rows of a Design that is not independent."""
        part = copy(self)
        part.predictions = self.predictions.take(rows)
        part._moving = part.predictions.design.row_weights
        part._ways = [replace(way, block=way.block[rows]) for way in self._ways]
        return part

    @cached_property
    def _units(self) -> list[float]:
        """For each way of resampling, the effective number of its blocks."""
        sizes = (np.bincount(way.block, self._moving) for way in self._ways)
        return [float(effective_units(s, np.zeros(len(s), dtype=np.intp), 1)[0]) for s in sizes]

    @property
    def freedom(self) -> float:
        return np.inf if self.predictions.design.independent else min(self._units) - 1

    def telling(self, draws: np.ndarray) -> tuple[np.ndarray, float]:
        """The draws that show how a score varies, and how much too narrow their spread is."""
        parts = [part[~np.isnan(part)] for part in np.split(draws, len(self._ways))]
        if self.predictions.design.independent or min(map(len, parts)) < 2:
            return parts[0], 1.0
        variances = [p.var() * few_units_factor(n) for p, n in zip(parts, self._units, strict=True)]
        widest = parts[int(np.argmax(variances))]
        return widest, math.sqrt(multiway_variance(variances) / (widest.var() or 1.0))

    def totals(
        self, term: np.ndarray | SparseStat, left_out: bool, quick: bool = False
    ) -> np.ndarray:
        """The total over all rows, then over each resample or over the rows that it leaves out."""
        parts = []
        for block, times in self._block_weights(left_out):
            by_block = sum_by_index(term, block, times.shape[1], self._moving)
            parts.append(times @ (by_block.astype(np.float32) if quick else by_block))
        totals, weight = np.concatenate(parts), self.predictions.design.row_weights
        if weight is not None and self._moving is not None:
            totals += sum_by_index(term, block * 0, 1, weight - self._moving)
        return totals

    def row_weights(self, left_out: bool) -> Iterator[np.ndarray]:
        """Each row's weight in the same sets of rows as `totals` adds up."""
        weight = self.predictions.design.row_weights
        for block, resamples in self._block_weights(left_out):
            for times in resamples.astype(float):
                if weight is None or self._moving is None:
                    yield times[block]
                else:
                    yield times[block] * self._moving + (weight - self._moving)

    def _block_weights(self, left_out: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each way, the rows' blocks and its share of the resamples."""
        share = RESAMPLES // len(self._ways)
        for index, way in enumerate(self._ways):
            times = way.times[: 1 + share]
            if left_out:
                times = np.vstack([times[:1], (times[1:] == 0) * np.float32(math.e)])
            yield way.block, times[1:] if index else times
