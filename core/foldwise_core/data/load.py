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

from foldwise_core.data.formats import FORMATS, format_of
from foldwise_core.data.grid import Grid
from foldwise_core.data.inference.assemble import assemble
from foldwise_core.data.inference.layout import table_in
from foldwise_core.data.profile import format_cells
from foldwise_core.data.raw import RawColumn, RawTable
from foldwise_core.data.readers import orange
from foldwise_core.data.readers.dialect import SEPARATORS
from foldwise_core.data.source import Source, unpacked
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.data.text import ENCODINGS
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
    cells: list[list[str]]  # the file's first rows, titles and header included
    options: ImportOptions  # as they would be used
    sheets: tuple[str, ...] = ()


def load_table(
    path: str | Path,
    options: ImportOptions = AUTOMATIC,
    progress: Callable[[float], None] | None = None,
    stop: Event | None = None,
) -> Table:
    """`progress` is told the share that is done, which never falls."""
    told = -1.0

    def advance(share: float) -> None:
        nonlocal told
        if stop is not None and stop.is_set():
            raise Cancelled
        if progress and share > told:
            told = share
            progress(share)

    path = Path(path)
    return _table(Source(path.name, path, lambda share: advance(share / 2)), options, advance)


def load_pasted(text: str, options: ImportOptions = AUTOMATIC) -> Table:
    if not text.strip():
        raise UserError("There is nothing to paste. Copy the cells, with their header, first.")
    separator = options.separator or ("\t" if "\t" in text else None)
    with TemporaryDirectory(prefix="foldwise-") as folder:
        path = Path(folder, "pasted")
        path.write_bytes(text.encode(errors="replace"))
        options = replace(options, separator=separator, encoding="utf-8")
        return _table(Source(PASTED, path, _unreported), options, _unreported)


def preview_file(path: str | Path, options: ImportOptions = AUTOMATIC) -> Preview:
    """Shows the cells even where these options give no table, so that they can be corrected."""
    source = Source(Path(path).name, Path(path), _unreported, most_rows=4 * _PREVIEW_ROWS)
    with _opened(source, options) as source:
        found = _read(source, options)
    if isinstance(found, RawTable):
        table = assemble(source.name, found, options, _unreported)
        rows = range(min(len(table), _PREVIEW_ROWS))
        cells = zip(*(format_cells(column, rows) for column in table.columns), strict=True)
        return Preview([list(table.names), *map(list, cells)], table.options, table.sheets)
    try:
        used = assemble(
            source.name, _contents(source, found, options), options, _unreported
        ).options
    except UserError:
        used = replace(found.options, header_row=options.header_row, decimal=options.decimal)
    return Preview(found.rows(range(min(len(found), _PREVIEW_ROWS))), used, found.sheets)


def table_from_frame(frame: pd.DataFrame, name: str) -> Table:
    """Kinds are inferred as they are for a file."""
    columns = [RawColumn.of(str(title), values) for title, values in frame.items()]
    return assemble(name, RawTable(columns), AUTOMATIC, _unreported)


def _unreported(share: float) -> None:
    """For work that nobody watches or stops."""


def _table(source: Source, options: ImportOptions, advance: Callable[[float], None]) -> Table:
    with _opened(source, options) as source:
        contents = _contents(source, _read(source, options), options)
    table = assemble(source.name, contents, options, lambda share: advance((1 + share) / 2))
    pa.default_memory_pool().release_unused()  # the text that has become numbers
    advance(1)
    return replace(table, asked=options)


@contextmanager
def _opened(source: Source, options: ImportOptions) -> Iterator[Source]:
    if options.decimal not in (None, ".", ","):
        raise UserError(
            f"The decimal mark must be a point or a comma, not {quote(options.decimal)}."
        )
    if source.path.is_dir():
        raise UserError(f"{source.name} is a folder. Open one of the files inside it.")
    try:
        with unpacked(source, options.sheet) as ready:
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
        found = format_of(source).read(source, options)
        if options.sheet and not found.sheets:
            raise UserError(f"{source.name} has no sheets, so {quote(options.sheet)} is not one.")
        return found
    # The files of a zip are offered as its sheets.
    found = format_of(source).read(source, replace(options, sheet=None))
    others = join_words(quote(name) for name in source.members if name != source.member)
    seen = f"{quote(source.member)} was read. The archive also holds {others}."
    notice = () if options.sheet else (Finding("other_sheets", "note", seen),)
    return replace(
        found,
        options=replace(found.options, sheet=source.member),
        sheets=source.members,
        findings=(*notice, *found.findings),
    )


def _contents(source: Source, found: Grid | RawTable, options: ImportOptions) -> RawTable:
    if isinstance(found, RawTable):
        return found
    declared = orange.declared(found) if options.header_row is None else None
    return declared or table_in(source.name, found, options.header_row)
