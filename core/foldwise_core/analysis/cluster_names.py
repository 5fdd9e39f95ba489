"""What each cluster is called: the user's name for it, or else its number."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping

import numpy as np

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.results import Predictions


def default_name(cluster: int) -> str:
    return "Noise" if cluster < 0 else f"Cluster {cluster + 1}"


def cluster_keys(p: Predictions) -> dict[int, str]:
    """For each cluster, a digest of its rows."""
    assert p.predicted is not None
    order = np.lexsort((p.row, p.predicted))
    numbers, starts = np.unique(p.predicted[order], return_index=True)
    members = np.split(p.row[order].astype("<i8"), starts[1:])
    return {
        int(number): hashlib.sha256(rows.tobytes()).hexdigest()[:16]
        for number, rows in zip(numbers, members, strict=True)
    }


def name_clusters(p: Predictions, given: Mapping[str, str]) -> dict[int, str]:
    """The user's name for each cluster that has one, else its number."""
    return {n: given.get(key, default_name(n)) for n, key in cluster_keys(p).items()}


def cluster_names(run: ScoredRun, model: str) -> dict[int, str]:
    given = dict(run.results.recipe.judging.cluster_names)
    return run.cached(
        ("cluster names", model), lambda: name_clusters(run.predictions(model), given)
    )
