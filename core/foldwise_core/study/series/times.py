"""Read a column as times, however its periods are spelt."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.dates import NO_DATE, read_dates
from foldwise_core.data.values.labels import to_labels
from foldwise_core.format_values import are_years

_YEAR = r"(?:fy ?)?(?P<year>(?:1[89]|20)\d\d)"
_PART = r"(?P<kind>q|qtr|quarter|h|m|w|wk|week|kw|cw) ?(?P<part>\d\d?)"
_GAP = "[-_/., ]*"
_SPELLINGS = (_YEAR + _GAP + _PART, _PART + "[-_/., ]+" + _YEAR, _YEAR + r"(?:[-/]\d\d)?")
_YEAR_NAMES = {"year", "yr", "fy", "jahr", "année", "año", "anno", "jaar"}
_PART_NAMES = {"month": "m", "monat": "m", "mois": "m", "quarter": "q", "qtr": "q", "week": "w"}
_MONTHS_IN = {"q": 3, "h": 6, "m": 1}
_READABLE = 0.9  # of the filled cells
_TRIED_FIRST = 50  # values


@dataclass(frozen=True, eq=False)
class RowTimes:
    values: np.ndarray  # datetime64[us]
    columns: tuple[str, ...]  # one, or two as a year and its month are


def read_times(table: Table, name: str) -> RowTimes | None:
    """None unless it holds times. A year takes a month beside it, and a date takes an hour."""
    column, words = table[name], set(name_words(name))
    if column.kind == "date":
        return _with_hours(table, column)
    if column.values.dtype == float:
        if words & {*_YEAR_NAMES, "date", "time"} and are_years(column.values.dropna().to_numpy()):
            return _with_part_of_year(table, column)
        kind = next((_PART_NAMES[word] for word in words if word in _PART_NAMES), "m")
        if not words & {*_PART_NAMES, "period", "date", "yyyymm", "yearmonth"}:
            return None
        values = _parsed(to_labels(column), r"^(\d{4})(\d\d?)$", rf"\1 {kind}\2")
    else:
        values = _parsed(column.values)
    return None if values is None else RowTimes(values, (name,))


def _with_part_of_year(table: Table, year: Column) -> RowTimes | None:
    for other in table.columns:
        words = [word for word in name_words(other.name) if word not in ("no", "number", "name")]
        if len(words) == 1 and words[0] in _PART_NAMES and other.kind != "date":
            both = to_labels(year).astype("str") + " " + to_labels(other).astype("str")
            values = _parsed(both.astype("category"), r" (\d+)$", rf" {_PART_NAMES[words[0]]}\1")
            if values is not None:
                return RowTimes(values, (year.name, other.name))
    values = _parsed(to_labels(year))
    return None if values is None else RowTimes(values, (year.name,))


def _with_hours(table: Table, date: Column) -> RowTimes:
    days = date.values.to_numpy()
    for other in table.columns:
        if other.kind != "date" and name_words(other.name) in (["hour"], ["hr"], ["time"]):
            labels = (to_labels(other) if other.written is None else other.written).cat
            parts = labels.categories.str.extract(r"^(\d\d?)(?::(\d\d)(?::\d\d)?)?$").astype(float)
            minutes = (parts[0] * 60 + parts[1].fillna(0)).to_numpy()
            if (minutes <= 1440).all() and date.values.dt.normalize().equals(date.values):
                clock = pd.to_timedelta(np.append(minutes, np.nan)[labels.codes], "m").to_numpy()
                return RowTimes((days + clock).astype(days.dtype), (date.name, other.name))
    return RowTimes(days, (date.name,))


def _parsed(labels: pd.Series, old: str = "^$", new: str = "") -> np.ndarray | None:
    """Each row's time, after a substitution in its text. None unless nearly all have one."""
    texts = [re.sub(old, new, str(text).strip().casefold()) for text in labels.cat.categories]
    if not texts or np.isnat(_starts(texts[:_TRIED_FIRST])).mean() > 0.5:
        return None
    values = np.append(_starts(texts), NO_DATE)[labels.cat.codes]
    return values if (~np.isnat(values)).sum() >= _READABLE * labels.count() else None


def _starts(texts: list[str]) -> np.ndarray:
    """The first day of 1998 Q1, 2024-W07, 2003 Jan and their like."""
    months = [re.sub(r"^(\d{4})[-/ ]*([^\W\d]{3,}\.?)$", r"\2 \1", text) for text in texts]
    found = read_dates(pa.array(months, pa.string())).values
    for at in np.flatnonzero(np.isnat(found)):
        if match := next(filter(None, (re.fullmatch(s, texts[at]) for s in _SPELLINGS)), None):
            parts = match.groupdict()
            found[at] = _start(
                int(parts["year"]), parts.get("kind", "m"), int(parts.get("part", 1))
            )
    return found


def _start(year: int, kind: str, part: int) -> np.datetime64:
    if months := _MONTHS_IN.get(kind[0]):
        start = np.datetime64(f"{year}-01") + (part - 1) * months
        return start if 1 <= part <= 12 // months else NO_DATE
    first_monday = np.busday_offset(f"{year}-01-04", 0, roll="backward", weekmask="Mon")
    return first_monday + 7 * (part - 1) if part <= 53 else NO_DATE
