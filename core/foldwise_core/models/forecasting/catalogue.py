"""The forecasting models, and the blend of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from foldwise_core.models.forecasting.adjustment import Adjusted
from foldwise_core.models.forecasting.history import KnownPast
from foldwise_core.models.forecasting.lags import forecast_by_lags
from foldwise_core.models.forecasting.smoothing import forecast_by_smoothing, forecast_by_theta
from foldwise_core.recipe import SAME_SEASON

BLEND = "blend"
_RIVAL_WEIGHT = 0.2
_SHARPNESS = 6.0  # a weight falls by this power of the error, given many tests
_HALF_SURE = 4  # tests


@dataclass(frozen=True)
class Forecaster:
    title: str
    forecast: Callable[[Adjusted, KnownPast, slice], np.ndarray]  # of those adjusted series
    weight: float  # in the blend, before any test
    seconds: float  # for each series, roughly
    shared: bool = False  # one fit serves all series


FORECASTERS = {
    "smoothing": Forecaster("Exponential smoothing", forecast_by_smoothing, 2, 0.02),
    "theta": Forecaster("Theta", forecast_by_theta, 1, 0.015),
    "lags": Forecaster("Lags and calendar", forecast_by_lags, 2, 0.001, shared=True),
}


def blend_weights(errors: Mapping[str, np.ndarray], season_unlearnt: bool) -> dict[str, float]:
    """From each member's errors by origin, series and step. NaN is not known yet.

    Weights that are estimated freely seldom beat fixed ones, so these only lean towards the better.
    """
    tests = int(np.isfinite(next(iter(errors.values()))).any(axis=(1, 2)).sum())
    totals = np.array([np.nansum(np.abs(each), axis=(0, 2)) for each in errors.values()])
    usual = totals.mean(axis=0)
    relative = (totals[:, usual > 0] / usual[usual > 0]).sum(axis=1) + 1e-9
    first = {name: model.weight for name, model in FORECASTERS.items()}
    if season_unlearnt:  # then only this rival knows of it
        first[SAME_SEASON] = sum(first.values())
    weights = np.array([first.get(name, _RIVAL_WEIGHT) for name in errors])
    weights = weights * (relative / relative.min()) ** (-_SHARPNESS * tests / (tests + _HALF_SURE))
    return dict(zip(errors, (weights / weights.sum()).tolist(), strict=True))
