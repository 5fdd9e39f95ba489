"""Systems' means and paired differences, with intervals that hold for few items and rare events."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.scoring.comparison import mcnemar_p
from foldwise_core.scoring.estimates import estimate_guarded_mean, estimate_mean, two_sided_p
from foldwise_core.study.design import Design


@dataclass(frozen=True)
class Mean:
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    items: int = 0

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2


@dataclass(frozen=True)
class ResultScale:
    """The lowest and highest result that an item can have."""

    least: float
    most: float
    is_pass_fail: bool

    @staticmethod
    def of(scores: np.ndarray, is_pass_fail: bool) -> ResultScale:
        ends = (0.0, 1.0) if is_pass_fail else (np.nanmin(scores), np.nanmax(scores))
        return ResultScale(float(ends[0]), float(ends[1]), is_pass_fail)


def _of(design: Design, known: np.ndarray) -> Design:
    """Within a single set, the items are all the evidence that there is."""
    part = design.take(known)
    return Design() if part.subjects is None or np.ptp(part.subjects) == 0 else part


def system_mean(scores: np.ndarray, design: Design, scale: ResultScale) -> Mean:
    """Wilson's interval for passes. Other results get two imagined items at each end."""
    known = ~np.isnan(scores)
    if not known.any():
        return Mean()
    values, design = scores[known], _of(design, known)
    if scale.is_pass_fail and np.isin(values, (0, 1)).all():
        seen = estimate_mean(values == 1, design)
    else:
        ends = (scale.least, scale.most) if scale.is_pass_fail else _ends(values, scale)
        seen = estimate_guarded_mean(values, design, ends * 2)
    low, high = seen.low[0], seen.high[0]
    if scale.least >= 0:
        low, high = max(low, 0), min(high, 1 if scale.most <= 1 else np.inf)
    return Mean(float(seen.value[0]), float(low), float(high), len(values))


def _ends(values: np.ndarray, scale: ResultScale) -> tuple[float, float]:
    """Marks that heap up on one value may hide a rare one from the far end of the scale."""
    heaped = np.unique(values, return_counts=True)[1].max() > len(values) / 2
    return (scale.least, scale.most) if heaped else (values.min(), values.max())


def paired_difference(
    first: np.ndarray, second: np.ndarray, design: Design, scale: ResultScale
) -> tuple[Mean, float, str]:
    """On the items that both have, with its p-value and the name of the test.

    One imagined item goes to each side, which for passes is Bonett and Price's interval.
    """
    known = ~np.isnan(first + second)
    if np.count_nonzero(known) < 2:
        return Mean(items=int(known.sum())), np.nan, ""
    gaps, design = (first - second)[known], _of(design, known)
    span = scale.most - scale.least
    reach = span if scale.is_pass_fail else float(np.abs(gaps).max()) or span
    seen = estimate_guarded_mean(gaps, design, (-reach, reach))
    found = Mean(float(seen.value[0]), float(seen.low[0]), float(seen.high[0]), len(gaps))
    if not design.independent:
        return found, two_sided_p(seen), "paired t, by set"
    if scale.is_pass_fail and np.isin(gaps, (-1, 0, 1)).all():
        return found, mcnemar_p(np.array([np.sum(gaps > 0), np.sum(gaps < 0)])), "exact McNemar"
    return found, two_sided_p(seen), "paired t"
