"""What is known at a forecast origin, and the two rivals that merely repeat it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class KnownPast:
    """A model sees nothing else, so no back-test can leak."""

    values: np.ndarray  # NaN where unknown
    inputs: np.ndarray  # series, period, input: for the horizon's periods too
    horizon: int
    seasons: tuple[int, ...] = ()  # their lengths, shortest first
    year: int = 0  # periods in 52 weeks, where that is no season

    def before(self, origin: int, series: np.ndarray | slice = slice(None)) -> KnownPast:
        return replace(
            self,
            values=self.values[series, :origin],
            inputs=self.inputs[series, : origin + self.horizon],
        )


def latest_known(values: np.ndarray, season: int = 1) -> np.ndarray:
    """Each gap filled with the latest value that lies a whole number of seasons before it."""
    rows, periods = values.shape
    laps = np.pad(values, ((0, 0), (0, -periods % season)), constant_values=np.nan)
    laps = laps.reshape(rows, -1, season)
    lap = np.where(np.isnan(laps), 0, np.arange(laps.shape[1])[:, None])
    filled = np.take_along_axis(laps, np.maximum.accumulate(lap, axis=1), axis=1)
    return filled.reshape(rows, -1)[:, :periods]


def naive_forecast(
    values: np.ndarray, series: np.ndarray, period: np.ndarray, step: np.ndarray, season: int = 1
) -> np.ndarray:
    """The seasonal naive forecast of some cells, each made `step` periods before.

    With a season of 1, or where the same season is not known yet, it is the last value.
    """
    found = np.full(np.broadcast(series, period, step).shape, np.nan)
    for length in dict.fromkeys((season, 1)):
        source = period - length * -(-step // length)
        known = latest_known(values, length)[series, np.maximum(source, 0)]
        found = np.where(np.isnan(found) & (source >= 0), known, found)
    return found
