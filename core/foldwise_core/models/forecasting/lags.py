"""A global model: one robust ridge regression on lags and the calendar, shared by all series."""

from __future__ import annotations

import numpy as np

from foldwise_core.models.forecasting.adjustment import Adjusted
from foldwise_core.models.forecasting.history import KnownPast
from foldwise_core.thread_limits import single_threaded_import

_MOST_EXAMPLES = 6_000  # for each step
_FEWEST_SEEN = 3  # periods before an example's origin
_PENALTY = 15.0  # in examples
_REWEIGHTINGS = 3


def forecast_by_lags(adjusted: Adjusted, past: KnownPast, series: slice) -> np.ndarray:
    """Direct multi-step: a regression for each step, of the change from the recent level."""
    rows, periods = adjusted.values.shape
    age = np.cumsum(~np.isnan(adjusted.values), axis=1)
    first = np.take_along_axis(adjusted.values, (age > 0).argmax(axis=1)[:, None], axis=1)
    values = np.where(age > 0, adjusted.values, first) - first
    unit = np.abs(np.diff(values)).sum(axis=1, keepdims=True) / np.maximum(age[:, -1:] - 1, 1)
    values, outliers = (
        each / np.where(unit > 1e-12, unit, 1) for each in (values, adjusted.outliers)
    )
    season = past.seasons[0] if past.seasons else 4
    means = [_smoothed(values, span, age) for span in (4, 1, 2, season, 3 * season, 10 * season)]
    level = means[0]
    slope = values / np.maximum(age - 1, season)
    growth = means[3] - np.pad(means[3], ((0, 0), (season, 0)))[:, :-season]
    shared = np.broadcast_to((values - means[3]).mean(axis=0), values.shape)
    state = np.stack([*(mean - level for mean in means[1:]), slope, growth, shared], axis=2)

    def features(row: np.ndarray, origin: np.ndarray, step: int) -> np.ndarray:
        def at(table: np.ndarray, period: np.ndarray) -> np.ndarray:
            return np.where(period >= 0, table[row, np.maximum(period, 0)], 0)

        target, columns = origin + step, []
        if step <= past.year - 2 * season:  # the same days last year, holidays included
            then, seen = target - past.year, at(age, origin - past.year) > season
            around = sum(at(values, then + shift) for shift in range(-season, season + 1))
            base = at(means[3], origin - past.year)
            columns += [seen * (at(values, then) - base), seen * (around / (2 * season + 1) - base)]
            columns += [at(outliers, then), at(outliers, then - 1)]
        return np.column_stack([state[row, origin], *columns])

    found, random = np.empty((rows, past.horizon)), np.random.default_rng(0)
    usable = np.argwhere(age >= _FEWEST_SEEN)
    usable = usable[random.permutation(len(usable))[:_MOST_EXAMPLES]]
    known = ~np.isnan(past.values)
    for step in range(1, past.horizon + 1):
        row, origin = usable[usable[:, 1] + step < periods].T
        row, origin = (each[known[row, origin + step]] for each in (row, origin))
        change = (values + outliers)[row, origin + step] - level[row, origin]
        robust = ~adjusted.intermittent[row, 0]
        weights = _huber_ridge(features(row, origin, step), change, robust)
        now = features(np.arange(rows), np.full(rows, periods - 1), step)
        found[:, step - 1] = level[:, -1] + now @ weights
    return (found * unit + first)[series]


def _smoothed(values: np.ndarray, span: int, age: np.ndarray) -> np.ndarray:
    """The exponentially weighted mean so far, of series that are 0 until they start."""
    with single_threaded_import():
        from scipy import signal

    keep = 1 - 2 / (span + 1)
    return signal.lfilter([1 - keep], [1, -keep], values) / (1 - keep ** np.maximum(age, 1))


def _huber_ridge(x: np.ndarray, y: np.ndarray, robust: np.ndarray) -> np.ndarray:
    """By iteratively reweighted least squares. With no examples, every weight is 0."""
    if not len(y):
        return np.zeros(x.shape[1])
    penalty, weight = np.diag(_PENALTY * (x**2).mean(axis=0) + 1e-6), np.ones(len(y))
    for _ in range(_REWEIGHTINGS):
        weighted = x.T * weight
        found = np.linalg.solve(weighted @ x + penalty, weighted @ y)
        errors = np.abs(y - x @ found)
        limit = 2 * np.median(errors) + 1e-9
        weight = np.where(robust, limit / np.maximum(errors, limit), 1)
    return found
