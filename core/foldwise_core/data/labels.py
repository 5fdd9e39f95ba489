"""One spelling for each value, so that equal values are one class."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.cells import NA_WORDS, NON_VALUES, Cells, among, matching, strings, without
from foldwise_core.data.table import Column


def labels(column: Column) -> pd.Series:
    """A categorical of canonical strings, whatever the column's kind."""
    if column.values.dtype == "category":
        return column.values
    cells = spelled(column.values)
    if column.written is not None:
        # A word among numbers is no number, but it is a class of its own.
        written = Cells.of_series(column.written)
        absent = among(written.texts, NA_WORDS) | matching(written.texts, NON_VALUES)
        words = written.respelled(canonical(without(written.texts, absent)))
        stray = (cells.codes < 0) & (words.codes >= 0)
        if stray.any():
            used, places = np.unique(words.codes[stray], return_inverse=True)
            codes = cells.codes.copy()
            codes[stray] = len(cells.texts) + places
            merged = Cells.of(pa.concat_arrays([cells.texts, words.texts.take(used)]))
            cells = Cells(merged.texts, np.append(merged.codes, -1)[codes])
    return cells.series()


def label(text: str) -> str:
    """The canonical spelling of a value that the user typed: " 1.0" is "1"."""
    return str(canonical(strings([text.strip()]))[0].as_py())


def canonical(texts: pa.Array) -> pa.Array:
    """1.0 is 1, and TRUE is true. 01 is a code and stays."""
    if matching(texts, r"(?i)^(true|false|-?\d+\.0+)$").any():
        texts = pc.replace_substring_regex(texts, r"^(-?[1-9]\d*|0)\.0+$", r"\1")
        texts = pc.if_else(among(texts, ("true", "false")), pc.ascii_lower(texts), texts)
    return texts


def spelled(values: pd.Series) -> Cells:
    """Numbers in their shortest exact form, and dates as ISO."""
    codes, distinct = pd.factorize(values.to_numpy())
    if distinct.dtype.kind == "M":
        texts = pc.cast(pa.array(distinct, pa.timestamp("us")), pa.string())
        return Cells(pc.replace_substring_regex(texts, r"( 00:00:00)?\.0+$", ""), codes)
    whole = (distinct % 1 == 0) & (np.abs(distinct) < 2**63)
    integers = pc.cast(pa.array(np.where(whole, distinct, 0).astype(np.int64)), pa.string())
    return Cells(pc.if_else(whole, integers, pc.cast(pa.array(distinct), pa.string())), codes)


def similar_groups(names: Iterable[str]) -> list[list[str]]:
    """Names that differ only by case, width, inner spaces or a closing full stop."""
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        plain = normalize("NFKC", name).casefold()
        groups["".join(plain.split()).removesuffix(".")].append(name)
    return [group for group in groups.values() if len(group) > 1]
