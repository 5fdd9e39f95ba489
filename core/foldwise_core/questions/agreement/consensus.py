"""The label that most raters gave each item, and which labels they disagree on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Consensus:
    """One entry for each item."""

    label: np.ndarray  # -1 for a tie, or where nobody voted
    votes: np.ndarray  # for the commonest label
    raters: np.ndarray

    @property
    def disputed(self) -> np.ndarray:
        return self.votes < self.raters

    @property
    def tied(self) -> np.ndarray:
        return (self.label < 0) & (self.raters > 0)


def find_consensus(votes: sparse.csr_matrix) -> Consensus:
    cells, items = votes.tocoo(), votes.shape[0]
    most = votes.max(axis=1).toarray().ravel()
    leading = cells.data == most[cells.row]
    label = np.full(items, -1)
    label[cells.row[leading]] = cells.col[leading]
    label[np.bincount(cells.row[leading], minlength=items) > 1] = -1
    raters = np.bincount(cells.row, cells.data, items)
    return Consensus(label=label, votes=most.astype(int), raters=raters.astype(int))


def coincidences(votes: sparse.csr_matrix) -> np.ndarray:
    """Krippendorff's matrix: for each rating, the labels that the item's other raters gave."""
    n = np.asarray(votes.sum(axis=1)).ravel()
    weighted = sparse.diags(np.divide(1, n - 1, out=np.zeros(len(n)), where=n > 1)) @ votes
    return (votes.T @ weighted).toarray() - np.diag(np.asarray(weighted.sum(axis=0)).ravel())
