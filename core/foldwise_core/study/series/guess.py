"""Guess a table's dates, series and amount, and whether it is plainly one to forecast."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.recipe import ForecastOptions
from foldwise_core.study.guess import guess_targets, named_as_outcome
from foldwise_core.study.series.names import is_calendar, is_flow, is_level
from foldwise_core.study.series.panel import series_codes, usable_times
from foldwise_core.study.series.timeline import find_timeline
from foldwise_core.study.series.times import read_times

MOST_COLUMNS = 14  # of a table that opens as one to forecast
_MOST_SPARE = 2  # columns beside the dates, series and amount, unless their future is given
_MOST_KEYS = 6  # columns that are tried as names of series
_ONCE = 0.9  # of the rows, to be alone in their series and period
_FEWEST_PERIODS = 8
_BIRTH = {"birth", "birthday", "birthdate", "born", "dob", "built"}
_LEAD = re.compile(r"(forecast )?(horizon|step|lead|h)( \w+s)?|\w+ ahead")  # not "lead time"


@dataclass(frozen=True, eq=False)
class SeriesLayout:
    """How a table would be read, and how well that fits it."""

    options: ForecastOptions
    used: tuple[str, ...] = ()  # the columns of the times and series
    one_each: bool = False  # each series has one row in nearly every period
    periods: int = 0


def time_columns(table: Table) -> list[str]:
    """Those that could date the rows, the likeliest first."""
    found = {}
    for column in table.columns[:200]:
        if _BIRTH.isdisjoint(name_words(column.name)) and (read := read_times(table, column.name)):
            found[column.name] = len(pd.unique(read.values))
    most = max(found.values(), default=0)
    return sorted(found, key=lambda name: found[name] < 0.8 * most)


def find_layout(
    table: Table, amounts: Collection[str], given: ForecastOptions, rows: np.ndarray | None = None
) -> SeriesLayout:
    """Fill in the time and the series, unless they are given. `amounts` can name neither."""
    time = given.time or next((n for n in time_columns(table) if n not in amounts), None)
    if time is None or (times := read_times(table, time)) is None:
        return SeriesLayout(replace(given, time=time))
    known = np.logical_and.reduce([table[name].values.notna().to_numpy() for name in amounts])
    known = known & usable_times(times.values, known) & (True if rows is None else rows)
    if not known.any():
        return SeriesLayout(replace(given, time=time))
    period = find_timeline(times.values[known]).number(times.values[known])
    keys = [c for c in table.columns if c.name not in (*amounts, *times.columns) and _names(c)]
    names = [c.name for c in sorted(keys, key=lambda c: c.kind == "number")][:_MOST_KEYS]
    tried = [keys for size in range(4) for keys in combinations(names, size)]
    best: tuple[float, tuple[str, ...]] = 0, given.series
    for series in [given.series] if given.series else tried:
        share = _share_alone(series_codes(table, series)[0][known], period)
        if share >= _ONCE and share > best[0] + 0.5 * (1 - best[0]) * bool(best[0]):
            best = share, series
        if share == 1:
            break
    options = replace(given, time=time, series=best[1])
    return SeriesLayout(options, (*times.columns, *best[1]), bool(best[0]), len(np.unique(period)))


def _names(column: Column) -> bool:
    """Whether it could name series."""
    if column.kind in ("date", "empty") or is_calendar(column.name):
        return False
    values = column.values
    if column.kind == "number" and (is_flow(column.name) or is_level(column.name)):
        return False
    whole = values.dtype != float or not (values.dropna() % 1).any()
    return whole and 1 < values.nunique() <= len(values) / 4


def _share_alone(series: np.ndarray, period: np.ndarray) -> float:
    """The share of rows that repeat no series and period; 0 where the series are mostly gaps."""
    cells = pd.DataFrame({"series": series, "period": period}).drop_duplicates()
    each = cells.groupby("series")["period"].agg(["size", "min", "max"])
    dense = len(cells) >= 0.3 * (each["max"] - each["min"] + 1).sum()
    return len(cells) / len(series) if dense and len(cells) >= 4 * len(each) else 0.0


def guess_amount(table: Table) -> str | None:
    """The number whose last rows are still blank, else one named like sales, else the target."""
    times = next((read_times(table, name) for name in time_columns(table)), None)
    aside = (*(times.columns if times else ()), *table.ignored)
    numbers = [c for c in table.columns if c.kind == "number" and c.name not in aside]
    numbers = [c for c in numbers if not is_calendar(c.name) and c.values.nunique() > 2] or numbers
    if declared := [c.name for c in numbers if c.name in table.targets]:
        return declared[0]
    if times and not np.isnat(times.values).all():
        last = times.values == np.nanmax(times.values)
        numbers = [c for c in numbers if c.values[last].isna().all()] or numbers
    numbers = [c for c in numbers if is_flow(c.name)] or numbers
    guessed = guess_targets(replace(table, columns=tuple(numbers)))
    return next(iter(guessed), numbers[-1].name if numbers else None)


def is_plain_series(
    table: Table, amount: str, layout: SeriesLayout, ignored: Sequence[str]
) -> bool:
    """Whether the table holds dates and an amount, and little else."""
    values = table[amount].values
    if table[amount].kind != "number" or values.nunique() <= 2 or layout.periods < _FEWEST_PERIODS:
        return False
    time, series = table[str(layout.options.time)], series_codes(table, layout.options.series)[0]
    spare = [
        c
        for c in table.columns
        if c.name not in (amount, *layout.used, *ignored)
        and c.kind not in ("id", "empty")
        and not is_calendar(c.name)
        # A store's region only describes its series. Measurements that are fixed are inputs.
        and (c.kind == "number" or c.values.groupby(series).nunique(dropna=False).max() > 1)
    ]
    if any(c.values.nunique() <= 5 and named_as_outcome(c.name) for c in spare):
        return False
    if not layout.one_each:  # a list of sales or the like
        words = all(c.kind == "category" for c in spare) and len(spare) <= _MOST_SPARE
        return time.kind != "number" and (not spare or (words and is_flow(amount)))
    times = read_times(table, time.name)
    assert times is not None
    future = times.values > np.nanmax(times.values[values.notna()])
    return sum(c.values[future].isna().all() for c in spare) <= _MOST_SPARE


def find_judged_layout(
    table: Table, actual: str, predicted: Collection[str], given: ForecastOptions
) -> SeriesLayout:
    """A period may be forecast several times: from several origins, or by several models."""
    dates = [name for name in time_columns(table) if name not in (actual, *predicted)]
    leads = [c.name for c in table.columns if _is_lead(c)]
    if len(dates) == 2 and all(table[name].kind == "date" for name in dates):
        gap = (table[dates[0]].values - table[dates[1]].values).dropna().dt.total_seconds()
        if (gap > 0).all() or (gap < 0).all():
            dates = dates if (gap > 0).all() else dates[::-1]
            leads.append(dates[1])
    time = given.time or next(iter(dates), None)
    if time is None or (times := read_times(table, time)) is None:
        return SeriesLayout(replace(given, time=time))
    given = replace(given, time=time, lead=None if given.horizon else next(iter(leads), None))
    keys = {c.name: c.values for c in table.columns if c.name not in leads and _names(c)}
    outcomes = pd.DataFrame({"time": times.values, "actual": table[actual].values})
    first = ~outcomes.duplicated().to_numpy()
    if (
        first.mean() <= 0.6
    ):  # what merely repeats each outcome, as a model's name does, is no series
        leads += [name for name, values in keys.items() if values[first].nunique() == 1]
    rest = replace(table, columns=tuple(c for c in table.columns if c.name not in leads))
    return find_layout(rest, (actual, *predicted), given, first if leads else None)


def _is_lead(column: Column) -> bool:
    if column.kind != "number" or not _LEAD.fullmatch(" ".join(name_words(column.name))):
        return False
    values = column.values.dropna()
    return bool(((values >= 1) & (values % 1 == 0)).all()) and values.nunique() < len(values) / 3
