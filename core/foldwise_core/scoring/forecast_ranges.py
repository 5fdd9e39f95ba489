"""90% prediction intervals of a forecast, from its errors in the back-test."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri, stdtrit

from foldwise_core.scoring.metrics.sufficient_stats import nanmean

COVERAGE = 0.9
_TAIL = (1 + COVERAGE) / 2
_NORMAL = float(ndtri(_TAIL) * np.sqrt(np.pi / 2))  # its half-width, in mean absolute errors
_MANY_ERRORS = 40  # from here on, their own quantile counts most
_BORROWED = 3  # errors' worth of the other series' experience


def forecast_ranges(
    forecast: np.ndarray,
    history: np.ndarray,
    actual: np.ndarray,
    predicted: np.ndarray,
    spacing: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """The low and high ends, by series and step.

    `actual` and `predicted` go by origin, series and step, with NaN where there was no test.
    `spacing` is the distance between origins, as a share of the horizon.

    An error is a series' own size, times a power of the step, times a draw from a distribution
    that all share. Amounts that are never negative have errors in proportion to their level.
    """
    logged = ~(history < 0).any(axis=1, keepdims=True)
    level = nanmean(np.abs(history[:, -history.shape[1] // 2 :]))[:, None]
    # Where a 0 can come at any time, errors hardly go with the level, and a large shift says so.
    sudden_zeros = ((actual == 0) & (predicted > level / 4)).mean(axis=(0, 2))[:, None]
    shift = level * (0.2 + 10 * sudden_zeros) + 1e-12

    def working(values: np.ndarray) -> np.ndarray:
        return np.where(logged, np.log(np.maximum(values, 0) + shift), values)

    errors = np.abs(working(actual) - working(predicted))
    closed = (nanmean((actual[predicted == 0] == 0) * 1.0) >= COVERAGE) & (forecast == 0)
    errors[(actual == 0) & (predicted == 0)] = np.nan
    errors = errors.transpose(1, 0, 2)
    rows, _, horizon = errors.shape
    steps = np.arange(1, horizon + 1)

    def by_series(values: np.ndarray) -> np.ndarray:
        return np.nan_to_num(nanmean(values.reshape(rows, -1)))[:, None]

    relative = errors / np.maximum(by_series(errors), 1e-12)[:, None]
    by_step = nanmean(relative.reshape(-1, horizon).T)
    seen = by_step > 0
    power = np.polyfit(np.log(steps[seen]), np.log(by_step[seen]), 1)[0] if seen.sum() > 1 else 0.25
    errors /= steps ** (power := float(np.clip(power, 0, 1)))
    own, count = by_series(errors), np.isfinite(errors).sum(axis=(1, 2))[:, None]
    moves = by_series(np.abs(np.diff(working(history))))
    usual = moves * np.median(own[moves > 0] / moves[moves > 0]) if moves.any() else own
    size = (count * own + _BORROWED * usual) / (count + _BORROWED)

    draws = (errors / np.maximum(size, 1e-12)[:, None])[np.isfinite(errors)]
    sure = len(draws) / (len(draws) + _MANY_ERRORS)
    width = sure * (np.quantile(draws, COVERAGE) if sure else 0) + (1 - sure) * _NORMAL
    # Tests that overlap, and errors that last from step to step, are less evidence.
    freedom = np.maximum(count * min(spacing, 1) / (1 + min(power, 0.5) * (horizon - 1)), 2)
    late = (~np.isnan(history))[:, ::-1].argmax(axis=1)[:, None]
    half = width * size * (steps + late) ** power * stdtrit(freedom, _TAIL) / ndtri(_TAIL)
    low, high = (working(forecast) + sign * np.where(closed, 0, half) for sign in (-1, 1))

    def amounts(values: np.ndarray) -> np.ndarray:
        return np.where(logged, np.maximum(np.exp(np.minimum(values, 700)) - shift, 0), values)

    exact = closed | (half == 0)
    return np.where(exact, forecast, amounts(low)), np.where(exact, forecast, amounts(high))
