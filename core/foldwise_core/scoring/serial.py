"""Serial correlation: whether values that are close in time are alike, and for how long.

Times are ranks from 0, and rows of one moment are never parted.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from foldwise_core.results import Predictions
from foldwise_core.scoring.intervals import placements
from foldwise_core.scoring.metrics.ranking import one_vs_rest
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, safe_divide
from foldwise_core.scoring.resampling import dense_rank
from foldwise_core.tasks import Task

FEWEST_STRETCHES = 8
_MOST_STRETCHES = 32
_FINEST = 512
_LENGTHS = 4  # of stretch that are tested
_LEAST_EFFECT = 1.25
_GLARING_Z = 7


def cut_stretches(times: np.ndarray, count: int) -> np.ndarray:
    """Up to so many stretches with about as many rows each. Undated rows (-1) are shared out."""
    dated = times >= 0
    sizes = np.bincount(times[dated])
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    found = np.empty(len(times), dtype=np.int32)
    found[dated] = dense_rank((middles * count).astype(np.intp)[times[dated]])
    undated = np.count_nonzero(~dated)
    found[~dated] = np.arange(undated) * (found[dated].max() + 1) // max(undated, 1)
    return found


def row_errors(p: Predictions) -> list[np.ndarray]:
    """Measures of each row's error. The first is what the usual score adds up."""
    y_true = get_y_true(p)
    if p.task == Task.REGRESSION:
        signed = get_y_pred(p) - y_true
        return [np.clip(e, *np.quantile(e, [0.005, 0.995])) for e in (np.abs(signed), signed)]
    classes = np.arange(len(p.classes))
    truth = y_true if y_true.ndim == 2 else y_true[:, None] == classes
    errors, said = [], p.scores if p.probabilities else None
    if p.scores is not None:
        errors = _ranking_errors(p, int(np.argmax(truth.var(axis=0) * ~np.isnan(p.scores[0]))))
    if said is None and p.predicted is not None:
        said = 1.0 * (p.predicted if p.predicted.ndim == 2 else p.predicted[:, None] == classes)
    if said is None:
        return errors
    gaps = np.nan_to_num(said - truth)
    losses = [np.abs(gaps).mean(axis=1), gaps[:, np.argmax(gaps.var(axis=0))]]
    return errors + losses if len(classes) == 2 else losses + errors


def _ranking_errors(p: Predictions, index: int) -> list[np.ndarray]:
    """Each row's influence on a class's AUC, and how high it scores for its outcome."""
    c = one_vs_rest(p, index)
    if c is None or c.truth.all() or not c.truth.any():
        return []
    side, shares = c.truth.astype(np.intp), placements(c)
    sizes = np.bincount(side)
    shares -= (np.bincount(side, shares) / sizes)[side]
    return [shares * (len(side) / sizes)[side], np.where(c.truth, shares, -shares)]


def without_trend(values: np.ndarray, weight: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Less the straight line or the one step that fits best: a lasting change is not luck."""
    values = values - np.average(values, weights=weight)
    sizes, totals = np.bincount(times, weight), np.bincount(times, weight * values)
    early = np.cumsum(sizes)[:-1]
    gains = safe_divide(np.cumsum(totals)[:-1] ** 2, early * (sizes.sum() - early))
    fits = []
    for shape in (times, times > np.nanargmax(gains)):
        centred = shape - np.average(shape, weights=weight)
        fits.append(centred * (weight * centred @ values) / (weight @ centred**2))
    return values - max(fits, key=lambda fit: weight @ fit**2)


def without_spell(values: np.ndarray, weight: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Less the one spell that differs most from the rest, as an outage does, if it is glaring."""
    values, cut = values - np.average(values, weights=weight), cut_stretches(times, 2 * _FINEST)
    sizes, totals = (np.r_[0, np.cumsum(np.bincount(cut, weight * x))] for x in (1, values))
    size, total = np.maximum(sizes - sizes[:, None], 0), totals - totals[:, None]
    gains = safe_divide(total**2, size * (1 - size / sizes[-1]))
    start, end = np.unravel_index(np.nanargmax(gains), gains.shape)
    if gains[start, end] <= _GLARING_Z**2 * np.average(values**2, weights=weight):
        return values
    inside = ((start <= cut) & (cut < end)).astype(np.intp)
    return values - (np.bincount(inside, weight * values) / np.bincount(inside, weight))[inside]


def serial_p_value(
    series: list[np.ndarray], weight: np.ndarray, times: np.ndarray, subjects: np.ndarray | None
) -> float:
    """Whether stretches' totals vary much more than separate rows, or subjects, would make them.

    The series are centred. Chi-squared tests at several lengths, with Bonferroni's adjustment.
    """
    least, finest = 1.0, np.clip(len(times) // 4, FEWEST_STRETCHES, _FINEST)
    for count in np.geomspace(FEWEST_STRETCHES, finest, _LENGTHS):
        stretch = cut_stretches(times, round(count))
        span = int(stretch.max()) + 1
        if subjects is not None:
            cell, pairs = pd.factorize(subjects.astype(np.int64) * span + stretch)
        for values in series:
            if subjects is None:
                apart = np.bincount(stretch, weight * values**2)
            else:
                apart = np.bincount(pairs % span, np.bincount(cell, weight * values) ** 2)
            if apart.sum() <= 1e-18 * weight.sum():
                continue
            units = apart.sum() ** 2 / (apart @ apart)
            statistic = units * (np.bincount(stretch, weight * values) ** 2).sum() / apart.sum()
            freedom = max(units - 1, 1)
            if statistic >= _LEAST_EFFECT * freedom:
                least = min(least, float(chdtrc(freedom, statistic)))
    return least * _LENGTHS * len(series)


def neighbour_correlation(values: np.ndarray, weight: np.ndarray, stretch: np.ndarray) -> float:
    """The lag-one autocorrelation of stretches' totals, less its bias. The values are centred."""
    totals = np.bincount(stretch, weight * values) / np.sqrt(np.bincount(stretch, weight))
    seen = float(totals[1:] @ totals[:-1] / (totals @ totals or 1.0))
    return seen + (2 + 4 * max(seen, 0)) / len(totals)


def count_stretches(series: list[np.ndarray], weight: np.ndarray, times: np.ndarray) -> int:
    """The most stretches that are each much longer than the errors' memory."""
    count = FEWEST_STRETCHES
    while count < _MOST_STRETCHES:
        # The next cut is judged by its own stretches, and by their halves and quarters.
        finer = [cut_stretches(times, 2 * count * parts) for parts in (1, 2, 4)]
        if max(neighbour_correlation(v, weight, cut) for v in series for cut in finer) > 0.3:
            break
        count *= 2
    return count
