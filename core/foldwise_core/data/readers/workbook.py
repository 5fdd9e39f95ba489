"""Excel and OpenDocument spreadsheets."""

from __future__ import annotations

import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from foldwise_core.data.readers.grid import Grid, cell_text
from foldwise_core.data.readers.sheets import check_sheet_name, choose_sheet, sheet_to_grid
from foldwise_core.data.readers.source import ZIP, Source
from foldwise_core.data.readers.special_cells import find_special_cells
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError
from foldwise_core.wording import quote

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, ParseError, KeyError, ValueError)


def read(source: Source, options: ImportOptions) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        # Opened by its contents, since the extension of a workbook is often wrong.
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return _read_sheet(source, book, options.sheet)
    except PasswordError as error:
        raise source.locked() from error
    except BaseException as error:
        if not isinstance(error, (CalamineError, *_DAMAGE)) and not _is_panic(error):
            raise
        raise (source.locked() if _is_locked(source) else source.damaged()) from error


def _is_locked(source: Source) -> bool:
    if not source.head().startswith(ZIP):
        return _ENCRYPTED in source.path.read_bytes()
    try:
        with zipfile.ZipFile(source.path) as archive:
            return b"encryption-data" in archive.read("META-INF/manifest.xml")
    except (zipfile.BadZipFile, zlib.error, KeyError):
        return False


def _read_sheet(source: Source, book: CalamineWorkbook, requested: str | None) -> Grid:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    metadata = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in metadata)
    check_sheet_name(source, requested, names)
    visible = [sheet.name for sheet in metadata if sheet.visible == SheetVisibleEnum.Visible]
    wanted, special = [requested] if requested else visible, {}

    def open_sheet(name: str) -> CalamineSheet:
        source.report_progress(0)
        special[name] = find_special_cells(source, name)
        return book.get_sheet_by_name(name)

    sheet, findings = choose_sheet(source, map(open_sheet, wanted), wanted, partial(_rows, source))
    for (row, column), (last_row, _) in sheet.merged_cell_ranges or ():
        special[sheet.name].merge(row, column, last_row)
    first_column = sheet.start[1] if sheet.start else 0
    grid = sheet_to_grid(source, sheet, _rows(source, sheet), special[sheet.name], first_column)
    return replace(grid, sheets=names, findings=(*findings, *grid.findings))


def _rows(source: Source, sheet: CalamineSheet) -> Iterator[list[str]]:
    done = 0
    try:
        for values in sheet.iter_rows():
            yield list(map(cell_text, values))
            done += 1
    except BaseException as error:
        if not isinstance(error, OverflowError | ValueError) and not _is_panic(error):
            raise
        raise UserError(
            f"Row {done + 1:,} of sheet {quote(sheet.name)} in {source.name} has a cell that is "
            "formatted as a date or a time, but holds a number too large to be one. Correct the "
            "cell, or give it the format General, and save the file."
        ) from error


def _is_panic(error: BaseException) -> bool:
    """Whether calamine's Rust code panicked. That class is no Exception, and cannot be imported."""
    return type(error).__name__ == "PanicException"
