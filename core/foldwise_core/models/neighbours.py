"""Exact nearest neighbours from float32 matrix products."""

from __future__ import annotations

import numpy as np

from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
)
from foldwise_core.tasks import SUPERVISED

_QUERIES = 384
_BLOCK = 1024  # with the queries, a tile of distances that stays in the processor's cache
_FOLD = 32


class NeighbourIndex:
    """Rows to search among.

    Choosing the smallest of all distances costs more than computing them. So rows are taken in
    bundles: the k nearest rows lie in the k bundles whose nearest member is nearest.
    """

    def __init__(self, points: np.ndarray) -> None:
        self.size, width = points.shape
        # |p|² - 2 p·q orders rows as their distance from q does, and is a single product.
        self._rows = np.zeros((-(-self.size // _BLOCK) * _BLOCK, width + 1), np.float32)
        self._rows[: self.size, :width] = points
        self._rows[: self.size, width] = np.einsum("ij,ij->i", points, points)
        self._rows[self.size :, width] = 1e30

    def nearest(self, queries: np.ndarray, k: int) -> np.ndarray:
        """The places of each query's k nearest rows, in no order."""
        k = min(k, self.size)
        asked = np.hstack([-2 * queries, np.ones((len(queries), 1))], dtype=np.float32)
        batch = int(np.clip(2**24 // len(self._rows), 32, _QUERIES))
        distances = np.empty((len(self._rows), batch), np.float32)
        found = [
            self._search(asked[i : i + batch], k, distances) for i in range(0, len(asked), batch)
        ]
        return np.vstack(found)

    def _search(self, asked: np.ndarray, k: int, room: np.ndarray) -> np.ndarray:
        count = len(asked)
        distances = room.ravel()[: len(self._rows) * count].reshape(-1, count)
        bundles = np.empty((len(self._rows) // _FOLD, count), np.float32)
        for start in range(0, len(self._rows), _BLOCK):
            tile = distances[start : start + _BLOCK]
            np.matmul(self._rows[start : start + _BLOCK], asked.T, out=tile)
            least = bundles[start // _FOLD : (start + _BLOCK) // _FOLD]
            tile.reshape(-1, _FOLD, count).min(axis=1, out=least)
        best = _smallest(np.ascontiguousarray(bundles.T), k)
        rows = (best[:, :, None] * _FOLD + np.arange(_FOLD)).reshape(count, -1)
        close = distances.ravel().take(rows * count + np.arange(count)[:, None])
        return np.take_along_axis(rows, _smallest(close, k), axis=1)


def _smallest(values: np.ndarray, k: int) -> np.ndarray:
    return np.argpartition(values, min(k, values.shape[1]) - 1, axis=1)[:, :k]


def fit_knn(data: FitData) -> FittedModel:
    index, y = NeighbourIndex(data.x), data.y
    # With nearly every row as a neighbour, every answer would be the same.
    k = min(data.settings["neighbours"], max(1, len(y) // 3))

    def predict(x: np.ndarray) -> np.ndarray:
        near = index.nearest(x, k)
        if not data.classes or y.ndim > 1:
            if data.weight is None:
                return y[near].mean(axis=1)
            shares = data.weight[near] / data.weight[near].sum(axis=1, keepdims=True)
            return np.einsum("rk,rk...->r...", shares, y[near])
        cells = (np.arange(len(x))[:, None] * data.classes + y[near]).ravel()
        weight = None if data.weight is None else data.weight[near].ravel()
        votes = np.bincount(cells, weight, len(x) * data.classes).reshape(len(x), -1)
        return votes / votes.sum(axis=1, keepdims=True)

    return FittedModel(predict, chosen={"neighbours": k})


KNN = ModelSpec(
    key="knn",
    title="k-nearest neighbours",
    explanation="Answers as the most similar training rows did. Slow on large tables.",
    input_format="dense",
    fit=fit_knn,
    seconds=lambda n, s: 0.02 + 4e-12 * n.rows**2 * (n.width + 40),
    settings=(
        Hyperparameter(
            key="neighbours",
            label="Neighbours",
            tip="How many similar rows have a say.",
            default=15,
            low=1,
            high=500,
        ),
    ),
    grid={"neighbours": (51, 25, 15, 7, 3, 1)},
    all_labels=True,
    tasks=SUPERVISED,
    takes_weights=True,
    complexity=4,
)
