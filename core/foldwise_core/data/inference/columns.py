"""Settle one column's kind and values from its cells."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.cells import (
    NA_WORDS,
    NON_VALUES,
    TextCells,
    among,
    errors_among,
    matching,
    spread,
    strings,
    without,
)
from foldwise_core.data.dates import ISO, NO_DATE, looks_numbered, read_dates
from foldwise_core.data.inference import notices
from foldwise_core.data.inference.identifiers import kind_of_numbers, kind_of_words
from foldwise_core.data.labels import canonical, spelled
from foldwise_core.data.parse_numbers import CODE, other_mark, plain_numbers, read_numbers
from foldwise_core.data.raw import RawColumn
from foldwise_core.data.table import Column
from foldwise_core.findings import Finding


@dataclass(frozen=True)
class LocaleHints:
    """What to assume where a column allows two readings, and whether that needs a notice."""

    decimal: str = "."
    day_first: bool = True
    sure_of_decimal: bool = False
    sure_of_order: bool = False


@dataclass(frozen=True, eq=False)
class InferredColumn:
    column: Column
    findings: tuple[Finding, ...] = ()
    decimal: str | None = None  # what the column proves about the file
    day_first: bool | None = None
    doubtful: bool = False  # other habits would give other values


def read_column(raw: RawColumn, habits: LocaleHints) -> InferredColumn:
    name, cells = raw.name, raw.cells
    if pa.types.is_dictionary(cells.type):
        cells = pc.cast(cells, cells.type.value_type)
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        moments = pc.cast(cells, pa.timestamp("us"), safe=False)
        if moments.null_count < len(moments):
            return InferredColumn(Column(name, "date", pd.Series(np.array(moments))))
    if pa.types.is_floating(cells.type):
        values = np.array(pc.cast(cells, pa.float64()))
        if not np.isinf(values).any() and not np.isnan(values).all():
            return InferredColumn(_number_column(raw, values))
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        raw = replace(raw, kind="number")
    if raw.kind == "number":
        habits = LocaleHints(
            sure_of_decimal=True
        )  # formats that declare numbers write them with a point
    cells = _as_text(cells)
    if raw.kind is None and looks_numbered(name, cells):
        raw = replace(raw, kind="date")
    if raw.kind in (None, "number") and (plain := plain_numbers(cells)):
        values, decimal = plain
        return InferredColumn(_number_column(raw, values), decimal=decimal)
    return _read_text(raw, TextCells.of(cells).cleaned(), habits)


def _as_text(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_duration(cells.type):
        cells = pc.divide(pc.cast(pc.cast(cells, pa.duration("us"), safe=False), pa.int64()), 1e6)
    try:
        return pc.cast(cells, pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        return strings(None if cell is None else str(cell) for cell in cells.to_pylist())


def _number_column(raw: RawColumn, values: np.ndarray, written: TextCells | None = None) -> Column:
    kind = raw.kind if raw.kind == "category" else kind_of_numbers(raw.name, values)
    series = pd.Series(values, copy=False)
    if kind == "category":
        return Column(raw.name, kind, spelled(series).series())
    return Column(raw.name, kind, series, written.series() if written else None)


def _read_text(raw: RawColumn, cells: TextCells, habits: LocaleHints) -> InferredColumn:
    absent = among(cells.texts, NA_WORDS)
    if absent.all() and not among(cells.texts, ["none"]).any():
        nothing = TextCells(strings([]), np.full(len(cells.codes), -1, np.int8))
        return InferredColumn(Column(raw.name, "empty", nothing.series()))
    if raw.kind in ("category", "text", "id"):
        return _as_words(raw, cells, absent)
    present = cells.texts.filter(~absent) if absent.any() else cells.texts
    if raw.kind is None and not _may_be_values(spread(present, 200)):
        return _as_words(raw, cells, absent)
    valued = ~absent & ~matching(cells.texts, NON_VALUES)
    some = spread(cells.texts.filter(valued), 200)
    dated = raw.kind == "date" or (
        raw.kind is None and _any_share(~np.isnat(read_dates(some).values))
    )
    if dated and (reading := _as_dates(raw, cells, absent, valued, habits)):
        return reading
    return _as_numbers(raw, cells, absent, valued, habits)


def _may_be_values(some: pa.Array) -> bool:
    """A few texts rule out most columns of words, which spares reading a million as numbers."""
    some = some.filter(~matching(some, NON_VALUES))
    return _any_share(matching(some, r"[\d０-９]")) and (
        _any_share(read_numbers(some).numeric) or _any_share(~np.isnat(read_dates(some).values))
    )


def _any_share(read: np.ndarray) -> bool:
    return bool(read.sum() > 0.2 * len(read))


def _mostly(read: np.ndarray, valued: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the texts that were not read are slips, rather than values in their own right."""
    stray = valued & ~read
    good, bad = counts[read].sum(), counts[stray].sum()
    if read.sum() > 20 and stray.sum() <= 3:
        return bool(good >= bad / 2)  # many amounts, and a word such as "unknown"
    if read.sum() <= 10 and bad and counts[stray].max() > max(2, 0.02 * good):
        return False  # a short scale with a named step: 0, 1, 2, 3+
    return bool(good and (bad <= good / 9 or (bad == 1 and read.sum() >= 4)))


def _as_numbers(
    raw: RawColumn, cells: TextCells, absent: np.ndarray, valued: np.ndarray, habits: LocaleHints
) -> InferredColumn:
    name, counts = raw.name, cells.counts()
    numbers = read_numbers(cells.texts, habits.decimal)
    if raw.kind != "number":
        if not _mostly(numbers.numeric, valued, counts):
            words = _as_words(raw, cells, absent)
            if words.column.kind != "category" or numbers.numeric.sum() <= 10:
                return words
            notice = notices.not_numbers(name, cells, valued & ~numbers.numeric, "is not a number")
            return replace(words, findings=(notice, *words.findings))
        if (codes := matching(cells.texts, CODE)).any() and not _huge_amounts(cells.texts):
            words = _as_words(raw, cells, absent)
            if counts[codes].sum() > 0.02 * counts.sum():
                return words
            notice = notices.not_numbers(name, cells, codes, "looks like a code")
            return replace(words, findings=(notice, *words.findings))
    findings = []
    if (unread := np.isnan(numbers.values) & ~absent).any():
        findings.append(notices.unreadable(name, cells, unread, "number"))
    if numbers.doubtful is not None and not habits.sure_of_decimal:
        other = other_mark(habits.decimal)
        others = read_numbers(cells.texts, other).values
        seen = notices.two_readings(name, cells, numbers.doubtful, numbers.values, others)
        findings.append(notices.assumed_decimal(name, seen, other))
    elif numbers.decorated.any():
        findings.append(notices.converted(name, cells, numbers.decorated, numbers.values))
    if len(numbers.units) > 1:
        findings.append(notices.mixed_units(name, numbers.units))
    written = cells if unread.any() or numbers.decorated.any() else None
    column = _number_column(raw, cells.by_row(numbers.values, np.nan), written)
    return InferredColumn(
        column, tuple(findings), numbers.decimal, doubtful=numbers.doubtful is not None
    )


def _huge_amounts(texts: pa.Array) -> bool:
    """Long runs of digits are amounts after all where other cells have fractions."""
    return not matching(texts, r"^0\d").any() and bool(matching(texts, r"\.\d*[1-9]").any())


def _as_dates(
    raw: RawColumn, cells: TextCells, absent: np.ndarray, valued: np.ndarray, habits: LocaleHints
) -> InferredColumn | None:
    dates = read_dates(cells.texts, habits.day_first, numbered=raw.kind == "date")
    read = ~np.isnat(dates.values)
    if raw.kind != "date" and not _mostly(read, valued, cells.counts()):
        return None
    findings = []
    if (unread := ~read & ~absent).any():
        findings.append(notices.unreadable(raw.name, cells, unread, "date"))
    respelled = read & ~matching(cells.texts, ISO)
    if dates.doubtful is not None and not habits.sure_of_order:
        other = not habits.day_first
        others = read_dates(cells.texts, other).values
        seen = notices.two_readings(raw.name, cells, dates.doubtful, dates.values, others)
        findings.append(notices.assumed_order(raw.name, seen, other))
    elif respelled.any():
        findings.append(notices.converted(raw.name, cells, respelled, dates.values))
    values = pd.Series(cells.by_row(dates.values, NO_DATE))
    column = Column(raw.name, "date", values, cells.series() if findings else None)
    doubtful = dates.doubtful is not None
    return InferredColumn(column, tuple(findings), day_first=dates.day_first, doubtful=doubtful)


def _as_words(raw: RawColumn, cells: TextCells, absent: np.ndarray) -> InferredColumn:
    findings = []
    # No program writes a missing value as "none" in lower case: that is just a word.
    if (
        absent.any()
        and raw.kind != "category"
        and (kept := absent & ~matching(cells.texts, "^none$")).any()
    ):
        findings.append(notices.na_kept(raw.name, cells, kept))
    if (errors := errors_among(cells.texts)).any():
        notice = notices.unreadable(raw.name, cells, errors, "value")
        findings.append(replace(notice, advice="Correct the formula in the spreadsheet."))
    cells = canonical(cells.respelled(without(cells.texts, errors)))
    declared = raw.kind in ("category", "text", "id")
    kind = raw.kind if raw.kind and declared else kind_of_words(raw.name, cells)
    return InferredColumn(Column(raw.name, kind, cells.series()), tuple(findings))
