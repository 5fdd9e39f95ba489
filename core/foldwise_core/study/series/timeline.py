"""Find the period that some dates stand for, and number the periods."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.wording import pluralise

_HOUR, _DAY = np.timedelta64(1, "h"), np.timedelta64(1, "D")
_MONDAY = np.datetime64("1970-01-05", "us")
_FILLED = 0.6  # of its periods, for a length to suit irregular dates
_WEEKS_TO_CLOSE = 3  # before a day or hour that never occurs counts as closed


@dataclass(frozen=True)
class PeriodUnit:
    name: str
    hours: int  # on average
    season: int
    horizon: int  # that is proposed
    months: int = 0  # where it follows the calendar's months

    def count(self, number: float) -> str:
        return pluralise(number, self.name)


UNITS = {
    unit.name: unit
    for unit in (
        PeriodUnit("hour", 1, 168, 24),
        PeriodUnit("day", 24, 7, 7),
        PeriodUnit("week", 168, 52, 13),
        PeriodUnit("fortnight", 336, 26, 6),
        PeriodUnit("4-week period", 672, 13, 6),
        PeriodUnit("month", 730, 12, 12, months=1),
        PeriodUnit("quarter", 2191, 4, 4, months=3),
        PeriodUnit("half-year", 4383, 2, 2, months=6),
        PeriodUnit("year", 8766, 1, 3, months=12),
    )
}


@dataclass(frozen=True, eq=False)
class Timeline:
    """Periods, numbered from that of the first date. Closed days and hours have no number."""

    unit: PeriodUnit
    anchor: np.datetime64  # the date of some period
    exact: bool  # each date names a whole period, and is not a moment within one
    open: np.ndarray  # for each period of a week from the anchor; one True if longer than a day
    first: int = 0

    def number(self, dates: np.ndarray) -> np.ndarray:
        """Negative for a time that is closed, or before the first."""
        lap, place = np.divmod(self.elapsed(dates), len(self.open))
        numbers = lap * self.open.sum() + np.cumsum(self.open)[place] - 1 - self.first
        return np.where(self.open[place], numbers, -1)

    def elapsed(self, dates: np.ndarray) -> np.ndarray:
        """Whole periods since the anchor."""
        if self.unit.months:
            months = dates.astype("datetime64[M]") - self.anchor.astype("datetime64[M]")
            return months.astype(np.int64) // self.unit.months
        early = 3 * _DAY if self.exact and self.unit.hours > 24 else 0 * _DAY  # as for a holiday
        return (dates - self.anchor + early) // (self.unit.hours * _HOUR)

    def dates(self, numbers: np.ndarray) -> np.ndarray:
        lap, place = np.divmod(numbers + self.first, self.open.sum())
        return self.date_after(lap * len(self.open) + np.flatnonzero(self.open)[place])

    def date_after(self, elapsed: np.ndarray) -> np.ndarray:
        if not self.unit.months:
            return self.anchor + elapsed * self.unit.hours * _HOUR
        start = self.anchor.astype("datetime64[M]")
        months, day = start + elapsed * self.unit.months, self.anchor - start
        return months + np.timedelta64(0, "us") + day if day < 25 * _DAY else _month_end(months)

    @property
    def seasons(self) -> tuple[int, ...]:
        """Their lengths, shortest first."""
        lengths = [int(self.open.sum()) if len(self.open) > 1 else self.unit.season]
        if self.unit.name == "hour":
            days = set(self.open.reshape(7, 24).sum(axis=1).tolist()) - {0}
            lengths = [*days, *lengths] if len(days) == 1 else lengths
        return tuple(length for length in dict.fromkeys(lengths) if length > 1)

    @property
    def year(self) -> int:
        """Periods in 52 weeks, where that is not a season."""
        return 52 * int(self.open.sum()) if len(self.open) > 1 else 0

    @property
    def usual_horizon(self) -> int:
        return self.seasons[0] if len(self.open) > 1 and self.seasons else self.unit.horizon

    def lap_name(self, length: int) -> str:
        """What so many periods make: a day, a week, a year, or nothing."""
        if length not in self.seasons:
            return ""
        return "year" if len(self.open) == 1 else "week" if length == self.open.sum() else "day"


def _month_end(months: np.ndarray) -> np.ndarray:
    return (months + 1).astype("datetime64[us]") - _DAY


def find_timeline(dates: np.ndarray, period: str | None = None) -> Timeline:
    """By `period` if it is given, else by the dates' own, else by the shortest that they fill."""
    dates = np.unique(dates)
    own, exact = _own_unit(dates)
    if period and own and UNITS[period].hours < own.hours:
        raise UserError(
            f"The dates are a {own.name} apart, so there is no amount for each {period}. Choose a "
            f"period of a {own.name} or more."
        )
    if unit := UNITS[period] if period else own:
        return _timeline(dates, unit, exact and unit is own)
    for name in ("day", "week", "month", "quarter", "year"):
        numbers = (found := _timeline(dates, UNITS[name], False)).number(dates)
        if len(np.unique(numbers)) >= _FILLED * (numbers[-1] + 1):
            break
    return found


def _own_unit(dates: np.ndarray) -> tuple[PeriodUnit | None, bool]:
    """The period of evenly spaced dates, and whether each date is a whole one."""
    gaps = np.diff(dates) / _HOUR
    if not len(gaps):
        return None, False
    if (gaps == UNITS["4-week period"].hours).mean() > 0.8:
        return UNITS["4-week period"], True
    for name in ("year", "half-year", "quarter", "month", "fortnight", "week", "day"):
        ratio = gaps / UNITS[name].hours
        if (np.abs(ratio - 1) < 0.15).mean() >= 0.5 and (ratio > 0.55).mean() >= 0.98:
            return UNITS[name], True
    usual = np.median(gaps)
    if 1 / 13 < usual <= 12 and (gaps == usual).mean() >= 0.5:
        return UNITS["hour"], bool(usual >= 1)
    return None, False


def _timeline(dates: np.ndarray, unit: PeriodUnit, exact: bool) -> Timeline:
    anchor = np.datetime64("1970-01-01", "us") if unit.months else _MONDAY
    days = dates.astype("datetime64[D]")
    if exact and unit.months:  # the months and the day of the month that the file uses
        months = dates.astype("datetime64[M]")
        month = np.bincount(months.astype(np.int64) % unit.months).argmax()
        day = min(int(np.median((days - months).astype(np.int64))), 27)
        anchor = (np.datetime64("1970-01") + month).astype("datetime64[us]") + day * _DAY
    elif exact and unit.hours > 24:
        anchor += np.bincount((days - _MONDAY) // _DAY % (unit.hours // 24)).argmax() * _DAY
    found = Timeline(unit, anchor, exact, np.ones(max(168 // unit.hours, 1), dtype=bool))
    elapsed, span = found.elapsed(dates), dates[-1] - dates[0]
    lap = len(found.open) if span >= _WEEKS_TO_CLOSE * 7 * _DAY else 24 * (unit.hours == 1)
    if lap:
        seen = np.bincount(elapsed % lap, minlength=lap) > 0
        found = replace(found, open=np.resize(seen, len(found.open)))
    return replace(found, first=int(found.number(dates[:1])[0]))


def incomplete_ends(timeline: Timeline, dates: np.ndarray) -> tuple[bool, bool]:
    """Whether the dates start late in the first period, and stop early in the last."""
    dates = np.unique(dates)
    periods, firsts = np.unique(timeline.elapsed(dates), return_index=True)
    if timeline.exact or len(periods) < 4:
        return False, False
    late = dates[firsts] - timeline.date_after(periods)
    early = timeline.date_after(periods + 1) - dates[np.r_[firsts[1:], 0] - 1]

    def unusual(gaps: np.ndarray, at: int) -> bool:
        hours = gaps / _HOUR
        usual = np.quantile(hours[1:-1], 0.98, method="higher")
        return bool(hours[at] > usual + 0.01 * timeline.unit.hours)

    return unusual(late, 0), unusual(early, -1)
