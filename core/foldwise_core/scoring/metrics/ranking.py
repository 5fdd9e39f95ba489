"""How well scores put the rows of a class above the others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import (
    RowStats,
    SparseStat,
    Totals,
    get_y_true,
    is_class,
    safe_divide,
)
from foldwise_core.tasks import Task

AREAS = ("roc_auc", "average_precision", "pr_auc")
MICRO = -1  # in place of a class: every pair of row and class
_EDGE_SHARES = 1 / (1 + np.exp(-np.linspace(-1, 1, 24) * 6))


@dataclass(frozen=True, eq=False)
class SortedScores:
    """The sorted scores of the positive rows, or of the others."""

    scores: np.ndarray
    tail: np.ndarray | None  # the weight from each place to the end

    @property
    def total(self) -> float:
        return len(self.scores) if self.tail is None else float(self.tail[0])

    def reaching(self, thresholds: np.ndarray | float, strictly: bool = False) -> np.ndarray:
        """How many cases score at least each threshold."""
        index = self.scores.searchsorted(thresholds, "right" if strictly else "left")
        return len(self.scores) - index if self.tail is None else self.tail[index]


def sort_scores(scores: np.ndarray, weight: np.ndarray | None = None) -> SortedScores:
    if weight is None:
        return SortedScores(np.sort(scores), None)
    order = np.argsort(scores)
    return SortedScores(scores[order], np.append(np.cumsum(weight[order][::-1])[::-1], 0))


@dataclass(frozen=True, eq=False)
class BinaryRanking:
    """One class against the rest: the one routine under every curve, area and threshold."""

    truth: np.ndarray
    score: np.ndarray
    weight: np.ndarray | None

    def take(self, which: np.ndarray | slice) -> BinaryRanking:
        weight = None if self.weight is None else self.weight[which]
        return BinaryRanking(self.truth[which], self.score[which], weight)

    def sides(self) -> tuple[SortedScores, SortedScores]:
        score, weight = self.score.ravel(), self.weight
        if weight is not None and self.truth.ndim == 2:
            weight = weight.repeat(self.truth.shape[1])
        positive, negative = (
            sort_scores(score.take(rows), None if weight is None else weight.take(rows))
            for rows in map(np.flatnonzero, (self.truth, ~self.truth))  # quicker than a mask
        )
        return positive, negative

    def areas(self) -> np.ndarray:
        positive, negative = self.sides()
        if not (positive.total and negative.total):
            return np.full(len(AREAS), np.nan)
        at = unique_sorted(positive.scores)
        counts = [
            s.reaching(at, strictly) for s in (positive, negative) for strictly in (True, False)
        ]
        return areas(counts[0], counts[1], counts[2], counts[3], negative.total)

    def binned(self) -> SparseStat:
        """Counts of positives, then of negatives, in bins that run from high scores to low.

        The edges are positives' scores, closest together at both ends, where single rows move the
        areas most. A score on an edge has a bin to itself, so a class with few rows loses nothing.
        """
        edges = unique_sorted(np.sort(self.score.take(np.flatnonzero(self.truth))))
        if len(edges) > len(_EDGE_SHARES):
            edges = np.unique(edges[np.rint(_EDGE_SHARES * (len(edges) - 1)).astype(int)])
        bins = 2 * len(edges) + 1
        index = np.column_stack([edges, np.nextafter(edges, np.inf)]).ravel()
        columns = (2 * bins - 1) - index.searchsorted(self.score, "right") - bins * self.truth
        if self.truth.ndim == 1:
            return SparseStat(slice(None), columns, 2 * bins)
        rows = np.repeat(np.arange(len(columns)), columns.shape[1])
        return SparseStat(rows, columns.ravel(), 2 * bins)


def one_vs_rest(p: Predictions, index: int) -> BinaryRanking | None:
    """None where the class has no scores."""
    if p.scores is None:
        return None
    actual, scored = get_y_true(p), ~np.isnan(p.scores[0])
    if index != MICRO:
        score = np.ascontiguousarray(p.scores[:, index])
        return (
            BinaryRanking(is_class(actual, index), score, p.design.row_weights)
            if scored[index]
            else None
        )
    truth = actual if p.task == Task.MULTILABEL else actual[:, None] == np.arange(len(p.classes))
    if scored.all():
        return BinaryRanking(truth, p.scores, p.design.row_weights)
    if truth[:, ~scored].any():
        return None
    return BinaryRanking(truth[:, scored], p.scores[:, scored], p.design.row_weights)


def unique_sorted(ordered: np.ndarray) -> np.ndarray:
    keep = np.ones(len(ordered), dtype=bool)
    keep[1:] = ordered[1:] != ordered[:-1]
    return ordered[keep]


def areas(
    hits_above: np.ndarray,
    hits: np.ndarray,
    alarms_above: np.ndarray,
    alarms: np.ndarray,
    negatives: np.ndarray | float,
) -> np.ndarray:
    """The three AREAS, from the counts above, and at or above, each positive's score."""
    gain = hits - hits_above
    tiny = np.finfo(np.float32).tiny  # so that flagging nothing has a precision of 1
    precision = (hits + tiny) / (hits + alarms + tiny)
    before = (hits_above + tiny) / (hits_above + alarms_above + tiny)
    lost, stepped, earlier = (
        np.vecdot(gain, y) for y in (alarms + alarms_above, precision, before)
    )
    positives = gain.sum(-1) * (np.asarray(negatives) > 0)
    won = positives - safe_divide(lost / 2, negatives)
    return safe_divide(np.array([won, stepped, (stepped + earlier) / 2], dtype=float), positives)


def binned_areas(counts: np.ndarray) -> np.ndarray:
    """The AREAS for each row of totals of `BinaryRanking.binned`."""
    positive, negative = np.split(counts, 2, axis=-1)
    # A product with a triangle of ones is a running total, and is quicker than cumsum.
    upper = np.triu(np.ones((positive.shape[-1],) * 2, dtype=counts.dtype))
    hits, alarms = positive @ upper, negative @ upper
    return areas(hits - positive, hits, alarms - negative, alarms, alarms[:, -1])


def label_ranking_stats(p: Predictions) -> RowStats:
    """How well each row's scores put its own labels above the other labels."""
    assert p.scores is not None
    actual, rows_at_once = get_y_true(p), max(1, 1_000_000 // len(p.classes))
    pieces = [
        _label_order(actual[start : start + rows_at_once], p.scores[start : start + rows_at_once])
        for start in range(0, len(p), rows_at_once)
    ]
    return RowStats({name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]})


def _label_order(actual: np.ndarray, scores: np.ndarray) -> Totals:
    order = np.argsort(-scores, axis=1)
    scores, truth = np.take_along_axis(scores, order, 1), np.take_along_axis(actual, order, 1)
    width = truth.shape[1]
    last = np.ones(truth.shape, dtype=bool)
    last[:, :-1] = scores[:, 1:] != scores[:, :-1]
    # Only the last label of a tie is a step; every other place repeats the step before it.
    flagged = np.maximum.accumulate(np.arange(1, width + 1) * last, axis=1)
    hits = np.maximum.accumulate(truth.cumsum(axis=1) * last, axis=1)
    alarms = flagged - hits
    hits_above, alarms_above = (np.pad(a[:, :-1], ((0, 0), (1, 0))) for a in (hits, alarms))
    positives, negatives = hits[:, -1], alarms[:, -1]
    found = areas(hits_above, hits, alarms_above, alarms, negatives)
    wrong_pairs = ((hits - hits_above) * alarms).sum(axis=1)
    return {
        **{f"row_{name}": np.nan_to_num(area) for name, area in zip(AREAS, found, strict=True)},
        "row_ranked": ~np.isnan(found[0]),
        "ranking_loss": np.nan_to_num(safe_divide(wrong_pairs, positives * negatives)),
        "coverage_error": (flagged * (hits > hits_above)).max(axis=1),
        "label_ranking_average_precision": np.nan_to_num(found[1], nan=1.0),
    }
