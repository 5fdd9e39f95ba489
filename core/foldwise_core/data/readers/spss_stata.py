"""SPSS and Stata, whose numbers can carry labels and be declared missing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise_core.data.limits import check_shape
from foldwise_core.data.readers.grid import cell_text
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.readers.source import Source
from foldwise_core.data.readers.stored_times import to_dates, to_seconds
from foldwise_core.data.table import ImportOptions
from foldwise_core.data.values.typed_cells import to_float64
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, pluralise, quote

_CELLS_AT_ONCE = 200_000  # the library holds the GIL while it reads


def read_spss(source: Source, options: ImportOptions) -> RawTable:
    from pyreadstat import read_sav

    if b"ENCRYPTED" in source.head(20):
        raise source.locked()
    return _read(source, options, read_sav)


def read_stata(source: Source, options: ImportOptions) -> RawTable:
    from pyreadstat import read_dta

    return _read(source, options, read_dta)


def _read(source: Source, options: ImportOptions, reader: Callable[..., Any]) -> RawTable:
    from pyreadstat import PyreadstatError, ReadstatError

    path, parts = str(source.path), []
    try:
        _, metadata = reader(path, metadataonly=True, user_missing=True, encoding=options.encoding)
        rows = metadata.number_rows or 0
        check_shape(source.name, rows, metadata.number_columns)
        # A compressed file is read from its start for each part, so the parts must be few.
        step = max(_CELLS_AT_ONCE // max(metadata.number_columns, 1), rows // 20, 1)
        for start in range(0, 1 if source.max_rows else rows or 1, step):
            source.report_progress(start / (rows or 1))
            limit = source.max_rows or (step if rows else 0)
            parts.append(
                reader(
                    path,
                    row_offset=start,
                    row_limit=limit,
                    encoding=options.encoding,
                    disable_datetime_conversion=True,
                )[0]
            )
    except (PyreadstatError, ReadstatError, UnicodeError) as error:
        raise source.damaged() from error
    frame = pd.concat(parts, ignore_index=True)
    columns, findings = [], []
    for name, values in frame.items():
        names = metadata.variable_value_labels.get(name, {})
        nominal = metadata.variable_measure.get(name) == "nominal"
        display = metadata.original_variable_types.get(name) or ""
        if timed := _time_column(str(name), values, display):
            columns.append(timed[0])
            findings += timed[1]
        else:
            if metadata.readstat_variable_types.get(name) == "float":
                values = pd.Series(to_float64(pa.array(values, from_pandas=True).cast("float32")))
            columns.append(_column(str(name), values, names, nominal))
        if (ranges := metadata.missing_ranges.get(name)) and values.isna().any():
            findings.append(_declared_missing(str(name), values, ranges))
    return RawTable(columns, findings=tuple(findings))


def _time_column(
    name: str, values: pd.Series, display: str
) -> tuple[RawColumn, list[Finding]] | None:
    """The column and its notices, if its display format is one of dates or times."""
    if not pd.api.types.is_numeric_dtype(values):
        return None
    numbers = values.to_numpy(dtype=float)
    if (seconds := to_seconds(numbers, display)) is not None:
        seen = f"Column {quote(name)} holds times, which were read as seconds."
        notice = Finding(code="converted", level="note", seen=seen, column=name)
        return RawColumn(name, pa.array(seconds), "number"), [notice]
    if (dates := to_dates(numbers, display)) is None:
        return None
    column = RawColumn.of(name, pd.Series(dates))
    if not (lost := np.flatnonzero(np.isnat(dates) & ~np.isnan(numbers))).size:
        return column, []
    notice = Finding(
        code="unreadable_cells",
        level="warning",
        seen=f"Column {quote(name)} has a number too large to be a date in "
        f"{pluralise(len(lost), 'row')}, where it counts as missing.",
        examples=f"See row {lost[0] + 1:,}: {numbers[lost[0]]:.15g}.",
        advice="Correct the file if a date was meant.",
        column=name,
    )
    return column, [notice]


def _column(name: str, values: pd.Series, names: dict[Any, str], nominal: bool) -> RawColumn:
    """Labels replace codes, but a label on one point of a scale does not make it words."""
    codes = values.dropna().unique() if names else []
    named = sum(code in names for code in codes)
    if not named or (named < len(codes) and not (nominal and named >= len(codes) / 2)):
        return RawColumn.of(name, values)
    words = values.map({code: names.get(code) or cell_text(_plain(code)) for code in codes})
    return RawColumn.of(name, words, "category")


def _plain(code: Any) -> object:
    return code if isinstance(code, str) else float(code)


def _declared_missing(name: str, values: pd.Series, ranges: list[dict[str, Any]]) -> Finding:
    ends = [dict.fromkeys(cell_text(span[end]) for end in ("lo", "hi")) for span in ranges]
    seen = (
        f"Column {quote(name)}: the file declares {join_words(' to '.join(end) for end in ends)} "
        f"to mean missing. The column has no value in {pluralise(values.isna().sum(), 'row')}, "
        f"first in row {values.isna().argmax() + 1:,}."
    )
    return Finding(code="converted", level="note", seen=seen, column=name)
