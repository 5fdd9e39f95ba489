"""Keep the inputs that are most strongly tied to the answers of the training rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from foldwise_core.preprocessing.encoders import CategoryEncoder, NumericScaler, TargetMatrix
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.text import Vocabulary


def select_features(
    inputs: Inputs,
    targets: TargetMatrix,
    numbers: NumericScaler,
    levels: Sequence[CategoryEncoder],
    vocabulary: Vocabulary,
    most: int,
) -> tuple[NumericScaler, list[CategoryEncoder], Vocabulary]:
    """A column counts as one input, and so does each word of a text column."""
    variance = targets.variance
    per_output = np.divide(1, variance, out=np.zeros_like(variance), where=variance > 0)
    per_output /= max(np.count_nonzero(variance), 1)

    def explained(x: sparse.csr_matrix) -> np.ndarray:
        """Rows times the squared correlation, averaged over outputs."""
        total = np.asarray(x.sum(axis=0)).ravel()
        squares = np.asarray(x.power(2).sum(axis=0)).ravel() - total**2 / len(inputs)
        above = (x.T @ targets.matrix).toarray() - np.outer(total, targets.mean)
        return above**2 @ per_output / np.maximum(squares, 1e-9)

    chi = [explained(sparse.csr_matrix(numbers.scaled(inputs.numbers), dtype=float))]
    for column in levels:
        rows, above = column.totals(inputs.codes, targets)
        chi.append(np.atleast_1d((above**2 @ per_output / np.maximum(rows, 1)).sum()))
    chi.append(explained(vocabulary.weighted(inputs.counts).astype(float)))
    slots = np.array([column.count - 1 for column in levels])
    freedom = np.r_[np.ones(numbers.width), slots, np.ones(len(vocabulary.kept))]
    # The Wilson-Hilferty cube root puts chi-squares of different freedom on one scale, so that a
    # column with many values does not win by chance.
    noise = 2 / (9 * freedom * max(len(variance) - 1, 1))
    strength = (np.cbrt(np.concatenate(chi) / freedom) - 1 + noise) / np.sqrt(noise)

    of_numbers = inputs.number_source[numbers.kept]
    of_levels = inputs.code_source[[column.line for column in levels]]
    of_words = len(inputs.names) + np.arange(len(vocabulary.kept))
    owner = np.r_[of_numbers, of_numbers[numbers.gaps], of_levels, of_words]
    best = list(dict.fromkeys(owner[np.argsort(-strength, kind="stable")].tolist()))[:most]
    return (
        numbers.only(np.isin(of_numbers, best)),
        [column for column, kept in zip(levels, np.isin(of_levels, best), strict=True) if kept],
        vocabulary.only(np.isin(of_words, best)),
    )
