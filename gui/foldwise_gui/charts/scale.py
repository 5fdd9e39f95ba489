"""A number axis: its range, and round ticks that do not crowd."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from foldwise_core.figure import Axis
from foldwise_gui.charts.date_ticks import date_ticks


@dataclass(frozen=True)
class Scale:
    """`low` and `high` are places, which on a log axis are the logarithms of the values."""

    axis: Axis
    low: float
    high: float

    def share(self, place: np.ndarray | float) -> np.ndarray:
        return (np.asarray(place) - self.low) / (self.high - self.low)

    def ticks(self, most: float) -> list[tuple[float, str]]:
        """The place and text of each tick."""
        most = max(most, 2.5)
        if self.axis.dates:
            return date_ticks(self.low, self.high, most)
        if self.axis.log:
            powers = range(math.floor(self.low), math.ceil(self.high) + 1)
            for leads in ((1, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
                values = [lead * 10.0**power for power in powers for lead in leads]
                values = [v for v in values if self.low <= math.log10(v) <= self.high]
                values = [v for v in values if v >= 1 or not self.axis.whole]
                if len(values) <= most:
                    break
            if len(values) < 2:
                values = self._round_values(10**self.low, 10**self.high, most)
            values = values[:: math.ceil(len(values) / most) or 1]
            return [(math.log10(v), f"{v:,.10g}") for v in values if v > 0]
        if names := self.axis.names:
            step = math.ceil(len(names) / most)
            return [(float(place), names[place]) for place in range(0, len(names), step)]
        values = self._round_values(self.low, self.high, most)
        return list(zip(values, _texts(values), strict=True))

    def _round_values(self, low: float, high: float, most: float) -> list[float]:
        least = max((high - low) / most, 1 if self.axis.whole else 0)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(lead * power for lead in (1, 2, 5, 10) if lead * power >= least)
        return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def to_axis(axis: Axis, values: np.ndarray) -> np.ndarray:
    """Where values lie along the axis; NaN for those that it cannot show."""
    with np.errstate(divide="ignore", invalid="ignore"):
        places = np.log10(values) if axis.log else np.asarray(values, dtype=float)
    return np.where(np.isfinite(places), places, np.nan)


def scale_for(axis: Axis, *places: np.ndarray, margin: float = 0.04) -> Scale:
    """The axis's own limits, or else those of the places, with a margin."""
    known = to_axis(axis, np.array(axis.limits)) if axis.limits else np.concatenate(places)
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    if high - low <= 1e-9 * abs(high):
        pad = 1.0 if axis.whole and not axis.log else abs(high) * 0.05 or 0.5
    else:
        pad = (high - low) * (min(margin, 0.015) if axis.limits else margin)
    return Scale(axis, low - pad, high + pad)


def _texts(values: list[float]) -> list[str]:
    largest = max(map(abs, values), default=0)
    if largest >= 1e15 or 0 < largest < 1e-5:
        return [f"{value:.4g}" for value in values]
    unit, mark = next(
        ((u, m) for u, m in ((1e9, " bn"), (1e6, " m")) if largest >= 2 * u), (1.0, "")
    )
    scaled = [value / unit for value in values]
    exact = (
        d for d in range(12) if all(abs(round(v, d) - v) < 1e-11 + abs(v) * 1e-13 for v in scaled)
    )
    decimals = next(exact, 12)
    return [f"{value:,.{decimals}f}{mark}" if value else "0" for value in scaled]
