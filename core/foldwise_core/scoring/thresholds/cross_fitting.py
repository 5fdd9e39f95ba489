"""Cut-offs on a score that are picked on other rows than those that they judge."""

from __future__ import annotations

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.resampling import assign_blocks, dense_rank, independent_units

_PARTS = 5  # rows that have no folds are dealt into this many
_MOST_CUTS = 2_000


def held_out_parts(p: Predictions) -> np.ndarray:
    """Each row's fold within its repeat, from 0. Rows that have no folds are dealt into some."""
    parts = np.empty(len(p), dtype=np.int64)
    for repeat in np.unique(p.repeat):
        rows = np.flatnonzero(p.repeat == repeat)
        fold = dense_rank(p.fold[rows])
        if p.scheme == "loo" or fold.max() == 0:
            fold = assign_blocks(dense_rank(independent_units(p)[rows]), _PARTS)
        parts[rows] = fold
    return parts


def _deal_cases(p: Predictions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece's row, part and weight. The cases that a row stands for are dealt one by one."""
    rows = np.arange(len(p))
    if p.design.counts is None:
        return rows, held_out_parts(p), p.weights
    if p.design.subjects is not None or p.fold.any():
        return rows, held_out_parts(p), p.weights
    cases = np.maximum(p.design.counts.round(), 1).astype(np.int64)
    dealt = np.random.default_rng(0).multinomial(cases, np.full(_PARTS, 1 / _PARTS))
    rows, parts = dealt.nonzero()
    return rows, parts, dealt[rows, parts] * (p.weights / cases)[rows]


class RankedRows:
    """Rows sorted once from the highest score down, each a hit or not.

    Counts are for one pass over the rows. Counts at a cut-off come as a row for each held-out
    part, taken from the other parts of its repeat, and a last row taken from all the rows.
    """

    def __init__(self, p: Predictions, score: np.ndarray, hit: np.ndarray) -> None:
        rows, part, weight = _deal_cases(p)
        order = np.argsort(-score[rows], kind="stable")
        rows, part, weight = rows[order], part[order], weight[order]
        repeat = dense_rank(p.repeat)[rows]
        self.source = rows  # the index of each sorted row in the predictions
        self.passes = float(weight.sum() / np.bincount(repeat, weight).max())
        self.score, self.hit, self.weight = score[rows], hit[rows], weight / self.passes
        self._shape = (int(repeat.max()) + 1, int(part.max()) + 1)
        self.part = repeat * self._shape[1] + part
        self.design = p.design.take(rows)
        self._rising = -self.score

        ends = np.append(np.flatnonzero(self.score[1:] != self.score[:-1]), len(rows) - 1)
        self._rows_so_far = np.append(0, self.weight.cumsum()[ends])
        self._hits_so_far = np.append(0, (self.weight * self.hit).cumsum()[ends])
        self.rows, self.hits = float(self._rows_so_far[-1]), float(self._hits_so_far[-1])
        if len(ends) > _MOST_CUTS:  # closest together at the top, where a rare class lies
            ends = ends[np.unique(np.geomspace(1, len(ends), _MOST_CUTS).round().astype(int)) - 1]
        self.cuts = np.append(np.inf, self.score[ends])
        self.rows_at_cuts, self.hits_at_cuts = self.counts_at(self.cuts)

    def reaching(self, cut: np.ndarray | float) -> np.ndarray:
        """How many of the sorted rows score at least the cut-off."""
        return self._rising.searchsorted(np.negative(cut), "right")

    def counts_at(self, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the hits that reach each of some falling cut-offs."""
        first_cut = np.repeat(np.arange(len(cuts)), np.diff(self.reaching(cuts), prepend=0))
        taken = slice(len(first_cut))
        cell, cells = self.part[taken] * len(cuts) + first_cut, np.prod(self._shape) * len(cuts)

        def elsewhere(weight: np.ndarray) -> np.ndarray:
            own = np.bincount(cell, weight, cells).reshape(*self._shape, -1).cumsum(axis=2)
            others = (own.sum(axis=1, keepdims=True) - own) * self.passes
            return np.vstack([others.reshape(-1, len(cuts)), own.sum(axis=(0, 1))])

        return elsewhere(self.weight[taken]), elsewhere(self.weight[taken] * self.hit[taken])

    def hits_in_top(self, rows: np.ndarray | float) -> np.ndarray:
        """Rows that tie count by their mean, as if they were taken at random."""
        return np.asarray(np.interp(rows, self._rows_so_far, self._hits_so_far))

    def within_limit(self, eligible: np.ndarray | np.bool_, most: float) -> np.ndarray:
        """The weight of each sorted row among the `most` highest eligible. Ties share the rest."""
        weight = self.weight * eligible
        last = weight.cumsum().searchsorted(most - 1e-9)
        if last < len(weight):
            tie = slice(
                self._rising.searchsorted(self._rising[last]), self.reaching(self.score[last])
            )
            if tied := weight[tie].sum():
                weight[tie] *= (most - weight[: tie.start].sum()) / tied
            weight[tie.stop :] = 0
        return weight

    def whole_rows(self, weight: np.ndarray) -> np.ndarray:
        """Which predictions a weighting takes. Of a tie it takes hits and others in proportion."""
        whole = np.bincount(self.source, self.weight)
        share = np.bincount(self.source, weight) / np.where(whole > 0, whole, 1)
        taken, tied = share > 1 - 1e-9, np.flatnonzero((share > 0) & (share <= 1 - 1e-9))
        tied = tied[np.argsort(np.bincount(self.source, self.hit)[tied] > 0, kind="stable")]
        taken[tied] = np.diff(np.floor(share[tied].cumsum() + 0.5), prepend=0) > 0
        return taken
