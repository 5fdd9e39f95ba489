"""Disparities between groups that are both clear and large enough to matter."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from foldwise_core.questions.failure.group_estimates import (
    Estimates,
    error_of_difference,
    score_gap_matters,
)
from foldwise_core.scoring.estimates import normal_score
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide

HEADLINE = "headline"
# The flag rate and precision are left out: they follow how common the class is in a group.
TESTED = ("false_alarm_rate", "miss_rate", "oe_ratio", "mean_error", HEADLINE)
_LEVEL = 0.025
_LEAST_RATIO = 1.25
_LEAST_BIAS = 0.25  # of the spread of the errors


@dataclass(frozen=True)
class Gap:
    """Two groups, by index, that differ on one measure."""

    measure: str
    higher: int
    lower: int
    p_adjusted: float


@dataclass(frozen=True)
class GapSearch:
    gaps: tuple[Gap, ...]  # the clearest for each measure, in the order of TESTED
    compared: int  # groups that were large enough
    sensitive: bool  # a gap of twice the size that matters would probably have been seen


def _matters(
    measure: str, high: np.ndarray, low: np.ndarray, score: MetricKey, error_spread: float
) -> np.ndarray:
    if measure == HEADLINE:
        worse, better = (low, high) if METRICS[score.metric].higher_is_better else (high, low)
        return score_gap_matters(score, worse, better)
    if measure == "mean_error":
        return high - low >= _LEAST_BIAS * error_spread
    by_ratio = (high > low) & (high >= _LEAST_RATIO * low)
    if measure == "oe_ratio":
        return by_ratio
    return (high - low >= 0.1) | (by_ratio & ((high - low >= 0.02) | (high >= 2 * low)))


def _count_comparisons(measures: Mapping[str, Estimates]) -> int:
    sizes = [int(measures[key].rankable.sum()) for key in TESTED if key in measures]
    return sum(size * (size - 1) // 2 for size in sizes)


def find_gaps(
    measures: Mapping[str, Estimates], score: MetricKey, error_spread: float, columns: int = 1
) -> GapSearch:
    """Compare every pair of rankable groups, with Bonferroni's adjustment.

    `columns` is how many groupings are looked at in all, and `error_spread` the standard deviation
    of a number's errors.
    """
    tests = max(_count_comparisons(measures), 1) * columns
    gaps, compared, sensitive = [], 0, []
    for key in TESTED:
        estimates = measures.get(key)
        if estimates is None or estimates.rankable.sum() < 2:
            continue
        groups = np.flatnonzero(estimates.rankable)
        compared = max(compared, len(groups))
        high, low = estimates.value[groups, None], estimates.value[None, groups]
        error = error_of_difference(
            estimates.standard_errors(-1)[groups, None],
            estimates.standard_errors(1)[None, groups],
            estimates.correlation[np.ix_(groups, groups)],
        )
        z = np.where(
            _matters(key, high, low, score, error_spread),
            np.nan_to_num(safe_divide(high - low, error)),
            0,
        )
        freedom = np.minimum.outer(estimates.freedom[groups], estimates.freedom[groups])
        z[z > 1] = normal_score(z[z > 1], freedom[z > 1])
        first, second = np.unravel_index(z.argmax(), z.shape)
        adjusted = float(2 * ndtr(-z.max()) * tests)
        if adjusted < _LEVEL:
            higher, lower = int(groups[first]), int(groups[second])
            gaps.append(Gap(measure=key, higher=higher, lower=lower, p_adjusted=adjusted))
        # The gap between the two best measured groups that is found four times in five.
        best = groups[np.argsort(-estimates.size[groups])[:2]]
        one, other = estimates.standard_errors()[best]
        apart = error_of_difference(one, other, estimates.correlation[best[0], best[1]])
        seen = (0.84 - ndtri(_LEVEL / 2 / tests)) * apart
        level = estimates.value[best].mean()
        too_coarse = _matters(key, level + seen / 4, level - seen / 4, score, error_spread)
        sensitive.append(not too_coarse)
    return GapSearch(gaps=tuple(gaps), compared=compared, sensitive=any(sensitive))
