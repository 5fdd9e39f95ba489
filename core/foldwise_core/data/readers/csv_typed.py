"""Even lines of UTF-8, parsed on several threads straight into columns of known types."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from foldwise_core.data.cells import trimmed
from foldwise_core.data.limits import MOST_CELLS, SPARE_ROWS, check_shape
from foldwise_core.data.parse_numbers import LARGEST, has_leading_zero
from foldwise_core.data.readers.csv_arrow import split
from foldwise_core.data.readers.dialect import Dialect
from foldwise_core.data.source import BLOCK, Source

DECIMALS, WHOLE, REPEATING = pa.float64(), pa.int64(), pa.dictionary(pa.int32(), pa.string())
_SPAN = 4 * BLOCK
_CACHED = BLOCK // 4  # bytes that stay in the processor's cache over several passes
_AFTER_ZERO = np.isin(np.arange(256), list(b"0123456789xX"))

Types = dict[int, pa.DataType]
Values: TypeAlias = np.ndarray | pa.ChunkedArray  # numbers, with NaN for gaps; or anything else


def number_places(types: Types) -> list[int]:
    return [at for at, kind in types.items() if kind in (DECIMALS, WHOLE)]


def columns(source: Source, dialect: Dialect, types: Types, start: int, lines: int) -> list[Values]:
    """From the byte `start` on, where about so many `lines` follow.

    Raises ValueError if a line is uneven, or a cell is not plainly of its column's type.
    """
    room = min(lines * 5 // 4, MOST_CELLS // dialect.width)
    numbers = {at: _empty(room) for at in number_places(types)}
    others: dict[int, list[pa.Array]] = {at: [] for at in types if at not in numbers}
    pool, rows = ThreadPoolExecutor(min(pa.cpu_count(), 4)), 0
    try:
        parse = partial(_part, source.path, dialect, types)
        for part in pool.map(parse, _spans(source.path, start)):
            first, rows = rows, rows + len(part)
            check_shape(source.name, rows - SPARE_ROWS, dialect.width)
            for at, values in numbers.items():
                if rows > len(values):
                    numbers[at] = _empty(2 * rows)
                    numbers[at][:first] = values[:first]
                _copy(part[at], numbers[at][first:rows])
            for at, chunks in others.items():
                chunks.extend(part[at].chunks)
            source.advance(rows / max(rows, lines))
    finally:
        pool.shutdown(cancel_futures=True)
    return [numbers[at][:rows] if at in numbers else pa.chunked_array(others[at]) for at in types]


def _empty(rows: int) -> np.ndarray:
    """np.empty would ask for huge pages, which a virtual machine can be slow to supply."""
    return np.frombuffer(pa.allocate_buffer(8 * rows, pa.system_memory_pool()), np.float64)


def _copy(column: pa.ChunkedArray, target: np.ndarray) -> None:
    (cells,) = column.chunks
    target[:] = np.frombuffer(cells.buffers()[1], cells.type.to_pandas_dtype(), len(cells))
    if not -LARGEST < target.min() <= target.max() < LARGEST:
        raise ValueError("an infinity, or so many digits that they make a code")
    if cells.null_count:
        target[np.flatnonzero(cells.is_null())] = np.nan


def _spans(path: Path, start: int) -> Iterator[range]:
    """Stretches of the file that end where a line does."""
    size = path.stat().st_size
    with path.open("rb") as file:
        while start < size:
            file.seek(start + _SPAN)
            end = min(size, start + _SPAN + len(file.readline()))
            yield range(start, end)
            start = end


def _part(path: Path, dialect: Dialect, types: Types, span: range) -> pa.Table:
    with path.open("rb") as file:
        file.seek(span.start)
        lines = file.read(len(span))
    part = split(lines, dialect, types)
    if _may_have_leading_zero(np.frombuffer(lines, np.uint8), dialect.separator):
        texts = split(lines, dialect)
        if any(has_leading_zero(trimmed(texts[at])) for at in number_places(types)):
            raise ValueError("a code among numbers")
    return part


def _may_have_leading_zero(text: np.ndarray, separator: str) -> bool:
    """Whether a cell of any column starts as 007 or 0x7 do, both of which Arrow parses as 7."""

    def is_edge(before: np.ndarray) -> np.ndarray:
        low = before <= ord(",")  # line ends, tabs, spaces and both quotes come before the comma
        return low if separator <= "," else low | (before == ord(separator))

    if len(text) > 1 and text[0] == ord("0") and _AFTER_ZERO[text[1]]:
        return True
    for start in range(0, len(text), _CACHED):
        some = text[start : start + _CACHED + 2]
        found = some[1:-1] == ord("0")
        found &= some[2:] >= ord("0")
        found &= is_edge(some[:-2])
        zeros = np.flatnonzero(found) + start + 1
        zeros = zeros[_AFTER_ZERO[text[zeros + 1]]]
        # A space inside a cell, as before the hour in 2024-01-31 09:30, starts nothing.
        inside = (zeros > 1) & (text[zeros - 1] == ord(" ")) & ~is_edge(text[zeros - 2])
        if not inside.all():
            return True
    return False
