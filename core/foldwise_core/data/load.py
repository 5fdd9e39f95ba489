"""Open a file, or pasted cells, as a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import pandas as pd
import pyarrow as pa

from foldwise_core.data.inference.assemble import assemble
from foldwise_core.data.inference.layout import extract_table
from foldwise_core.data.profile import format_cells
from foldwise_core.data.readers import orange
from foldwise_core.data.readers.dialect import SEPARATORS
from foldwise_core.data.readers.formats import FORMATS, detect_format
from foldwise_core.data.readers.grid import Grid
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.readers.source import Source, unpack
from foldwise_core.data.readers.text import ENCODINGS
from foldwise_core.data.source_file import SourceFile
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, quote

__all__ = [
    "ENCODINGS",
    "FORMATS",
    "SEPARATORS",
    "Preview",
    "load_pasted",
    "load_table",
    "preview_file",
    "table_from_frame",
]

AUTOMATIC = ImportOptions()
PASTED = "Pasted cells"
_PREVIEW_ROWS = 50


@dataclass(frozen=True)
class Preview:
    """A file's first rows, and the import options that would be used."""

    cells: list[list[str]]  # the file's first rows, titles and header included
    options: ImportOptions  # as they would be used
    sheets: tuple[str, ...] = ()


def load_table(
    path: str | Path,
    options: ImportOptions = AUTOMATIC,
    progress: Callable[[float], None] | None = None,
    stop: Event | None = None,
) -> Table:
    """Read a file as a table. `progress` receives the share done, which never falls."""
    reported = -1.0

    def report_progress(share: float) -> None:
        nonlocal reported
        if stop is not None and stop.is_set():
            raise Cancelled
        if progress and share > reported:
            reported = share
            progress(share)

    path = Path(path)
    table = _load(
        Source(path.name, path, lambda share: report_progress(share / 2)), options, report_progress
    )
    return replace(table, files=(SourceFile.of(path),))


def load_pasted(text: str, options: ImportOptions = AUTOMATIC) -> Table:
    """Read cells copied from a spreadsheet, or any delimited text, as a table."""
    if not text.strip():
        raise UserError("There is nothing to paste. Copy the cells, with their header, first.")
    separator = options.separator or ("\t" if "\t" in text else None)
    with TemporaryDirectory(prefix="foldwise-") as folder:
        path = Path(folder, "pasted")
        path.write_bytes(text.encode(errors="replace"))
        options = replace(options, separator=separator, encoding="utf-8")
        return _load(Source(PASTED, path, _ignore_progress), options, _ignore_progress)


def preview_file(path: str | Path, options: ImportOptions = AUTOMATIC) -> Preview:
    """Read the first rows, even where the options give no table, so that they can be corrected."""
    source = Source(Path(path).name, Path(path), _ignore_progress, max_rows=4 * _PREVIEW_ROWS)
    with _open_source(source, options) as source:
        found = _read(source, options)
    if isinstance(found, RawTable):
        table = assemble(source.name, found, options, _ignore_progress)
        rows = range(min(len(table), _PREVIEW_ROWS))
        cells = zip(*(format_cells(column, rows) for column in table.columns), strict=True)
        return Preview(
            cells=[list(table.names), *map(list, cells)], options=table.options, sheets=table.sheets
        )
    try:
        used = assemble(
            source.name, _to_raw_table(source, found, options), options, _ignore_progress
        ).options
    except UserError:
        used = replace(
            found.options,
            header_row=options.header_row,
            header_rows=options.header_rows,
            decimal=options.decimal,
        )
    return Preview(
        cells=found.rows(range(min(len(found), _PREVIEW_ROWS))), options=used, sheets=found.sheets
    )


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    """Convert a DataFrame, inferring kinds as for a file."""
    columns = [RawColumn.of(str(title), values) for title, values in frame.items()]
    return assemble(name, RawTable(columns), AUTOMATIC, _ignore_progress)


def _ignore_progress(share: float) -> None:
    """The progress callback for work that is neither shown nor cancelled."""


def _load(
    source: Source, options: ImportOptions, report_progress: Callable[[float], None]
) -> Table:
    with _open_source(source, options) as source:
        raw_table = _to_raw_table(source, _read(source, options), options)
    table = assemble(
        source.name, raw_table, options, lambda share: report_progress((1 + share) / 2)
    )
    pa.default_memory_pool().release_unused()  # the text that has become numbers
    report_progress(1)
    return replace(table, asked=options)


@contextmanager
def _open_source(source: Source, options: ImportOptions) -> Iterator[Source]:
    if options.decimal not in (None, ".", ","):
        raise UserError(
            f"The decimal mark must be a point or a comma, not {quote(options.decimal)}."
        )
    if options.header_rows is not None and options.header_rows < 1:
        raise UserError("A header takes at least 1 row. For no header, set the header row to 0.")
    if source.path.is_dir():
        raise UserError(f"{source.name} is a folder. Open one of the files inside it.")
    try:
        with unpack(source, options.sheet) as ready:
            yield ready
    except FileNotFoundError as error:
        raise UserError(f"There is no file {source.path}. Check its name and folder.") from error
    except OSError as error:
        raise UserError(
            f"{source.name} cannot be read: {error.strerror or error}. "
            "Close it in other programs, or copy it to a folder of your own."
        ) from error


def _read(source: Source, options: ImportOptions) -> Grid | RawTable:
    if not source.members:
        found = detect_format(source).read(source, options)
        if options.sheet and not found.sheets:
            raise UserError(f"{source.name} has no sheets, so {quote(options.sheet)} is not one.")
        return found
    # The files of a zip are offered as its sheets.
    found = detect_format(source).read(source, replace(options, sheet=None))
    others = join_words(quote(name) for name in source.members if name != source.member)
    seen = f"{quote(source.member)} was read. The archive also holds {others}."
    notice = () if options.sheet else (Finding(code="other_sheets", level="note", seen=seen),)
    return replace(
        found,
        options=replace(found.options, sheet=source.member),
        sheets=source.members,
        findings=(*notice, *found.findings),
    )


def _to_raw_table(source: Source, found: Grid | RawTable, options: ImportOptions) -> RawTable:
    if isinstance(found, RawTable):
        return found
    automatic = options.header_row is None and options.header_rows is None
    declared = orange.read_declared(found) if automatic else None
    return declared or extract_table(source.name, found, options)
