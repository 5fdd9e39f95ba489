"""The tested rows, weighted to the mix of other rows: what to expect if only the mix changed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred
from foldwise_core.scoring.resampling import dense_rank
from foldwise_core.scoring.scorecard import with_both_scores
from foldwise_core.tasks import Task

_ROWS_A_BAND, _MOST_BANDS = 40, 10
_LEAST_COVERED = 0.8


def prediction_levels(p: Predictions, positive: str | None) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the kind of its prediction and a number that orders those of one kind."""
    same = np.zeros(len(p), dtype=np.intp)
    if p.task is Task.MULTILABEL:
        return same, np.nansum(get_y_pred(p) if p.scores is None else p.scores, axis=1) * 1.0
    if p.scores is None:
        predicted = get_y_pred(p)
        return predicted.astype(np.intp) if p.classes else same, predicted * 1.0
    if len(p.classes) > 2 and not np.isnan(p.scores[0]).any():
        return p.scores.argmax(axis=1), p.scores.max(axis=1)
    return same, np.nan_to_num(with_both_scores(p).scores[:, p.classes.index(str(positive))])  # type: ignore[index]


def weighted_like(
    tested: Predictions, later: Predictions, positive: str | None, groups: np.ndarray | None = None
) -> Predictions | None:
    """Post-stratified by prediction, and by any `groups` of the tested and then the later rows.

    None where too many later rows are like no tested one.
    """
    (kinds, before), (new_kinds, now) = (prediction_levels(p, positive) for p in (tested, later))
    kind = np.r_[kinds, new_kinds]
    kind = dense_rank(kind if groups is None else kind * (groups.max() + 1) + groups)
    bands = min(len(tested), len(later)) // (_ROWS_A_BAND * (kind.max() + 1))
    edges = np.unique(np.quantile(now, np.linspace(0, 1, np.clip(bands, 1, _MOST_BANDS) + 1)[:-1]))
    level = np.r_[before, now]
    band = np.where(level > now.max(), 0, edges.searchsorted(level, "right"))
    old, new = np.split(dense_rank(kind * (len(edges) + 1) + band), [len(tested)])
    strata = max(old.max(), new.max()) + 1
    have, wanted = np.bincount(old, tested.weights, strata), np.bincount(new, later.weights, strata)
    if wanted[have > 0].sum() < _LEAST_COVERED * wanted.sum():
        return None
    weight = wanted[old] / have[old]
    alike = tested.take(weight > 0)
    return replace(alike, design=alike.design.with_sampling(weight[weight > 0]), class_weights=None)
