"""Rows that come in time order, but are tested as if they did not."""

from __future__ import annotations

import re

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.design.context import CheckContext, beyond_chance, column_values, is_coded
from foldwise_core.external.names import split_name, word_set
from foldwise_core.study.rows import rank_values
from foldwise_core.wording import quote

_MOMENTS = word_set("date datetime timestamp datum fecha yyyymm yyyymmdd")
_PERIODS = word_set("time year yr quarter month week day hour period")
_NOT_THE_ROWS_TIME = word_set("birth birthday birthdate born dob built per")
_PERIOD_SPELLING = re.compile(r"(FY ?)?(19|20)\d\d[-_/. ]?[QWMH]?\d{1,2}", re.I)
_FEWEST_TIMES = 8


def named_as_time(name: str) -> bool:
    """The last word decides: "order_week" is a time, "day_rate" is not."""
    said = [word for word in split_name(name) if word not in ("no", "number", "index", "id")]
    return bool(said) and (said[-1] in _PERIODS or not _MOMENTS.isdisjoint(said))


def dates_the_row(column: Column) -> bool:
    """Whether a column holds dates or spelt-out periods, other than a birthday or the like."""
    return _could_be(column) and (column.kind != "number" or _is_a_moment(column))


def _is_a_moment(column: Column) -> bool:
    return not _MOMENTS.isdisjoint(split_name(column.name))


def time_column(context: CheckContext) -> tuple[str, str] | None:
    """The column that the rows are sorted by, or that the answers drift with; and which it is."""
    recipe = context.recipe
    aside = {*recipe.targets, *context.explained, recipe.group, recipe.follow_up, recipe.start}
    columns = [c for c in context.study.table.columns if c.name not in aside and _could_be(c)]
    seen = [found for column in columns[:8] if (found := _examined(context, column))]
    if not seen:
        return None
    in_order, _, drift, name = max(seen)
    order = f"The rows are in time order by {quote(name)}"
    alike = "rows that are close in time have like answers"
    if not in_order:
        return name, f"By {quote(name)}, {alike}."
    return name, f"{order}{f', and {alike}' if drift else ''}."


def _could_be(column: Column) -> bool:
    if column.kind == "date":
        dated = True
    elif is_coded(column):
        names = column.values.array.categories[:20]
        dated = len(names) >= _FEWEST_TIMES and all(map(_PERIOD_SPELLING.fullmatch, names))
    else:
        dated = named_as_time(column.name)
    return dated and _NOT_THE_ROWS_TIME.isdisjoint(split_name(column.name))


def _examined(context: CheckContext, column: Column) -> tuple[bool, int, float, str] | None:
    """Whether the rows are sorted by it, its number of times, and how the answers drift with it."""
    times = column_values(column, context.rows)
    if is_coded(column):
        times = np.where(np.isnan(times), np.nan, rank_values(column)[context.rows])
    known = times[~np.isnan(times)]
    distinct = len(np.unique(known))
    if len(known) < 0.9 * len(times) or distinct < _FEWEST_TIMES:
        return None
    # Sorted either way, or nearly so, or sorted within each of a few series.
    steps = np.sign(np.diff(known))
    in_order = bool(abs(steps.sum()) >= 0.9 * np.abs(steps).sum())
    # A month or an hour that comes round again, or a car's year, does not date the row.
    doubtful = column.values.dtype == float and not _is_a_moment(column)
    if doubtful and abs(steps.sum()) < np.abs(steps).sum():
        return None
    a, b = context.neighbours(times)
    drift = context.target_resemblance(a, b)
    drift = drift if beyond_chance(drift, len(a), 0.1) else 0.0
    return (in_order, distinct, drift, column.name) if in_order or drift else None
