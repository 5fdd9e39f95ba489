"""Cells as Arrow strings, which are worked on in bulk and without holding the GIL."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.string_scan import all_differ, are_bare, may_hold

BLANKS = ("", "?")  # missing in a column of any kind
# Missing among numbers or dates, but possibly meant among words. Compared in lower case.
NA_WORDS = (
    *("na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)"),
    *("none", "nil", "missing", "\\n", "."),
)
# Any letter. Arrow compiles a pattern at each call, and takes milliseconds over \pL.
LETTER = r"[A-Za-z\x{c0}-\x{1fff}]"
# What a spreadsheet shows when a formula fails.
ERRORS = r"^(#[^\d\s#][^\s#]{1,12}[!?]|#NV|#N/D|#{3,}|Err:\d{3})$"
# These fill a cell where a number belongs, so they do not make a column one of words.
NON_VALUES = rf"(?i){ERRORS}|^([+\-−]?(inf|infinity|∞)|[$€£]? ?[-–—]+ ?€?|\.\.+)$"

_SPACES = " \0\x1a\t\r\n\v\f\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_MANY = 10_000  # texts; sorting or hashing more would slow the loading of an ID column for no gain


def strings(items: Iterable[str | None]) -> pa.Array:
    return pa.array(list(items), pa.string())


def flags(mask: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(pc.fill_null(mask, False))


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(texts, pattern))


def errors_among(texts: pa.Array) -> np.ndarray:
    return matching(texts, ERRORS) if may_hold(texts, b"#:") else np.zeros(len(texts), bool)


def among(texts: pa.Array, words: Iterable[str]) -> np.ndarray:
    """Whether each text is one of the lower-case words, in any case."""
    known = list(words)
    short = flags(pc.less_equal(pc.binary_length(texts), max(len(w.encode()) for w in known)))
    return flags(pc.is_in(pc.ascii_lower(texts), strings(known))) if short.any() else short


def without(texts: pa.Array, unwanted: np.ndarray) -> pa.Array:
    return pc.if_else(pa.array(unwanted), None, texts) if unwanted.any() else texts


def trimmed(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim(texts, _SPACES)


def blank(texts: pa.Array) -> np.ndarray:
    # What starts with a visible ASCII character is not blank, and need not be trimmed.
    maybe = ~flags(pc.and_(pc.greater_equal(texts, "!"), pc.less(texts, "\x7f")))
    maybe[maybe.copy()] = ~flags(pc.not_equal(trimmed(texts.filter(pa.array(maybe))), ""))
    return maybe


def spread(texts: pa.Array, most: int) -> pa.Array:
    """At most so many, taken evenly from first to last."""
    return (
        texts.take(np.linspace(0, len(texts) - 1, most, dtype=int)) if len(texts) > most else texts
    )


def _joined(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


@dataclass(frozen=True, eq=False)
class TextCells:
    """A column as its distinct texts, so that each is read once however often it occurs."""

    texts: pa.Array
    codes: np.ndarray  # for each row a place in `texts`, or -1 where it is missing

    @staticmethod
    def of(column: pa.Array | pa.ChunkedArray) -> TextCells:
        many = len(column) > _MANY and column.type == pa.string() and not column.null_count
        if many and all_differ(_joined(column[:_MANY])) and all_differ(texts := _joined(column)):
            return TextCells(texts, np.arange(len(texts), dtype=np.int32))
        encoded = _joined(pc.dictionary_encode(column))
        return TextCells(encoded.dictionary, np.asarray(pc.fill_null(encoded.indices, -1)))

    @staticmethod
    def of_series(values: pd.Series) -> TextCells:
        """From a categorical of strings."""
        return TextCells(pa.array(values.cat.categories, pa.string()), values.cat.codes.to_numpy())

    def respelled(self, texts: pa.Array) -> TextCells:
        """With each text replaced. Those that become equal merge, and nulls become missing."""
        if texts.equals(self.texts):
            return self
        merged = TextCells.of(texts)
        return TextCells(merged.texts, self.by_row(merged.codes, -1))

    def cleaned(self) -> TextCells:
        if are_bare(self.texts):
            return self
        texts = trimmed(self.texts)
        if not flags(pc.string_is_ascii(texts)).all():
            texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\u00a0", " ")
        return self.respelled(without(texts, flags(pc.is_in(texts, strings(BLANKS)))))

    def by_row(self, by_text: np.ndarray, missing: object) -> np.ndarray:
        return np.append(by_text, np.array([missing], by_text.dtype)).take(self.codes)

    def counts(self) -> np.ndarray:
        """The number of rows that hold each text."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.texts))

    def series(self) -> pd.Series:
        texts, codes = self.texts, self.codes
        if len(texts) <= _MANY:
            order = np.asarray(pc.sort_indices(texts))
            texts, codes = texts.take(order), self.by_row(np.argsort(order).astype(np.int16), -1)
        names = pd.CategoricalDtype(pd.Index(texts.to_pandas(), dtype="str"))
        return pd.Series(pd.Categorical.from_codes(codes, dtype=names, validate=False))
