"""Prediction-powered inference with a tuned weight (PPI++: Angelopoulos, Duchi and Zrnic, 2023).

Every row has a prediction and a random few have the outcome. The outcome's mean is the weighted
predictions' mean on the unchecked rows, plus the mean of what they miss on the checked ones.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from foldwise_core.scoring.estimates import (
    Estimate,
    correlation_of_means,
    estimate_guarded_mean,
    estimate_mean,
)
from foldwise_core.study.design import Design


@dataclass(frozen=True)
class CorrectedMean:
    value: float
    low: float
    high: float
    floor: float  # the margin that would be left however many of these rows were checked


def corrected_mean(actual: np.ndarray, said: np.ndarray, design: Design) -> CorrectedMean:
    """The checked rows come first in `said` and `design`. Boolean outcomes give a rate."""
    checked, rest = slice(len(actual)), slice(len(actual), None)
    is_rate, actual, said = actual.dtype == bool, actual.astype(float), said.astype(float)
    weights = design.weights(len(said))
    unchecked = weights[rest].sum() / weights.sum()
    spread = np.cov(said, aweights=weights, bias=True)
    together = np.cov(actual, said[checked], aweights=weights[checked], bias=True)[0, 1]
    weight = float(np.clip(unchecked * together / spread, 0, 1)) if np.ptp(said) else 0.0
    missed = actual - weight * said[checked]
    # Few checked rows may hold none of the judge's mistakes, so some are imagined.
    ends = (-weight * said.max(), 1 - weight * said.min()) if is_rate else _extremes(missed)
    first = estimate_guarded_mean(missed, design.take(checked), ends * 2)
    second = estimate_mean(weight * said[rest], design.take(rest))
    value, shared = float(first.value[0] + second.value[0]), 0.0
    if not design.independent:
        values, part = np.r_[missed, weight * said[rest]], np.arange(len(said)) >= len(actual)
        means = np.r_[first.value, second.value]
        shared = correlation_of_means(values, means, design, weights, part.astype(np.intp))[0, 1]
    own, other = _margin(first), _margin(second)
    margin = math.sqrt(own**2 + other**2 + 2 * max(shared, 0) * own * other)
    centre = float(first.low[0] + first.high[0]) / 2 + float(second.value[0])
    found = np.array([value, centre - margin, centre + margin])
    value, low, high = np.clip(found, 0, 1) if is_rate else found
    # More checks of the same subjects shrink only what separate cases would have varied by.
    floor = max(other**2 / unchecked, margin**2 - own**2 * float(first.size[0] / first.cases[0]))
    return CorrectedMean(float(value), float(low), float(high), math.sqrt(floor))


def _extremes(missed: np.ndarray) -> tuple[float, float]:
    return float(missed.min()), float(missed.max())


def _margin(seen: Estimate) -> float:
    return float(np.nan_to_num(seen.high[0] - seen.low[0])) / 2
