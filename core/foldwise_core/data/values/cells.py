"""Cells as Arrow strings, which are worked on in bulk and without holding the GIL."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.values.string_scan import all_distinct, all_visible_ascii, contains_any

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
NON_VALUES = rf"(?i){ERRORS}|^([+\-−]?(inf|infinity|∞)|[-–—]+|\.\.+)$"

_SPACES = " \0\x1a\t\r\n\v\f\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
_MAX_SORTED = (
    10_000  # texts; sorting or hashing more would slow the loading of an ID column for no gain
)


def strings(items: Iterable[str | None]) -> pa.Array:
    """An Arrow string array."""
    return pa.array(list(items), pa.string())


def to_mask(mask: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """An Arrow boolean array as a NumPy mask, in which null is False."""
    return np.asarray(pc.fill_null(mask, False))


def matches_regex(texts: pa.Array, pattern: str) -> np.ndarray:
    """Mask of the texts that contain a match of the RE2 pattern."""
    return to_mask(pc.match_substring_regex(texts, pattern))


def is_error(texts: pa.Array) -> np.ndarray:
    """Mask of the texts that are spreadsheet errors, such as #DIV/0!."""
    return (
        matches_regex(texts, ERRORS) if contains_any(texts, b"#:") else np.zeros(len(texts), bool)
    )


def is_one_of(texts: pa.Array, words: Iterable[str]) -> np.ndarray:
    """Whether each text is one of the lower-case words, in any case."""
    known = list(words)
    short = to_mask(pc.less_equal(pc.binary_length(texts), max(len(w.encode()) for w in known)))
    return to_mask(pc.is_in(pc.ascii_lower(texts), strings(known))) if short.any() else short


def is_na_marker(texts: pa.Array) -> np.ndarray:
    """Mask of what programs write for no value, such as NULL. None is a grade, and Nan a name."""
    markers = is_one_of(texts, set(NA_WORDS) - {"none", "nil", "missing"})
    return markers & ~matches_regex(texts, r"^Na[nt]?$") if markers.any() else markers


def set_null(texts: pa.Array, unwanted: np.ndarray) -> pa.Array:
    """The texts, with null wherever the mask is true."""
    return pc.if_else(pa.array(unwanted), None, texts) if unwanted.any() else texts


def trim(texts: pa.Array) -> pa.Array:
    """The texts without surrounding spaces and invisible characters."""
    return pc.utf8_trim(texts, _SPACES)


def is_blank(texts: pa.Array) -> np.ndarray:
    """Mask of the texts that are null or hold only spaces."""
    # What starts with a visible ASCII character is not blank, and need not be trimmed.
    maybe = ~to_mask(pc.and_(pc.greater_equal(texts, "!"), pc.less(texts, "\x7f")))
    maybe[maybe.copy()] = ~to_mask(pc.not_equal(trim(texts.filter(pa.array(maybe))), ""))
    return maybe


def sample_evenly(texts: pa.Array, size: int) -> pa.Array:
    """At most `size` texts, evenly spaced from first to last."""
    return (
        texts.take(np.linspace(0, len(texts) - 1, size, dtype=int)) if len(texts) > size else texts
    )


def _combine_chunks(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


@dataclass(frozen=True, eq=False)
class TextCells:
    """A dictionary-encoded column: distinct texts and row codes, so each text is parsed once."""

    texts: pa.Array
    codes: np.ndarray  # for each row an index into `texts`, or -1 where it is missing

    @staticmethod
    def of(column: pa.Array | pa.ChunkedArray) -> TextCells:
        """Dictionary-encode an Arrow column of strings."""
        many = len(column) > _MAX_SORTED and column.type == pa.string() and not column.null_count
        if (
            many
            and all_distinct(_combine_chunks(column[:_MAX_SORTED]))
            and all_distinct(texts := _combine_chunks(column))
        ):
            return TextCells(texts, np.arange(len(texts), dtype=np.int32))
        encoded = _combine_chunks(pc.dictionary_encode(column))
        return TextCells(encoded.dictionary, np.asarray(pc.fill_null(encoded.indices, -1)))

    @staticmethod
    def of_series(values: pd.Series) -> TextCells:
        """Wrap a pandas categorical of strings."""
        return TextCells(pa.array(values.cat.categories, pa.string()), values.cat.codes.to_numpy())

    def respelled(self, texts: pa.Array) -> TextCells:
        """Replace the distinct texts. Those that become equal merge, and nulls become missing."""
        if texts.equals(self.texts):
            return self
        merged = TextCells.of(texts)
        return TextCells(merged.texts, self.by_row(merged.codes, -1))

    def normalise(self) -> TextCells:
        """Trim the texts, put them in Unicode NFC, and make blanks missing."""
        if all_visible_ascii(self.texts):
            return self
        texts = trim(self.texts)
        if not to_mask(pc.string_is_ascii(texts)).all():
            texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\u00a0", " ")
        return self.respelled(set_null(texts, to_mask(pc.is_in(texts, strings(BLANKS)))))

    def by_row(self, by_text: np.ndarray, missing: object) -> np.ndarray:
        """Expand one value for each distinct text into one for each row."""
        return np.append(by_text, np.array([missing], by_text.dtype)).take(self.codes)

    def counts(self) -> np.ndarray:
        """The number of rows that hold each text."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.texts))

    def series(self) -> pd.Series:
        """The column as a pandas categorical, with sorted categories unless there are very many."""
        texts, codes = self.texts, self.codes
        if len(texts) <= _MAX_SORTED:
            order = np.asarray(pc.sort_indices(texts))
            texts, codes = texts.take(order), self.by_row(np.argsort(order).astype(np.int16), -1)
        names = pd.CategoricalDtype(pd.Index(texts.to_pandas(), dtype="str"))
        return pd.Series(pd.Categorical.from_codes(codes, dtype=names, validate=False))
