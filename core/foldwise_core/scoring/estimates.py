"""The estimator: a mean or a rate with its 95% interval, under the rows' Design.

Cases that go together, as one subject's do, are less evidence than as many separate ones. The
design effect says by how much, and every interval and test that rests on a sum over rows uses it.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.study.design import Design

Z = 1.959963984540054
Bounds = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Estimate:
    """An entry for each group of rows. NaN where a group has no case."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    cases: np.ndarray
    size: np.ndarray  # the effective sample size: as many separate cases would tell as much


@cache
def t_quantile(freedom: float) -> float:
    return float(stdtrit(freedom, 0.975))


def wilson_ends(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval of each share, from its effective sample size."""
    centre = (size * share + Z**2 / 2) / (size + Z**2)
    half = Z * np.sqrt(np.maximum(size * share * (1 - share), 0) + Z**2 / 4) / (size + Z**2)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def wilson_interval(share: float, size: float) -> Bounds:
    low, high = wilson_ends(np.asarray(share), np.asarray(size))
    return float(low), float(high)


def few_units_factor(units: np.ndarray | int) -> np.ndarray:
    """How much a variance that is measured on few units must grow for a normal interval to hold."""
    units = np.maximum(units, 2)
    return units / (units - 1) * (stdtrit(units - 1, 0.975) / Z) ** 2


def design_effects(
    residual: np.ndarray, weight: np.ndarray, design: Design, group: np.ndarray, groups: int
) -> np.ndarray:
    """For each group, the cluster-robust variance of its total over that of separate cases."""
    if design.subjects is None:
        return np.ones(groups)
    cell, pairs = pd.factorize(design.subjects.astype(np.int64) * groups + group)
    owner = pairs % groups
    units = np.bincount(owner, np.bincount(cell, weight) > 0, groups)
    together = np.bincount(owner, np.bincount(cell, weight * residual) ** 2, groups)
    apart, cases = (np.bincount(group, weight * term, groups) for term in (residual**2, 1))
    measured = few_units_factor(units) * safe_divide(together, apart)
    # Where every case is alike nothing shows how far subjects differ, so each counts once.
    return np.fmax(1, np.where(apart > 1e-18 * cases, measured, safe_divide(cases, units)))


def design_effect(values: np.ndarray, design: Design, weight: np.ndarray | None = None) -> float:
    """Of the mean of all the rows' values."""
    if design.independent:
        return 1.0
    seen = estimate_mean(values, design, weight)
    return float(seen.cases[0] / seen.size[0]) if seen.cases[0] else 1.0


def estimate_mean(
    values: np.ndarray,
    design: Design,
    weight: np.ndarray | None = None,
    group: np.ndarray | None = None,
    groups: int = 1,
) -> Estimate:
    """Each group's mean: with Wilson's interval where the values are booleans, else Student's.

    `weight` is how much each row counts, if that is not the Design's own count. `group` holds each
    row's group, from 0.
    """
    weight = design.weights(len(values)) if weight is None else weight
    group = np.zeros(len(values), dtype=np.intp) if group is None else group
    cases = np.bincount(group, weight, groups)
    mean = safe_divide(np.bincount(group, weight * values, groups), cases)
    residual = values - np.nan_to_num(mean)[group]
    size = cases / design_effects(residual, weight, design, group, groups)
    if values.dtype == bool:
        low, high = wilson_ends(mean, size)
    else:
        squares = np.bincount(group, weight * residual**2, groups)
        variance = safe_divide(squares, np.maximum(cases - 1, 0))
        half = stdtrit(cases - 1, 0.975) * np.sqrt(safe_divide(variance, size))
        low, high = mean - half, mean + half
    return Estimate(value=mean, low=low, high=high, cases=cases, size=size)
