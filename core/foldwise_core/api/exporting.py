"""Write the report folder, one table, or one picture."""

from foldwise_core.data.source_file import SourceFile
from foldwise_core.export.atomic_write import write_file
from foldwise_core.export.csv import to_clipboard_text, write_csv
from foldwise_core.export.destinations import check_writable_file
from foldwise_core.export.drafts import is_unused
from foldwise_core.export.renderer import Document, Renderer
from foldwise_core.export.report_folder import check_folder, write_report_folder
from foldwise_core.export.row_files import check_row_format
from foldwise_core.export.tables import findings_table
from foldwise_core.jobs.catalogue import describe
from foldwise_core.jobs.prediction_rows import predictions_table

__all__ = [
    "Document",
    "Renderer",
    "SourceFile",
    "check_folder",
    "check_row_format",
    "check_writable_file",
    "describe",
    "findings_table",
    "is_unused",
    "predictions_table",
    "to_clipboard_text",
    "write_csv",
    "write_file",
    "write_report_folder",
]
