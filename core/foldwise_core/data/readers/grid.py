"""A sheet or a text file as rows and columns of text, before the table is found in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.limits import SPARE_ROWS, check_shape
from foldwise_core.data.readers.source import Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.data.values.cells import is_blank, to_mask
from foldwise_core.data.values.durations import format_clock
from foldwise_core.data.values.typed_cells import POINT_SUFFIX, without_point_suffix
from foldwise_core.findings import Finding

Row = Sequence[str | None]
_BATCH = 2_000  # rows; few enough that the window's thread gets its turn


@dataclass(frozen=True, eq=False)
class Grid:
    """Every cell of a sheet or text file as text, titles and notes included."""

    columns: list[pa.ChunkedArray]  # null where a line ends before reaching the column
    options: ImportOptions
    sheets: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, indices: Sequence[int] | np.ndarray) -> list[list[str]]:
        """The trimmed cells of these rows, whose indices are sorted and close together."""
        if not len(indices):
            return []
        first, wanted = indices[0], np.asarray(indices) - indices[0]
        taken = (column[first : indices[-1] + 1].take(wanted) for column in self.columns)
        cells = (without_point_suffix(texts).to_pylist() for texts in taken)
        return [[(cell or "").strip() for cell in row] for row in zip(*cells, strict=True)]

    def copies_of(self, row: int) -> np.ndarray:
        """Mask of the rows that equal this one."""
        texts = [column[row].as_py() or "" for column in self.columns]
        return self._rows_where(
            lambda index, cells: (
                to_mask(pc.equal(cells, texts[index])) if texts[index] else is_blank(cells)
            )
        )

    def filled_rows(self) -> np.ndarray:
        """Mask of the rows that have a cell that is not blank."""
        return ~self._rows_where(lambda index, cells: is_blank(cells))

    def _rows_where(self, test: Callable[[int, pa.ChunkedArray], np.ndarray]) -> np.ndarray:
        """The rows whose cells all pass. A column sees only the rows left, which are soon none."""
        left = np.ones(len(self), dtype=bool)
        for index, column in enumerate(self.columns):
            if not left.any():
                break
            if left.all():
                left = test(index, column).copy()
            else:
                left[left.copy()] = test(index, column.filter(pa.array(left)))
        return left


def rows_to_columns(source: Source, rows: Iterable[Row], expected: int) -> list[pa.ChunkedArray]:
    """Transpose rows of any lengths into columns. `expected` is the estimated row count."""
    chunks: list[list[pa.Array]] = []
    done, remaining = 0, islice(rows, source.max_rows)
    while batch := list(islice(remaining, _BATCH)):
        width = max(len(chunks), *map(len, batch))
        check_shape(source.name, done + len(batch) - SPARE_ROWS, width)
        chunks += ([pa.nulls(done, pa.string())] for _ in range(width - len(chunks)))
        for parts, cells in zip_longest(chunks, zip_longest(*batch)):
            parts.append(pa.array(cells or [None] * len(batch), pa.string()))
        done += len(batch)
        source.report_progress(done / max(expected, done))
    return [pa.chunked_array(parts) for parts in chunks]


def cell_text(value: object) -> str:
    """A typed cell as text that can be read in only one way."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()  # as a spreadsheet shows it
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return text + POINT_SUFFIX if text[-4:-3] == "." and "e" not in text else text
    if isinstance(value, timedelta):
        return format_clock(value.total_seconds())
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)
