"""The terms and formulas of the clustering metrics. Noise rows take no part."""

from __future__ import annotations

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import (
    RowStats,
    SparseStat,
    Totals,
    get_y_pred,
    safe_divide,
    sum_by_index,
)

SILHOUETTE_ROWS = 3_000  # its time grows with the square of the rows
_EXACT_CHANCE_ROWS = 200_000


def clustering_stats(p: Predictions) -> RowStats:
    cluster = get_y_pred(p)
    added: dict[str, np.ndarray | SparseStat] = {"noise": cluster < 0}
    fixed: Totals = {}
    if p.actual is not None and ((cluster >= 0) & (p.actual >= 0)).any():
        added |= _agreement_marks(p.actual, cluster)
        fixed["chance_information"] = _chance_information(added, p)
    return RowStats(added, fixed)


def silhouette_stats(p: Predictions) -> RowStats:
    """What the silhouette and Davies-Bouldin need; nothing where there is only one cluster."""
    assert p.points is not None
    rows = np.flatnonzero(get_y_pred(p) >= 0)
    names, cluster = np.unique(get_y_pred(p)[rows], return_inverse=True)
    if not 1 < len(names) < len(rows):
        return RowStats({})
    points = p.points[rows]
    sizes = np.bincount(cluster)
    centres = np.column_stack([np.bincount(cluster, column) / sizes for column in points.T])
    spread = np.linalg.norm(points - centres[cluster], axis=1)
    sample = np.sort(np.random.default_rng(0).permutation(len(rows))[:SILHOUETTE_ROWS])
    widths, measured = np.zeros(len(p)), np.zeros(len(p))
    widths[rows[sample]] = _silhouettes(points[sample], cluster[sample])
    measured[rows[sample]] = 1
    added: dict[str, np.ndarray | SparseStat] = {
        "silhouette": widths,
        "silhouette_rows": measured,
        "members": SparseStat(rows, cluster, len(names)),
        "spread": SparseStat(rows, cluster, len(names), spread),
    }
    apart = np.array([np.linalg.norm(centres - centre, axis=1) for centre in centres])
    return RowStats(added, {"apart": np.where(apart > 0, apart, np.inf)})


def _silhouettes(points: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    from sklearn.metrics import silhouette_samples

    if not 1 < len(np.unique(cluster)) < len(cluster):
        return np.full(len(cluster), np.nan)
    return silhouette_samples(points, cluster)


def _agreement_marks(known: np.ndarray, cluster: np.ndarray) -> dict[str, np.ndarray | SparseStat]:
    rows = np.flatnonzero((cluster >= 0) & (known >= 0))
    known, cluster = known[rows].astype(np.int64), cluster[rows]
    codes = {"known": known, "cluster": cluster, "cell": known * (cluster.max() + 1) + cluster}
    marks: dict[str, np.ndarray | SparseStat] = {}
    for name, values in codes.items():
        names, indices = np.unique(values, return_inverse=True)
        marks[name] = SparseStat(rows, indices, len(names))
    return marks


def _totals(
    terms: dict[str, np.ndarray | SparseStat], rows: int, weight: np.ndarray | None
) -> Totals:
    together = np.zeros(rows, dtype=np.int64)
    return {name: sum_by_index(term, together, 1, weight) for name, term in terms.items()}


def _chance_information(terms: dict[str, np.ndarray | SparseStat], p: Predictions) -> np.ndarray:
    """The mutual information to expect when rows are dealt at random into groups of these sizes."""
    from scipy.special import gammaln

    sums = _totals(terms, len(p), p.design.counts)
    known, clusters = (np.rint(sums[name][0]) for name in ("known", "cluster"))
    n = known.sum()
    if n > _EXACT_CHANCE_ROWS:
        return np.array((len(known) - 1) * (len(clusters) - 1) / (2 * n))
    total = 0.0
    for a, a_times in zip(*np.unique(known, return_counts=True), strict=True):
        for b, b_times in zip(*np.unique(clusters, return_counts=True), strict=True):
            shared = np.arange(max(1, a + b - n), min(a, b) + 1)
            ways = gammaln(np.array([a, b, n - a, n - b]) + 1).sum() - gammaln(n + 1)
            cells = np.array([shared, a - shared, b - shared, n - a - b + shared])
            chance = np.exp(ways - gammaln(cells + 1).sum(axis=0))
            total += a_times * b_times * (shared / n * np.log(n * shared / (a * b))) @ chance
    return np.array(total)


def entropy(counts: np.ndarray) -> np.ndarray:
    shares = safe_divide(counts, counts.sum(-1, keepdims=True))
    return -(shares * np.log(np.where(shares > 0, shares, 1))).sum(-1)


def information(s: Totals) -> np.ndarray:
    return np.maximum(entropy(s["known"]) + entropy(s["cluster"]) - entropy(s["cell"]), 0)


def normalised_information(s: Totals, chance: np.ndarray | float = 0.0) -> np.ndarray:
    room = (entropy(s["known"]) + entropy(s["cluster"])) / 2 - chance
    return safe_divide(information(s) - chance, np.where(np.abs(room) < 1e-12, 0, room))


def adjusted_rand(s: Totals) -> np.ndarray:
    known, cluster, both = ((s[k] * (s[k] - 1)).sum(-1) for k in ("known", "cluster", "cell"))
    n = s["cell"].sum(-1)
    chance = safe_divide(known * cluster, n * (n - 1))
    return safe_divide(both - chance, (known + cluster) / 2 - chance)


def davies_bouldin(s: Totals) -> np.ndarray:
    spreads = np.nan_to_num(safe_divide(s["spread"], s["members"]))
    worst = [((spreads + spreads[:, [i]]) / row).max(axis=1) for i, row in enumerate(s["apart"])]
    return np.mean(worst, axis=0)


def agreement(whole: Predictions, part: Predictions) -> float:
    """The adjusted Rand index of two clusterings, on the rows that both put in a cluster."""
    _, here, there = np.intersect1d(whole.row, part.row, return_indices=True)
    first, second = get_y_pred(whole)[here], get_y_pred(part)[there]
    if not ((first >= 0) & (second >= 0)).any():
        return np.nan
    return float(adjusted_rand(_totals(_agreement_marks(first, second), len(here), None))[0])
