"""Cluster the rows: search for the number of clusters, label every row, then do it on resamples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.models.clusterers import MOST_TRIED, Clustering
from foldwise_core.models.spec import ModelSpec
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.mixing import in_vocabulary_of
from foldwise_core.recipe import BASELINE
from foldwise_core.results import Predictions
from foldwise_core.splitting.stratify import SplitConstraints, subsample
from foldwise_core.thread_limits import single_threaded_import
from foldwise_core.training.fold import Fold
from foldwise_core.training.jobs import FitResult

SEARCH_ROWS = 5_000  # for the number of clusters, and for resamples
RESAMPLES = 5
RESAMPLE_SHARE = 0.8
_SILHOUETTE_ROWS = 2_000


def run_clustering(
    fold: Fold,
    model: ModelSpec,
    settings: Mapping[str, Any],
    record_training_scores: bool,
    asked: Inputs | None = None,
) -> FitResult:
    """Label the training rows or, without `record_training_scores`, assign the test rows."""
    context, seed = fold.context, fold.context.options.seed
    points = fold.matrix("dense", "train")
    if not points.shape[1]:
        return FitResult(error="Every row has the same inputs, so there is nothing to group by.")
    size = len(points)
    few = subsample(SplitConstraints(), size, min(model.sample or size, SEARCH_ROWS) / size, seed)
    searched = points[few]
    cut = model.fit(searched, settings, seed)

    def piece(places: np.ndarray, labels: np.ndarray, **fields: Any) -> Predictions:
        return context.predictions(fold.split, places, labels, size=size, **fields)

    tried, count = {}, 0
    if model.counts_clusters:
        count = min(context.clusters or _known_count(fold), len(few) - 1)
        counts = {*range(2, min(MOST_TRIED, len(few) - 1) + 1), count} - {0}
        tried = {k: cut(k) for k in sorted(counts)}
        count = count or max(tried, key=lambda k: _silhouette(searched, tried[k].labels, seed))
    grouping = tried.get(count) or cut(count)
    if len(few) == size:
        labels = grouping.labels
    elif model.sample is None:
        grouping = model.fit(points, settings, seed)(count)
        labels = grouping.labels
    else:
        labels = grouping.place(points)
        labels[few] = grouping.labels
    names = _by_size(labels)
    used = {**settings, "clusters": count} if count else dict(settings)
    if asked is not None:  # a what-if: these rows join their clusters in place of the test rows
        new = fold.preprocessor.matrix("dense", in_vocabulary_of(asked, context.inputs))
        return FitResult(tables={"totals": pd.DataFrame({"likeliest": names[grouping.place(new)]})})
    if not record_training_scores:
        new = fold.matrix("dense", "test")
        return FitResult(piece(fold.test, names[grouping.place(new)], points=new), settings=used)

    curve = tuple(
        piece(fold.train[few], _renamed(found), points=searched, step=k)
        for k, found in tried.items()
    )
    subjects = SplitConstraints(subjects=context.constraints.take(fold.train[few]).subjects)
    resamples = []
    for number in range(RESAMPLES):
        again = (seed + number + 1) % 2**31
        part = subsample(subjects, len(few), RESAMPLE_SHARE, again)
        if len(part) > max(count, 2):
            found = model.fit(searched[part], settings, again)(count)
            drawn = piece(fold.train[few[part]], _renamed(found), step=number)
            resamples.append(replace(drawn, fold=drawn.fold + number))
    # The points are the same for every model, and large, so only the baseline sends them back.
    test = piece(fold.train, names[labels], points=points if model.key == BASELINE else None)
    return FitResult(test, curve=curve, resamples=tuple(resamples), settings=used)


def _known_count(fold: Fold) -> int:
    actual = fold.context.actual
    known = 0 if actual is None else np.count_nonzero(np.unique(actual[fold.train]) >= 0)
    return int(known) if known > 1 else 0


def _silhouette(points: np.ndarray, labels: np.ndarray, seed: int) -> float:
    with single_threaded_import():
        from sklearn.metrics import silhouette_score
    some = subsample(SplitConstraints(), len(points), _SILHOUETTE_ROWS / len(points), seed)
    if not 1 < len(np.unique(labels[some])) < len(some):
        return -1.0
    return float(silhouette_score(points[some], labels[some]))


def _by_size(labels: np.ndarray) -> np.ndarray:
    """New numbers for the clusters, the largest first. Its last entry keeps noise at -1."""
    sizes = np.bincount(labels[labels >= 0], minlength=MOST_TRIED)
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")), -1).astype(np.int32)


def _renamed(grouping: Clustering) -> np.ndarray:
    return _by_size(grouping.labels)[grouping.labels]
