"""Rows that take some of their columns from other rows, for permutations and Shapley values."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from foldwise_core.preprocessing.inputs import Inputs


def mix_inputs(own: Inputs, donors: Inputs, taken: np.ndarray) -> Inputs:
    """`taken` says, for each row and input column, whether the donor's value replaces its own."""
    counts = own.counts
    if own.words:
        counts = _words_where(own, ~taken) + _words_where(donors, taken)
    return replace(
        own,
        numbers=np.where(taken.T[own.number_source], donors.numbers, own.numbers),
        codes=np.where(taken.T[own.code_source], donors.codes, own.codes),
        counts=counts,
    )


def differing_columns(first: Inputs, second: Inputs) -> np.ndarray:
    """For each row and input column, whether the two hold different values."""
    differs = np.zeros((len(first.names), len(first)), dtype=bool)
    both_missing = np.isnan(first.numbers) & np.isnan(second.numbers)
    numbers = (first.numbers != second.numbers) & ~both_missing
    for sources, lines in (
        (first.number_source, numbers),
        (first.code_source, first.codes != second.codes),
    ):
        for source, line in zip(sources, lines, strict=True):
            differs[source] |= line
    rows, words = (first.counts != second.counts).nonzero()
    differs[first.word_source[words], rows] = True
    return differs.T


def in_vocabulary_of(inputs: Inputs, known: Inputs) -> Inputs:
    """The same rows with the other's list of words. A word that it lacks is dropped."""
    if not known.words:
        return inputs
    places = {key: i for i, key in enumerate(zip(known.word_source, known.words, strict=True))}
    keys = zip(inputs.word_source, inputs.words, strict=True)
    moved = np.array([places.get(key, -1) for key in keys], dtype=int)
    cells = inputs.counts.tocoo()
    kept = moved[cells.col] >= 0
    counts = sparse.csr_matrix(
        (cells.data[kept], (cells.row[kept], moved[cells.col[kept]])),
        shape=(len(inputs), len(known.words)),
    )
    return replace(inputs, counts=counts, words=known.words, word_source=known.word_source)


def _words_where(inputs: Inputs, wanted: np.ndarray) -> sparse.csr_matrix:
    counts = inputs.counts.copy()
    rows = np.repeat(np.arange(len(inputs)), np.diff(counts.indptr))
    counts.data *= wanted[rows, inputs.word_source[counts.indices]]
    counts.eliminate_zeros()
    return counts
