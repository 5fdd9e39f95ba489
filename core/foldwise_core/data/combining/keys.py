"""Match the rows of two tables by their ID columns: what every join shares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import (
    TextCells,
    is_na_marker,
    is_one_of,
    matches_regex,
    set_null,
)
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, pluralise, quote


@dataclass(frozen=True, eq=False)
class KeyCodes:
    """A whole number for each row of two tables: equal where the IDs are, and -1 for no ID."""

    left: np.ndarray
    right: np.ndarray
    respelled: tuple[str, str] | None = None  # an ID that the tables write differently

    @cached_property
    def left_found(self) -> np.ndarray:
        return (self.left >= 0) & np.isin(self.left, self.right)

    @cached_property
    def right_found(self) -> np.ndarray:
        return (self.right >= 0) & np.isin(self.right, self.left)

    def partners(self, right_rows: np.ndarray) -> np.ndarray:
        """For each left row, which of these right rows has its ID, or -1. No ID may repeat."""
        by_code = np.full(max(self.left.max(), self.right.max()) + 2, -1)
        by_code[self.right[right_rows]] = right_rows
        return by_code[self.left]


def encode_keys(left: Sequence[Column], right: Sequence[Column]) -> KeyCodes:
    """Capitals and leading zeros are ignored where that matches more rows and merges no IDs."""
    first, *others = (_encode_key(*pair) for pair in zip(left, right, strict=True))
    codes, respelled = np.r_[first.left, first.right], first.respelled
    for key in others:
        more = np.r_[key.left, key.right]
        blank = (codes < 0) | (more < 0)
        codes = np.where(blank, -1, pd.factorize(codes * (more.max() + 1) + more)[0])
        respelled = respelled or key.respelled
    return KeyCodes(
        left=codes[: len(first.left)], right=codes[len(first.left) :], respelled=respelled
    )


def plain_ids(texts: pa.Array) -> pa.Array:
    """IDs as a spreadsheet leaves them: it turns 007 into 7."""
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"^0+(\d)", r"\1")


def _id_cells(left: Column, right: Column) -> list[TextCells]:
    """NA and NULL are no IDs, except for NA among codes like it, such as EMEA or NL."""
    cells = [TextCells.of_series(to_labels(column)) for column in (left, right)]
    texts = pa.concat_arrays([each.texts for each in cells])
    absent = is_na_marker(texts)
    if "id" in (left.kind, right.kind):
        absent |= is_one_of(texts, ["none", "missing"])
    if not absent.any():
        return cells
    if not absent.all() and matches_regex(texts.filter(~absent), r"^[A-Z]{2,5}$").all():
        absent &= ~matches_regex(texts, "^NA$")
    masks = np.split(absent, [len(cells[0].texts)])
    return [c.respelled(set_null(c.texts, mask)) for c, mask in zip(cells, masks, strict=True)]


def _encode_key(left: Column, right: Column) -> KeyCodes:
    if left.values.dtype == right.values.dtype == float and left.written is right.written is None:
        codes = pd.factorize(np.r_[left.values, right.values])[0]
        return KeyCodes(left=codes[: len(left.values)], right=codes[len(left.values) :])
    mine, theirs = _id_cells(left, right)

    def by_texts(ours: pa.Array, others: pa.Array) -> KeyCodes:
        places = pc.index_in(ours, others).fill_null(-1).to_numpy().astype(np.int64)
        places = np.where(places < 0, len(others) + np.arange(len(ours)), places)
        return KeyCodes(left=mine.by_row(places, -1), right=theirs.codes.astype(np.int64))

    exact = by_texts(mine.texts, theirs.texts)
    found = exact.left_found
    if found.all():
        return exact
    plain = plain_ids(mine.texts), plain_ids(theirs.texts)
    loose = by_texts(*plain)
    gained = np.flatnonzero(loose.left_found & ~found)
    if not len(gained) or not all(len(pc.unique(texts)) == len(texts) for texts in plain):
        return exact
    row = gained[0]
    example = mine.texts[mine.codes[row]].as_py(), theirs.texts[loose.left[row]].as_py()
    return KeyCodes(left=loose.left, right=loose.right, respelled=example)


def require_shared_id(
    keys: KeyCodes, left: Table, left_on: Sequence[str], right: Table, right_on: Sequence[str]
) -> None:
    """Raise UserError if no ID is in both tables."""
    if keys.left_found.any():
        return
    first, second = (
        f"{join_words(map(quote, on))} of {table.name} holds {list_ids(table, on, codes)}"
        for table, on, codes in ((left, left_on, keys.left), (right, right_on, keys.right))
    )
    raise UserError(
        f"No ID is in both files: {first}, and {second}. "
        "Choose the columns that identify the same rows."
    )


def find_repeats(table: Table, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the exact copies of an earlier row, and of rows whose ID has rows that differ."""
    copies = np.zeros(len(table), dtype=bool)
    rows = np.flatnonzero((codes >= 0) & pd.Series(codes).duplicated(keep=False).to_numpy())
    if len(rows):
        frame = pd.DataFrame({column.name: column.values for column in table.columns}, copy=False)
        copies[rows] = pd.util.hash_pandas_object(frame.iloc[rows], index=False).duplicated()
    distinct = pd.Series(codes[rows[~copies[rows]]])
    return copies, np.isin(codes, distinct[distinct.duplicated()])


def take_rows(column: Column, rows: np.ndarray, name: str) -> Column:
    """The column's cells in these rows, and a missing cell for -1."""

    def taken(values: pd.Series) -> pd.Series:
        return pd.Series(values.array.take(rows, allow_fill=True))

    written = None if column.written is None else taken(column.written)
    return Column(name, column.kind, taken(column.values), written)


def list_ids(
    table: Table,
    on: Sequence[str],
    codes: np.ndarray,
    which: np.ndarray | None = None,
    most: int = 3,
) -> str:
    """The first few different IDs among the rows of a mask, and how many more there are."""
    rows = np.flatnonzero(codes >= 0 if which is None else which & (codes >= 0))
    rows = rows[~pd.Series(codes[rows]).duplicated().to_numpy()]
    parts = (to_labels(table[name].at(rows[:most])).tolist() for name in on)
    ids = [quote(", ".join(cells)) for cells in zip(*parts, strict=True)]
    more = [f"{len(rows) - most:,} more"] if len(rows) > most else []
    return join_words([*ids, *more], most + 1) or "nothing"


def unmatched_finding(
    table: Table, on: Sequence[str], codes: np.ndarray, found: np.ndarray, other: str, most: int
) -> Finding:
    """A note on the rows of `table` that have no partner in the file `other`."""
    blank, lost = int((codes < 0).sum()), int((~found).sum())
    no_id = f", {blank:,} with no ID" if blank else ""
    ids = list_ids(table, on, codes, ~found, most)
    return Finding(
        code="unmatched_ids",
        level="note",
        seen=f"{other} has no match for {pluralise(lost, 'row')} of {table.name}{no_id}.",
        examples=f"Unmatched: {ids}." if blank < lost else "",
    )
