"""Excel and OpenDocument spreadsheets."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.etree.ElementTree import ParseError

from foldwise_core.data.grid import Grid, cell_text, rows_to_columns
from foldwise_core.data.limits import SPARE_ROWS, check_shape
from foldwise_core.data.readers.xlsx import error_cells
from foldwise_core.data.source import ZIP, Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, pluralise, quote, suggest_name

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read(source: Source, options: ImportOptions) -> Grid:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        # Opened by its contents, since the extension of a workbook is often wrong.
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return _grid(source, book, options.sheet)
    except PasswordError as error:
        raise source.locked() from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, KeyError) as error:
        raise (source.locked() if _is_locked(source) else source.damaged()) from error


def _is_locked(source: Source) -> bool:
    if not source.head().startswith(ZIP):
        return _ENCRYPTED in source.path.read_bytes()
    try:
        with zipfile.ZipFile(source.path) as archive:
            return b"encryption-data" in archive.read("META-INF/manifest.xml")
    except (zipfile.BadZipFile, zlib.error, KeyError):
        return False


def _grid(source: Source, book: CalamineWorkbook, requested: str | None) -> Grid:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    metadata = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in metadata)
    if requested is not None and requested not in names:
        hint = suggest_name(requested, names)
        raise UserError(f"{source.name} has no sheet called {quote(requested)}. {hint}")
    visible = [sheet.name for sheet in metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets, errors = [], {}
    for name in [requested] if requested else visible:
        source.report_progress(0)
        errors[name] = error_cells(source, name)
        if (sheet := book.get_sheet_by_name(name)).height:
            sheets.append(sheet)
        if len(sheets) > 1 and any(map(_is_table, sheets)):
            break
    if not sheets:
        where = f"Sheet {quote(requested)} of {source.name}" if requested else source.name
        raise UserError(f"{where} is empty. Choose another sheet or file.")
    # A cover page or a few lines of notes often come before the data.
    sheet = next(filter(_is_table, sheets), max(sheets, key=lambda s: s.height * s.width))
    check_shape(source.name, sheet.height - SPARE_ROWS, sheet.width)
    findings = []
    if len(sheets) > 1:
        others = join_words(quote(name) for name in visible if name != sheet.name)
        seen = f"Sheet {quote(sheet.name)} was read. The workbook also has {others}."
        advice = "Choose another sheet in the import options if you need it."
        findings.append(Finding(code="other_sheets", level="note", seen=seen, advice=advice))
    merged = [(a, b) for a, b in sheet.merged_cell_ranges or () if a[1] == b[1] and b[0] > a[0]]
    if merged:
        seen = (
            f"In {pluralise(len(merged), 'place')} cells are merged down a column, first from row "
            f"{min(merged)[0][0] + 1:,} of the file. Each of their rows was given the value."
        )
        findings.append(Finding(code="converted", level="note", seen=seen))
    rows = _rows(sheet, errors[sheet.name], merged)
    columns = rows_to_columns(source, rows, sheet.height)
    return Grid(
        columns=columns,
        options=ImportOptions(sheet=sheet.name),
        sheets=names,
        findings=tuple(findings),
    )


def _is_table(sheet: CalamineSheet) -> bool:
    return sheet.height >= 15 and sheet.width >= 2


def _rows(
    sheet: CalamineSheet,
    errors: dict[int, dict[int, str]],
    merged: list[tuple[tuple[int, int], tuple[int, int]]],
) -> Iterator[list[str]]:
    """From the sheet's first row, so that row numbers are those that the user sees."""
    left = sheet.start[1] if sheet.start else 0
    last_rows = {start: end[0] for start, end in merged}
    carried: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(sheet.iter_rows()):
        row = list(map(cell_text, values))
        for column, text in errors.get(number, {}).items():
            if 0 <= column - left < len(row):
                row[column - left] = text
        for index in range(len(row)) if merged else ():
            if (number, index + left) in last_rows:
                carried[index] = last_rows[number, index + left], row[index]
            elif index in carried and number <= carried[index][0]:
                row[index] = carried[index][1]
        yield row
