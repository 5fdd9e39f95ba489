"""Reference data with no groups in it, against which a clustering's silhouette is judged."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

REFERENCES = 8
_ROWS = 600
_MODES_TRIED = 25
_PEAK_ROWS = 3_000
_PARTED = 0.8  # of a column's variance, between the clusters
_MOST_TIED = 0.05
# The largest gap between a column's distribution and its one-peaked form, as in the dip test.
_LEAST_DIP, _CLEAR_DIP = 0.1, 1.5  # a share of the rows, and a multiple of their root
_MOST_STEPS = 200  # of a column that holds counts or ratings


def null_silhouette(points: np.ndarray, clusters: int) -> float:
    """The best silhouette that k-means reaches on several clouds that have one peak."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(0)
    sample = points[random.permutation(len(points))[:_ROWS]].astype(float)
    model = KMeans(min(clusters, len(sample) - 1), n_init=2, random_state=0)
    best = 0.0
    with threadpool_limits(1):
        for cloud in reference_clouds(sample, random):
            labels = model.fit_predict(cloud)
            if 1 < len(np.unique(labels)) < len(cloud):
                best = max(best, float(silhouette_score(cloud, labels)))
    return best


def reference_clouds(points: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """A Gaussian copula with the columns' rank correlation, over one-peaked forms of them."""
    from scipy.stats import rankdata

    rows = len(points)
    quantiles = np.column_stack([unimodal_quantiles(column) for column in points.T])
    scores = ndtri(rankdata(points, axis=0) / (rows + 1))
    _, spread, directions = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    clouds = []
    for _ in range(REFERENCES):
        drawn = random.normal(size=(rows, len(spread))) * spread @ directions
        clouds.append(np.take_along_axis(quantiles, drawn.argsort(axis=0).argsort(axis=0), axis=0))
    return clouds


def unimodal_quantiles(values: np.ndarray) -> np.ndarray:
    """The sorted values, moved as little as it takes for their density to have one peak."""
    levels, counts = np.unique(values, return_counts=True)
    ordered = levels.repeat(counts)
    if len(levels) < 3:
        return ordered
    step = np.diff(levels).min()
    if np.ptp(levels) > _MOST_STEPS * step:
        return _with_one_peak(ordered)
    # Counts and ratings stay on their steps. Ties are spread out first, or each would be a peak.
    within = (np.arange(len(ordered)) + 0.5 - (np.cumsum(counts) - counts).repeat(counts)) / (
        counts.repeat(counts)
    )
    moved = _with_one_peak(ordered + step * (within - 0.5))
    return levels[0] + step * np.rint((moved - levels[0]) / step)


def _with_one_peak(ordered: np.ndarray) -> np.ndarray:
    """The gaps between neighbours must shrink up to the mode and grow after it, which is an
    isotonic regression on each side (Grenander's estimator). Skew and tails are kept.
    """
    from scipy.optimize import isotonic_regression

    gaps = np.diff(ordered)

    def peaked_at(mode: int) -> np.ndarray:
        before = isotonic_regression(gaps[:mode], increasing=False).x
        after = isotonic_regression(gaps[mode:]).x
        return ordered[0] + np.cumsum(np.r_[0, before, after])

    modes = np.unique(np.linspace(1, len(gaps) - 1, _MODES_TRIED).astype(int))
    return min(map(peaked_at, modes), key=lambda moved: ((moved - ordered) ** 2).sum())


def follows_two_peaks(points: np.ndarray, cluster: np.ndarray) -> bool:
    """Whether the clusters part a column that clearly has more than one peak.

    Such groups are real, even where the noise of the other columns drowns their silhouette.
    """
    some = np.random.default_rng(0).permutation(len(points))[:_PEAK_ROWS]
    points, cluster = points[some].astype(float), np.unique(cluster[some], return_inverse=True)[1]
    sizes = np.bincount(cluster)
    for column in points.T:
        if (np.bincount(cluster, column) / sizes)[cluster].var() < _PARTED * column.var():
            continue
        # Heaped values, such as round numbers and ticks, are peaks that say nothing of groups.
        if np.unique(column, return_counts=True)[1].max() > _MOST_TIED * len(column):
            continue
        ordered, one_peak = np.sort(column), unimodal_quantiles(column)
        gap = np.abs(
            one_peak.searchsorted(ordered, "right") - ordered.searchsorted(ordered, "right")
        )
        if gap.max() > max(_LEAST_DIP * len(column), _CLEAR_DIP * np.sqrt(len(column))):
            return True
    return False
