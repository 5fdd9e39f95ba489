"""The estimator: a mean or a rate with its 95% interval, under the rows' Design.

Cases that go together, as those of one subject or one stretch of time do, are less evidence than as
many separate ones. The design effect says by how much, and every interval and test that rests on a
sum over rows uses it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.study.design import Design

Z = 1.959963984540054
Bounds = tuple[float, float]
_FEWEST_UNITS = 4  # uneven sizes never count as fewer
_FEW_STRETCHES = 6
_UNITS = ("subjects", "stretches")  # the arrays of a Design that number its units


@dataclass(frozen=True, eq=False)
class Estimate:
    """An entry for each group of rows. NaN where a group has no case."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    cases: np.ndarray
    size: np.ndarray  # the effective sample size: as many separate cases would tell as much
    freedom: np.ndarray  # the degrees of freedom of the design effect; infinite if there is none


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


def effective_units(sizes: np.ndarray, owner: np.ndarray, groups: int) -> np.ndarray:
    """Kish's number of equal units that tell as much as each group's uneven ones."""
    count, total, squares = (np.bincount(owner, x, groups) for x in (sizes > 0, sizes, sizes**2))
    return np.fmax(safe_divide(total**2, squares), np.clip(count, 2, _FEWEST_UNITS))


def few_units_factor(units: np.ndarray | float) -> np.ndarray:
    """How much a variance that is measured on few units must grow for a normal interval to hold."""
    units = np.maximum(units, 2)
    return units / (units - 1) * (stdtrit(units - 1, 0.975) / Z) ** 2


def normal_score(z: np.ndarray, freedom: np.ndarray | float) -> np.ndarray:
    """The normal deviate that is as rare as `z`, whose error was read off a 95% interval.

    Few units widen that interval enough at 95%, but Student's tails are heavier further out.
    """
    rarity = stdtr(freedom, -np.abs(z) * stdtrit(freedom, 0.975) / Z)
    return np.where(np.isinf(freedom) | (rarity == 0), z, -np.sign(z) * ndtri(rarity))


def multiway_variance(variances: Sequence[np.ndarray]) -> np.ndarray:
    """From one for each of the Design's clusterings (Cameron, Gelbach and Miller, 2011)."""
    if len(variances) == 1:
        return variances[0]
    subjects, stretches, pairs = variances
    return np.fmax(np.fmax(subjects, stretches), subjects + stretches - pairs)


def correlation_from(deviations: np.ndarray | sparse.csr_array) -> np.ndarray:
    """Between columns that are centred already. One that never varies goes with no other."""
    products = deviations.T @ deviations
    products = products if isinstance(products, np.ndarray) else products.toarray()
    spread = np.sqrt(np.diag(products))
    found = np.nan_to_num(safe_divide(products, np.outer(spread, spread)))
    np.fill_diagonal(found, 1)
    return found


def stretches_elsewhere(
    stretches: np.ndarray, weight: np.ndarray, group: np.ndarray, groups: int
) -> np.ndarray:
    """For a group that is confined to few stretches, as a month is, which others have rows.

    Its own rows cannot show how much stretches differ. Any other group gets none.
    """
    count = int(stretches.max(initial=0)) + 1
    inside = np.bincount(group * count + stretches, weight, groups * count).reshape(groups, -1) > 0
    others = inside.any(axis=0) & ~inside
    confined = inside.sum(axis=1) <= np.minimum(others.sum(axis=1), _FEW_STRETCHES)
    return others & (confined & (others.sum(axis=1) > 2))[:, None]


def variance_between(values: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A case's long-run variance from the stretches' values (batch means), and its freedom.

    `sizes` has a row for each group, with 0 for the stretches that it does not use.
    """
    sizes, values = sizes * np.isfinite(values), np.nan_to_num(values)
    count = np.count_nonzero(sizes, axis=1)
    squares = sizes * (values - safe_divide(sizes @ values, sizes.sum(axis=1))[:, None]) ** 2
    variance = few_units_factor(count) * safe_divide(squares.sum(axis=1), count)
    return np.where(count > 2, variance, np.nan), count - 1


def _weighting_effects(
    residual: np.ndarray, weight: np.ndarray, design: Design, group: np.ndarray, groups: int
) -> np.ndarray:
    """The design effect of sampling weights alone, from the linearised variance of a ratio."""
    if design.sampling is None or not len(weight):
        return np.ones(groups)
    squares = weight * residual**2
    apart, together, cases = (
        np.bincount(group, x, groups) for x in (squares, squares * design.sampling, weight)
    )
    # Where every case is alike, one that differs could have been of the heaviest kind.
    return np.where(apart > 1e-18 * cases, safe_divide(together, apart), design.sampling.max())


def _design_effects(
    values: np.ndarray,
    residual: np.ndarray,
    weight: np.ndarray,
    design: Design,
    group: np.ndarray,
    groups: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's cluster-robust variance over that of separate cases, and its freedom."""
    separate = _weighting_effects(residual, weight, design, group, groups)
    if design.independent:
        return separate, np.full(groups, np.inf)
    apart, cases = (np.bincount(group, weight * term, groups) for term in (residual**2, 1))
    effects, freedoms = [], []
    for unit in design.clusterings():
        cell, pairs = pd.factorize(unit.astype(np.int64) * groups + group)
        owner, sizes = pairs % groups, np.bincount(cell, weight)
        units = effective_units(sizes, owner, groups)
        alike = safe_divide(cases, np.bincount(owner, sizes > 0, groups))
        if unit is design.stretches:
            units, alike = np.maximum(units, _FEWEST_UNITS), np.ones(groups)
        together = np.bincount(owner, np.bincount(cell, weight * residual) ** 2, groups)
        measured = few_units_factor(units) * safe_divide(together, apart)
        # Where every case is alike nothing shows how far subjects differ, so each counts once.
        effects.append(np.where(apart > 1e-18 * cases, measured, alike))
        freedoms.append(units - 1)
    effect, freedom = multiway_variance(effects), np.min(freedoms, axis=0)
    if design.stretches is not None and groups > 1 and cases.any():
        sizes = np.bincount(design.stretches, weight)
        means = safe_divide(np.bincount(design.stretches, weight * values), sizes)
        elsewhere = stretches_elsewhere(design.stretches, weight, group, groups)
        variance, others = variance_between(means, sizes * elsewhere)
        spread = np.average((values - np.average(values, weights=weight)) ** 2, weights=weight)
        own = separate if design.subjects is None else np.fmax(effects[0], separate)
        borrowed = np.minimum(own + np.maximum(safe_divide(variance, spread) - 1, 0), cases)
        confined = ~np.isnan(borrowed)
        effect, freedom = np.where(confined, borrowed, effect), np.where(confined, others, freedom)
    return np.fmax(separate, effect), freedom


def design_effect(values: np.ndarray, design: Design, weight: np.ndarray | None = None) -> float:
    """Of the mean of all the rows' values."""
    if design.independent and design.sampling is None:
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

    `weight` is how much each row counts, if that is not the Design's own weight. `group` holds each
    row's group, from 0.
    """
    weight = design.weights(len(values)) if weight is None else weight
    group = np.zeros(len(values), dtype=np.intp) if group is None else group
    cases = np.bincount(group, weight, groups)
    mean = safe_divide(np.bincount(group, weight * values, groups), cases)
    residual = values - np.nan_to_num(mean)[group]
    effect, freedom = _design_effects(values, residual, weight, design, group, groups)
    size = cases / effect
    if values.dtype == bool:
        low, high = wilson_ends(mean, size)
    else:
        squares = np.bincount(group, weight * residual**2, groups)
        drawn = (
            cases if design.sampling is None else np.bincount(group, design.drawn(weight), groups)
        )
        variance = safe_divide(squares, np.maximum(cases - safe_divide(cases, drawn), 0))
        half = stdtrit(drawn - 1, 0.975) * np.sqrt(safe_divide(variance, size))
        low, high = mean - half, mean + half
    return Estimate(value=mean, low=low, high=high, cases=cases, size=size, freedom=freedom)


def correlation_of_means(
    values: np.ndarray, means: np.ndarray, design: Design, weight: np.ndarray, group: np.ndarray
) -> np.ndarray:
    """How the luck of groups' means goes together, where they share subjects or stretches."""
    residual = weight * (values - np.nan_to_num(means)[group])
    totals = [
        sparse.csr_array((residual, (unit, group)), shape=(unit.max() + 1, len(means)))
        for unit in design.clusterings()
    ]
    return correlation_from(sparse.vstack(totals, format="csr"))


def estimate_guarded_mean(
    values: np.ndarray, design: Design, imagined: Sequence[float]
) -> Estimate:
    """The plain mean, with the interval that it would have if the `imagined` cases were there too.

    Student's interval is too narrow where the values that matter are rare, and has no width where
    none was seen. Cases at the possible extremes mend that, as in Agresti and Coull's interval.
    """
    value, extra = np.average(values, weights=design.weights(len(values))), len(imagined)
    longer: dict[str, Any] = {
        name: np.r_[each, each.max() + 1 + np.arange(extra) if name in _UNITS else np.ones(extra)]
        for name, each in design.arrays().items()
    }
    seen = estimate_mean(np.r_[values, imagined].astype(float), Design(**longer))
    return replace(
        seen,
        value=np.array([value]),
        low=np.minimum(seen.low, value),
        high=np.maximum(seen.high, value),
        freedom=np.minimum(seen.freedom, design.cases(np.arange(len(values))) + extra - 1),
    )


def two_sided_p(seen: Estimate) -> float:
    """Of the test that a mean is 0. It is under 0.05 just where the interval leaves 0 out."""
    centre, half = (seen.high + seen.low) / 2, (seen.high - seen.low) / 2
    if not half[0] > 0:
        return 0.0 if centre[0] else 1.0
    return float(2 * ndtr(-np.abs(normal_score(Z * centre / half, seen.freedom)))[0])
