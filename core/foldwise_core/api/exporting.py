"""Write the report folder, one table, or one picture."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from threading import Event

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.ranked_list import current_list
from foldwise_core.data.source_file import SourceFile
from foldwise_core.errors import UserError
from foldwise_core.export import report_folder
from foldwise_core.export.atomic_write import write_file
from foldwise_core.export.csv import to_clipboard_text, write_csv
from foldwise_core.export.destinations import check_writable_file
from foldwise_core.export.drafts import is_unused
from foldwise_core.export.renderer import Document, Renderer
from foldwise_core.export.report_folder import check_folder
from foldwise_core.export.row_files import check_row_format
from foldwise_core.export.tables import findings_table
from foldwise_core.figure import View
from foldwise_core.jobs.catalogue import describe

__all__ = [
    "Document",
    "Renderer",
    "SourceFile",
    "check_folder",
    "check_row_format",
    "check_writable_file",
    "describe",
    "findings_table",
    "forecast_table",
    "is_unused",
    "predictions_table",
    "to_clipboard_text",
    "write_csv",
    "write_file",
    "write_report_folder",
]


def write_report_folder(
    analysis: Analysis,
    folder: Path,
    renderer: Renderer | None = None,
    view: View | None = None,
    stop: Event | None = None,
    inputs: Sequence[SourceFile] = (),
    subfolders: bool = False,
) -> None:
    """The reports, the tables and any list. `subfolders` puts the charts and tables aside."""
    ranked = current_list(analysis)
    rows = (ranked.written, ranked.values) if ranked else None
    report_folder.write_report_folder(
        analysis, folder, renderer, view, stop, rows, inputs, subfolders
    )


def predictions_table(analysis: Analysis) -> pd.DataFrame:
    """All of predictions.csv at once."""
    pieces = list(describe(analysis).row_files.get("predictions", ()))
    return pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame()


def forecast_table(analysis: Analysis) -> pd.DataFrame:
    """forecast.csv."""
    if (table := analysis.tables().get("forecast")) is None:
        raise UserError("This run made no forecast. Evaluate a table of dates with a horizon.")
    return table.copy()
