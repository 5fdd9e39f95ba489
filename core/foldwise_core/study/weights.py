"""What each row stands for: a count of cases, or a sampling weight."""

from __future__ import annotations

import re

import numpy as np

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column
from foldwise_core.errors import UserError
from foldwise_core.study.rows import parse_numbers
from foldwise_core.wording import quote

MOST_CASES = 10**12
_MOST_REPEATED = 100_000  # rows
WEIGHT_WORD = r"(weights?|wgts?|wght|wts?)"
_SAMPLING = (
    r"(sample|sampling|samp|survey|svy|design|poststrat(ification)?|raking|raked|expansion|"
    r"grossing(up)?|(inverse)?probability|ipw|nonresponse)"
)
_NAMED = re.compile(
    rf"(final|person|household)?({_SAMPLING}{WEIGHT_WORD}|{WEIGHT_WORD}{_SAMPLING})(final)?|"
    r"pweight|ipw|perwt|hhwt|wt(mec|int)yr"
)


def read_counts(column: Column, used: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """NaN where one is missing. `numbers` holds each row's number, as the user counts them."""
    counts = _of_own_rows(column, "counts", numbers)
    odd = (counts < 0) | (counts % 1 > 0) | (counts > MOST_CASES)
    wanted = "a number of cases. Counts must be whole numbers from 0 to a trillion, not shares"
    refuse_odd(column, counts, used & odd, numbers, f"{wanted} or weights")
    if not (counts[used] > 0).any():
        raise UserError(
            f"No row has a count above 0 in {quote(column.name)}, so there is nothing to judge."
        )
    return counts


def read_weights(column: Column, used: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """As `read_counts`, on a scale where the largest is 1."""
    weights = _of_own_rows(column, "sampling weights", numbers)
    wanted = "a sampling weight, which says how much a row stands for and cannot be negative"
    refuse_odd(column, weights, used & (weights < 0), numbers, wanted)
    if not (weights[used] > 0).any():
        raise UserError(
            f"No row has a weight above 0 in {quote(column.name)}. Choose another column."
        )
    return weights / np.nanmax(weights[used])


def _of_own_rows(column: Column, holds: str, numbers: np.ndarray) -> np.ndarray:
    """The rows of a test file that has none of its own count once each."""
    values = parse_numbers(column, holds)
    second = np.cumsum(np.diff(numbers, prepend=1) < 0) > 0
    if second.any() and np.isnan(values[second]).all():
        known = values[values > 0]
        values[second] = 1 if holds == "counts" or not len(known) else known.mean()
    return values


def refuse_odd(
    column: Column, values: np.ndarray, odd: np.ndarray, numbers: np.ndarray, wanted: str
) -> None:
    if odd.any():
        raise UserError(
            f"Column {quote(column.name)}, row {numbers[odd][0]:,}: {values[odd][0]:g} is not "
            f"{wanted}. Correct it, or choose another column."
        )


def repeat_counted(counts: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row for each case, so that folds part them: the row that each is of, and its count.

    Too many cases are dealt into as many pieces for each row as there is room for.
    """
    cases = np.where(used & (counts > 0), counts, 1).astype(np.int64)
    most = _MOST_REPEATED if cases.sum() <= _MOST_REPEATED else _MOST_REPEATED // len(cases)
    pieces = np.minimum(cases, max(most, 1))
    sources = np.repeat(np.arange(len(cases)), pieces)
    piece = np.arange(len(sources)) - (np.cumsum(pieces) - pieces)[sources]
    each = (cases // pieces)[sources] + (piece < (cases % pieces)[sources])
    return sources, np.where(counts[sources] > 0, each, counts[sources])


def named_as_weight(name: str) -> bool:
    """A body or a parcel has a weight too, so the rest of the name must say which kind."""
    return bool(_NAMED.fullmatch("".join(name_words(name))))
