"""Ticks of a date axis, whose places are days since 1970."""

from __future__ import annotations

import numpy as np

# A numpy unit, so many of it, and about how many days that is.
_STEPS = (
    *(("s", n, n / 86_400) for n in (1, 5, 15)),
    *(("m", n, n / 1_440) for n in (1, 5, 15, 30, 60, 180, 360, 720)),
    *(("D", n, n) for n in (1, 2, 7, 14)),
    *(("M", n, n * 30.4) for n in (1, 2, 3, 6)),
    *(("Y", n, n * 365.25) for n in (1, 2, 5, 10, 20, 50, 100, 1_000)),
)


def to_days(dates: np.ndarray) -> np.ndarray:
    return (dates - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def date_ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """The place and text of each: whole years, months, days or times of day."""
    unit, count, _ = next((s for s in _STEPS if (high - low) / s[2] <= most), _STEPS[-1])
    kind = f"datetime64[{unit}]"
    ends = np.array([low * 86_400, high * 86_400]).astype("datetime64[s]").astype(kind)
    first, last = ends.astype(np.int64)
    origin = 1970 if unit == "Y" else 0
    dates = np.arange(first - (first + origin) % count, last + 1, count).astype(kind)
    places = to_days(dates.astype("datetime64[s]"))
    return [
        (float(place), str(date).replace("T", " "))
        for place, date in zip(places, dates, strict=True)
        if low <= place <= high
    ]
