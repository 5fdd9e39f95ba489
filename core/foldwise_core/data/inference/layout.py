"""Cut the table out of a grid, and say what was left around it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.cells import is_blank, to_mask
from foldwise_core.data.grid import Grid
from foldwise_core.data.inference.header import BodySample, count_footer, find_header
from foldwise_core.data.raw import RawColumn, RawTable
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding, Fix
from foldwise_core.wording import join_words, pluralise, quote

_LAST_ROWS = 40  # notes and totals are looked for among these
_SAMPLE_CELLS = 20_000


def extract_table(name: str, grid: Grid, header_row: int | None) -> RawTable:
    """The header and data rows of a grid, with a notice for each row left out."""
    used = np.flatnonzero(grid.filled_rows())
    if not len(used):
        raise UserError(f"{name} is empty. Check that it is the file that you meant.")
    header, rows, findings = _header_and_rows(name, grid, used, header_row)
    columns = grid.columns
    names = [""] * len(columns) if header is None else grid.rows([header])[0]
    if len(rows):
        names, rows, uneven = _fix_ragged_rows(name, grid, header, names, rows)
        findings += uneven
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        cut = [column[rows[0] : rows[-1] + 1] for column in columns]
    else:
        wanted = pa.array(np.isin(np.arange(len(grid)), rows))
        cut = [column.filter(wanted) for column in columns]
    kept = [index for index, cells in enumerate(cut) if names[index] or not _all_blank(cells)]
    # Unnamed columns are numbered by position, so that a blank one does not shift the names.
    raw = [RawColumn(names[index] or f"column_{index - kept[0] + 1}", cut[index]) for index in kept]
    options = replace(grid.options, header_row=0 if header is None else header + 1)
    return RawTable(
        columns=raw, options=options, sheets=grid.sheets, findings=(*grid.findings, *findings)
    )


def _header_and_rows(
    name: str, grid: Grid, used: np.ndarray, header_row: int | None
) -> tuple[int | None, np.ndarray, list[Finding]]:
    if header_row and header_row - 1 not in used:
        raise UserError(
            f"Row {header_row:,} of {name} is blank or does not exist, so it cannot be the header. "
            "Choose the row that holds the column names."
        )
    used = used[used >= (header_row or 0) - 1]
    after_gap = np.r_[False, np.diff(used) > 1]
    sample = int(np.clip(_SAMPLE_CELLS // len(grid.columns), 12, 200))
    top = grid.rows(used[:sample])
    body = BodySample.of(top)
    start, named = 0, bool(header_row)
    if header_row is None:
        start, named = find_header(top, after_gap[:sample].tolist(), body)
    findings = []
    if start:
        findings.append(_skipped_notice(grid, used[:start], "above the table"))
    if not named and header_row is None:
        findings.append(_no_header_notice(grid, used[start]))
    first = start + named
    if named and first < len(top) - 1 and body.is_units(top[first]):
        findings.append(_skipped_notice(grid, used[first : first + 1], "of units under the header"))
        first += 1
    last = used[first:][-min(sample, _LAST_ROWS) :]
    gaps = after_gap[len(used) - len(last) :].tolist()
    end = len(used) - count_footer(grid.rows(last), gaps, body)
    rows = used[first:end]
    if end < len(used):
        findings.append(_skipped_notice(grid, used[end:], "of notes or totals below the table"))
    if after_gap[first + 1 : end].any():
        gone = np.setdiff1d(np.arange(rows[0], rows[-1] + 1), rows, assume_unique=True)
        count = pluralise(len(gone), "blank row")
        seen = f"Left out {count} inside the table: {_describe_rows(gone)}."
        findings.append(Finding(code="rows_skipped", level="note", seen=seen))
    if named and len(grid.columns) > 1:
        again = grid.copies_of(used[start])[rows]
        if again.any() and (body.value_columns.any() or again.mean() < 0.05):
            findings.append(_skipped_notice(grid, rows[again], "with the header repeated"))
            rows = rows[~again]
    return (int(used[start]) if named else None), rows, findings


def _fix_ragged_rows(
    name: str, grid: Grid, header: int | None, names: list[str], rows: np.ndarray
) -> tuple[list[str], np.ndarray, list[Finding]]:
    """Align the header, and drop or report lines with more or fewer cells than the rest."""
    if not any(column.null_count for column in grid.columns):
        return names, rows, []
    lengths = np.zeros(len(grid), np.int32)
    for column in grid.columns:
        lengths += to_mask(column.is_valid())
    usual = int(np.bincount(lengths[rows]).argmax())
    width = usual if header is None else int(lengths[header])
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
            f"{_describe_rows(short)}. The last columns count as missing there.{cut}"
        )
        advice = "Check that no value has slipped into the wrong column."
        findings.append(Finding(code="uneven_rows", level="warning", seen=seen, advice=advice))
    return names, rows, findings


def _often_blank(column: pa.ChunkedArray, rows: np.ndarray) -> bool:
    return bool(is_blank(column)[rows].mean() > 0.1)


def _long_rows_notice(name: str, grid: Grid, rows: np.ndarray, total: int, width: int) -> Finding:
    cause = (
        f"More cells than the table's {pluralise(width, 'column')} stand in "
        f"{_describe_rows(rows)}, first in {_quote_row(grid, rows[0])}."
    )
    remedy = "Put quotes around values that hold the separator, or choose another separator."
    if len(rows) > max(1, 0.1 * total):
        raise UserError(f"{name} is not a table with even rows. {cause} {remedy}")
    why = "Such a row is left out, because its values cannot be matched to columns."
    return Finding(code="uneven_rows", level="warning", seen=cause, why=why, advice=remedy)


def _all_blank(cells: pa.ChunkedArray) -> bool:
    return bool(is_blank(cells[:50]).all() and is_blank(cells).all())


def _describe_rows(rows: np.ndarray) -> str:
    if len(rows) > 2 and rows[-1] - rows[0] == len(rows) - 1:
        return f"rows {rows[0] + 1:,} to {rows[-1] + 1:,} of the file"
    numbers = [f"{row + 1:,}" for row in rows[:4]]
    more = [f"{len(rows) - 4:,} more"] if len(rows) > 4 else []
    noun = "row" if len(rows) == 1 else "rows"
    return f"{noun} {join_words(numbers + more)} of the file"


def _quote_row(grid: Grid, row: int) -> str:
    return quote(", ".join(filter(None, grid.rows([row])[0])))


def _skipped_notice(grid: Grid, rows: np.ndarray, where: str) -> Finding:
    seen = (
        f"Left out {pluralise(len(rows), 'row')} {where}: {_describe_rows(rows)}, "
        f"starting {_quote_row(grid, rows[0])}."
    )
    return Finding(code="rows_skipped", level="note", seen=seen)


def _no_header_notice(grid: Grid, row: int) -> Finding:
    return Finding(
        code="no_header",
        level="note",
        seen=f"The first row, {_quote_row(grid, row)}, looks like data, "
        "so the columns are called column_1, column_2 and so on.",
        fix=Fix("Use that row as the header", reread={"header_row": int(row) + 1}),
    )
