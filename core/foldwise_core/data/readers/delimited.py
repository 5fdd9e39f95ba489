"""Delimited text: CSV, TSV and the like."""

from __future__ import annotations

import re
from io import StringIO

import pyarrow as pa

from foldwise_core.data.limits import MAX_ROWS, SPARE_ROWS, check_shape
from foldwise_core.data.readers.dialect import sniff_dialect
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.readers.source import BLOCK, Source
from foldwise_core.data.readers.splitter import Dialect, split_cells, standard_blocks
from foldwise_core.data.readers.text import detect_encoding, not_a_table, open_text
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise, quote

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def read(source: Source, options: ImportOptions) -> Grid:
    encoding, findings = detect_encoding(source, options.encoding)
    dialect, lines = _sniff(source, encoding, options)
    _check_line_count(source, encoding, dialect, lines)
    parts, rows, stray = [], 0, set[int]()
    with open_text(source, encoding) as file:
        for block in standard_blocks(
            file, dialect, BLOCK // 16 if source.max_rows else 4 * BLOCK, stray
        ):
            parts.append(split_cells(source.name, block, dialect))
            rows += len(parts[-1])
            check_shape(source.name, rows - SPARE_ROWS, max(part.num_columns for part in parts))
            source.report_progress(rows / max(rows, lines))
            if source.max_rows and rows >= source.max_rows:
                break
    table = pa.concat_tables(parts, promote_options="default")[: source.max_rows]
    return Grid(
        columns=[column for column in table.columns if column.null_count < len(column)],
        options=ImportOptions(separator=dialect.separator, encoding=encoding),
        findings=(*findings, _stray_quotes_notice(stray)) if stray else findings,
    )


def _sniff(source: Source, encoding: str, options: ImportOptions) -> tuple[Dialect, int]:
    """The dialect and the estimated number of lines, from the first of them."""
    with open_text(source, encoding) as file:
        start = file.read(BLOCK // 16)
        start += file.readline(8 * BLOCK)
    if not start.strip():
        raise source.empty()
    if len(_CONTROL.findall(start)) > max(2, 0.02 * len(start)):
        raise not_a_table(source)
    dialect = sniff_dialect(StringIO(start).readlines()[:200], _parse_separator(options.separator))
    check_shape(source.name, columns=dialect.width)
    return dialect, source.path.stat().st_size * (start.count("\n") + 1) // len(start)


def _parse_separator(requested: str | None) -> str | None:
    separator = _SEPARATOR_WORDS.get((requested or "").lower(), requested)
    if separator and (len(separator) != 1 or separator in "\"'\r\n"):
        raise UserError(
            f"{quote(separator)} cannot be the separator. Give one character, such as ; or |, "
            "or the word tab."
        )
    return separator


def _check_line_count(source: Source, encoding: str, dialect: Dialect, expected: int) -> None:
    """Refuses too many rows before any is kept. After a quote, a row may take several lines."""
    if expected <= MAX_ROWS / 2 or source.max_rows:
        return
    lines = 0
    with open_text(source, encoding) as file:
        while (block := file.read(BLOCK)) and dialect.quote not in block:
            source.report_progress(0)
            lines += block.count("\n")
            check_shape(source.name, lines - SPARE_ROWS)


def _stray_quotes_notice(rows: set[int]) -> Finding:
    seen = (
        f"A quotation mark has no partner in {pluralise(len(rows), 'row')}, first in row "
        f"{min(rows) + 1:,} of the file. It was read as an ordinary character."
    )
    return Finding(code="stray_quotes", level="note", seen=seen)
