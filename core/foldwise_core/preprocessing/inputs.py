"""Input columns as plain arrays. Each row is read on its own, so nothing here is fitted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from foldwise_core.data.table import Column
from foldwise_core.errors import Cancelled
from foldwise_core.preprocessing.sentences.embedding import OnEncoded, embed_columns
from foldwise_core.preprocessing.text import count_words
from foldwise_core.recipe import TextModel

_LARGEST = 1e100  # its square still fits in a float


@dataclass(frozen=True, eq=False)
class Inputs:
    """`numbers` and `codes` have one line for each input. A `*_source` is an index into `names`."""

    names: tuple[str, ...]
    numbers: np.ndarray  # NaN where missing
    codes: np.ndarray  # 0 where missing, then the values in sorted order
    counts: sparse.csr_matrix  # a row for each row and a column for each word
    words: Sequence[str]
    number_source: np.ndarray
    code_source: np.ndarray
    word_source: np.ndarray
    is_embedding: np.ndarray  # by line of `numbers`

    def __len__(self) -> int:
        return self.counts.shape[0]

    def take(self, rows: np.ndarray) -> Inputs:
        return replace(
            self,
            numbers=self.numbers.take(rows, axis=1),
            codes=self.codes.take(rows, axis=1),
            counts=self.counts[rows] if self.words else sparse.csr_matrix((len(rows), 0)),
        )


def read_inputs(
    columns: Sequence[Column],
    rows: np.ndarray,
    stopped: Callable[[], bool] = bool,
    text_model: TextModel | None = None,
    report: OnEncoded | None = None,
) -> Inputs:
    numbers: list[tuple[int, np.ndarray]] = []
    codes: list[tuple[int, np.ndarray]] = []
    counts = [sparse.csr_matrix((len(rows), 0), dtype=np.float32)]
    words: list[str] = []
    word_source: list[int] = []
    for source, column in enumerate(columns):
        if stopped():
            raise Cancelled
        if column.kind == "date":
            trend, cycles = _calendar(pd.DatetimeIndex(column.values.to_numpy()[rows]))
            numbers += [(source, line) for line in trend]
            codes += [(source, line) for line in cycles]
        elif column.kind == "text":
            cells, used = pd.factorize(column.values.array.codes[rows])
            found, its_words = count_words(_texts(column, used, stopped))
            counts.append(found[cells])
            words += its_words
            word_source += [source] * len(its_words)
        elif isinstance(column.values.dtype, pd.CategoricalDtype):
            values = column.values.array
            rank = np.append(np.argsort(values.categories.argsort()) + 1, 0).astype(np.int32)
            codes.append((source, rank[values.codes[rows]]))
        else:
            line = column.values.to_numpy(dtype=float)[rows]
            line[np.isinf(line)] = np.nan
            numbers.append((source, line.clip(-_LARGEST, _LARGEST, out=line)))
    plain = len(numbers)
    texts = [source for source, column in enumerate(columns) if column.kind == "text"]
    if text_model and texts:
        blocks = embed_columns([columns[s] for s in texts], rows, text_model, stopped, report)
        numbers += [(s, line) for s, block in zip(texts, blocks, strict=True) for line in block]
    return Inputs(
        tuple(column.name for column in columns),
        np.array([line for _, line in numbers], dtype=float).reshape(-1, len(rows)),
        np.array([line for _, line in codes], dtype=np.int32).reshape(-1, len(rows)),
        sparse.hstack(counts, format="csr"),
        words,
        np.array([source for source, _ in numbers], dtype=int),
        np.array([source for source, _ in codes], dtype=int),
        np.array(word_source, dtype=int),
        np.arange(len(numbers)) >= plain,
    )


def _texts(column: Column, codes: np.ndarray, stopped: Callable[[], bool]) -> Iterator[str]:
    texts = [*column.values.cat.categories.tolist(), ""]
    for code in codes.tolist():
        if stopped():
            raise Cancelled
        yield texts[code]


def _calendar(dates: pd.DatetimeIndex) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The date itself and its day of the month; then its month, weekday and hour as categories."""
    days = (dates - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    cycles = (dates.month, dates.day_of_week + 1, dates.hour + 1)
    return (
        [np.asarray(days, dtype=float), np.asarray(dates.day, dtype=float)],
        [np.nan_to_num(np.asarray(cycle, dtype=float)).astype(np.int32) for cycle in cycles],
    )
