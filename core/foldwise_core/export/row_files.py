"""Rows as the kind of file that a path's extension names."""

from __future__ import annotations

from pathlib import Path
from threading import Event

import pandas as pd

from foldwise_core.errors import UserError
from foldwise_core.export.csv import write_csv
from foldwise_core.export.excel_table import write_excel


def check_row_format(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".txt", "", ".xlsx"):
        raise UserError(
            f"Rows cannot be written as a {path.suffix} file. End the name with .csv for a CSV "
            "table, or .xlsx for an Excel workbook."
        )


def write_rows(
    written: pd.DataFrame, values: pd.DataFrame, path: Path, stop: Event | None = None
) -> None:
    """The same cells are given twice: as their file spelled them, and as they were read."""
    check_row_format(path)
    if path.suffix.lower() != ".xlsx":
        write_csv(written, path)
        return
    # A spreadsheet needs real numbers and dates; a cell that is neither keeps its own words.
    typed = values.astype(object)
    write_excel(typed.where(typed.notna(), written.astype(object)), path, stop)
