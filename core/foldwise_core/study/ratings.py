"""The labels that several raters gave to the same items, from a wide or a long table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import group_similar_labels, to_known_labels, to_labels
from foldwise_core.errors import UserError
from foldwise_core.recipe import RaterColumns
from foldwise_core.study.amounts import are_amounts
from foldwise_core.wording import join_words, pluralise, quote

MOST_LABELS = 200
MOST_CELLS = 50_000_000  # items times raters


@dataclass(frozen=True, eq=False)
class Ratings:
    """Only items that somebody rated."""

    raters: tuple[str, ...]
    labels: tuple[str, ...]
    codes: np.ndarray  # items by raters: a place in `labels`, or -1 for a gap
    rows: np.ndarray  # each item's first row in the table
    merged: tuple[tuple[str, ...], ...]  # spellings that were taken for one label; it comes first
    unplaced: int = 0  # long table: ratings that name no item or no rater
    amounts: np.ndarray | None = None  # each label's value, where they are marks or measurements


def read_ratings(
    table: Table, usable: np.ndarray, layout: RaterColumns, as_written: Sequence[str] = ()
) -> Ratings:
    merge = set(as_written).isdisjoint(layout.columns)
    if layout.is_long:
        return _read_long(table, np.flatnonzero(usable), layout, merge)
    if len(layout.raters) < 2:
        raise UserError("Choose at least two raters, each with a column of labels.")
    rows = np.flatnonzero(usable)
    _check_size(len(rows), len(layout.raters))
    labels, codes, merged = encode_labels(
        [to_known_labels(table[n]) for n in layout.raters], rows, merge
    )
    ratings = Ratings(layout.raters, labels, codes.astype(np.int32), rows, merged)
    return _finished(ratings, [table[name] for name in layout.raters])


def _read_long(table: Table, rows: np.ndarray, layout: RaterColumns, merge: bool) -> Ratings:
    if len(set(filter(None, layout.columns))) < 3:
        raise UserError("Choose three different columns: the item, its rater, and the label.")
    item, rater, label = (table[str(name)] for name in layout.columns)
    labels, given, merged = encode_labels([to_known_labels(label)], rows, merge)
    rows, given = rows[given[:, 0] >= 0], given[given[:, 0] >= 0]
    raters, by, _ = encode_labels([to_labels(rater)], rows, merge)
    cells = pd.DataFrame(
        {
            "row": rows,
            "item": to_known_labels(item).array.codes[rows],
            "by": by[:, 0],
            "as": given[:, 0],
        }
    )
    placed = cells[(cells["item"] >= 0) & (cells["by"] >= 0)]
    unplaced, placed = len(cells) - len(placed), placed.drop_duplicates(["item", "by", "as"])
    if len(again := placed[placed.duplicated(["item", "by"])]):
        row, _, who, _ = again.iloc[0]
        raise UserError(
            f"In row {row + 1:,}, {quote(raters[who])} gives {quote(to_labels(item).iloc[row])} a "
            f"second, different label. Keep one label for each item and rater, or check that "
            f"{quote(item.name)} names the item."
        )
    items, distinct = pd.factorize(placed["item"])
    _check_size(len(distinct), len(raters))
    codes = np.full((len(distinct), len(raters)), -1, np.int32)
    codes[items, placed["by"]] = placed["as"]
    first_rows = placed["row"].to_numpy()[np.unique(items, return_index=True)[1]]
    return _finished(Ratings(raters, labels, codes, first_rows, merged, unplaced), [label])


def encode_labels(
    columns: Sequence[pd.Series], rows: np.ndarray, merge: bool
) -> tuple[tuple[str, ...], np.ndarray, tuple[tuple[str, ...], ...]]:
    """The columns' values, their codes by row, and the spellings that became the commonest one."""
    cells = [column.iloc[rows].cat.remove_unused_categories() for column in columns]
    uses = sum((Counter(each.value_counts().to_dict()) for each in cells), Counter())
    merged = tuple(
        map(tuple, group_similar_labels(name for name, _ in uses.most_common() if merge))
    )
    spelling = {name: name for name in uses} | {n: group[0] for group in merged for n in group}
    names = tuple(sorted(set(spelling.values()), key=_natural))
    place = {name: index for index, name in enumerate(names)}
    codes = [
        np.array([*(place[spelling[name]] for name in each.cat.categories), -1])[each.cat.codes]
        for each in cells
    ]
    return names, np.column_stack(codes), merged


def _natural(name: str) -> tuple[int, str]:
    return (len(name) if name.isdecimal() else 99), name.casefold()


def _finished(ratings: Ratings, columns: Sequence[Column]) -> Ratings:
    if all(column.values.dtype == float or column.kind == "empty" for column in columns):
        ratings = _as_amounts(ratings) or ratings
    if ratings.amounts is None:
        _check_labels(columns, ratings.labels)
    rated = (ratings.codes >= 0).any(axis=1)
    return _checked(replace(ratings, codes=ratings.codes[rated], rows=ratings.rows[rated]))


def _as_amounts(ratings: Ratings) -> Ratings | None:
    """A word among amounts is a gap, as reading the file has said."""
    values = pd.to_numeric(np.array(ratings.labels, dtype=object), errors="coerce").astype(float)
    numeric = np.isfinite(values)
    place = np.append(np.where(numeric, numeric.cumsum() - 1, -1), -1).astype(np.int32)
    codes = place[ratings.codes]
    if not are_amounts(values[numeric], codes):
        return None
    return replace(
        ratings,
        labels=tuple(compress(ratings.labels, numeric)),
        codes=codes,
        merged=(),
        amounts=values[numeric],
    )


def _check_labels(columns: Sequence[Column], labels: Sequence[str]) -> None:
    if len(labels) > MOST_LABELS:
        widest = max(columns, key=lambda column: column.values.nunique())
        raise UserError(
            f"The raters use {len(labels):,} different labels, most of all in "
            f"{quote(widest.name)}. Raters are compared on numbers, or on at most {MOST_LABELS} "
            "classes. Choose other columns, or merge labels under Reshape."
        )


def _check_size(items: int, raters: int) -> None:
    if items * raters > MOST_CELLS:
        raise UserError(
            f"{pluralise(items, 'item')} by {pluralise(raters, 'rater')} is past the limit of "
            f"{MOST_CELLS:,} cells. Check the choice of columns, or use fewer rows."
        )


def _checked(ratings: Ratings) -> Ratings:
    given = ratings.codes >= 0
    if not (given.sum(axis=1) > 1).any():
        raise UserError(
            "No item has labels from two raters, so there is nothing to compare. Check the "
            "choice of columns."
        )
    uses = given.sum(axis=0).tolist()
    if idle := [name for name, n in zip(ratings.raters, uses, strict=True) if not n]:
        raise UserError(f"There is no label from {join_words(map(quote, idle))}. Leave it out.")
    return ratings
