"""One forecasting model at one origin: what a worker needs for it, and does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise_core.models.forecasting.adjustment import Adjusted, adjust
from foldwise_core.models.forecasting.catalogue import FORECASTERS
from foldwise_core.models.forecasting.history import KnownPast
from foldwise_core.splitting.origins import FEWEST_KNOWN

SERIES_IN_A_JOB = 50


@dataclass(frozen=True, eq=False)
class ForecastContext:
    key: str
    past: KnownPast


def known_enough(values: np.ndarray, origin: int) -> np.ndarray:
    """The series that can be forecast from an origin."""
    return np.flatnonzero((~np.isnan(values[:, :origin])).sum(axis=1) >= FEWEST_KNOWN)


class OriginFits:
    """Keeps the last origin's adjustment, since jobs come origin by origin."""

    def __init__(self, context: ForecastContext) -> None:
        self._past = context.past
        self._last: tuple[int, np.ndarray, KnownPast, Adjusted] | None = None

    def clear(self) -> None:
        self._last = None

    def forecast(self, model: str, origin: int, batch: int | None) -> pd.DataFrame:
        """A row for each series of that batch, or of all, and a column for each step."""
        if self._last is None or self._last[0] != origin:
            rows = known_enough(self._past.values, origin)
            past = self._past.before(origin, rows)
            self._last = origin, rows, past, adjust(past)
        _, rows, past, adjusted = self._last
        some = slice(None)
        if batch is not None:
            some = slice(batch * SERIES_IN_A_JOB, (batch + 1) * SERIES_IN_A_JOB)
        made = adjusted.restore(FORECASTERS[model].forecast(adjusted, past, some), some)
        if not np.isfinite(made).all():
            raise ValueError("its forecast is not a number")
        return pd.DataFrame(made, index=rows[some])
