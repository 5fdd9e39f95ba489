"""What calamine does not tell about a sheet: its failed formulas, and its size beforehand."""

from __future__ import annotations

import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

from foldwise_core.data.limits import check_shape
from foldwise_core.data.source import BLOCK, ZIP, Source

_ERROR = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*? t="e"[^>]*>(?:<f.*?)?<v>([^<]*)</v>')
_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


def error_cells(source: Source, sheet: str) -> dict[int, dict[int, str]]:
    """Errors such as #DIV/0! by row and column, from 0. Refuses a sheet that spans too much."""
    errors: dict[int, dict[int, str]] = defaultdict(dict)
    if not source.head().startswith(ZIP):
        return errors
    with zipfile.ZipFile(source.path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return errors
        with archive.open(_sheet_part(archive, sheet)) as file:
            block = file.read(BLOCK)
            size = _DIMENSION.search(block)
            # The stated size counts cells that are only formatted, so a large one needs a look.
            vast = not size or (_column_index(size[1]) + 1) * int(size[2]) > 20_000_000
            rows = columns = 0
            while block:
                source.report_progress(0)
                for letters, row, text in _ERROR.findall(block) if b't="e"' in block else ():
                    errors[int(row) - 1][_column_index(letters)] = text.decode(errors="replace")
                if vast and (filled := _FILLED.findall(block)):
                    rows = int(filled[-1][1])
                    columns = max(columns, *map(_column_index, {letters for letters, _ in filled}))
                    check_shape(source.name, rows, columns + 1)
                following = file.read(BLOCK)
                block = following and block[-1000:] + following  # a cell may lie across the cut
    return errors


def _sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    entry = {e.get("name"): e for e in book.iterfind(".//{*}sheet")}[sheet]
    target = targets[next(value for key, value in entry.items() if key.endswith("}id"))]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_index(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
