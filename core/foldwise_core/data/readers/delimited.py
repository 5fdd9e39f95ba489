"""CSV, TSV and their kin."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from io import StringIO

import pyarrow as pa
from pyarrow import csv

from foldwise_core.data.grid import Grid, columns_of
from foldwise_core.data.limits import MOST_ROWS, SPARE_ROWS, check_shape
from foldwise_core.data.readers.dialect import Dialect, Splitter, find_dialect
from foldwise_core.data.source import BLOCK, Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.data.text import encoding_of, not_a_table, opened
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise, quote

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class _Sniffed:
    """What the start of the file shows."""

    dialect: Dialect
    lines: int  # roughly, in the whole file
    usual: bool  # Arrow splits such lines as Python's csv module does


def read(source: Source, options: ImportOptions) -> Grid:
    encoding, findings = encoding_of(source, options.encoding)
    outlook = _outlook(source, encoding, options)
    _check_lines(source, encoding, outlook)
    dialect, lines = outlook.dialect, outlook.lines
    used = ImportOptions(separator=dialect.separator, encoding=encoding)
    if outlook.usual and (columns := _even_columns(source, encoding, dialect, lines)):
        return Grid(columns, used, findings=findings)
    with opened(source, encoding) as file:
        rows = Splitter(file, dialect)
        grid = Grid(columns_of(source, rows, lines), used, findings=findings)
    return replace(grid, findings=(*findings, _stray_quotes(rows.stray))) if rows.stray else grid


def _outlook(source: Source, encoding: str, options: ImportOptions) -> _Sniffed:
    with opened(source, encoding) as file:
        start = file.read(BLOCK // 16)
        start += file.readline(8 * BLOCK)
    if not start.strip():
        raise source.empty()
    if len(_CONTROL.findall(start)) > max(2, 0.02 * len(start)):
        raise not_a_table(source)
    dialect = find_dialect(StringIO(start).readlines()[:200], _separator(options.separator))
    check_shape(source.name, columns=dialect.width)
    lines = source.path.stat().st_size * (start.count("\n") + 1) // len(start)
    spaced = dialect.separator == " " or f"{dialect.separator} {dialect.quote}" in start
    usual = not source.most_rows and not spaced and f"\\{dialect.quote}" not in start
    return _Sniffed(dialect, lines, usual)


def _separator(asked: str | None) -> str | None:
    separator = _SEPARATOR_WORDS.get((asked or "").lower(), asked)
    if separator and (len(separator) != 1 or separator in "\"'\r\n"):
        raise UserError(
            f"{quote(separator)} cannot be the separator. Give one character, such as ; or |, "
            "or the word tab."
        )
    return separator


def _check_lines(source: Source, encoding: str, outlook: _Sniffed) -> None:
    """Refuses too many rows before any is kept. After a quote, a row may take several lines."""
    if outlook.lines <= MOST_ROWS / 2 or source.most_rows:
        return
    lines = 0
    with opened(source, encoding) as file:
        while (block := file.read(BLOCK)) and outlook.dialect.quote not in block:
            source.advance(0)
            lines += block.count("\n")
            check_shape(source.name, lines - SPARE_ROWS)


def _even_columns(
    source: Source, encoding: str, dialect: Dialect, lines: int
) -> list[pa.ChunkedArray] | None:
    """Split with Arrow's CSV reader. None unless each line is one row of the usual length."""
    names = list(map(str, range(dialect.width)))
    parts, rows = [], 0
    with opened(source, encoding) as file:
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
            source.advance(rows / max(rows, lines))
    return list(pa.concat_tables(parts).columns)


def _stray_quotes(rows: list[int]) -> Finding:
    seen = (
        f"A quotation mark has no partner in {pluralise(len(rows), 'row')}, first in row "
        f"{rows[0] + 1:,} of the file. It was read as an ordinary character."
    )
    return Finding("stray_quotes", "note", seen)
