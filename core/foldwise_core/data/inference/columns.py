"""Infer one column's kind and values from its cells."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.inference import notices
from foldwise_core.data.inference.identifiers import infer_numeric_kind, infer_string_kind
from foldwise_core.data.readers.raw import RawColumn
from foldwise_core.data.table import Column
from foldwise_core.data.values.cells import (
    NA_WORDS,
    NON_VALUES,
    TextCells,
    is_error,
    is_one_of,
    matches_regex,
    sample_evenly,
    set_null,
    strings,
)
from foldwise_core.data.values.dates import ISO, NO_DATE, holds_date_serials, read_dates
from foldwise_core.data.values.durations import read_durations
from foldwise_core.data.values.labels import canonical, to_text_cells
from foldwise_core.data.values.parse_numbers import (
    CODE,
    cast_plain_numbers,
    other_mark,
    read_numbers,
)
from foldwise_core.data.values.string_scan import contains_any
from foldwise_core.data.values.typed_cells import to_clock_times, to_float64, without_point_suffix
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
    """A column with its notices, and what it shows about the conventions of the file."""

    column: Column
    findings: tuple[Finding, ...] = ()
    decimal: str | None = None  # what the column proves about the file
    day_first: bool | None = None
    doubtful: bool = False  # other hints would give other values


def infer_column(raw: RawColumn, hints: LocaleHints) -> InferredColumn:
    """Infer the kind of a column and parse its cells."""
    name, cells = raw.name, raw.cells
    if pa.types.is_dictionary(cells.type):
        cells = pc.cast(cells, cells.type.value_type)
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        times, written = to_clock_times(cells)
        if times.notna().any():
            return InferredColumn(Column(name, "date", times, written))
    if pa.types.is_floating(cells.type):
        values = to_float64(cells)
        if not np.isinf(values).any() and not np.isnan(values).all():
            return InferredColumn(_number_column(raw, values))
    if pa.types.is_decimal(cells.type):
        # Databases keep long IDs as decimals, and a float would round them.
        digits = pc.replace_substring_regex(_as_text(cells), r"\.0+$", "")
        if matches_regex(digits, CODE).any() and not _are_large_amounts(digits):
            return _infer_from_text(raw, TextCells.of(digits), hints)
    if (
        pa.types.is_floating(cells.type)
        or pa.types.is_decimal(cells.type)
        or pa.types.is_duration(cells.type)
    ):
        raw = replace(raw, kind="number")
    if raw.kind == "number":
        # Formats that declare numbers write them with a point.
        hints = LocaleHints(sure_of_decimal=True)
    cells = _as_text(cells)
    if raw.kind is None and holds_date_serials(name, cells):
        raw = replace(raw, kind="date")
    if raw.kind in (None, "number") and (plain := cast_plain_numbers(cells)):
        values, decimal = plain
        return InferredColumn(_number_column(raw, values), decimal=decimal)
    return _infer_from_text(raw, _mark_zero_dashes(TextCells.of(cells)).normalise(), hints)


def _mark_zero_dashes(cells: TextCells) -> TextCells:
    """Write 0 for Excel's zero without a currency sign: a dash, padded to line up with amounts."""
    if not contains_any(cells.texts, b" "):
        return cells
    is_zero = matches_regex(cells.texts, r"^ *- {3}$")
    if not is_zero.any():
        return cells
    is_amount = matches_regex(cells.texts, r"^[ (-]*\d[\d.,' ]*[ )]$|^\s*$")
    if not (is_zero | is_amount).all() or matches_regex(cells.texts, r"\d  +$").any():
        return cells
    return cells.respelled(pc.if_else(is_zero, "0", cells.texts))


def _as_text(cells: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_duration(cells.type):
        cells = pc.divide(pc.cast(pc.cast(cells, pa.duration("us"), safe=False), pa.int64()), 1e6)
    try:
        return pc.cast(cells, pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        return strings(None if cell is None else str(cell) for cell in cells.to_pylist())


def _number_column(raw: RawColumn, values: np.ndarray, written: TextCells | None = None) -> Column:
    kind = raw.kind if raw.kind == "category" else infer_numeric_kind(raw.name, values)
    series = pd.Series(values, copy=False)
    if kind == "category":
        return Column(raw.name, kind, to_text_cells(series).series())
    return Column(raw.name, kind, series, _as_shown(written).series() if written else None)


def _as_shown(cells: TextCells) -> TextCells:
    return cells.respelled(without_point_suffix(cells.texts))


def _infer_from_text(raw: RawColumn, cells: TextCells, hints: LocaleHints) -> InferredColumn:
    is_na = is_one_of(cells.texts, NA_WORDS)
    if is_na.all() and not is_one_of(cells.texts, ["none"]).any():
        nothing = TextCells(strings([]), np.full(len(cells.codes), -1, np.int8))
        return InferredColumn(Column(raw.name, "empty", nothing.series()))
    if raw.kind in ("category", "text", "id"):
        return _as_strings(raw, cells, is_na)
    present = cells.texts.filter(~is_na) if is_na.any() else cells.texts
    sample = sample_evenly(present, 200)
    if raw.kind is None and (inferred := _as_durations(raw, cells, is_na, sample)):
        return inferred
    if raw.kind is None and not _may_be_values(sample):
        return _as_strings(raw, cells, is_na)
    is_value = ~is_na & ~matches_regex(cells.texts, NON_VALUES)
    sample = sample_evenly(cells.texts.filter(is_value), 200)
    is_date = raw.kind == "date" or (
        raw.kind is None and _enough_parsed(~np.isnat(read_dates(sample).values))
    )
    if is_date and (inferred := _as_dates(raw, cells, is_na, is_value, hints)):
        return inferred
    return _as_numbers(raw, cells, is_na, is_value, hints)


def _may_be_values(sample: pa.Array) -> bool:
    """Whether a sample allows numbers or dates, which spares parsing most columns of words."""
    sample = sample.filter(~matches_regex(sample, NON_VALUES))
    return _enough_parsed(matches_regex(sample, r"[\d０-９]|\p{Sc}")) and (
        _enough_parsed(read_numbers(sample).numeric)
        or _enough_parsed(~np.isnat(read_dates(sample).values))
    )


def _enough_parsed(read: np.ndarray) -> bool:
    return bool(read.sum() > 0.2 * len(read))


def _mostly_parsed(read: np.ndarray, is_value: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the texts that failed to parse are slips, rather than values in their own right."""
    stray = is_value & ~read
    good, bad = counts[read].sum(), counts[stray].sum()
    if read.sum() > 20 and stray.sum() <= 3:
        return bool(good >= bad / 2)  # many amounts, and a word such as "unknown"
    if read.sum() <= 10 and bad and counts[stray].max() > max(2, 0.02 * good):
        return False  # a short scale with a named step: 0, 1, 2, 3+
    return bool(good and (bad <= good / 9 or (bad == 1 and read.sum() >= 4)))


def _as_numbers(
    raw: RawColumn, cells: TextCells, is_na: np.ndarray, is_value: np.ndarray, hints: LocaleHints
) -> InferredColumn:
    name, counts = raw.name, cells.counts()
    numbers = read_numbers(cells.texts, hints.decimal)
    if raw.kind != "number":
        if not _mostly_parsed(numbers.numeric, is_value, counts):
            as_strings = _as_strings(raw, cells, is_na)
            if as_strings.column.kind != "category" or numbers.numeric.sum() <= 10:
                return as_strings
            notice = notices.not_numbers(
                name, cells, is_value & ~numbers.numeric, "is not a number"
            )
            return replace(as_strings, findings=(notice, *as_strings.findings))
        if (codes := matches_regex(cells.texts, CODE)).any() and not _are_large_amounts(
            cells.texts
        ):
            as_strings = _as_strings(raw, cells, is_na)
            if counts[codes].sum() > 0.02 * counts.sum():
                return as_strings
            notice = notices.not_numbers(name, cells, codes, "looks like a code")
            return replace(as_strings, findings=(notice, *as_strings.findings))
    findings = []
    if (unread := np.isnan(numbers.values) & ~is_na).any():
        findings.append(notices.unreadable(name, cells, unread, "number"))
    if numbers.doubtful is not None and not hints.sure_of_decimal:
        other = other_mark(hints.decimal)
        others = read_numbers(cells.texts, other).values
        seen = notices.describe_ambiguity(name, cells, numbers.doubtful, numbers.values, others)
        findings.append(notices.assumed_decimal(name, seen, other))
    elif numbers.decorated.any():
        findings.append(notices.converted(name, cells, numbers.decorated, numbers.values))
    if len(numbers.units) > 1:
        findings.append(notices.mixed_units(name, numbers.units))
    is_open = numbers.doubtful is not None and raw.kind is None  # another file may settle the mark
    written = cells if unread.any() or numbers.decorated.any() or is_open else None
    column = _number_column(raw, cells.by_row(numbers.values, np.nan), written)
    return InferredColumn(
        column=column,
        findings=tuple(findings),
        decimal=numbers.decimal,
        doubtful=numbers.doubtful is not None,
    )


def _are_large_amounts(texts: pa.Array) -> bool:
    """Long runs of digits are amounts after all where other cells have fractions."""
    return not matches_regex(texts, r"^0\d").any() and bool(
        matches_regex(texts, r"\.\d*[1-9]").any()
    )


def _as_durations(
    raw: RawColumn, cells: TextCells, is_na: np.ndarray, sample: pa.Array
) -> InferredColumn | None:
    """The column in seconds, if it holds lengths of time or times of day."""
    if not _enough_parsed(~np.isnan(read_durations(sample))):
        return None
    seconds, counts = read_durations(cells.texts), cells.counts()
    read, is_value = ~np.isnan(seconds), ~is_na & ~matches_regex(cells.texts, NON_VALUES)
    # A few times that come again and again, such as the starts of shifts, are categories.
    slots = read.sum() < min(8, counts.sum() / 3) and (seconds[read] % 300 == 0).all()
    if not _mostly_parsed(read, is_value, counts) or (slots and seconds[read].max() < 86_400):
        return None
    findings = [notices.converted(raw.name, cells, read, seconds, " seconds")]
    if (unread := ~read & ~is_na).any():
        findings.append(notices.unreadable(raw.name, cells, unread, "time"))
    values = pd.Series(cells.by_row(seconds, np.nan))
    return InferredColumn(Column(raw.name, "number", values, cells.series()), tuple(findings))


def _as_dates(
    raw: RawColumn, cells: TextCells, is_na: np.ndarray, is_value: np.ndarray, hints: LocaleHints
) -> InferredColumn | None:
    dates = read_dates(cells.texts, hints.day_first, numbered=raw.kind == "date", name=raw.name)
    read = ~np.isnat(dates.values)
    if raw.kind != "date" and not _mostly_parsed(read, is_value, cells.counts()):
        return None
    findings = []
    if (unread := ~read & ~is_na).any():
        findings.append(notices.unreadable(raw.name, cells, unread, "date"))
    respelled = read & ~matches_regex(cells.texts, ISO)
    if dates.doubtful is not None and not hints.sure_of_order:
        other = not hints.day_first
        others = read_dates(cells.texts, other, name=raw.name).values
        seen = notices.describe_ambiguity(raw.name, cells, dates.doubtful, dates.values, others)
        findings.append(notices.assumed_order(raw.name, seen, other))
    elif respelled.any():
        findings.append(notices.converted(raw.name, cells, respelled, dates.values))
    if dates.short_years is not None and (short := dates.short_years & read).any():
        findings[-1] = notices.with_century(findings[-1], dates.values[short])
    values = pd.Series(cells.by_row(dates.values, NO_DATE))
    column = Column(raw.name, "date", values, cells.series() if findings else None)
    doubtful = dates.doubtful is not None
    return InferredColumn(
        column=column, findings=tuple(findings), day_first=dates.day_first, doubtful=doubtful
    )


def _as_strings(raw: RawColumn, cells: TextCells, is_na: np.ndarray) -> InferredColumn:
    findings = []
    # No program writes a missing value as "none" in lower case: that is just a word.
    if (
        is_na.any()
        and raw.kind != "category"
        and (kept := is_na & ~matches_regex(cells.texts, "^none$")).any()
    ):
        findings.append(notices.na_kept(raw.name, cells, kept))
    if (errors := is_error(cells.texts)).any():
        notice = notices.unreadable(raw.name, cells, errors, "value")
        findings.append(replace(notice, advice="Correct the formula in the spreadsheet."))
    cells = canonical(_as_shown(cells.respelled(set_null(cells.texts, errors))))
    declared = raw.kind in ("category", "text", "id")
    kind = raw.kind if raw.kind and declared else infer_string_kind(raw.name, cells)
    return InferredColumn(Column(raw.name, kind, cells.series()), tuple(findings))
