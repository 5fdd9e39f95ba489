"""The short cut for a long, regular text file, whose numbers need never be kept as text.

The two ends of the file are read as any file is, which settles the header and shows the columns of
plain numbers and ISO days. The rest must bear that out, or nothing is returned and the file is read
the general way. So both ways give the same table.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.assemble import RawTable, tidy_name
from foldwise_core.data.cells import BLANKS, among, blank, matching
from foldwise_core.data.dates import named_as_date
from foldwise_core.data.grid import Grid
from foldwise_core.data.infer import RawColumn
from foldwise_core.data.layout import LAST_ROWS, table_in
from foldwise_core.data.parse_numbers import FIRST_CELLS, plain_numbers
from foldwise_core.data.readers import csv_typed, orange
from foldwise_core.data.readers.csv_arrow import split
from foldwise_core.data.readers.dialect import Dialect
from foldwise_core.data.source import Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError

FEWEST_LINES = 20_000


@dataclass(frozen=True)
class _Ends:
    contents: RawTable  # the table that the file's first and last lines make
    above: list[bytes]  # the lines before its first row, of which the header is the last
    blank_below: int


def read(source: Source, dialect: Dialect, header_row: int | None, lines: int) -> RawTable | None:
    """`lines` is about how many the file has."""
    try:
        if not (ends := _ends(source, dialect, header_row, lines)):
            return None
        types = {at: _type_of(raw) for at, raw in enumerate(ends.contents.columns)}
        if not csv_typed.number_places(types) or _header_passes_for_data(ends, dialect, types):
            return None
        body = csv_typed.columns(source, dialect, types, sum(map(len, ends.above)), lines)
    except ValueError:  # uneven lines, text that is not UTF-8, or a cell of another type
        return None
    body = [cells[: len(cells) - ends.blank_below] for cells in body]
    if _has_blank_row(body, types):
        return None
    columns = [
        RawColumn(raw.name, body[at], parsed=True, pointed=types[at] == csv_typed.DECIMALS)
        for at, raw in enumerate(ends.contents.columns)
    ]
    return replace(ends.contents, columns=columns)


def _ends(source: Source, dialect: Dialect, header_row: int | None, lines: int) -> _Ends | None:
    """None unless every column, and every row from the header on, belongs to the table."""
    size = source.path.stat().st_size
    wanted = size * 3 * FIRST_CELLS // (2 * lines)
    with source.path.open("rb") as file:
        head = file.read(wanted).rpartition(b"\n")[0] + b"\n"
        file.seek(size - wanted // 5)
        tail = file.read().partition(b"\n")[2]
    used = ImportOptions(separator=dialect.separator, encoding="utf-8")
    grid = Grid(split(head + tail, dialect).columns, used)
    try:
        contents = table_in(source.name, grid, header_row)
    except UserError:  # it may not hold for the whole file
        return None
    start, seam = contents.options.header_row or 0, head.count(b"\n")
    end = int(np.flatnonzero(grid.filled_rows())[-1]) + 1
    enough = seam - start >= FIRST_CELLS and end - seam >= LAST_ROWS
    whole = len(contents.columns) == dialect.width and len(contents.columns[0].cells) == end - start
    if not enough or not whole or (header_row is None and orange.declared(grid)):
        return None
    return _Ends(contents, head.splitlines(keepends=True)[:start], len(grid) - end)


def _type_of(raw: RawColumn) -> pa.DataType:
    texts = pc.unique(raw.cells)
    days = matching(texts, r"^\d{4}-\d\d-\d\d$")
    if days.any() and (days | among(texts, BLANKS)).all():
        return pa.date32()
    if named_as_date(tidy_name(raw.name)):
        return pa.string()  # its numbers may stand for dates
    if plain := plain_numbers(raw.cells):
        return csv_typed.DECIMALS if plain[1] else csv_typed.WHOLE
    return csv_typed.REPEATING if len(texts) < 0.9 * len(raw.cells) else pa.string()


def _header_passes_for_data(ends: _Ends, dialect: Dialect, types: csv_typed.Types) -> bool:
    """Then a repeat of it further down would go unnoticed."""
    try:
        return bool(ends.above and split(ends.above[-1], dialect, types))
    except ValueError:
        return False


def _has_blank_row(body: list[csv_typed.Values], types: csv_typed.Types) -> bool:
    """A row of nothing but NA counts too, because it can no longer be told from a blank one."""
    first, *others = numbers = csv_typed.number_places(types)
    rows = np.flatnonzero(np.isnan(body[first]))
    for at in others:
        rows = rows[np.isnan(body[at][rows])]
    for at in types:
        if at not in numbers and len(rows):
            rows = rows[blank(pc.cast(body[at].take(rows), pa.string()))]
    return bool(len(rows))
