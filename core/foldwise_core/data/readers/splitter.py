"""Split delimited text into cells with Arrow's CSV reader."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from foldwise_core.data.limits import check_shape
from foldwise_core.data.values.cells import matches_regex, strings

_MAX_LINES_IN_A_CELL = 2_000


@dataclass(frozen=True)
class Dialect:
    """The separator and quote character of a delimited file."""

    separator: str
    quote: str = '"'
    width: int = 1  # the usual number of cells in a line


def count_cells(text: str, dialect: Dialect) -> list[int]:
    """The number of cells in each row of well-quoted text."""
    even, uneven = _parse(text, dialect, 1)
    widths = {row.number: row.actual_columns for row in uneven}
    return [widths.get(number + 1, 1) for number in range(len(even) + len(uneven))]


def split_cells(name: str, text: str, dialect: Dialect) -> pa.Table:
    """The rows of well-quoted text, with null where one ends before reaching a column."""
    even, uneven = _parse(text, dialect, dialect.width)
    if not uneven:
        return even
    by_width = defaultdict(list)  # Arrow takes rows of one length at a time
    for row in uneven:
        by_width[row.actual_columns].append(row)
    check_shape(name, len(even) + len(uneven), max(by_width))
    parts, numbers = [even], [row.number - 1 for rows in by_width.values() for row in rows]
    for width, rows in by_width.items():
        parts.append(_parse("".join(f"{row.text}\n" for row in rows), dialect, width)[0])
    order = np.r_[np.delete(np.arange(len(even) + len(uneven)), numbers), numbers]
    return pa.concat_tables(parts, promote_options="default").take(np.argsort(order))


def _parse(text: str, dialect: Dialect, width: int) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The rows that have this many cells, and the others."""
    names, uneven = list(map(str, range(width))), []

    def set_aside(row: csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    mark = dialect.separator if dialect.separator.isascii() else "\x1f"  # Arrow takes one byte
    data = text.replace(dialect.separator, mark).encode()
    table = csv.read_csv(
        pa.BufferReader(data),
        # With threads, Arrow does not know the numbers of the rows.
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(
            delimiter=mark,
            quote_char=dialect.quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    if mark != dialect.separator:
        table = pa.table([pc.replace_substring(c, mark, dialect.separator) for c in table], names)
    return table, uneven


def standard_blocks(file: TextIO, dialect: Dialect, size: int, stray: set[int]) -> Iterator[str]:
    """The file in blocks of whole rows, quoted as RFC 4180 asks.

    Arrow would let a quote with no partner swallow the lines after it. Such a quote becomes a
    character of its cell, and its row, counted from 0, is added to `stray`.
    """
    q, s = dialect.quote, re.escape(dialect.separator)
    standard = rf"{q}[^{q}\n]*(?:{q}{q}[^{q}\n]*)*{q}"
    any_cell = rf"(?:{standard}| *(?:[^{q}{s}\n ][^{s}\n]*)?)"
    sound = re.compile(rf"[^{q}]*(?:(?<![^{s}\n]){standard}(?![^{s}\n])[^{q}]*)*")
    odd = re.compile(
        rf"{q}(?:(?P<doubled>[^{q}]*(?:{q}{q}[^{q}]*)*)|(?P<escaped>(?:[^{q}\\\n]|\\.)*)"
        rf"|(?P<loose>.*?)){q} *?(?![^{s}\n])"
    )
    read = iter(lambda: file.read(size) + file.readline(), "")
    blocks = (block if block.endswith("\n") else block + "\n" for block in read)
    text, row, padding = "", 0, " ".strip(dialect.separator)
    while text := text or next(blocks, ""):
        pieces: list[str] = []
        done, end = 0, len(text)
        # Arrow matches a whole block many times faster than Python walks through it.
        whole = rf"^{any_cell}(?:[{s}\n]{any_cell})*$"
        is_odd = q in text and not matches_regex(strings([text]), whole)[0]
        text += next(blocks, "") if is_odd else ""  # a cell may run on into it
        while is_odd and (found := sound.match(text, done, end)) and (at := found.end()) < end:
            row += text.count("\n", done, at)
            before = found[0].rstrip(padding)
            if (before or text[done - 1 : done])[-1:] in ("", "\n", dialect.separator):
                cell, done, is_stray = _read_cell(text, at, odd.match(text, at), dialect)
                pieces += before, q, cell.replace(q, q * 2), q
                stray.update([row] if is_stray else [])
                end = max(end, text.index("\n", done) + 1)
            else:  # within a cell, as in 12" pizza
                pieces.append(text[done : (done := at + 1)])
        row += text.count("\n", done, end)
        block, text = "".join([*pieces, text[done:end]]), text[end:]
        yield (
            block if padding else re.sub(rf"(?m)((?<!\S){standard})|^ +| +$|(?<= ) +", r"\1", block)
        )


def _read_cell(
    text: str, at: int, quoted: re.Match[str] | None, dialect: Dialect
) -> tuple[str, int, bool]:
    """The cell that starts with the quote at `at`, where it ends, and whether a quote is stray."""
    if quoted and quoted["escaped"]:
        return re.sub(r"\\(.)", r"\1", quoted["escaped"]), quoted.end(), False
    if quoted and not _joins_whole_cells(quoted, dialect):
        cell = quoted[0].rstrip(" ")[1:-1].replace(dialect.quote * 2, dialect.quote)
        return cell, quoted.end(), bool(quoted["loose"])
    cell = text[at : text.index("\n", at)].partition(dialect.separator)[0]
    return cell, at + len(cell), True


def _joins_whole_cells(quoted: re.Match[str], dialect: Dialect) -> bool:
    """Whether each line between two quotes is a whole row without them, so that both are stray."""
    text, separator, width = quoted.string, dialect.separator, dialect.width
    spans_rows = "\n" in quoted[0] and (width > 2 or (width == 2 and separator == "\t"))
    if not spans_rows and separator not in (quoted["loose"] or ""):
        return quoted[0].count("\n") >= _MAX_LINES_IN_A_CELL
    start, end = text.rfind("\n", 0, quoted.start()) + 1, text.index("\n", quoted.end())
    counts = [line.count(separator) for line in text[start:end].split("\n")]
    return set(counts) == {width - 1} or len(counts) > _MAX_LINES_IN_A_CELL
