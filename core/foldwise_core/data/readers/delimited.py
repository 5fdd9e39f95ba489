"""Delimited text: CSV, TSV and the like."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from io import StringIO

import pyarrow as pa
from pyarrow import csv

from foldwise_core.data.grid import Grid, rows_to_columns
from foldwise_core.data.limits import MAX_ROWS, SPARE_ROWS, check_shape
from foldwise_core.data.readers.dialect import Dialect, RowSplitter, sniff_dialect
from foldwise_core.data.source import BLOCK, Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.data.text import detect_encoding, not_a_table, open_text
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise, quote

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class _Sniffed:
    """The dialect and estimated length of a file, from its first lines."""

    dialect: Dialect
    lines: int  # roughly, in the whole file
    arrow_compatible: bool  # Arrow splits such lines as Python's csv module does


def read(source: Source, options: ImportOptions) -> Grid:
    encoding, findings = detect_encoding(source, options.encoding)
    sniffed = _sniff(source, encoding, options)
    _check_line_count(source, encoding, sniffed)
    dialect, lines = sniffed.dialect, sniffed.lines
    used = ImportOptions(separator=dialect.separator, encoding=encoding)
    if sniffed.arrow_compatible and (columns := _read_with_arrow(source, encoding, dialect, lines)):
        return Grid(columns=columns, options=used, findings=findings)
    with open_text(source, encoding) as file:
        rows = RowSplitter(file, dialect)
        grid = Grid(columns=rows_to_columns(source, rows, lines), options=used, findings=findings)
    return (
        replace(grid, findings=(*findings, _stray_quotes_notice(rows.stray)))
        if rows.stray
        else grid
    )


def _sniff(source: Source, encoding: str, options: ImportOptions) -> _Sniffed:
    with open_text(source, encoding) as file:
        start = file.read(BLOCK // 16)
        start += file.readline(8 * BLOCK)
    if not start.strip():
        raise source.empty()
    if len(_CONTROL.findall(start)) > max(2, 0.02 * len(start)):
        raise not_a_table(source)
    dialect = sniff_dialect(StringIO(start).readlines()[:200], _parse_separator(options.separator))
    check_shape(source.name, columns=dialect.width)
    lines = source.path.stat().st_size * (start.count("\n") + 1) // len(start)
    spaced = dialect.separator == " " or f"{dialect.separator} {dialect.quote}" in start
    arrow_compatible = not source.max_rows and not spaced and f"\\{dialect.quote}" not in start
    return _Sniffed(dialect=dialect, lines=lines, arrow_compatible=arrow_compatible)


def _parse_separator(requested: str | None) -> str | None:
    separator = _SEPARATOR_WORDS.get((requested or "").lower(), requested)
    if separator and (len(separator) != 1 or separator in "\"'\r\n"):
        raise UserError(
            f"{quote(separator)} cannot be the separator. Give one character, such as ; or |, "
            "or the word tab."
        )
    return separator


def _check_line_count(source: Source, encoding: str, sniffed: _Sniffed) -> None:
    """Refuses too many rows before any is kept. After a quote, a row may take several lines."""
    if sniffed.lines <= MAX_ROWS / 2 or source.max_rows:
        return
    lines = 0
    with open_text(source, encoding) as file:
        while (block := file.read(BLOCK)) and sniffed.dialect.quote not in block:
            source.report_progress(0)
            lines += block.count("\n")
            check_shape(source.name, lines - SPARE_ROWS)


def _read_with_arrow(
    source: Source, encoding: str, dialect: Dialect, lines: int
) -> list[pa.ChunkedArray] | None:
    """Split with Arrow's CSV reader. None unless each line is one row of the usual length."""
    names = list(map(str, range(dialect.width)))
    parts, rows = [], 0
    with open_text(source, encoding) as file:
        while block := file.read(4 * BLOCK):
            block += file.readline()
            try:
                part = csv.read_csv(
                    pa.BufferReader(block.encode()),
                    csv.ReadOptions(column_names=names),
                    csv.ParseOptions(
                        delimiter=dialect.separator,
                        quote_char=dialect.quote,
                        ignore_empty_lines=False,
                    ),
                    csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                )
            except ValueError:  # uneven lines, or a separator outside ASCII
                return None
            if len(part) != block.count("\n", 0, -1) + 1:
                return None
            parts.append(part)
            rows += len(part)
            check_shape(source.name, rows - SPARE_ROWS, dialect.width)
            source.report_progress(rows / max(rows, lines))
    return list(pa.concat_tables(parts).columns)


def _stray_quotes_notice(rows: list[int]) -> Finding:
    seen = (
        f"A quotation mark has no partner in {pluralise(len(rows), 'row')}, first in row "
        f"{rows[0] + 1:,} of the file. It was read as an ordinary character."
    )
    return Finding(code="stray_quotes", level="note", seen=seen)
