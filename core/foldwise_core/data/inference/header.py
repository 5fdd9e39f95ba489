"""Tell a table's header from its data, and from the titles and notes around it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from foldwise_core.data.inference.summary_labels import STATISTICS
from foldwise_core.data.values.cells import (
    BLANKS,
    NA_WORDS,
    NON_VALUES,
    is_one_of,
    matches_regex,
    strings,
)

RowText = list[str]
BLANK, VALUE, WORD = 0, 1, 2
# Roughly a number, a date or a truth value: enough to tell data from names.
_VALUE = (
    r"(?i)^([(+\-−]?\p{Sc}? ?-?[.,]?\d[\d.,'’\p{Zs}:/\-]*(e[+-]?\d+)? ?[%\p{Sc}]?\)?"
    r"|\d[\d/.\-]+[t ][\d:.+\-]+ ?(z|[ap]m)?|\d\d?[ -][a-z]+[ -]\d{2,4}|[a-z]+ \d\d?, \d{4}"
    r"|\p{Sc} *[-–—]+|[-–—]+ *\p{Sc}|true|false)$"
)
_TOTAL = re.compile(
    rf"(grand |sub)?({STATISTICS['sum']}|gesamt\w*|average|mean)( \w+)?:?", re.IGNORECASE
)
_MAX_TITLE_ROWS = 60


def _cell_types(rows: list[RowText]) -> np.ndarray:
    """BLANK, VALUE or WORD for each cell."""
    texts = strings(cell for row in rows for cell in row)
    types = np.where(matches_regex(texts, _VALUE), VALUE, WORD)
    types[is_one_of(texts, (*BLANKS, *NA_WORDS)) | matches_regex(texts, NON_VALUES)] = BLANK
    return types.reshape(len(rows), -1)


def _count_filled(row: RowText) -> int:
    return len(row) - row.count("")


@dataclass(frozen=True, eq=False)
class BodySample:
    """Sampled rows of a grid, and the column types that its data rows show."""

    rows: list[RowText]
    value_columns: np.ndarray  # the columns that hold numbers or dates
    filled: float  # the usual number of cells that are not blank

    @staticmethod
    def of(rows: list[RowText]) -> BodySample:
        widest = max(map(_count_filled, rows))
        full = [row for row in rows if _count_filled(row) > widest / 2]
        later = full[min(len(full) // 2, 10) :]
        types = _cell_types(later)
        value_columns = (types == VALUE).sum(axis=0) > 2 * (types == WORD).sum(axis=0)
        return BodySample(
            rows=rows, value_columns=value_columns, filled=median(map(_count_filled, later))
        )

    def count_types(self, row: RowText) -> tuple[int, int]:
        """The numbers of values and of words that the row has in the value columns."""
        types = _cell_types([row])[0][self.value_columns]
        return int((types == VALUE).sum()), int((types == WORD).sum())

    def count_repeats(self, row: RowText) -> int:
        """How many of the row's words come again in their column, as categories do."""
        others = [other for other in self.rows if other != row]
        if len(self.rows) - len(others) > 3:  # too many copies for a repeated header
            others = self.rows
        indices = (index for index in np.flatnonzero(~self.value_columns) if row[index])
        return sum(any(other[index] == row[index] for other in others) for index in indices)

    def is_wide(self, row: RowText) -> bool:
        """Whether the row fills more than half the usual number of cells."""
        return _count_filled(row) > self.filled / 2

    def is_header(self, row: RowText) -> bool:
        """Whether the row reads as column names rather than as data."""
        values, words = self.count_types(row)
        if words > values:
            return True
        if self.count_repeats(row):
            return False
        return not values or words > 0 or _is_numbered(row)

    def is_note(self, row: RowText) -> bool:
        """Whether the row is a remark, with no values and few cells."""
        values, words = self.count_types(row)
        if values or self.looks_like_data(row):
            return False
        return words > 0 or self.filled > 2

    def looks_like_data(self, row: RowText) -> bool:
        """Whether the row is wide, repeats a category, or holds an ID like those of other rows."""
        return self.is_wide(row) or self.count_repeats(row) > 0 or self._has_id(row)

    def _has_id(self, row: RowText) -> bool:
        full = [other for other in self.rows if self.is_wide(other)][1:]  # without the header
        for index in (index for index, cell in enumerate(row) if cell):
            cells = [other[index] for other in full if other[index]]
            shape = _id_shape(row[index])
            alike = {cell for cell in cells if _id_shape(cell) == shape}
            if shape[0] <= 3 and len(alike) > len(cells) / 2:
                return True
        return False

    def is_total(self, row: RowText) -> bool:
        """Whether the row is labelled as a total."""
        first = next(cell for cell in row if cell)
        return (
            bool(_TOTAL.fullmatch(first))
            and self.count_types(row)[0] > 0
            and not self.count_repeats(row)
        )

    def is_units(self, row: RowText) -> bool:
        """Whether the row is a line of units, or a rule drawn under the header."""
        if all(re.fullmatch(r":?[-–—=]+:?|", cell) for cell in row):
            return True
        values, words = self.count_types(row)
        bracketed = all(re.fullmatch(r"[(\[].*[)\]]|", cell) for cell in row)
        return not values and words > 0 and (words > 1 or bracketed) and not self.count_repeats(row)


def _id_shape(cell: str) -> tuple[int, str]:
    """The number of words, and the sorts of character: equal for N17 and K0030."""
    if re.fullmatch(r"\S+@\S+", cell):
        return 1, "@"
    sorts = {"9" if each.isdigit() else "a" if each.isalpha() else each for each in cell}
    return len(cell.split()), "".join(sorted(sorts))


def _is_numbered(row: RowText) -> bool:
    """Whether the cells are consecutive years, or count from 0."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"[0-9]{1,4}", cell)]
    if len(numbers) < max(2, len(row) / 2) or any(b - a != 1 for a, b in pairwise(numbers)):
        return False
    return 1900 <= numbers[0] <= 2100 or (numbers[0] == 0 and len(numbers) > 2)


def find_header(rows: list[RowText], after_gap: list[bool], body: BodySample) -> tuple[int, bool]:
    """Where the table starts among rows that are not blank, and whether that row is a header."""
    top = rows[:_MAX_TITLE_ROWS]
    first = next((index for index, row in enumerate(top) if body.is_wide(row)), 0)
    start, data_rows = first, 0
    # Export details and group names can be as wide as a narrow table, so look on for better names.
    for index in range(first + 1, len(top) - 1):
        row = top[index]
        values, words = body.count_types(row)
        if (
            body.is_wide(row)
            and body.is_header(row)
            and not body.count_repeats(row)
            and row != top[start]
        ):
            named_values = words > values
            more_names = len(set(row) - {""}) > len(set(top[start]) - {""})
            fresh_start = named_values and (after_gap[index] or not body.is_header(top[start]))
            next_to = index == start + 1 or after_gap[index]
            complete = _count_filled(row) >= max(map(_count_filled, rows))
            if (fresh_start and complete) or (
                more_names and (named_values or next_to) and complete
            ):
                start, data_rows = index, 0
                continue
        data_rows += _count_filled(row) >= body.filled
        if data_rows > 5 or (data_rows and body.filled > 2 and values):
            break
    if body.is_header(top[start]):
        return start, True
    # Sparse first rows of data, or a header with few names, are part of the table.
    while start and not after_gap[start] and _continues(top[start - 1], body):
        start -= 1
    if start and not after_gap[start] and _count_filled(top[start - 1]) >= max(2, body.filled / 2):
        return start - 1, True
    return start, False


def _continues(row: RowText, body: BodySample) -> bool:
    values, words = body.count_types(row)
    return not words and (values > 0 or body.count_repeats(row) > 0)


def count_footer(rows: list[RowText], after_gap: list[bool], body: BodySample) -> int:
    """How many of the last rows are notes or totals."""
    end = len(rows)
    gaps = [index for index, gap in enumerate(after_gap) if gap and index]
    if gaps and not any(map(body.looks_like_data, rows[gaps[-1] :])):
        end = gaps[-1]
    while end > 1 and (body.is_note(rows[end - 1]) or body.is_total(rows[end - 1])):
        end -= 1
    return len(rows) - end
