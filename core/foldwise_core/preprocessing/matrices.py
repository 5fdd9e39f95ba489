"""The shapes in which prepared inputs reach a model."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class SplitMatrix:
    """Inputs by kind, for a model that treats each kind in its own way."""

    numbers: np.ndarray  # scaled, NaN where missing
    values: sparse.csr_matrix  # a 1 for each category value that the row has
    choices: np.ndarray  # for each column of `values`: how many values its input has
    counts: sparse.csr_matrix  # words

    def __getitem__(self, rows: np.ndarray) -> SplitMatrix:
        return SplitMatrix(self.numbers[rows], self.values[rows], self.choices, self.counts[rows])

    @property
    def shape(self) -> tuple[int, int]:
        blocks = (self.numbers, self.values, self.counts)
        return len(self.numbers), sum(block.shape[1] for block in blocks)


def hstack_blocks(*blocks: Any) -> Any:
    """Sparse if any block that has columns is."""
    filled = [block for block in blocks if block.shape[1]]
    if not filled:
        return np.zeros((blocks[0].shape[0], 0), np.float32)
    if any(sparse.issparse(block) for block in filled):
        return sparse.hstack([_as_sparse(b) for b in filled], "csr", dtype=np.float32)
    return filled[0] if len(filled) == 1 else np.hstack(filled, dtype=np.float32)


def _as_sparse(block: Any) -> sparse.csr_matrix:
    """SciPy would go by way of coordinates, which take far more memory than the block."""
    if sparse.issparse(block):
        return sparse.csr_matrix(block)
    filled = block != 0
    columns = np.broadcast_to(np.arange(block.shape[1], dtype=np.int32), block.shape)[filled]
    ends = np.r_[0, np.cumsum(filled.sum(axis=1))]
    return sparse.csr_matrix((block[filled], columns, ends), shape=block.shape)


def one_hot(indices: np.ndarray, heights: np.ndarray, width: int) -> sparse.csr_matrix:
    """`places` holds, for each input and row, the column to mark, or -1."""
    wanted = indices.T >= 0
    cells = np.broadcast_to(heights.astype(np.float32), wanted.shape)[wanted]
    ends = np.r_[0, np.cumsum(wanted.sum(axis=1))]
    return sparse.csr_matrix((cells, indices.T[wanted], ends), shape=(len(wanted), width))


def append_indicators(x: Any, ticks: np.ndarray) -> Any:
    """The inputs and then some yes/no columns."""
    if not isinstance(x, SplitMatrix):
        return hstack_blocks(x, ticks.astype(np.float32))
    both = sparse.csr_matrix(np.hstack([ticks, ~ticks]), dtype=np.float32)
    choices = np.r_[x.choices, np.full(both.shape[1], 2)]
    return replace(x, values=sparse.hstack([x.values, both], "csr"), choices=choices)
