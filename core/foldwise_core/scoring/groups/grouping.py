"""Rows sorted into named groups: by value, by band, by calendar period, or by two columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import to_labels
from foldwise_core.recipe import Period
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.study.targets import natural_order

MISSING, OTHERS = "(missing)", "(others)"
MOST_GROUPS = 1_000
_MOST_NUMBERS = 10  # a column with more is cut into fifths
_FIFTHS = np.arange(1, 5) / 5
_MOST_DIGITS = 5


@dataclass(frozen=True, eq=False)
class Grouping:
    """A partition of some rows."""

    names: tuple[str, ...]
    codes: np.ndarray  # for each row, its index in `names`
    ranges: bool = False  # the groups are cuts through a number or a date

    def __len__(self) -> int:
        return len(self.names)

    def take(self, which: np.ndarray | slice) -> Grouping:
        """The same groups, for some of the rows."""
        return replace(self, codes=self.codes[which])

    def members(self) -> list[np.ndarray]:
        """For each group, the indices of its rows."""
        order = np.argsort(self.codes.astype(np.min_scalar_type(len(self))), kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.codes, minlength=len(self)))[:-1])


def _occupied(names: Sequence[str], codes: np.ndarray, ranges: bool = False) -> Grouping:
    """Drop the groups that have no rows. A code of -1 becomes a last group of missing values."""
    codes = np.where(codes < 0, len(names), codes)
    used = np.bincount(codes, minlength=len(names) + 1) > 0
    kept = tuple(name for name, has_rows in zip((*names, MISSING), used, strict=True) if has_rows)
    return Grouping(names=kept, codes=(np.cumsum(used) - 1)[codes], ranges=ranges)


def group_by_value(column: Column, rows: np.ndarray) -> Grouping:
    """One group for each value, in natural order."""
    labels = to_labels(column).cat
    found = _occupied(list(labels.categories), labels.codes.to_numpy()[rows].astype(np.intp))
    order = sorted(
        range(len(found)), key=lambda i: (found.names[i] == MISSING, natural_order(found.names[i]))
    )
    return Grouping(
        names=tuple(found.names[i] for i in order), codes=np.argsort(order)[found.codes]
    )


def format_edge(value: float) -> str:
    return f"{value:.15g}"


def group_by_bands(column: Column, rows: np.ndarray, edges: Sequence[float]) -> Grouping:
    """Bands of a number. Each edge is the lowest value of the band above it."""
    values, cuts = column.values.to_numpy()[rows], sorted(set(edges))
    shown = [format_edge(edge) for edge in cuts]
    names = [
        f"under {shown[0]}",
        *(f"{low} to under {high}" for low, high in pairwise(shown)),
        f"{shown[-1]} and over",
    ]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))
    return _occupied(names, codes, ranges=True)


def group_by_number(column: Column, rows: np.ndarray, most_values: int = _MOST_NUMBERS) -> Grouping:
    """Each value of a number that has few, else its fifths, named by the values that they hold."""
    values = column.values.to_numpy()[rows]
    missing = np.isnan(values)
    sample = np.sort(thin_evenly(values[~missing], 20_000))
    levels = np.unique(sample)
    banded = len(levels) > most_values
    edges = levels[:-1]
    if banded:
        tops = sample[(_FIFTHS * len(sample)).astype(int)]
        edges = np.unique(tops[tops < sample[-1]]) if tops[0] < sample[-1] else levels[-2:-1]
    codes = np.where(missing, -1, np.searchsorted(edges, values))
    digits = _digits_for(edges) if banded else _MOST_DIGITS
    names = [_range_name(values[codes == band], digits) for band in range(len(edges) + 1)]
    if banded:
        names[0], names[-1] = _open_ended(names[0], top=False), _open_ended(names[-1], top=True)
    return _occupied(names, codes, ranges=banded)


def _open_ended(name: str, top: bool) -> str:
    """The name of an outer band, without its far end, which is often one person's value."""
    low, to, high = name.partition(" to ")
    if not to:
        return name
    return f"{low} and up" if top else f"up to {high}"


def _digits_for(edges: np.ndarray) -> int:
    """The fewest significant digits that move no edge by over a twentieth of a band beside it."""
    if edges.dtype.kind == "M" or len(edges) < 2:
        return _MOST_DIGITS
    widths = np.diff(edges)
    room = np.minimum(np.r_[widths[0], widths], np.r_[widths, widths[-1]]) / 20
    for digits in range(2, _MOST_DIGITS):
        if (np.abs([float(f"{x:.{digits}g}") - x for x in edges]) <= room).all():
            return digits
    return _MOST_DIGITS


def _range_name(values: np.ndarray, digits: int) -> str:
    if not len(values):
        return ""
    ends = (values.min(), values.max())
    if values.dtype.kind == "M":
        shown = (str(np.datetime_as_string(end, "D")) for end in ends)
    else:
        shown = (
            format_edge(x) if x % 1 == 0 or abs(x) >= 1e5 else _rounded(x, digits) for x in ends
        )
    return " to ".join(dict.fromkeys(shown))


def _rounded(value: float, digits: int) -> str:
    return f"{value:.{max(digits, len(str(int(abs(value)))))}g}"


def group_by_commonest(column: Column, rows: np.ndarray, most: int, fewest: int = 1) -> Grouping:
    """At most so many values, each with so many rows, in natural order; then all the others."""
    labels = to_labels(column).cat
    codes, names = labels.codes.to_numpy()[rows], labels.categories
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    largest = np.argsort(-sizes, kind="stable")[:most]
    kept = sorted(largest[sizes[largest] >= fewest], key=lambda at: natural_order(str(names[at])))
    index = np.append(np.full(len(names), len(kept)), -1)
    index[kept] = np.arange(len(kept))
    return _occupied([*(str(names[code]) for code in kept), OTHERS], index[codes])


def group_briefly(column: Column, rows: np.ndarray) -> Grouping:
    """A few groups for a summary: the commonest values, or fifths of a number or a date."""
    if column.values.dtype == "category":
        return group_by_commonest(column, rows, _MOST_NUMBERS)
    return group_by_number(column, rows)


def cross(first: Grouping, second: Grouping) -> Grouping:
    """One group for each pair of groups that has rows."""
    pairs, codes = np.unique(first.codes * len(second) + second.codes, return_inverse=True)
    names = (f"{first.names[p // len(second)]}, {second.names[p % len(second)]}" for p in pairs)
    return Grouping(names=tuple(names), codes=codes)


def default_period(dates: np.ndarray) -> Period:
    """The calendar period that suits the span: months from 3 to 36 months.

    Dates that are all the first of a month, quarter or year are never cut more finely.
    """
    days = dates[~np.isnat(dates)].astype("datetime64[D]")
    if not len(days):
        return "month"
    sample = thin_evenly(days, 20_000)
    months = np.array([days.min(), days.max(), *np.unique(sample)], dtype="datetime64[M]")
    numbers = months.astype(np.int64)
    span = numbers[1] - numbers[0] + 1
    firsts = bool((sample.astype("datetime64[M]") == sample).all())
    if span > 108 or (firsts and not (numbers % 12).any()):
        return "year"
    if span > 36 or (firsts and not (numbers % 3).any()):
        return "quarter"
    length = (days.max() - days.min()).astype(int)
    if firsts or (span >= 3 and length >= 59):
        return "month"
    return "week" if length >= 21 else "day"


def group_by_period(column: Column, rows: np.ndarray, period: Period | None = None) -> Grouping:
    """Calendar periods from early to late: 2024, 2024-Q1, 2024-03, or the first day.

    Weeks begin on Monday.
    """
    dates = column.values.to_numpy()[rows]
    period = period or default_period(dates)
    known = ~np.isnat(dates)
    unit = {"year": "Y", "quarter": "M", "month": "M"}.get(period, "D")
    starts = dates[known].astype(f"datetime64[{unit}]").astype(np.int64)
    if period == "quarter":
        starts -= starts % 3
    elif period == "week":
        starts -= (starts + 3) % 7  # day 0 was a Thursday
    codes = np.full(len(dates), -1)
    codes[known], distinct = pd.factorize(starts, sort=True)
    names = np.datetime_as_string(distinct.astype(f"datetime64[{unit}]")).tolist()
    if period == "quarter":
        names = [f"{name[:-3]}-Q{int(name[-2:]) // 3 + 1}" for name in names]
    return _occupied(names, codes, ranges=True)
