"""Lines of a text file that have more or fewer cells than the others."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.inference.row_notices import describe_rows, quote_row
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.values.cells import is_blank, to_mask
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise


def fix_ragged_rows(
    name: str, grid: Grid, header: np.ndarray, names: list[str], rows: np.ndarray
) -> tuple[list[str], np.ndarray, list[Finding]]:
    """Align the header, and drop or report lines with more or fewer cells than the rest."""
    if not any(column.null_count for column in grid.columns):
        return names, rows, []
    lengths = np.zeros(len(grid), np.int32)
    for column in grid.columns:
        lengths += to_mask(column.is_valid())
    usual = int(np.bincount(lengths[rows]).argmax())
    width = int(lengths[header].max()) if len(header) else usual
    findings = []
    if usual == width + 1 and (~is_blank(grid.columns[width])[rows]).mean() > 0.9:
        width, first = usual, grid.columns[0].take(rows)
        # R writes the names of its rows without a header of their own.
        row_names = pc.count_distinct(first).as_py() == len(rows)
        names = ["", *names[:-1]] if row_names else names
        seen = (
            "The header has one name fewer than the rows have cells, "
            f"so the {'first' if row_names else 'last'} column was taken to have none."
        )
        advice = "Check that each name stands over the right values."
        findings.append(Finding(code="uneven_rows", level="warning", seen=seen, advice=advice))
    too_long = np.zeros(len(rows), dtype=bool)
    for column in grid.columns[width:]:
        too_long |= ~is_blank(column)[rows]
    # Among lines of the right length, one more cell shifts the others even if the last is blank.
    if (lengths[rows] == width).mean() > 0.9:
        too_long |= (lengths[rows] > width) & _often_blank(grid.columns[width - 1], rows)
    if too_long.any():
        findings.append(_long_rows_notice(name, grid, rows[too_long], len(rows), width))
        rows = rows[~too_long]
    named_width = max((index for index, title in enumerate(names, 1) if title), default=width)
    if (short := rows[lengths[rows] < named_width]).size:
        cut = " The file may have been cut short." if list(short) == [rows[-1]] else ""
        seen = (
            f"Fewer cells than the table's {named_width:,} columns stand in "
            f"{describe_rows(short)}. The last columns count as missing there.{cut}"
        )
        advice = "Check that no value has slipped into the wrong column."
        findings.append(Finding(code="uneven_rows", level="warning", seen=seen, advice=advice))
    return names, rows, findings


def _often_blank(column: pa.ChunkedArray, rows: np.ndarray) -> bool:
    return bool(is_blank(column)[rows].mean() > 0.1)


def _long_rows_notice(name: str, grid: Grid, rows: np.ndarray, total: int, width: int) -> Finding:
    cause = (
        f"More cells than the table's {pluralise(width, 'column')} stand in {describe_rows(rows)}."
    )
    first = f"{'It' if len(rows) == 1 else 'The first'} reads {quote_row(grid, rows[0])}."
    remedy = "Put quotes around values that hold the separator, or choose another separator."
    if len(rows) > max(1, 0.1 * total):
        raise UserError(f"{name} is not a table with even rows. {cause} {first} {remedy}")
    why = "Such a row is left out, because its values cannot be matched to columns."
    return Finding(
        code="uneven_rows", level="warning", seen=cause, examples=first, why=why, advice=remedy
    )
