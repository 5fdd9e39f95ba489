"""ROC, precision-recall and gains, as points to draw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.scoring.metrics.ranking import BinaryRanking, one_vs_rest, unique_sorted
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.scorecard import Scorecard

MOST_POINTS = 2_000
_MEAN_POINTS = 400


@dataclass(frozen=True, eq=False)
class Curve:
    """x never falls. With `steps`, each y holds from the previous x up to its own."""

    x: np.ndarray
    y: np.ndarray
    steps: bool = False
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    threshold: np.ndarray | None = None


def thin_evenly(values: np.ndarray, most: int) -> np.ndarray:
    if len(values) <= most:
        return values
    return values[np.linspace(0, len(values) - 1, most).round().astype(int)]


def _counts(c: BinaryRanking, corners: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Thresholds from high to low, with the hits and false alarms at each."""
    positive, negative = c.sides()
    if not (positive.total and negative.total):
        return None
    at = unique_sorted(positive.scores)
    if corners:  # between the positives' scores a curve only runs sideways
        at = thin_evenly(at, MOST_POINTS)
        at = np.append(-np.inf, np.column_stack([at, np.nextafter(at, np.inf)]))
    else:
        both = np.union1d(at, unique_sorted(negative.scores))
        if len(both) > MOST_POINTS:
            both = np.union1d(
                thin_evenly(both, MOST_POINTS // 2), thin_evenly(at, MOST_POINTS // 2)
            )
        at = np.append(both, np.inf)
    return at[::-1], positive.reaching(at)[::-1], negative.reaching(at)[::-1]


def ranking_curve(c: BinaryRanking, kind: str, corners: bool = False) -> Curve | None:
    """`kind` is roc, precision_recall or gains. None unless both sides have rows."""
    counts = _counts(c, corners)
    if counts is None:
        return None
    at, hits, alarms = counts
    recall, flagged = hits / hits[-1], hits + alarms
    if kind == "precision_recall":
        return Curve(recall, np.nan_to_num(safe_divide(hits, flagged), nan=1), True, threshold=at)
    x = alarms / alarms[-1] if kind == "roc" else flagged / flagged[-1]
    return Curve(x, recall, threshold=at)


def _heights(curve: Curve, grid: np.ndarray) -> np.ndarray:
    """For a line, two at each x: where it arrives and where it leaves, as it may rise upright."""
    first = np.minimum(curve.x.searchsorted(grid, "left"), len(curve.x) - 1)
    if curve.steps:
        return curve.y[first]
    leaving = np.interp(grid, curve.x, curve.y)  # of equal x, this takes the last
    return np.column_stack(
        [np.where(curve.x[first] == grid, curve.y[first], leaving), leaving]
    ).ravel()


def mean_curve(curves: Sequence[Curve]) -> Curve:
    """The mean height at each x, so that its area is the mean area; the band is one deviation."""
    every = np.unique(np.concatenate([curve.x for curve in curves]))
    if len(every) > _MEAN_POINTS:
        every = np.union1d(thin_evenly(every, _MEAN_POINTS - 100), np.linspace(0, 1, 101))
    heights = np.array([_heights(curve, every) for curve in curves])
    y, spread = heights.mean(axis=0), heights.std(axis=0, ddof=min(1, len(curves) - 1))
    steps = curves[0].steps
    x = every if steps else every.repeat(2)
    new = np.append(True, (np.diff(x) != 0) | (np.diff(y) != 0))
    x, y, spread = x[new], y[new], spread[new]
    return Curve(x, y, steps, np.clip(y - spread, 0, 1), np.clip(y + spread, 0, 1))


def class_curve(card: Scorecard, index: int, kind: str, thresholds: bool = True) -> Curve | None:
    """One class against the rest, averaged over the folds just as its area is."""
    c = one_vs_rest(card.predictions, index)
    if c is None:
        return None
    if len(card.folds) == 1:
        return ranking_curve(c, kind)
    by_fold = [ranking_curve(c.take(rows), kind, corners=True) for rows in card.fold_rows]
    found = [curve for curve in by_fold if curve is not None]
    if not found:
        return None
    mean = mean_curve(found)
    pooled = ranking_curve(c, kind) if thresholds else None
    if pooled is None or pooled.threshold is None:
        return mean
    # Each point is given the threshold that goes equally far along the curve of all rows.
    along, wanted = (k.x if k.steps else k.x + k.y for k in (pooled, mean))
    nearest = np.minimum(along.searchsorted(wanted - 1e-12), len(along) - 1)
    return replace(mean, threshold=pooled.threshold[nearest])
