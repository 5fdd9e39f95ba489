"""A few rows that stand for all, as the background of sampled Shapley values."""

from __future__ import annotations

import numpy as np

from foldwise_core.preprocessing.inputs import Inputs

_QUANTILES = np.arange(1, 8) / 8
_VALUES = 12  # of a category column
_WORDS = 20
_PASSES = 3


def representative_rows(inputs: Inputs, answers: np.ndarray, count: int) -> np.ndarray:
    """Rows whose columns and predictions are distributed like those of all rows.

    From a random draw, each is swapped in turn for the row that most improves the match.
    """
    marks = _marks(inputs, answers)
    marks -= marks.mean(axis=0)
    lengths = (marks**2).sum(axis=1)
    chosen = np.resize(np.random.default_rng(0).permutation(len(marks)), count)
    if len(marks) > count:
        for index in np.tile(np.arange(count), _PASSES):
            others = np.delete(chosen, index)
            mismatch = lengths + 2 * marks @ marks[others].sum(axis=0)
            mismatch[others] = np.inf
            chosen[index] = mismatch.argmin()
    return chosen


def _marks(inputs: Inputs, answers: np.ndarray) -> np.ndarray:
    """A 1 for each quantile that a row lies above, and for each common value and word in it."""
    marks = [np.isnan(inputs.numbers).T]
    for line in (*inputs.numbers, *answers.T):
        if len(known := line[~np.isnan(line)]):
            marks.append(line[:, None] > np.unique(np.quantile(known, _QUANTILES)))
    for codes in inputs.codes:
        marks.append(codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:_VALUES])
    texts = np.bincount(inputs.counts.indices, minlength=len(inputs.words))
    marks.append(inputs.counts[:, np.argsort(-texts, kind="stable")[:_WORDS]].toarray() > 0)
    return np.hstack(marks, dtype=np.float32)
