"""Free text as counts of words, and the vocabulary that training rows choose from them."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# Accents and vowel signs are part of a word, though \w does not match them.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_PLAIN_WORD = re.compile(r"\w+")
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])+|[\U0001f300-\U0001faff]")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")

# A row of unit length is faint beside scaled numbers, and the usual penalties would mute it.
_ROW_LENGTH = 3.0


def tokenize(text: str) -> list[str]:
    """Lower-case words; in a script without spaces, each character and each pair."""
    if text.isascii():
        return _PLAIN_WORD.findall(text.lower())
    text = unicodedata.normalize("NFKC", text).casefold()
    return _WORD.findall(text) + _PAIR.findall(text)


def count_words(texts: Iterable[str]) -> tuple[sparse.csr_matrix, list[str]]:
    """A row for each text. Words are sorted, so that no text changes the order of another's."""
    indices: dict[str, int] = defaultdict(count().__next__)
    found, ends = array("i"), [0]
    for text in texts:
        found.extend(map(indices.__getitem__, tokenize(text)))
        ends.append(len(found))
    words = sorted(indices)
    rank = np.argsort([indices[word] for word in words]).astype(np.int32)
    cells = np.ones(len(found), np.float32), rank[np.asarray(found)], np.asarray(ends)
    counts = sparse.csr_matrix(cells, shape=(len(ends) - 1, len(words)))
    counts.sum_duplicates()
    return counts, words


@dataclass(frozen=True, eq=False)
class Vocabulary:
    kept: np.ndarray  # places among all words
    rarity: np.ndarray | None  # inverse document frequency; None for plain counts

    @classmethod
    def fit(cls, counts: sparse.csr_matrix, most: int, tfidf: bool) -> Vocabulary:
        texts = np.bincount(counts.indices, minlength=counts.shape[1])
        kept = np.sort(np.argsort(-texts, kind="stable")[: min(most, np.count_nonzero(texts))])
        rarity = np.log((1 + counts.shape[0]) / (1 + texts[kept])) + 1
        return cls(kept, rarity.astype(np.float32) if tfidf else None)

    def only(self, wanted: np.ndarray) -> Vocabulary:
        return Vocabulary(self.kept[wanted], None if self.rarity is None else self.rarity[wanted])

    def counted(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return counts[:, self.kept]

    def weighted(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        words = self.counted(counts)
        if self.rarity is not None and words.nnz:
            words.data = (1 + np.log(words.data)) * self.rarity[words.indices]
            row = np.repeat(np.arange(words.shape[0]), np.diff(words.indptr))
            words.data *= _ROW_LENGTH / np.sqrt(np.bincount(row, words.data**2))[row]
        return words
