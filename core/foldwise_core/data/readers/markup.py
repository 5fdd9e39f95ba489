"""HTML tables and XML Spreadsheet 2003, which business systems export under the name .xls."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from foldwise_core.data.limits import SPARE_ROWS, check_shape
from foldwise_core.data.readers.grid import Grid, cell_text
from foldwise_core.data.readers.sheets import (
    SpecialCells,
    check_sheet_name,
    choose_sheet,
    sheet_to_grid,
)
from foldwise_core.data.readers.source import Source
from foldwise_core.data.readers.text import detect_encoding, not_a_table, open_text
from foldwise_core.data.table import ImportOptions

_OFFICE = "urn:schemas-microsoft-com:office:spreadsheet"
_SS = f"{{{_OFFICE}}}"
_DECLARED = re.compile(rb"""(?i)(?:charset|encoding)=["']?(windows-125\d|iso-8859-[2-9])\b""")
_MAX_COLSPAN = 1_000  # as in the HTML standard


@dataclass
class _MarkupSheet:
    """The cells of one HTML table or XML worksheet."""

    name: str
    cells: dict[int, dict[int, str]] = field(default_factory=dict)  # by row, then column
    special: SpecialCells = field(default_factory=SpecialCells)
    height: int = 0
    width: int = 0

    def put(self, row: int, column: int, text: str, rows_spanned: int) -> None:
        self.cells.setdefault(row, {})[column] = text
        self.special.merge(row, column, row + rows_spanned - 1)
        self.height, self.width = max(self.height, row + 1), max(self.width, column + 1)

    def rows(self) -> Iterable[list[str]]:
        for number in range(self.height):
            cells = self.cells.get(number, {})
            yield [cells.get(column, "") for column in range(self.width)]


def read(source: Source, options: ImportOptions) -> Grid:
    from lxml import etree

    encoding, findings = detect_encoding(source, options.encoding)
    if findings and (declared := _DECLARED.search(source.head())):
        encoding, findings = detect_encoding(source, declared[1].decode())
    with open_text(source, encoding) as file:
        data = file.read().lstrip().encode()
    is_xml = bool(re.search(rb"<(\w+:)?Workbook\b", data[:4096])) and _OFFICE.encode() in data
    try:
        if is_xml:
            parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
            sheets = _xml_sheets(source, etree.fromstring(data, parser))
        else:
            parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
            sheets = _html_sheets(source, etree.fromstring(data, parser))
    except (etree.LxmlError, ValueError) as error:
        raise source.damaged() from error
    if not sheets:
        raise not_a_table(source, "a web page or an XML document with no table in it")
    # HTML forgives a missing end, so a file that was cut short would pass for a shorter table.
    if not is_xml and not re.search(
        rb"(?i)</(table|body|html)", data[data.lower().rfind(b"<td") :]
    ):
        raise source.damaged()
    names = [sheet.name for sheet in sheets]
    check_sheet_name(source, options.sheet, names)
    wanted = [sheet for sheet in sheets if options.sheet in (None, sheet.name)]
    sheet, others = choose_sheet(
        source, wanted, [sheet.name for sheet in wanted], _MarkupSheet.rows
    )
    grid = sheet_to_grid(source, sheet, sheet.rows(), sheet.special)
    return replace(
        grid,
        options=replace(grid.options, encoding=encoding),
        sheets=tuple(names),
        findings=(*findings, *others, *grid.findings),
    )


def _html_sheets(source: Source, root: Any) -> list[_MarkupSheet]:
    """Each table that holds no other. Those that do only lay out the page."""
    if root is None:
        return []
    for element in root.iter("br", "p", "div"):
        element.tail = f" {element.tail or ''}"
    sheets = []
    for number, table in enumerate(root.xpath("//table[not(.//table)]"), 1):
        sheet = _MarkupSheet(f"Table {number}")
        free_from: dict[int, int] = {}  # by column, the first row that no cell above reaches into
        for row, line in enumerate(table.iter("tr")):
            source.report_progress(0)
            column = 0
            for cell in line.iter("td", "th"):
                while free_from.get(column, 0) > row:
                    column += 1
                across, down = min(_span(cell, "colspan"), _MAX_COLSPAN), _span(cell, "rowspan")
                sheet.put(row, column, " ".join("".join(cell.itertext()).split()), down)
                free_from.update(dict.fromkeys(range(column, column + across), row + down))
                column += across
                check_shape(source.name, row - SPARE_ROWS, column)
        sheets.append(sheet)
    return sheets


def _span(cell: Any, attribute: str) -> int:
    digits = re.match(r"\s*([0-9]{1,6})", cell.get(attribute, ""))
    return max(int(digits[1]), 1) if digits else 1


def _xml_sheets(source: Source, root: Any) -> list[_MarkupSheet]:
    sheets = []
    for number, worksheet in enumerate(root.iter(f"{_SS}Worksheet"), 1):
        sheet = _MarkupSheet(worksheet.get(f"{_SS}Name", f"Sheet {number}"))
        row = 0
        for line in worksheet.iter(f"{_SS}Row"):
            source.report_progress(0)
            row, column = _whole(line, "Index", row + 1) - 1, 0
            for cell in line.iter(f"{_SS}Cell"):
                column = _whole(cell, "Index", column + 1) - 1
                data = cell.find(f"{_SS}Data")
                if data is not None:
                    sheet.put(row, column, _data_text(data), _whole(cell, "MergeDown", 0) + 1)
                if cell.get(f"{_SS}Formula") and data is None:
                    sheet.special.uncomputed.add((row, column))
                column += _whole(cell, "MergeAcross", 0) + 1
            row += _whole(line, "Span", 0) + 1
        sheets.append(sheet)
    return sheets


def _whole(element: Any, attribute: str, default: int) -> int:
    return int(element.get(_SS + attribute, default))


def _data_text(data: Any) -> str:
    """The value of a Data element, written as the cell of any workbook would be."""
    kind, text = data.get(f"{_SS}Type"), "".join(data.itertext())
    if kind == "Number" and re.fullmatch(r"-?\d*\.\d+", text):
        return cell_text(float(text))
    if kind == "Boolean":
        return cell_text(text in ("1", "true"))
    if kind == "DateTime":  # a time alone stands on the day before 1900
        return text.removeprefix("1899-12-31T").removesuffix(".000").replace("T", " ")
    return text
