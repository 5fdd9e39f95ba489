"""Dates and durations as SPSS and Stata store them: numbers, told apart by a display format."""

from __future__ import annotations

import re

import numpy as np

# Pattern for the format, the start of the count, and the unit that is counted.
_CLOCKS = (
    (r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", "1582-10-14", "s"),
    (r"%-?t?d", "1960-01-01", "D"),
    (r"%-?t[cC]", "1960-01-01", "ms"),
)
_MICROS_IN = {"D": 86_400e6, "s": 1e6, "ms": 1e3}
_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2}
_FIRST, _LAST = np.datetime64("0001-01-01", "us"), np.datetime64("9999-12-31T23:59:59.999999")


def to_seconds(values: np.ndarray, display: str) -> np.ndarray | None:
    """The seconds, if the format is one of a duration or a time of day."""
    if re.match(r"[DM]?TIME", display):
        return values
    if re.fullmatch(r"%-?t[cC][Hh][HhMmSsAaPp:._]*", display):
        return values / 1_000 % 86_400
    return None


def to_dates(values: np.ndarray, display: str) -> np.ndarray | None:
    """The dates, if the format is one of dates; NaT for those outside the years 1 to 9999."""
    known = np.abs(values) < 1e15
    dates = _count_from_epoch(np.where(known, values, 0), display)
    if dates is None:
        return None
    return np.where(known & (dates >= _FIRST) & (dates <= _LAST), dates, np.datetime64("NaT", "us"))


def _count_from_epoch(counts: np.ndarray, display: str) -> np.ndarray | None:
    for pattern, epoch, unit in _CLOCKS:
        if re.match(pattern, display):
            micros = np.clip(np.rint(counts * _MICROS_IN[unit]), -1e18, 1e18)
            return np.datetime64(epoch, "us") + micros.astype("timedelta64[us]")
    if not (found := re.match(r"%-?t([wmqh])", display)):
        return None
    periods = _PERIODS_A_YEAR[found[1]]
    years, period = np.divmod(np.floor(counts).astype(np.int64), periods)
    january = np.datetime64("1960-01") + np.clip(years, -20_000, 20_000) * np.timedelta64(12, "M")
    if found[1] == "w":  # Stata's weeks start again each 1 January
        return january.astype("datetime64[us]") + period * np.timedelta64(7, "D")
    return (january + period * np.timedelta64(12 // periods, "M")).astype("datetime64[us]")
