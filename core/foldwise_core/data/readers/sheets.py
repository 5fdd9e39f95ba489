"""What the readers of spreadsheets share: the choice of a sheet, and its cells as a grid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, product
from typing import Protocol, TypeVar

from foldwise_core.data.limits import SPARE_ROWS, check_shape
from foldwise_core.data.readers.grid import Grid, rows_to_columns
from foldwise_core.data.readers.source import Source
from foldwise_core.data.table import ImportOptions
from foldwise_core.data.values.typed_cells import POINT_SUFFIX
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, pluralise, quote, suggest_name

CellIndex = tuple[int, int]  # row and column, from 0
# The error values of the binary Excel formats.
ERROR_TEXTS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_MOST_DESCRIBED = 5_000  # rows in a sheet that describes columns


class SheetSize(Protocol):
    """A sheet's name and extent."""

    @property
    def name(self) -> str: ...
    @property
    def height(self) -> int: ...
    @property
    def width(self) -> int: ...


AnySheet = TypeVar("AnySheet", bound=SheetSize)


@dataclass
class SpecialCells:
    """The cells of a sheet whose values alone would mislead."""

    errors: dict[CellIndex, str] = field(default_factory=dict)
    merged: dict[CellIndex, int] = field(default_factory=dict)  # the last row that each covers
    uncomputed: set[CellIndex] = field(default_factory=set)  # formulas with no saved value

    def merge(self, row: int, column: int, last_row: int) -> None:
        if last_row > row:
            self.merged[row, column] = last_row


def check_sheet_name(source: Source, requested: str | None, names: Sequence[str]) -> None:
    if requested is not None and requested not in names:
        hint = suggest_name(requested, names)
        raise UserError(f"{source.name} has no sheet called {quote(requested)}. {hint}")


def choose_sheet(
    source: Source,
    candidates: Iterable[AnySheet],
    names: Sequence[str],
    rows_of: Callable[[AnySheet], Iterable[list[str]]],
) -> tuple[AnySheet, list[Finding]]:
    """The first sheet that is the size of a table, else the largest; and a notice of the others.

    A sheet that describes the columns of another gives way to that one.
    """
    sheets, unopened = [], (sheet for sheet in candidates if sheet.height)
    for candidate in unopened:
        sheets.append(candidate)
        if len(sheets) > 1 and any(map(_is_table, sheets)):
            break
    if not sheets:
        where = f"Sheet {quote(names[0])} of {source.name}" if len(names) == 1 else source.name
        raise UserError(f"{where} is empty. Choose another sheet or file.")
    # A cover page or a few lines of notes often come before the data.
    sheet = next(filter(_is_table, sheets), max(sheets, key=_size))
    if len(sheets) > 1 and sheet.height <= _MOST_DESCRIBED:
        with suppress(UserError):  # a sheet that cannot be read is no reason to refuse this one
            sheet = _described_sheet(sheet, chain(sheets, unopened), rows_of) or sheet
    check_shape(source.name, sheet.height - SPARE_ROWS, sheet.width)
    if len(sheets) == 1:
        return sheet, []
    others = join_words(quote(name) for name in names if name != sheet.name)
    seen = f"Sheet {quote(sheet.name)} was read. The workbook also has {others}."
    advice = "Choose another sheet in the import options if you need it."
    return sheet, [Finding(code="other_sheets", level="note", seen=seen, advice=advice)]


def _described_sheet(
    sheet: AnySheet, others: Iterable[AnySheet], rows_of: Callable[[AnySheet], Iterable[list[str]]]
) -> AnySheet | None:
    """The larger sheet whose header is listed down a column of this one, a data dictionary."""
    rows = list(rows_of(sheet))
    filled = [cell for row in rows for cell in row if cell]
    if sum(map(_has_letter, filled)) <= len(filled) / 3:
        return None
    lists = [_names(column) for column in islice(zip(*rows, strict=False), 5)]
    for other in (other for other in others if _size(other) > _size(sheet)):
        for header, listed in product(map(_names, islice(rows_of(other), 10)), lists):
            if len(header & listed) >= max(3, len(header) / 2, len(listed) / 4):
                return other
    return None


def _names(cells: Iterable[str]) -> set[str]:
    return {"".join(filter(str.isalnum, cell.casefold())) for cell in cells if _has_letter(cell)}


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell.removesuffix(POINT_SUFFIX)))


def _size(sheet: SheetSize) -> int:
    return sheet.height * sheet.width


def _is_table(sheet: SheetSize) -> bool:
    return sheet.height >= 15 and sheet.width >= 2


def sheet_to_grid(
    source: Source,
    sheet: SheetSize,
    rows: Iterable[list[str]],
    special: SpecialCells,
    first_column: int = 0,
) -> Grid:
    """`rows` start at the sheet's first row, so that row numbers are those that the user sees."""
    findings = []
    if special.merged:
        seen = (
            f"In {pluralise(len(special.merged), 'place')} cells are merged down a column, first "
            f"from row {min(special.merged)[0] + 1:,} of the file. Each of their rows was given "
            "the value."
        )
        findings.append(Finding(code="converted", level="note", seen=seen))
    if special.uncomputed:
        findings.append(_uncomputed_notice(special.uncomputed))
    return Grid(
        columns=rows_to_columns(source, _apply_special(rows, special, first_column), sheet.height),
        options=ImportOptions(sheet=sheet.name),
        findings=tuple(findings),
    )


def _apply_special(
    rows: Iterable[list[str]], special: SpecialCells, first_column: int
) -> Iterator[list[str]]:
    """The rows with their errors written out, and merged cells filled down."""
    replaced: dict[int, dict[int, str]] = defaultdict(dict)
    for (number, column), text in (dict.fromkeys(special.uncomputed, "") | special.errors).items():
        replaced[number][column - first_column] = text
    carried: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(rows):
        for index, text in replaced.get(number, {}).items():
            if 0 <= index < len(row):
                row[index] = text
        for index in range(len(row)) if special.merged else ():
            if last_row := special.merged.get((number, index + first_column)):
                carried[index] = last_row, row[index]
            elif index in carried and number <= carried[index][0]:
                row[index] = carried[index][1]
        yield row


def _uncomputed_notice(cells: set[CellIndex]) -> Finding:
    row, column = min(cells)
    letters, column = "", column + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return Finding(
        code="unreadable_cells",
        level="warning",
        seen=f"The file has no saved value for {pluralise(len(cells), 'formula')}, first in cell "
        f"{letters}{row + 1}. Such cells count as missing.",
        why="A program wrote the file without working its formulas out.",
        advice="Open it in your spreadsheet program, save it, and open it here again.",
    )
