"""Notices of how the rows of a file were taken. Rows count as a spreadsheet counts them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.data.readers.grid import Grid
from foldwise_core.findings import Finding, Fix
from foldwise_core.wording import join_words, pluralise, quote


def describe_rows(rows: np.ndarray) -> str:
    if len(rows) > 2 and rows[-1] - rows[0] == len(rows) - 1:
        return f"rows {rows[0] + 1:,} to {rows[-1] + 1:,} of the file"
    numbers = [f"{row + 1:,}" for row in rows[:4]]
    more = [f"{len(rows) - 4:,} more"] if len(rows) > 4 else []
    noun = "row" if len(rows) == 1 else "rows"
    return f"{noun} {join_words(numbers + more)} of the file"


def quote_row(grid: Grid, row: int) -> str:
    return quote(", ".join(filter(None, grid.rows([row])[0])))


def skipped_notice(grid: Grid, rows: np.ndarray, where: str) -> Finding:
    seen = f"Left out {pluralise(len(rows), 'row')} {where}: {describe_rows(rows)}."
    examples = f"{'It' if len(rows) == 1 else 'The first'} reads {quote_row(grid, rows[0])}."
    return Finding(code="rows_skipped", level="note", seen=seen, examples=examples)


def no_header_notice(grid: Grid, row: int) -> Finding:
    return Finding(
        code="no_header",
        level="note",
        seen="The first row looks like data, so the columns are called column_1, column_2 and so "
        "on.",
        examples=f"It reads {quote_row(grid, row)}.",
        fix=Fix("Use that row as the header", reread={"header_row": int(row) + 1}),
    )


def multirow_header_notice(header: np.ndarray) -> Finding:
    return Finding(
        code="rows_skipped",
        level="note",
        seen=f"The header was taken from {describe_rows(header)}.",
        advice="If one of those is a row of data, set the number of header rows in the import "
        "options.",
    )


def summary_notice(grid: Grid, rows: np.ndarray) -> Finding:
    return replace(
        skipped_notice(grid, rows, "of totals or other summaries"),
        why="A row that sums up other rows is not a case, and would distort every score.",
        advice="If they are cases after all, keep them.",
        fix=Fix("Keep these rows", reread={"keep_totals": True}),
    )
