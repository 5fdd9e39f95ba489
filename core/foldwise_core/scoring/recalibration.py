"""Recalibration: a rising map from a model's probabilities to ones that hold on other rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import expit

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.logistic_fit import bin_log_odds, log_odds
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.scoring.resampling import assign_blocks, independent_units
from foldwise_core.scoring.scorecard import with_both_scores
from foldwise_core.tasks import Task

Recalibration = Callable[[np.ndarray], np.ndarray]

_EVENTS_FOR_A_PIECE = 60
_MOST_PIECES = 6
_LEAST_SLOPE = 0.01  # above 0, so that no two rows change places
_PARTS = 10  # rows that have no folds are dealt into this many


def fit_recalibration(
    scores: np.ndarray, actual: np.ndarray, weight: np.ndarray | None = None
) -> Recalibration:
    """From held-out probabilities, a column for each class. Of several, each class is mapped
    against the rest, and the results are scaled to add up to 1.
    """
    weight = np.ones(len(actual)) if weight is None else weight
    if scores.shape[1] == 2:
        second = _fit_class(scores[:, 1], actual == 1, weight)

        def both(new: np.ndarray) -> np.ndarray:
            mapped = second(new[:, 1])
            return np.column_stack([1 - mapped, mapped])

        return both
    maps = [_fit_class(column, actual == place, weight) for place, column in enumerate(scores.T)]

    def each(new: np.ndarray) -> np.ndarray:
        mapped = np.column_stack([one(column) for one, column in zip(maps, new.T, strict=True)])
        return mapped / mapped.sum(axis=1, keepdims=True)

    return each


def can_recalibrate(p: Predictions) -> bool:
    """It takes a probability for every class, and rows that can be dealt into parts."""
    scores = with_both_scores(p).scores
    usable = p.task == Task.CLASSIFICATION and p.probabilities and not p.design.is_counted
    return usable and scores is not None and not np.isnan(scores[0]).any()


def cross_recalibrate(p: Predictions) -> Predictions:
    """Existing predictions, each recalibrated by a map that was learnt on the other folds."""
    p = with_both_scores(p)
    assert p.scores is not None
    actual, part = get_y_true(p), p.fold
    if not part.any() and p.design.subjects is not None:
        part = assign_blocks(independent_units(p), _PARTS)
    elif not part.any():
        # Dealt in turn by class and score, so that the parts' maps hardly differ.
        part = np.argsort(np.lexsort((p.scores[:, -1], actual))) % _PARTS
    scores, weight = p.scores.copy(), p.design.at_horizon().weights(len(p))
    for held in (part == number for number in np.unique(part)):
        if not held.all():
            mapped = fit_recalibration(p.scores[~held], actual[~held], weight[~held])
            scores[held] = mapped(p.scores[held])
    return replace(p, scores=scores, predicted=_classes_after(p, p.predicted, scores))


def recalibrate_others(
    p: Predictions, scores: np.ndarray, predicted: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """The same model's scores and classes for other rows, by a map learnt on all of `p`."""
    p = with_both_scores(p)
    assert p.scores is not None
    scores = np.where(np.isnan(scores), 1 - np.nansum(scores, axis=1, keepdims=True), scores)
    weight = p.design.at_horizon().weights(len(p))
    mapped = fit_recalibration(p.scores, get_y_true(p), weight)(scores)
    return mapped, _classes_after(p, predicted, mapped)


def _classes_after(
    p: Predictions, predicted: np.ndarray | None, mapped: np.ndarray
) -> np.ndarray | None:
    """Predicted classes follow the new probabilities only if, in `p`, they followed the old."""
    assert p.scores is not None
    followed = (p.predicted == p.scores.argmax(axis=1)) | np.isclose(p.scores.max(axis=1), 0.5)
    return mapped.argmax(axis=1).astype(np.int32) if followed.all() else predicted


def _fit_class(score: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> Recalibration:
    """Platt scaling of the log-odds, bent at a few knots where there are events enough."""
    from scipy.optimize import minimize

    positives, negatives = weight @ truth, weight @ ~truth
    if not positives or not negatives:
        return lambda new: np.maximum(new, 1e-12)
    score, truth, weight = (each[weight > 0] for each in (score, truth, weight))
    index, levels = bin_log_odds(log_odds(score))
    cases, events = np.bincount(index, weight), np.bincount(index, weight * truth)
    rarer = min(truth.sum(), (~truth).sum())
    pieces = int(np.clip(rarer // _EVENTS_FOR_A_PIECE, 1, _MOST_PIECES))
    mass = events / positives + (cases - events) / negatives
    knots = np.quantile(levels, np.arange(1, pieces) / pieces, weights=mass, method="inverted_cdf")
    edges = np.r_[-np.inf, np.unique(knots[(knots > levels[0]) & (knots < levels[-1])]), np.inf]

    def basis(x: np.ndarray) -> np.ndarray:
        return np.clip(x[:, None], edges[:-1], edges[1:])

    centre = np.average(basis(levels), axis=0, weights=mass)
    design = np.column_stack([np.ones(len(levels)), basis(levels) - centre])
    # Platt's targets stop short of 0 and 1, so a model that is never wrong gets a finite slope.
    target = events * (positives + 1) / (positives + 2) + (cases - events) / (negatives + 2)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        z = design @ coefficients
        return cases @ np.logaddexp(0, z) - target @ z, design.T @ (cases * expit(z) - target)

    start = np.r_[np.log(positives / negatives), np.full(len(centre), 0.5)]
    bounds = [(None, None), *[(_LEAST_SLOPE, None)] * len(centre)]
    intercept, *slopes = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return lambda new: expit(intercept + (basis(log_odds(new)) - centre) @ slopes)
