"""A sheet or a text file as rows and columns of text, before the table is found in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.cells import blank, flags
from foldwise_core.data.limits import SPARE_ROWS, check_shape
from foldwise_core.data.source import Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.findings import Finding

Row = Sequence[str | None]
_BATCH = 2_000  # rows; few enough that the window's thread gets its turn


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[pa.ChunkedArray]  # null where a line ends before reaching the column
    options: ImportOptions
    sheets: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, places: Sequence[int] | np.ndarray) -> list[list[str]]:
        """Trimmed text. The places are in order, and lie close together."""
        if not len(places):
            return []
        first, wanted = places[0], np.asarray(places) - places[0]
        cells = (c[first : places[-1] + 1].take(wanted).to_pylist() for c in self.columns)
        return [[(cell or "").strip() for cell in row] for row in zip(*cells, strict=True)]

    def copies_of(self, row: int) -> np.ndarray:
        texts = [column[row].as_py() or "" for column in self.columns]
        return self._where(
            lambda at, cells: flags(pc.equal(cells, texts[at])) if texts[at] else blank(cells)
        )

    def filled_rows(self) -> np.ndarray:
        return ~self._where(lambda at, cells: blank(cells))

    def _where(self, test: Callable[[int, pa.ChunkedArray], np.ndarray]) -> np.ndarray:
        """The rows whose cells all pass. A column sees only the rows left, which are soon none."""
        left = np.ones(len(self), dtype=bool)
        for place, column in enumerate(self.columns):
            if not left.any():
                break
            if left.all():
                left = test(place, column).copy()
            else:
                left[left.copy()] = test(place, column.filter(pa.array(left)))
        return left


def columns_of(source: Source, rows: Iterable[Row], expected: int) -> list[pa.ChunkedArray]:
    """Rows of any lengths as columns. `expected` is about how many rows will come."""
    chunks: list[list[pa.Array]] = []
    done, remaining = 0, islice(rows, source.most_rows)
    while batch := list(islice(remaining, _BATCH)):
        width = max(len(chunks), *map(len, batch))
        check_shape(source.name, done + len(batch) - SPARE_ROWS, width)
        chunks += ([pa.nulls(done, pa.string())] for _ in range(width - len(chunks)))
        for parts, cells in zip_longest(chunks, zip_longest(*batch)):
            parts.append(pa.array(cells or [None] * len(batch), pa.string()))
        done += len(batch)
        source.advance(done / max(expected, done))
    return [pa.chunked_array(parts) for parts in chunks]


def cell_text(value: object) -> str:
    """A typed cell as text that can be read in only one way."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()  # as a spreadsheet shows it
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        # 1.234 could pass for a thousand; 1.2340 cannot.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)
