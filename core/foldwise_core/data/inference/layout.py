"""Cut the table out of a grid, and say what was left around it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa

from foldwise_core.data.inference import row_notices
from foldwise_core.data.inference.header import BodySample, count_footer, find_header
from foldwise_core.data.inference.multirow_header import find_multirow_header, join_header
from foldwise_core.data.inference.ragged_rows import fix_ragged_rows
from foldwise_core.data.inference.row_notices import describe_rows, skipped_notice
from foldwise_core.data.inference.summary_rows import find_summary_rows
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.table import ImportOptions
from foldwise_core.data.values.cells import is_blank
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import pluralise

_LAST_ROWS = 40  # notes and totals are looked for among these
_SAMPLE_CELLS = 20_000


def extract_table(name: str, grid: Grid, requested: ImportOptions) -> RawTable:
    """The header and data rows of a grid, with a notice for each row left out."""
    used = _used_rows(name, grid, requested.header_row)
    body = BodySample.of(grid.rows(used[: _sample_size(grid)]))
    header, rows, findings = _split_header(grid, used, body, requested)
    rows, left_out = _data_rows(grid, header, rows, body, requested.keep_totals)
    findings += left_out
    columns = grid.columns
    names = join_header(grid.rows(header)) if len(header) else [""] * len(columns)
    if len(rows):
        names, rows, uneven = fix_ragged_rows(name, grid, header, names, rows)
        findings += uneven
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        cut = [column[rows[0] : rows[-1] + 1] for column in columns]
    else:
        wanted = pa.array(np.isin(np.arange(len(grid)), rows))
        cut = [column.filter(wanted) for column in columns]
    kept = [index for index, cells in enumerate(cut) if names[index] or not _all_blank(cells)]
    # Unnamed columns are numbered by position, so that a blank one does not shift the names.
    raw = [RawColumn(names[index] or f"column_{index - kept[0] + 1}", cut[index]) for index in kept]
    options = replace(
        grid.options,
        header_row=int(header[0]) + 1 if len(header) else 0,
        header_rows=requested.header_rows or len(header) if len(header) else None,
        keep_totals=requested.keep_totals,
    )
    return RawTable(
        columns=raw, options=options, sheets=grid.sheets, findings=(*grid.findings, *findings)
    )


def _sample_size(grid: Grid) -> int:
    return int(np.clip(_SAMPLE_CELLS // len(grid.columns), 12, 200))


def _used_rows(name: str, grid: Grid, header_row: int | None) -> np.ndarray:
    """Indices of the rows that are not blank, from the chosen header on."""
    used = np.flatnonzero(grid.filled_rows())
    if not len(used):
        raise UserError(f"{name} is empty. Check that it is the file that you meant.")
    if header_row and header_row - 1 not in used:
        raise UserError(
            f"Row {header_row:,} of {name} is blank or does not exist, so it cannot be the header. "
            "Choose the row that holds the column names."
        )
    return used[used >= (header_row or 0) - 1]


def _after_gap(rows: np.ndarray) -> list[bool]:
    return [False, *(np.diff(rows) > 1).tolist()]


def _split_header(
    grid: Grid, used: np.ndarray, body: BodySample, requested: ImportOptions
) -> tuple[np.ndarray, np.ndarray, list[Finding]]:
    """Indices of the header's rows and of the rows under it, with notices of what was left out."""
    top, after_gap = body.rows, _after_gap(used[: len(body.rows)])
    start, named = 0, bool(requested.header_row)
    if requested.header_row is None:
        start, named = find_header(top, after_gap, body)
    stop = start + 1 if named else start
    if requested.header_row != 0:
        if several := find_multirow_header(top, after_gap, body, start):
            start, stop = min(several.start, start), several.stop
        elif (requested.header_rows or 0) > 1 and start and not after_gap[start]:
            start = max(start + 1 - (requested.header_rows or 0), 0)  # group names, not titles
        if requested.header_rows:
            stop = int(np.searchsorted(used, used[start] + requested.header_rows))
    header, rows, findings = used[start:stop], used[stop:], []
    if start:
        findings.append(skipped_notice(grid, used[:start], "above the table"))
    if not len(header) and requested.header_row is None:
        findings.append(row_notices.no_header_notice(grid, used[start]))
    if len(header) and not requested.header_rows:
        if len(header) > 1:
            findings.append(row_notices.multirow_header_notice(header))
        if stop < len(top) - 1 and body.is_units(top[stop]):
            findings.append(skipped_notice(grid, rows[:1], "of units under the header"))
            rows = rows[1:]
    return header, rows, findings


def _data_rows(
    grid: Grid, header: np.ndarray, rows: np.ndarray, body: BodySample, keep_totals: bool
) -> tuple[np.ndarray, list[Finding]]:
    """The rows that are not notes, summaries or copies of the header, with notices of those."""
    if not len(rows):
        return rows, []
    findings = []
    last = rows[-min(_sample_size(grid), _LAST_ROWS) :]
    cells = grid.rows(last)
    end = len(last) - count_footer(cells, _after_gap(last), body)
    is_total = np.array([body.is_total(row) for row in cells[end:]], dtype=bool)
    notes, totals = last[end:][~is_total], last[end:][is_total]
    rows = rows[: len(rows) - len(last) + end]
    if len(notes):
        findings.append(skipped_notice(grid, notes, "of notes below the table"))
    gaps = np.setdiff1d(np.arange(rows[0], rows[-1] + 1), rows, assume_unique=True)
    if len(header) and len(grid.columns) > 1:
        again = np.any([grid.copies_of(row)[rows] for row in header], axis=0)
        if again.any() and (body.value_columns.any() or again.mean() < 0.05):
            findings.append(skipped_notice(grid, rows[again], "with the header repeated"))
            rows = rows[~again]
    if keep_totals:
        rows = np.r_[rows, totals]
    else:
        is_summary = find_summary_rows(grid, rows, body)
        if len(summaries := np.r_[rows[is_summary], totals]):
            findings.append(row_notices.summary_notice(grid, summaries))
        rows = rows[~is_summary]
    if len(inside := gaps[gaps < rows.max(initial=0)]):
        count = pluralise(len(inside), "blank row")
        seen = f"Left out {count} inside the table: {describe_rows(inside)}."
        findings.append(Finding(code="rows_skipped", level="note", seen=seen))
    return rows, findings


def _all_blank(cells: pa.ChunkedArray) -> bool:
    return bool(is_blank(cells[:50]).all() and is_blank(cells).all())
