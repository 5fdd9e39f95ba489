"""What calamine does not report about a sheet: errors, uncomputed formulas and some merges."""

from __future__ import annotations

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree

from foldwise_core.data.limits import check_shape
from foldwise_core.data.readers.sheets import ERROR_TEXTS, CellIndex, SpecialCells
from foldwise_core.data.readers.source import BLOCK, ZIP, Source

_ERROR = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*? t="e"[^>]*>(?:<f.*?)?<v>([^<]*)</v>')
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(<v ?/>|<v>([^<]*)</v>)?</c>'
)
_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
# Record types of [MS-XLSB].
_ROW, _CELL_ERROR, _FORMULA_ERROR, _SHEET, _MERGE = 0, 3, 11, 156, 176
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def find_special_cells(source: Source, sheet: str) -> SpecialCells:
    """Scan one sheet of a workbook. Raises UserError if an xlsx sheet spans too many cells."""
    if not source.head().startswith(ZIP):
        return _scan_xls(source, sheet)
    with zipfile.ZipFile(source.path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return _scan_xlsx(source, archive, sheet)
        if "xl/workbook.bin" in archive.namelist():
            return _scan_xlsb(source, archive, sheet)
        return _scan_ods(source, archive, sheet)


def _scan_xlsx(source: Source, archive: zipfile.ZipFile, sheet: str) -> SpecialCells:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = {e.get("name"): e for e in book.iterfind(".//{*}sheet")}[sheet]
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    # Some writers save 0 for every formula, and ask the spreadsheet to calculate when it opens.
    deferred = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iterfind("{*}calcPr"))
    special, zeros = SpecialCells(), set()
    with archive.open(_linked_part(archive, "workbook.xml", link)) as file:
        block = file.read(BLOCK)
        size = _DIMENSION.search(block)
        # The stated size counts cells that are only formatted, so a large one needs a look.
        vast = not size or (_cell_index(size[1], size[2])[1] + 1) * int(size[2]) > 20_000_000
        columns = 0
        while block:
            source.report_progress(0)
            for letters, row, text in _ERROR.findall(block) if b't="e"' in block else ():
                special.errors[_cell_index(letters, row)] = text.decode(errors="replace")
            for letters, row, about, saved, value in (
                _FORMULA.findall(block) if b"<f" in block else ()
            ):
                if not value and not (saved and b't="str"' in about):
                    special.uncomputed.add(_cell_index(letters, row))
                elif deferred and value == b"0":
                    zeros.add(_cell_index(letters, row))
                else:
                    deferred = False
            if vast and (filled := _FILLED.findall(block)):
                used = {letters for letters, _ in filled}
                columns = max(columns, *(_cell_index(letters, b"1")[1] for letters in used))
                check_shape(source.name, int(filled[-1][1]), columns + 1)
            following = file.read(BLOCK)
            block = following and block[-1000:] + following  # a cell may lie across the cut
    if deferred:
        special.uncomputed |= zeros
    return special


def _linked_part(archive: zipfile.ZipFile, workbook: str, link: str) -> str:
    """The name in the archive of the part that a relationship of the workbook points to."""
    links = ElementTree.fromstring(archive.read(f"xl/_rels/{workbook}.rels"))
    target = {entry.get("Id"): entry.get("Target", "") for entry in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _cell_index(letters: bytes, row: bytes) -> CellIndex:
    """A1 is (0, 0), and AA2 is (1, 26)."""
    column = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return int(row) - 1, column - 1


def _scan_xlsb(source: Source, archive: zipfile.ZipFile, sheet: str) -> SpecialCells:
    links = {}
    for _, body in _xlsb_records(source, archive.read("xl/workbook.bin"), {_SHEET}):
        end = 12 + 2 * int.from_bytes(body[8:12], "little", signed=True)
        name = body[end + 4 :].decode("utf-16-le", "replace")
        links[name] = body[12:end].decode("utf-16-le", "replace")
    data = archive.read(_linked_part(archive, "workbook.bin", links[sheet]))
    special, row = SpecialCells(), 0
    for kind, body in _xlsb_records(source, data, {_ROW, _CELL_ERROR, _FORMULA_ERROR, _MERGE}):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", body)
        elif kind == _MERGE:
            first_row, last_row, column = struct.unpack_from("<3I", body)
            special.merge(first_row, column, last_row)
        else:
            column, _, code = struct.unpack_from("<2IB", body)
            special.errors[row, column] = ERROR_TEXTS.get(code, "#N/A")
    return special


def _xlsb_records(source: Source, data: bytes, wanted: set[int]) -> Iterator[tuple[int, bytes]]:
    """The type and body of each wanted record. Type and length come first, 7 bits to a byte."""
    stream = io.BytesIO(data)

    def read_varint() -> int:
        number = shift = 0
        while byte := stream.read(1):
            number, shift = number | (byte[0] & 127) << shift, shift + 7
            if byte[0] < 128 or shift == 28:
                break
        return number

    while stream.tell() < len(data):
        kind, body = read_varint(), stream.read(read_varint())
        if kind in wanted:
            source.report_progress(0)
            yield kind, body


def _scan_xls(source: Source, sheet: str) -> SpecialCells:
    import xlrd

    special = SpecialCells()
    try:
        with xlrd.open_workbook(
            file_contents=source.path.read_bytes(),
            logfile=io.StringIO(),
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        ) as book:
            cells = book.sheet_by_name(sheet)
    except Exception:  # xlrd raises many types, and calamine reads files that it does not
        return special
    for row in range(cells.nrows):
        for column, kind in enumerate(cells.row_types(row)):
            if kind == xlrd.XL_CELL_ERROR:
                special.errors[row, column] = ERROR_TEXTS.get(cells.cell_value(row, column), "#N/A")
    return special


def _scan_ods(source: Source, archive: zipfile.ZipFile, sheet: str) -> SpecialCells:
    special, row, inside = SpecialCells(), 0, False
    # Whether the file is damaged is for calamine to say, which is more lenient.
    with archive.open("content.xml") as file, suppress(ElementTree.ParseError):
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                if inside:
                    break
                inside = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                source.report_progress(0)
                if inside:
                    repeats = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                    _scan_ods_row(element, row, special)
                    row += repeats
                element.clear()
    return special


def _scan_ods_row(element: ElementTree.Element, row: int, special: SpecialCells) -> None:
    column = 0
    for cell in element:
        special.merge(row, column, row + int(cell.get(f"{_TABLE}number-rows-spanned", 1)) - 1)
        if f"{_TABLE}formula" in cell.attrib:
            types = [value for key, value in cell.items() if key.endswith("}value-type")]
            if "error" in types:
                special.errors[row, column] = cell.findtext("{*}p") or "#N/A"
            elif not types and not len(cell):
                special.uncomputed.add((row, column))
        column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
