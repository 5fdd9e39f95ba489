"""A confusion matrix that was typed or pasted."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.errors import UserError
from foldwise_core.external.names import ACTUAL, PREDICTED, name_contains
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.targets import MOST_CLASSES
from foldwise_core.wording import join_words, pluralise, quote

_NUMBER = re.compile(r"[-+]?[\d.,' \u00a0\u202f]*\d[.]?%?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.' \u00a0\u202f]\d{3})+")
_TOTAL = re.compile(r"(grand |row |column )?(totals?|sum)|all|[∑Σσ]", re.I)
_AXIS = re.compile(r"^(actual|true|observed|truth|predicted|pred|prediction)[\s:_.]+(?=\S)", re.I)
_EXAMPLE = "Give one row of counts for each class, such as 50 10 above 5 35."


def matrix_table(
    classes: Sequence[str], counts: Sequence[Sequence[float]] | np.ndarray, actual_in_rows: bool
) -> tuple[Table, Recipe]:
    """A table with a row for each cell of the matrix, and the recipe that judges it."""
    names, size = [str(name).strip() for name in classes], len(classes)
    if not 2 <= size <= MOST_CLASSES:
        raise UserError(f"A confusion matrix needs from 2 to {MOST_CLASSES:,} classes. {_EXAMPLE}")
    if not all(names) or len(set(names)) < size:
        raise UserError(
            f"Give each class its own name. They are now {join_words(map(quote, names))}."
        )
    if len(counts) != size or any(len(row) != size for row in counts):
        raise UserError(f"A matrix of {size} classes needs {size} rows of {size} counts.")
    cells = np.array(counts, dtype=float)
    if len(odd := np.argwhere(~np.isfinite(cells) | (cells < 0) | (np.floor(cells) != cells))):
        row, column = odd[0]
        raise _not_a_count(f"{cells[row, column]:g}", row, column)
    if not cells.any():
        raise UserError("Every count is 0, so there is nothing to judge. Fill in the matrix.")
    cells = cells if actual_in_rows else cells.T
    actual, predicted = (
        pd.Series(pd.Categorical.from_codes(indices.ravel(), names))
        for indices in np.indices(cells.shape)
    )
    columns = (
        Column("actual", "category", actual),
        Column("predicted", "category", predicted),
        Column("count", "number", pd.Series(cells.ravel())),
    )
    recipe = Recipe(
        targets=("actual",), given=(PredictionColumns("model", ("predicted",)),), count="count"
    )
    return Table("Confusion matrix", columns), recipe


def stated_orientation(text: str) -> bool | None:
    """Whether the rows are the actual classes, where the text itself says."""
    if "<-- classified as" in text:
        return True
    found = [
        name_contains(word, ACTUAL)
        for line in text.strip().splitlines()[1:]
        for word in re.findall(r"^\W*(\w+)", line)
        if name_contains(word, (ACTUAL | PREDICTED) - {"true"})
    ]
    corner = re.match(r"\W*(\w+) *[\\/] *(\w+)", text)
    if corner and all(name_contains(word, ACTUAL | PREDICTED) for word in corner.groups()):
        found.append(name_contains(corner[1], ACTUAL))
    return found[-1] if found else None


def parse_matrix(text: str) -> tuple[list[str], list[list[int]]]:
    """The classes and the counts, with rows as they were written and without totals."""
    lines = _without_titles(_cells(text))
    start = next((at for at, cells in enumerate(lines) if _is_body(cells, lines[at + 1 :])), None)
    if start is None:
        raise UserError(f"No rows of counts were found. {_EXAMPLE}")
    header = [cell for cell in lines[start - 1] if cell] if start else []
    body = [cells for cells in lines[start:] if any(map(_NUMBER.fullmatch, cells))]
    firsts = [cells[0] for cells in body]
    numbered = len(set(firsts)) == len(firsts) and set(firsts) <= set(header)
    lead = int(numbered or any(cell and not _NUMBER.fullmatch(cell) for cell in firsts))
    row_names = [_class_name(cell) for cell in firsts] if lead else []
    if len({len(cells) for cells in body}) > 1:
        lengths = join_words((str(len(cells) - lead) for cells in body), 12)
        raise UserError(f"The rows hold {lengths} counts, but all must hold as many. {_EXAMPLE}")
    counts = np.array(
        [[_count(cell, r, c) for c, cell in enumerate(row[lead:])] for r, row in enumerate(body)]
    )
    width = counts.shape[1]
    column_names = [_class_name(cell) for cell in header[-width:]] if len(header) >= width else []
    return _squared(*_without_totals(row_names, column_names, counts))


def _cells(text: str) -> list[list[str]]:
    if "<-- classified as" in text:  # Weka names each row after its counts
        rows = re.findall(r"^([\d ]+)\|\s*\w+ = (.*)$", text, re.M)
        return [[name.strip(), *counts.split()] for counts, name in rows]
    if "[[" in text.replace(" ", "").replace("\n", ""):
        return [re.findall(r"[^\s,]+", row) for row in re.findall(r"\[([^\[\]]*)\]", text)]
    lines = [line for line in text.splitlines() if re.search(r"\w", line)]
    if len(lines) == 1:
        lines = lines[0].split(";")
    # A comma between digits in a spaced row marks thousands.
    spaced = all(re.search(r"\d +\d", line) for line in lines[-2:])
    for mark in "\t|;" if spaced else "\t|;,":
        if lines and mark in lines[-1]:
            trimmed = (line.strip().strip("|") if mark == "|" else line for line in lines)
            rows = [[cell.strip() for cell in row] for row in csv.reader(trimmed, delimiter=mark)]
            width = max(at + 1 for row in rows for at, cell in enumerate(row) if cell)
            return [row[:width] for row in rows]
    # Names may hold spaces where wider gaps part the cells.
    wide = [re.split(r"\s{2,}", line.strip()) for line in lines]
    even = len({len(cells) for cells in wide[-2:]}) == 1 and len(wide[-1]) > 2
    if even and not any(re.search(r"\d \d", cell) for cells in wide[-2:] for cell in cells):
        return wide
    return [_spaced(line) for line in lines]


def _spaced(line: str) -> list[str]:
    cells = re.findall(r"(?:(?:actual|predicted):? (?!\d))?\S+", line, re.I)
    name = next((at for at, cell in enumerate(cells) if _NUMBER.fullmatch(cell)), 0)
    return [" ".join(cells[:name]), *cells[name:]] if name else cells


def _without_titles(lines: list[list[str]]) -> list[list[str]]:
    """Drop the lines and the margin that only name an axis, or are empty."""
    lines = [
        cells for cells in lines if sum(map(bool, cells)) > 1 or any(map(_NUMBER.fullmatch, cells))
    ]
    while lines and all(len(cells) > 2 for cells in lines):
        margin = [cells[0] for cells in lines if cells[0]]
        if len(margin) > 1 or not all(name_contains(cell, ACTUAL | PREDICTED) for cell in margin):
            break
        lines = [cells[1:] for cells in lines]
    return lines


def _is_body(cells: list[str], below: list[list[str]]) -> bool:
    """A row of counts, as against a title or a header, whose names may be numbers too."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    if not numbers or _TOTAL.fullmatch(cells[-1]) or len(cells) < 2:
        return False
    firsts = {next(filter(None, row)) for row in below}
    has_corner = len(numbers) < len(cells) or any(len(row) > len(cells) for row in below)
    return not (has_corner and len(numbers) > 1 and set(numbers) <= firsts)


def _class_name(cell: str) -> str:
    return _AXIS.sub("", cell).strip("\"' ")


def _not_a_count(cell: str, row: int, column: int) -> UserError:
    return UserError(
        f"Row {row + 1}, column {column + 1} of the matrix: {quote(cell)} is not a count. "
        "Give whole numbers of cases from 0 up, not shares or percentages."
    )


def _count(cell: str, row: int, column: int) -> int:
    if _THOUSANDS.fullmatch(cell):
        cell = re.sub(r"\D", "", cell)
    if not re.fullmatch(r"(\d{1,12}(\.0{0,2})?)?", cell):
        raise _not_a_count(cell, row, column)
    return int(float(cell or 0))  # a pivot table leaves 0 blank


def _without_totals(
    rows: list[str], columns: list[str], counts: np.ndarray
) -> tuple[list[str], list[str], np.ndarray]:
    def is_total(names: list[str], lines: np.ndarray, other: np.ndarray, what: str) -> bool:
        adds_up = len(lines) > 2 and bool((lines[:-1].sum(axis=0) == lines[-1]).all())
        if not names:
            both = bool((other[:-1].sum(axis=0) == other[-1]).all())
            return adds_up and (len(lines) > len(other) or both)
        named = bool(_TOTAL.fullmatch(names[-1]))
        if named and not adds_up and names[-1].casefold() != "all":  # ALL is a leukaemia too
            raise UserError(
                f"The {what} called {quote(names[-1])} is not the sum of the others. "
                "Correct the counts, or leave out the totals."
            )
        return named and adds_up

    height = len(counts) - is_total(rows, counts, counts.T, "row")
    width = len(counts.T) - is_total(columns, counts.T, counts, "column")
    return rows[:height], columns[:width], counts[:height, :width]


def _squared(
    rows: list[str], columns: list[str], counts: np.ndarray
) -> tuple[list[str], list[list[int]]]:
    """Columns are tied to rows by name, so they may be in another order, or lack a class."""
    spelt = {name.casefold(): name for name in rows}
    columns = [spelt.get(name.casefold(), name) for name in columns]
    if any(len(set(names)) < len(names) for names in (rows, columns)):
        raise UserError("Two rows or two columns have the same name. Give each class its own.")
    if set(rows) & set(columns):
        classes = list(dict.fromkeys([*rows, *columns]))
        if len(classes) > max(counts.shape):
            raise UserError(
                f"The rows are called {join_words(map(quote, rows))}, but the columns "
                f"{join_words(map(quote, columns))}. Give them the same names."
            )
        square = np.zeros((len(classes), len(classes)), dtype=np.int64)
        square[np.ix_(range(len(rows)), [classes.index(name) for name in columns])] = counts
        return classes, square.tolist()
    height, width = counts.shape
    if height != width or height < 2:
        raise UserError(
            f"The matrix has {pluralise(height, 'row')} and {pluralise(width, 'column')} of "
            f"counts, but needs as many of each, and at least two. {_EXAMPLE}"
        )
    return rows or columns or [f"Class {n + 1}" for n in range(height)], counts.tolist()
