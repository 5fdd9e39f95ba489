"""Exponential smoothing and Theta, fitted by statsmodels to each adjusted series alone."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from foldwise_core.models.forecasting.adjustment import Adjusted
from foldwise_core.models.forecasting.history import KnownPast
from foldwise_core.thread_limits import single_threaded_import

_LONGEST = 750  # periods. What is older has no weight left
_LONGEST_SEASON = 24
_FEWEST_FOR_TREND = 10


def _each(
    forecast: Callable[[np.ndarray, int], np.ndarray], series: np.ndarray, horizon: int
) -> np.ndarray:
    with single_threaded_import():
        import statsmodels.tsa.exponential_smoothing.ets
        import statsmodels.tsa.forecasting.theta  # noqa: F401
        from statsmodels.tools.sm_exceptions import ModelWarning

    warnings.filterwarnings("ignore", category=ModelWarning)  # the back-test judges the fit
    found = np.empty((len(series), horizon))
    for row, values in zip(found, series[:, -_LONGEST:], strict=True):
        values = values[~np.isnan(values)]
        centre, spread = values.mean(), values.std()
        with np.errstate(all="ignore"):
            made = forecast((values - centre) / spread, horizon) if spread > 1e-9 else 0.0
        row[:] = np.where(np.isfinite(made), centre + spread * made, values[-1])
    return found


def _damped_trend(values: np.ndarray, horizon: int, season: int = 0) -> np.ndarray:
    """ETS(A,Ad,N), or with a season ETS(A,Ad,A). A very short series gets ETS(A,N,N)."""
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    trended = len(values) >= _FEWEST_FOR_TREND
    model = ETSModel(
        values,
        trend="add" if trended else None,
        damped_trend=trended,
        seasonal="add" if season else None,
        seasonal_periods=season or None,
        initialization_method="heuristic" if season else "estimated",
    )
    # A results object would cost more than the fit, so the forecast is read off the states.
    fitted = model.fit(disp=False, return_params=True)
    states, steps = np.asarray(model.smooth(fitted, return_raw=True)[1]), np.arange(horizon)
    found = np.full(horizon, states[-1, 0])
    if trended:
        damping = fitted[model.param_names.index("damping_trend")]
        found += states[-1, 1] * np.cumsum(damping ** (steps + 1))
    return found + states[-season:, 2][steps % season] if season else found


def _theta(values: np.ndarray, horizon: int) -> np.ndarray:
    from statsmodels.tsa.forecasting.theta import ThetaModel

    return ThetaModel(values, deseasonalize=False).fit().forecast(horizon).to_numpy()


def forecast_by_smoothing(adjusted: Adjusted, past: KnownPast, series: slice) -> np.ndarray:
    """The mean of two models: one keeps the seasonal pattern fixed, and one lets it drift."""
    values, periods = adjusted.values[series], adjusted.values.shape[1]
    found = _each(_damped_trend, values, past.horizon)
    if past.seasons and (season := past.seasons[0]) <= _LONGEST_SEASON:
        long = (~np.isnan(values)).sum(axis=1) >= max(3 * season, _FEWEST_FOR_TREND + season)
        pattern = adjusted.first_season[series][long]
        seasonal = values[long] + pattern[:, :periods]
        drifting = _each(partial(_damped_trend, season=season), seasonal, past.horizon)
        found[long] = (found[long] + drifting - pattern[:, periods:]) / 2
    return found


def forecast_by_theta(adjusted: Adjusted, past: KnownPast, series: slice) -> np.ndarray:
    return _each(_theta, adjusted.values[series], past.horizon)
