"""Ways to group rows.

Each takes points, settings and a seed, does the work that every number of clusters shares, and
returns a function from that number to a `Clustering`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise_core.models.neighbours import NeighbourIndex
from foldwise_core.models.spec import Hyperparameter, ModelSpec
from foldwise_core.recipe import BASELINE
from foldwise_core.tasks import Task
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
        from sklearn import cluster
    smallest = max(2, min(5, len(points) // 2), round(settings["smallest"] * len(points)))
    model = cluster.HDBSCAN(min_cluster_size=smallest, min_samples=min(smallest, 10), copy=True)
    labels = model.fit_predict(points)
    return lambda count: _by_nearest(points, labels)


def _by_nearest(points: np.ndarray, labels: np.ndarray) -> Clustering:
    return Clustering(labels, lambda new: labels[NeighbourIndex(points).nearest(new, 1)[:, 0]])


# Their seconds cover the search for the number of clusters and the resamples too.
RANDOM_CLUSTERS = ModelSpec(
    key=BASELINE,
    title="Baseline",
    explanation="Puts rows in groups at random. Real groups must beat it.",
    input_format="dense",
    fit=fit_random_clusters,
    seconds=lambda n, s: 0.01 + 2e-8 * n.rows * n.width,
    counts_clusters=True,
    tasks=(Task.CLUSTERING,),
)
KMEANS = ModelSpec(
    key="kmeans",
    title="k-means",
    explanation="Finds round groups of similar size around their centres. Quick at any size.",
    input_format="dense",
    fit=fit_kmeans,
    seconds=lambda n, s: (
        0.1 + 3e-7 * s["starts"] * (n.rows + 15 * min(n.rows, 5000.0)) * (n.width + 5)
    ),
    settings=(
        Hyperparameter(
            key="starts",
            label="Starts",
            tip="Tries this many beginnings and keeps the best.",
            default=5,
            low=1,
            high=100,
        ),
    ),
    counts_clusters=True,
    tasks=(Task.CLUSTERING,),
    default_for=(Task.CLUSTERING,),
)
SPECTRAL = ModelSpec(
    key="spectral",
    title="Spectral clustering",
    explanation="Follows chains of close neighbours, so groups can have any shape.",
    input_format="dense",
    fit=fit_spectral,
    seconds=lambda n, s: 0.3 + 4e-10 * min(n.rows, 2000.0) ** 3 + 5e-6 * n.rows,
    settings=(
        Hyperparameter(
            key="neighbours",
            label="Neighbours",
            tip="How many rows each row is linked to.",
            default=15,
            low=2,
            high=200,
        ),
    ),
    counts_clusters=True,
    sample=2_000,
    tasks=(Task.CLUSTERING,),
)
MEAN_SHIFT = ModelSpec(
    key="meanshift",
    title="Mean shift",
    explanation="Climbs to the most crowded places, and finds the number of groups itself.",
    input_format="dense",
    fit=fit_mean_shift,
    seconds=lambda n, s: 3 + 0.001 * min(n.rows, 3000.0),
    settings=(
        Hyperparameter(
            key="reach",
            label="Reach",
            tip="The share of all rows that count as nearby. Lower finds more groups.",
            default=0.2,
            low=0.01,
            high=1,
        ),
    ),
    threaded=False,
    sample=3_000,
    tasks=(Task.CLUSTERING,),
)
AGGLOMERATIVE = ModelSpec(
    key="agglomerative",
    title="Agglomerative clustering",
    explanation="Joins the closest rows and groups, step by step.",
    input_format="dense",
    fit=fit_agglomerative,
    seconds=lambda n, s: 0.1 + 3e-9 * min(n.rows, 5000.0) ** 2 * (n.width + 40) + 1e-5 * n.rows,
    settings=(
        Hyperparameter(
            key="linkage",
            label="Join by",
            tip="How the distance between two groups is measured.",
            default="ward",
            choices={
                "ward": "Least added spread (Ward)",
                "average": "Average distance",
                "complete": "Farthest rows",
                "single": "Nearest rows",
            },
        ),
    ),
    counts_clusters=True,
    sample=5_000,
    tasks=(Task.CLUSTERING,),
    default_for=(Task.CLUSTERING,),
)
HDBSCAN = ModelSpec(
    key="hdbscan",
    title="HDBSCAN",
    explanation="Finds crowded regions of any shape, and leaves stray rows out as noise.",
    input_format="dense",
    fit=fit_hdbscan,
    seconds=lambda n, s: 0.1 + 8e-9 * min(n.rows, 5000.0) ** 2 * (n.width + 10) + 1e-5 * n.rows,
    settings=(
        Hyperparameter(
            key="smallest",
            label="Smallest group",
            tip="As a share of the rows. Anything smaller is noise.",
            default=0.03,
            low=0.001,
            high=0.5,
        ),
    ),
    threaded=False,
    sample=5_000,
    tasks=(Task.CLUSTERING,),
)
