"""Calibration: whether things happen as often as a model's probabilities say."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc, expit, logit, ndtr

from foldwise_core.scoring.estimates import Estimate, design_effect, estimate_mean
from foldwise_core.scoring.metrics.logistic_fit import bin_log_odds, fit_curve, log_odds
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.resampling import dense_rank
from foldwise_core.study.design import Design

# off: clearly and by enough to matter. unknown: too few events for a fault to be sure to show.
CalibrationState = Literal["off", "close", "unknown"]

ENOUGH_EVENTS = 100  # of the rarer outcome, as is usual for validating a risk model
_CLEAR = 0.02  # p, after allowing for the number of tests
_LARGE_GAP = 0.05  # the mean gap between stated and observed
_LARGE_SHARE = 0.2  # the same, as a share of the rarer outcome's rate
_BAND_RATIO = 2.0  # or one band's odds are out by this much
_BAND_GAP = 0.02  # and its rate by this, or by that share of the rarer outcome's
_FEWEST_IN_BAND = 15
_FEWEST = 5  # events, seen or expected


@dataclass(frozen=True, eq=False)
class RiskBands:
    """Rows in bands of like probability, from low to high."""

    stated: np.ndarray  # the mean probability
    observed: np.ndarray
    cases: np.ndarray


@dataclass(frozen=True, eq=False)
class CalibrationReport:
    """With a prevalence, every rate is as it would be in the population."""

    state: CalibrationState
    stated: float  # the mean probability
    observed: float
    events: float  # as counted, of the rarer outcome
    overall: bool  # the mean itself is off, and that is most of the fault
    band_off: bool  # a band is clearly out twofold
    example: tuple[float, float]  # stated and observed, in the band that tells most
    bands: RiskBands
    seen: Estimate  # each band's rate in the sample
    effect: float  # the design effect


@dataclass(frozen=True, eq=False)
class SmoothCurve:
    stated: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


def assess_calibration(
    c: BinaryRanking, design: Design, passes: float = 1, prevalence: float | None = None
) -> CalibrationReport | None:
    """None unless both outcomes occur."""
    weight = _case_weights(c, passes)
    total, share = weight.sum(), np.average(c.truth, weights=weight)
    if not 0 < share < 1:
        return None
    # What a probability that is right for the population comes to in this sample.
    score = c.score if prevalence is None else expit(log_odds(c.score) + _shift(share, prevalence))
    band = _assign_bands(score, weight, share)
    sample = _summarise(band, score, c.truth, weight)
    effect = design_effect(c.truth - sample.observed[band], design, weight)
    seen = estimate_mean(c.truth, design, weight, band, len(sample.cases))
    clear, clear_bands, clear_overall = _test_bands(sample, effect)

    if prevalence is not None:
        weight = weight * np.where(c.truth, prevalence / share, (1 - prevalence) / (1 - share))
    bands = sample if prevalence is None else _summarise(band, c.score, c.truth, weight)
    stated, observed = (float(x @ bands.cases / total) for x in (bands.stated, bands.observed))
    gaps = np.abs(bands.stated - bands.observed)
    gap = gaps @ bands.cases / total
    least = _LARGE_SHARE * min(observed, 1 - observed)
    far = _odds_ratio(bands.stated, bands.observed) >= _BAND_RATIO
    far &= gaps >= min(_BAND_GAP, least)
    large = gap >= min(_LARGE_GAP, least)
    events = total * min(share, 1 - share)
    state: CalibrationState = "unknown"
    # One or two stray rows can be a great surprise, yet say little about the rest.
    enough = max(events, sample.cases @ np.minimum(sample.stated, 1 - sample.stated)) >= _FEWEST
    if enough and ((clear and large) or (far & clear_bands).any()):
        state = "off"
    elif events / effect >= ENOUGH_EVENTS and not (large or far.any()):
        state = "close"
    telling = far & clear_bands if not large else clear_bands
    at = int(np.argmax(gaps * bands.cases * (telling if telling.any() else 1)))
    if state != "off":
        nearest = np.argmin(np.abs(bands.stated - 0.7))
        at = int(np.argmax(gaps * far) if far.any() else nearest)
    return CalibrationReport(
        state=state,
        stated=stated,
        observed=observed,
        events=float(events),
        overall=bool(clear_overall and large and abs(stated - observed) >= 0.7 * gap),
        band_off=bool((far & clear_bands).any()),
        example=(float(bands.stated[at]), float(bands.observed[at])),
        bands=RiskBands(bands.stated, bands.observed, sample.cases),
        seen=seen,
        effect=effect,
    )


def smooth_calibration(
    c: BinaryRanking, passes: float = 1, prevalence: float | None = None, effect: float = 1
) -> SmoothCurve | None:
    """A logistic restricted cubic spline in the log-odds, with its pointwise 95% band.

    None where there are too few events, or too few different probabilities, for a curve.
    """
    weight, x = _case_weights(c, passes), log_odds(c.score)
    index, levels = bin_log_odds(x)
    cases, events = np.bincount(index, weight), np.bincount(index, weight * c.truth)
    rarer = min(events.sum(), cases.sum() - events.sum())
    if len(levels) < 6 or rarer < 10:
        return None
    # Knots go where the outcomes are in doubt, which for a rare one is not where most rows are.
    mass = cases / cases.sum() + events / events.sum()
    shares = np.linspace(0.05, 0.95, 3 if rarer < ENOUGH_EVENTS else 5)
    knots = np.unique(np.quantile(levels, shares, weights=mass, method="inverted_cdf"))
    if len(knots) < 2:
        return None
    design = _spline_basis(levels, knots)
    penalty = np.r_[1e-6, 1e-3, np.full(len(knots) - 2, 1e-2)]
    coefficients, covariance = fit_curve(design, events, cases, penalty)
    low, high = np.quantile(levels, [0.005, 0.995], weights=mass, method="inverted_cdf")
    grid = np.union1d(np.linspace(low, high, 40), logit(np.linspace(expit(low), expit(high), 40)))
    basis = _spline_basis(grid, knots)
    centre = basis @ coefficients - _shift(events.sum() / cases.sum(), prevalence)
    half = 1.96 * np.sqrt(effect * np.maximum(np.vecdot(basis @ covariance, basis), 0))
    return SmoothCurve(expit(grid), expit(centre), expit(centre - half), expit(centre + half))


def _case_weights(c: BinaryRanking, passes: float) -> np.ndarray:
    return (np.ones(len(c.score)) if c.weight is None else c.weight) / passes


def _shift(share: float, prevalence: float | None) -> float:
    """How much sampling by class has raised the log-odds."""
    return 0.0 if prevalence is None else float(logit(share) - logit(prevalence))


def _assign_bands(score: np.ndarray, weight: np.ndarray, share: float) -> np.ndarray:
    """Cut by the probabilities alone, halfway between equal rows and equal expected events."""
    total = weight.sum()
    count = int(np.clip(np.sqrt(total * min(share, 1 - share)) / 2, 3, 10))
    count = max(1, min(count, int(total / _FEWEST_IN_BAND)))
    step = max(1, len(score) // 50_000)
    some, sizes = score[::step], weight[::step]
    expected = sizes * (some if share < 0.5 else 1 - some) + 1e-12
    mass = sizes / sizes.sum() + expected / expected.sum()
    edges = np.quantile(some, np.arange(1, count) / count, weights=mass, method="inverted_cdf")
    # Of a model with few different probabilities, the highest keeps a band of its own.
    edges = np.where(edges < some.max(), edges, np.nextafter(some.max(), -np.inf))
    return dense_rank(np.unique(edges).searchsorted(score))


def _summarise(
    band: np.ndarray, score: np.ndarray, truth: np.ndarray, weight: np.ndarray
) -> RiskBands:
    cases = np.bincount(band, weight)
    stated, observed = (np.bincount(band, weight * values) / cases for values in (score, truth))
    return RiskBands(stated, observed, cases)


def _test_bands(bands: RiskBands, effect: float) -> tuple[bool, np.ndarray, bool]:
    """Whether luck is ruled out: at all, in each band, and for the mean.

    The mean and the spread each get a score test and a third of the chance of a false alarm;
    the bands share the last third, with exact binomial tests.
    """
    stated, cases = np.clip(bands.stated, 1e-4, 1 - 1e-4), bands.cases / effect
    events = bands.observed * cases
    excess, variance = events - stated * cases, cases * stated * (1 - stated)
    x = logit(stated) - np.average(logit(stated), weights=variance)
    overall, spread = (
        # Half an event is taken off, as counts are whole.
        2
        * ndtr(-(abs(term @ excess) - np.abs(term).max() / 2) / np.sqrt(term**2 @ variance + 1e-9))
        for term in (np.ones(len(x)), x)
    )
    tiny = 1e-12
    at_least = betainc(events + tiny, cases - events + 1, stated)
    at_most = betainc(cases - events + tiny, events + 1, 1 - stated)
    each = 2 * np.minimum(at_least, at_most) * len(cases) < _CLEAR / 3
    return bool(each.any() or min(overall, spread) < _CLEAR / 3), each, bool(overall < _CLEAR / 3)


def _odds_ratio(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The larger odds over the smaller."""
    return np.exp(np.abs(log_odds(a) - log_odds(b)))


def _spline_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Natural cubic splines: curved between the outer knots and straight beyond them."""
    x, knots = ((values - knots[0]) / np.ptp(knots) for values in (x, knots))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, bends[:, :-1] - bends[:, -1:]])
