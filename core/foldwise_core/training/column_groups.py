"""Group the input columns that say the same thing, by hierarchical clustering of association."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.thread_limits import single_threaded_import

ALIKE = 0.7  # the mean association from which columns are one group
_ROWS = 3_000
_VALUES = 12  # of a category column; the rarer ones count as one
_ROWS_PER_VALUE = 5
_COLUMNS_AT_ONCE = 2_000


def group_columns(inputs: Inputs) -> np.ndarray:
    """A group number for each input column, from 0. The answers have no part in it."""
    rows = np.random.default_rng(0).permutation(len(inputs))[:_ROWS]
    blocks = encode_columns(inputs.take(rows))
    leaders = np.arange(len(inputs.names))
    usable = np.array([source for source, block in enumerate(blocks) if block.shape[1]], dtype=int)
    for start in range(0, len(usable), _COLUMNS_AT_ONCE):
        sources = usable[start : start + _COLUMNS_AT_ONCE]
        if len(sources) > 1:
            labels = _cluster(association([blocks[source] for source in sources]))
            _, first, member = np.unique(labels, return_index=True, return_inverse=True)
            leaders[sources] = sources[first][member]
    return np.unique(leaders, return_inverse=True)[1]


def encode_columns(inputs: Inputs) -> list[np.ndarray]:
    """Each column as centred orthonormal vectors: ranks, or contrasts of values. Text has none.

    A date counts by its place in time.
    """
    blocks = [np.zeros((len(inputs), 0))] * len(inputs.names)
    for source, codes in zip(inputs.code_source, inputs.codes, strict=True):
        blocks[source] = _contrasts(codes)
    for line in np.flatnonzero(~inputs.is_embedding)[::-1]:
        ranks = pd.Series(inputs.numbers[line]).rank()
        centred = (ranks - ranks.mean()).fillna(0).to_numpy()
        blocks[inputs.number_source[line]] = _orthonormal(centred[:, None])
    return blocks


def association(blocks: list[np.ndarray]) -> np.ndarray:
    """From 0 to 1 for each pair, less what chance gives.

    By the kinds of the two columns it is Spearman's rho, the correlation ratio or Cramér's V.
    """
    widths = np.array([block.shape[1] for block in blocks])
    joined, starts = np.hstack(blocks, dtype=np.float32), np.cumsum(widths) - widths
    shared = np.add.reduceat(np.add.reduceat((joined.T @ joined) ** 2, starts), starts, axis=1)
    most = np.minimum.outer(widths, widths)
    chance = np.outer(widths, widths) / max(len(joined) - 1, 1)
    return np.sqrt(np.clip((shared - chance) / np.maximum(most - chance, 1e-9), 0, 1))


def _contrasts(codes: np.ndarray) -> np.ndarray:
    values, rows = np.unique(codes, return_counts=True)
    order = np.argsort(-rows, kind="stable")[:_VALUES]
    marks = (codes[:, None] == values[order[rows[order] >= _ROWS_PER_VALUE]]).astype(float)
    return _orthonormal(marks - marks.mean(axis=0))


def _orthonormal(centred: np.ndarray) -> np.ndarray:
    vectors, lengths, _ = np.linalg.svd(centred, full_matrices=False)
    return vectors[:, lengths > 1e-6]


def _cluster(alike: np.ndarray) -> np.ndarray:
    with single_threaded_import():
        from scipy.cluster.hierarchy import fcluster, linkage
    distances = 1 - alike[np.triu_indices(len(alike), 1)]
    return fcluster(linkage(distances, "average"), 1 - ALIKE, "distance")
