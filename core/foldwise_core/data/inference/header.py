"""Tell a table's header from its data, and from the titles and notes around it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from foldwise_core.data.cells import BLANKS, NA_WORDS, NON_VALUES, among, matching, strings

Line = list[str]
BLANK, VALUE, WORD = 0, 1, 2
# Roughly a number, a date or a truth value: enough to tell data from names.
_VALUE = (
    r"(?i)^([(+\-−]?\p{Sc}? ?-?[.,]?\d[\d.,'’\p{Zs}:/\-]*(e[+-]?\d+)? ?[%\p{Sc}]?\)?"
    r"|\d[\d/.\-]+[t ][\d:.+\-]+ ?(z|[ap]m)?|\d\d?[ -][a-z]+[ -]\d{2,4}|[a-z]+ \d\d?, \d{4}"
    r"|true|false)$"
)
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt\w*|average|mean)( \w+)?:?"
    r"|合计|合計|итого",
    re.I,
)
_MOST_TITLE_ROWS = 60


def _shapes(rows: list[Line]) -> np.ndarray:
    texts = strings(cell for row in rows for cell in row)
    shapes = np.where(matching(texts, _VALUE), VALUE, WORD)
    shapes[among(texts, (*BLANKS, *NA_WORDS)) | matching(texts, NON_VALUES)] = BLANK
    return shapes.reshape(len(rows), -1)


def _filled(row: Line) -> int:
    return len(row) - row.count("")


@dataclass(frozen=True, eq=False)
class Body:
    """What the rows of data look like."""

    rows: list[Line]
    valued: np.ndarray  # the columns that hold numbers or dates
    filled: float  # the usual number of cells that are not blank

    @staticmethod
    def of(rows: list[Line]) -> Body:
        widest = max(map(_filled, rows))
        full = [row for row in rows if _filled(row) > widest / 2]
        later = full[min(len(full) // 2, 10) :]
        shapes = _shapes(later)
        valued = (shapes == VALUE).sum(axis=0) > 2 * (shapes == WORD).sum(axis=0)
        return Body(rows, valued, median(map(_filled, later)))

    def tally(self, row: Line) -> tuple[int, int]:
        """How many values, and how many words, the row has where values belong."""
        shapes = _shapes([row])[0][self.valued]
        return int((shapes == VALUE).sum()), int((shapes == WORD).sum())

    def echoes(self, row: Line) -> int:
        """How many of the row's words come again in their column, as categories do."""
        others = [other for other in self.rows if other != row]
        if len(self.rows) - len(others) > 3:  # too many copies for a repeated header
            others = self.rows
        places = (place for place in np.flatnonzero(~self.valued) if row[place])
        return sum(any(other[place] == row[place] for other in others) for place in places)

    def is_wide(self, row: Line) -> bool:
        return _filled(row) > self.filled / 2

    def is_names(self, row: Line) -> bool:
        values, words = self.tally(row)
        if words > values:
            return True
        if self.echoes(row):
            return False
        return not values or words > 0 or _is_numbered(row)

    def is_note(self, row: Line) -> bool:
        values, words = self.tally(row)
        if values or self.is_wide(row) or self.echoes(row):
            return False
        return words > 0 or self.filled > 2

    def is_total(self, row: Line) -> bool:
        first = next(cell for cell in row if cell)
        return bool(_TOTAL.fullmatch(first)) and self.tally(row)[0] > 0 and not self.echoes(row)

    def is_units(self, row: Line) -> bool:
        """A second line of the header, or a rule drawn under it."""
        if all(re.fullmatch(r":?[-–—=]+:?|", cell) for cell in row):
            return True
        values, words = self.tally(row)
        bracketed = all(re.fullmatch(r"[(\[].*[)\]]|", cell) for cell in row)
        return not values and words > 0 and (words > 1 or bracketed) and not self.echoes(row)


def _is_numbered(row: Line) -> bool:
    """Columns that are named by years, or 0, 1, 2."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"[0-9]{1,4}", cell)]
    if len(numbers) < max(2, len(row) / 2) or any(b - a != 1 for a, b in pairwise(numbers)):
        return False
    return 1900 <= numbers[0] <= 2100 or (numbers[0] == 0 and len(numbers) > 2)


def find_header(rows: list[Line], after_gap: list[bool], body: Body) -> tuple[int, bool]:
    """Where the table starts among rows that are not blank, and whether that row is a header."""
    top = rows[:_MOST_TITLE_ROWS]
    first = next((place for place, row in enumerate(top) if body.is_wide(row)), 0)
    start, data_rows = first, 0
    # Export details and group names can be as wide as a narrow table, so look on for better names.
    for place in range(first + 1, len(top) - 1):
        row = top[place]
        values, words = body.tally(row)
        if body.is_wide(row) and body.is_names(row) and not body.echoes(row) and row != top[start]:
            named_values = words > values
            more_names = len(set(row) - {""}) > len(set(top[start]) - {""})
            fresh_start = named_values and (after_gap[place] or not body.is_names(top[start]))
            next_to = place == start + 1 or after_gap[place]
            complete = _filled(row) >= max(map(_filled, rows))
            if (fresh_start and complete) or (
                more_names and (named_values or next_to) and complete
            ):
                start, data_rows = place, 0
                continue
        data_rows += _filled(row) >= body.filled
        if data_rows > 5 or (data_rows and body.filled > 2 and values):
            break
    if body.is_names(top[start]):
        return start, True
    # Sparse first rows of data, or a header with few names, are part of the table.
    while start and not after_gap[start] and _continues(top[start - 1], body):
        start -= 1
    if start and not after_gap[start] and _filled(top[start - 1]) >= max(2, body.filled / 2):
        return start - 1, True
    return start, False


def _continues(row: Line, body: Body) -> bool:
    values, words = body.tally(row)
    return not words and (values > 0 or body.echoes(row) > 0)


def count_footer(rows: list[Line], after_gap: list[bool], body: Body) -> int:
    """How many of the last rows are notes or totals."""
    end = len(rows)
    gaps = [place for place, gap in enumerate(after_gap) if gap and place]
    if gaps and not any(body.is_wide(row) or body.echoes(row) for row in rows[gaps[-1] :]):
        end = gaps[-1]
    while end > 1 and (body.is_note(rows[end - 1]) or body.is_total(rows[end - 1])):
        end -= 1
    return len(rows) - end
