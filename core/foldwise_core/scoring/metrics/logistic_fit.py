"""Logistic regression of outcomes on the log-odds of the probabilities that a model gave."""

from __future__ import annotations

import numpy as np
from scipy.special import expit, logit

SMALLEST_PROBABILITY = 1e-8  # 0 and 1 have no log-odds
_MOST_STEPS = 60
_BINS = 24  # of equal size, and as many again of equal width


def log_odds(probability: np.ndarray) -> np.ndarray:
    return logit(np.clip(probability, SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY))


def bin_log_odds(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's bin, and each bin's mean. Bins are narrow in the crowd and in the tails alike."""
    some = x[:: max(1, len(x) // 20_000)]
    shares = np.linspace(0, 1, _BINS + 1)[1:-1]
    edges = np.union1d(np.quantile(some, shares), some.min() + np.ptp(some) * shares)
    index = edges.searchsorted(x)
    sizes = np.bincount(index)
    return (np.cumsum(sizes > 0) - 1)[index], np.bincount(index, x)[sizes > 0] / sizes[sizes > 0]


def fit_intercept(x: np.ndarray, events: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Calibration-in-the-large: the shift of the log-odds `x` at which the events are expected.

    `events` and `cases` have a row for each fit. NaN where every case, or none, is an event.
    """
    seen, total = events.sum(-1), cases.sum(-1)
    defined = (seen > 0) & (seen < total)
    shift = np.zeros(len(seen))
    for step in range(_MOST_STEPS):
        fitted = expit(x + shift[:, None])
        expected = cases * fitted
        curvature = np.maximum(np.vecdot(expected, 1 - fitted), 1e-12)
        reach = 2 * 0.92**step  # shrinking, so that Newton's steps cannot swing for ever
        move = np.clip((seen - expected.sum(-1)) / curvature, -reach, reach) * defined
        shift += move
        if np.abs(move).max() < 1e-5:
            break
    return np.where(defined, shift, np.nan)


def fit_slope(x: np.ndarray, events: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """The unpenalised logistic slope on `x`, for each row of `events` and `cases`.

    NaN where it has no finite value: the two outcomes do not overlap in `x`.
    """
    (low, high), (other_low, other_high) = (
        (np.where(side > 1e-9, x, np.inf).min(-1), np.where(side > 1e-9, x, -np.inf).max(-1))
        for side in (events, cases - events)
    )
    defined = (low < other_high) & (other_low < high)
    slopes = np.full(len(events), np.nan)
    if not defined.any():
        return slopes
    events, cases = events[defined], cases[defined]
    seen, moment = events.sum(-1), events @ x
    # A flat line is a safe start, however far off the probabilities are.
    intercept, slope = logit(seen / cases.sum(-1)), np.zeros(len(seen))
    for _ in range(_MOST_STEPS):
        fitted = expit(intercept[:, None] + slope[:, None] * x)
        expected = cases * fitted
        variance = expected * (1 - fitted)
        total = np.maximum(variance.sum(-1), 1e-12)
        centre = variance @ x / total
        spread = np.maximum(variance @ x**2 - total * centre**2, 1e-12)
        excess = seen - expected.sum(-1)
        tilt = (moment - expected @ x - centre * excess) / spread
        lift = excess / total
        damping = np.maximum(np.hypot(lift, tilt * np.sqrt(spread / total)), 1)
        intercept += (lift - tilt * centre) / damping
        slope += tilt / damping
        if np.abs(tilt).max() < 1e-5:
            break
    slopes[defined] = np.where(np.abs(tilt) < 1e-3, slope, np.nan)
    return slopes


def fit_curve(
    design: np.ndarray, events: np.ndarray, cases: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and their covariance, under a ridge penalty for each column of `design`."""
    from scipy.optimize import minimize

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        z = design @ coefficients
        return (
            cases @ np.logaddexp(0, z) - events @ z + penalty @ coefficients**2 / 2,
            design.T @ (cases * expit(z) - events) + penalty * coefficients,
        )

    def curvature(coefficients: np.ndarray) -> np.ndarray:
        fitted = expit(design @ coefficients)
        return (design.T * cases * fitted * (1 - fitted)) @ design + np.diag(penalty)

    best = minimize(loss, np.zeros(len(penalty)), jac=True, hess=curvature, method="trust-exact").x
    return best, np.linalg.pinv(curvature(best))
