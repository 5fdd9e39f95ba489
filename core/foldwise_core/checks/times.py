"""Rows that come in time order, but are tested as if they did not."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from foldwise_core.checks.context import Evidence, beyond_chance, cells, is_coded
from foldwise_core.data.table import Column
from foldwise_core.external.names import vocabulary, words
from foldwise_core.findings import Finding, Fix
from foldwise_core.study.rows import ranks
from foldwise_core.wording import quoted

_MOMENTS = vocabulary("date datetime timestamp datum fecha yyyymm yyyymmdd")
_PERIODS = vocabulary("time year yr quarter month week day hour period")
_NOT_THE_ROWS_TIME = vocabulary("birth birthday birthdate born dob built per")
_PERIOD_SPELLING = re.compile(r"(FY ?)?(19|20)\d\d[-_/. ]?[QWMH]?\d{1,2}", re.I)
_FEWEST_TIMES = 8


def named_as_time(name: str) -> bool:
    """The last word decides: "order_week" is a time, "day_rate" is not."""
    said = [word for word in words(name) if word not in ("no", "number", "index", "id")]
    return bool(said) and (said[-1] in _PERIODS or not _MOMENTS.isdisjoint(said))


def time_order(evidence: Evidence) -> Iterator[Finding]:
    recipe = evidence.recipe
    if recipe.split in ("time", "test_file", "column") or len(evidence.rows) < 20:
        return
    aside = {*recipe.targets, *evidence.explained, recipe.group}
    columns = [c for c in evidence.study.table.columns if c.name not in aside and _could_be(c)]
    seen = [found for column in columns[:8] if (found := _examined(evidence, column))]
    if not seen:
        return
    in_order, _, drift, name = max(seen)
    order = f"The rows are in time order by {quoted(name)}"
    alike = "rows that are close in time have like answers"
    yield Finding(
        "time_order",
        "serious" if drift >= 0.5 else "warning",
        f"{order}{f', and {alike}' if drift else ''}."
        if in_order
        else f"By {quoted(name)}, {alike}.",
        "Shuffled folds let a model learn from the future, so it can score better here than it "
        "will on later rows.",
        "If the model is meant for later rows, test it on later rows.",
        name,
        Fix("Test on later rows", settings={"split": "time", "time": name}),
    )


def _could_be(column: Column) -> bool:
    if column.kind == "date":
        dated = True
    elif is_coded(column):
        names = column.values.array.categories[:20]
        dated = len(names) >= _FEWEST_TIMES and all(map(_PERIOD_SPELLING.fullmatch, names))
    else:
        dated = named_as_time(column.name)
    return dated and _NOT_THE_ROWS_TIME.isdisjoint(words(column.name))


def _examined(evidence: Evidence, column: Column) -> tuple[bool, int, float, str] | None:
    """Whether the rows are sorted by it, its number of times, and how the answers drift with it."""
    times = cells(column, evidence.rows)
    if is_coded(column):
        times = np.where(np.isnan(times), np.nan, ranks(column)[evidence.rows])
    known = times[~np.isnan(times)]
    distinct = len(np.unique(known))
    if len(known) < 0.9 * len(times) or distinct < _FEWEST_TIMES:
        return None
    # Sorted either way, or nearly so, or sorted within each of a few series.
    steps = np.sign(np.diff(known))
    in_order = bool(abs(steps.sum()) >= 0.9 * np.abs(steps).sum())
    # A month or an hour that comes round again, or a car's year, does not date the row.
    doubtful = column.values.dtype == float and _MOMENTS.isdisjoint(words(column.name))
    if doubtful and abs(steps.sum()) < np.abs(steps).sum():
        return None
    a, b = evidence.neighbours(times)
    drift = evidence.target_resemblance(a, b)
    drift = drift if beyond_chance(drift, len(a), 0.1) else 0.0
    return (in_order, distinct, drift, column.name) if in_order or drift else None
