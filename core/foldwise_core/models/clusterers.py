"""Ways to group rows.

Each takes points, settings and a seed, does the work that every number of clusters shares, and
returns a function from that number to a `Grouping`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise_core.models.neighbours import NeighbourIndex
from foldwise_core.thread_limits import single_threaded_import

MOST_TRIED = 10  # clusters, when their number is chosen by silhouette
_SHIFT_STARTS = 100


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: np.ndarray  # of the points that it learnt from; -1 for noise
    place: Callable[[np.ndarray], np.ndarray]  # the clusters of other points


Cut = Callable[[int], Clustering]


def fit_random_clusters(points: np.ndarray, settings: Mapping[str, Any], seed: int) -> Cut:
    def cut(count: int) -> Clustering:
        def place(new: np.ndarray) -> np.ndarray:
            return np.random.default_rng([seed, count]).permutation(len(new)) % count

        return Clustering(place(points), place)

    return cut


def fit_kmeans(points: np.ndarray, settings: Mapping[str, Any], seed: int) -> Cut:
    with single_threaded_import():
        from sklearn.cluster import KMeans

    def cut(count: int) -> Clustering:
        model = KMeans(count, n_init=settings["starts"], random_state=seed).fit(points)
        return Clustering(model.labels_, model.predict)

    return cut


def fit_spectral(points: np.ndarray, settings: Mapping[str, Any], seed: int) -> Cut:
    with single_threaded_import():
        from scipy.linalg import eigh
    rows = len(points)
    near = NeighbourIndex(points).nearest(
        points, min(settings["neighbours"] + 1, max(2, rows // 3))
    )
    links = np.zeros((rows, rows), np.float32)
    np.put_along_axis(links, near, 0.5, axis=1)
    # A faint link between all rows keeps a few stray ones from taking a cluster for themselves.
    links = links + links.T + np.float32(0.05 / rows)
    scale = 1 / np.sqrt(links.sum(axis=1))
    links *= np.outer(scale, scale)
    directions = np.empty((rows, 0))

    def cut(count: int) -> Clustering:
        nonlocal directions
        if directions.shape[1] < count:
            # A dense solver, because sparse ones stall where the clusters are cleanly apart.
            top = [max(0, rows - max(count, MOST_TRIED)), rows - 1]
            directions = eigh(links, subset_by_index=top)[1][:, ::-1]
        places = directions[:, :count]
        places = places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-12)
        return _by_nearest(points, fit_kmeans(places, {"starts": 5}, seed)(count).labels)

    return cut


def fit_mean_shift(points: np.ndarray, settings: Mapping[str, Any], seed: int) -> Cut:
    with single_threaded_import():
        from sklearn.cluster import MeanShift, estimate_bandwidth
    reach = max(settings["reach"], 2 / len(points))
    width = estimate_bandwidth(points, quantile=reach, n_samples=1_000, random_state=seed)
    starts = np.random.default_rng(seed).permutation(points)[:_SHIFT_STARTS]
    model = MeanShift(bandwidth=max(width, 1e-3), seeds=starts).fit(points)
    return lambda count: Clustering(model.labels_, model.predict)


def fit_agglomerative(points: np.ndarray, settings: Mapping[str, Any], seed: int) -> Cut:
    with single_threaded_import():
        from scipy.cluster.hierarchy import fcluster, linkage
    merges = linkage(points, settings["linkage"])
    return lambda count: _by_nearest(points, fcluster(merges, count, "maxclust") - 1)


def fit_hdbscan(points: np.ndarray, settings: Mapping[str, Any], seed: int) -> Cut:
    with single_threaded_import():
        from sklearn.cluster import HDBSCAN
    smallest = max(2, min(5, len(points) // 2), round(settings["smallest"] * len(points)))
    model = HDBSCAN(min_cluster_size=smallest, min_samples=min(smallest, 10), copy=True)
    labels = model.fit_predict(points)
    return lambda count: _by_nearest(points, labels)


def _by_nearest(points: np.ndarray, labels: np.ndarray) -> Clustering:
    return Clustering(labels, lambda new: labels[NeighbourIndex(points).nearest(new, 1)[:, 0]])
