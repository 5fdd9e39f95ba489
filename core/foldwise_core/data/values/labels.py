"""Canonical class labels: one spelling for each value, so that equal values are one class."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.table import Column
from foldwise_core.data.values.cells import (
    NA_WORDS,
    NON_VALUES,
    TextCells,
    is_na_marker,
    is_one_of,
    matches_regex,
    set_null,
)
from foldwise_core.data.values.string_scan import contains_any

_WHOLE = r"^(-?[1-9]\d*|0)\.0+$"
_TRUTHS = ("true", "false")


def to_labels(column: Column) -> pd.Series:
    """A categorical of canonical strings, whatever the column's kind."""
    if column.values.dtype == "category":
        return column.values
    cells = to_text_cells(column.values)
    if column.written is not None:
        # A word among numbers is no number, but it is a class of its own.
        written = TextCells.of_series(column.written)
        absent = is_one_of(written.texts, NA_WORDS) | matches_regex(written.texts, NON_VALUES)
        words = canonical(written.respelled(set_null(written.texts, absent)))
        stray = (cells.codes < 0) & (words.codes >= 0)
        if stray.any():
            used, indices = np.unique(words.codes[stray], return_inverse=True)
            codes = cells.codes.copy()
            codes[stray] = len(cells.texts) + indices
            merged = TextCells.of(pa.concat_arrays([cells.texts, words.texts.take(used)]))
            cells = TextCells(merged.texts, np.append(merged.codes, -1)[codes])
    return cells.series()


def to_known_labels(column: Column) -> pd.Series:
    """As `to_labels`, but NA, NULL and the like are missing."""
    labels = to_labels(column)
    names = labels.cat.categories
    return labels.cat.remove_categories(names[is_na_marker(pa.array(names, pa.string()))])


def match_label(text: str, known: Iterable[str] = ()) -> str:
    """A value that the user typed, as the known classes spell it: " 1.0" is "1"."""
    text = re.sub(_WHOLE, r"\1", text.strip())
    if text.lower() not in _TRUTHS:
        return text
    return next((name for name in known if name.lower() == text.lower()), text)


def canonical(cells: TextCells, like: TextCells | None = None) -> TextCells:
    """1.0 is 1, but 01 is a code. TRUE and true take the commonest spelling, first in `like`."""
    zeroed = contains_any(cells.texts, b".") and matches_regex(cells.texts, _WHOLE).any()
    if not zeroed and not is_one_of(cells.texts, _TRUTHS).any():
        return cells
    texts = pc.replace_substring_regex(cells.texts, _WHOLE, r"\1")
    for truth in _TRUTHS:
        model = like if like and is_one_of(like.texts, [truth]).any() else cells
        commonest = np.argmax(np.where(is_one_of(model.texts, [truth]), model.counts(), -1))
        texts = pc.if_else(is_one_of(texts, [truth]), model.texts[int(commonest)], texts)
    return cells.respelled(texts)


def to_text_cells(values: pd.Series) -> TextCells:
    """Format numbers in their shortest exact form, and dates as ISO."""
    codes, distinct = pd.factorize(values.to_numpy())
    if distinct.dtype.kind == "M":
        texts = pc.cast(pa.array(distinct, pa.timestamp("us")), pa.string())
        return TextCells(pc.replace_substring_regex(texts, r"( 00:00:00)?\.0+$", ""), codes)
    whole = (distinct % 1 == 0) & (np.abs(distinct) < 2**63)
    integers = pc.cast(pa.array(np.where(whole, distinct, 0).astype(np.int64)), pa.string())
    return TextCells(pc.if_else(whole, integers, pc.cast(pa.array(distinct), pa.string())), codes)


def group_similar_labels(names: Iterable[str]) -> list[list[str]]:
    """Names that differ only by case, width, inner spaces or a closing full stop."""
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        plain = normalize("NFKC", name).casefold()
        groups["".join(plain.split()).removesuffix(".")].append(name)
    alike = {plain: group for plain, group in groups.items() if len(group) > 1}
    # Case is the meaning in the genotypes AA, Aa and aa, and in a code of many single letters.
    letters = sum(len(plain) == 1 for plain in alike) > 4
    return [
        group
        for plain, group in alike.items()
        if not (letters and len(plain) == 1) and not _is_genotype(plain, group)
    ]


def _is_genotype(plain: str, group: list[str]) -> bool:
    return len(plain) == 2 and plain[0] == plain[1] and plain.capitalize() in group
