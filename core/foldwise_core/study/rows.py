"""What ties rows together: subjects, time, folds and copies."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.study.targets import natural_order
from foldwise_core.wording import quote

_LAST_PART = re.compile(r"(?<=.)[-_./ :#][^-_./ :#]*$")


def encode_subjects(column: Column, stem: bool = False) -> np.ndarray:
    """A number for each subject. With `stem`, S01_3 belongs to S01. A blank stands alone."""
    values = to_labels(column)
    codes = values.cat.codes.to_numpy().astype(np.intp)
    if stem:
        names = [_LAST_PART.sub("", name) for name in values.cat.categories.tolist()]
        codes = np.append(pd.factorize(np.array(names, dtype=object))[0], -1)[codes]
    blank = codes < 0
    codes[blank] = -1 - np.arange(blank.sum())
    # Numbered by first appearance, so that they do not depend on how categories are stored.
    return pd.factorize(codes)[0]


def rank_values(column: Column) -> np.ndarray:
    """Each value's place in natural order, and -1 where it is missing."""
    if column.values.dtype != "category":
        return pd.factorize(column.values, sort=True)[0]
    names = sorted(column.values.dropna().unique(), key=natural_order)
    indices = pd.Index(names).get_indexer(column.values.cat.categories)
    return np.append(indices, -1)[column.values.cat.codes]


def rank_times(column: Column) -> np.ndarray:
    if column.kind in ("category", "text") and not any(
        character.isdigit() for name in column.values.cat.categories[:50] for character in name
    ):
        raise UserError(
            f"Column {quote(column.name)} holds words, so it cannot put the rows in time order. "
            "Choose a column of dates or numbers."
        )
    return rank_values(column)


def hash_rows(table: Table, names: Sequence[str]) -> np.ndarray:
    """A 64-bit hash for each row, equal where the named columns are equal."""
    frame = pd.DataFrame({name: table[name].values for name in dict.fromkeys(names)}, copy=False)
    return pd.util.hash_pandas_object(frame, index=False).to_numpy()


def parse_numbers(column: Column, holds: str) -> np.ndarray:
    """NaN where a cell is missing or infinite. Refuses a column of words."""
    values = convert_kind(column, "number").values.to_numpy(dtype=float)
    finite = np.isfinite(values)
    unread = column.values[~finite].dropna()
    if len(unread) > finite.sum():
        raise UserError(
            f"Column {quote(column.name)} holds values such as {quote(unread.iloc[0])}, but "
            f"{holds} must be numbers. Choose another column."
        )
    return np.where(finite, values, np.nan)
