"""One table as an Excel workbook. Text is written as text, so none of it can run."""

from __future__ import annotations

import io
import math
from pathlib import Path
from threading import Event

import pandas as pd

from foldwise_core.errors import Cancelled, UserError
from foldwise_core.export.atomic_write import write_file
from foldwise_core.format_values import make_formatter

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767


def fits_a_sheet(frame: pd.DataFrame) -> bool:
    return len(frame) <= _MOST_ROWS and len(frame.columns) <= _MOST_COLUMNS


def write_excel(frame: pd.DataFrame, path: Path, stop: Event | None = None) -> None:
    """The file is replaced whole or not at all."""
    import xlsxwriter

    if not fits_a_sheet(frame):
        raise UserError(
            f"A sheet holds at most {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Filter "
            "the rows, or save them as CSV."
        )
    content = io.BytesIO()
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet("Rows")
        head = book.add_format({"bold": True, "bg_color": "#e2edf9", "bottom": 1})
        timed = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        whole = book.add_format({"num_format": "0"})  # or a long ID would show an exponent
        score = book.add_format({"num_format": "0.000"})
        scores = [str(name).startswith("score: ") for name in frame.columns]
        for index, (name, column) in enumerate(frame.items()):
            show = make_formatter(column)
            widest = max([len(str(name)) + 3, *(len(show(value)) for value in column.iloc[:200])])
            sheet.set_column(index, index, min(widest, 75) + 2)
            sheet.write_string(0, index, str(name), head)
        for row, values in enumerate(frame.itertuples(index=False, name=None), start=1):
            if stop is not None and stop.is_set():
                raise Cancelled
            for index, value in enumerate(values):
                if isinstance(value, int | float) and math.isfinite(value):
                    style = score if scores[index] else None if value % 1 else whole
                    sheet.write_number(row, index, value, style)
                elif isinstance(value, pd.Timestamp) and value.year >= 1900:
                    sheet.write_datetime(
                        row, index, value, None if value == value.normalize() else timed
                    )
                elif not pd.isna(value) and value != "":
                    sheet.write_string(row, index, str(value)[:_MOST_CHARACTERS])
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(frame), len(frame.columns) - 1)
    write_file(path, content.getvalue())
