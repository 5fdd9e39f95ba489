"""Selective classification: decide the sure rows automatically, and leave the rest to a person."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import estimate_mean
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.scoring.scorecard import with_both_scores
from foldwise_core.scoring.thresholds.cross_fitting import RankedRows
from foldwise_core.tasks import Task

USUAL_ACCURACY = 0.95


@dataclass(frozen=True)
class Automation:
    """What a wanted accuracy allows. The chart, the answer and new rows share its one cut-off."""

    wanted: float
    cut: float  # the least confidence at which a new row is decided; infinite if none is
    rows: float
    decided: float
    accuracy: float  # of the decided rows, with its 95% interval
    low: float
    high: float


def confidence(p: Predictions) -> np.ndarray | None:
    """The probability of each row's predicted class, or for other scores its lead over the next."""
    scores = with_both_scores(p).scores
    if p.task != Task.CLASSIFICATION or scores is None or p.predicted is None:
        return None
    predicted = np.arange(len(p.classes)) == p.predicted[:, None]
    own = scores[predicted]
    if np.isnan(own).any():
        return None
    if p.probabilities:
        return own
    return own - np.where(predicted | np.isnan(scores), -np.inf, scores).max(axis=1)


def rank_by_confidence(p: Predictions) -> RankedRows | None:
    sure = confidence(p)
    return None if sure is None else RankedRows(p, sure, get_y_pred(p) == get_y_true(p))


def automate(ranked: RankedRows, wanted: float) -> Automation:
    """Decide the most rows whose accuracy stands one standard error above that wanted.

    Without the margin, the best of many cut-offs falls short more often than not.
    """
    rows, hits = ranked.rows_at_cuts, ranked.hits_at_cuts
    sampling = ranked.design.sampling
    kish = 1 if sampling is None else np.average(sampling, weights=ranked.weight)
    enough = (
        hits - wanted * rows >= np.sqrt(kish * np.maximum(rows, 0) * wanted * (1 - wanted)) - 1e-9
    )
    enough &= rows > 1e-9
    last = rows.shape[1] - 1 - np.argmax(enough[:, ::-1], axis=1)
    cuts = np.where(enough.any(axis=1), ranked.cuts[last], np.inf)
    # Where all the rows together support no cut-off, a part that found one was lucky.
    weight = ranked.weight * np.isfinite(cuts[-1])
    reaching, held_out = (
        estimate_mean(ranked.hit, ranked.design, weight * (ranked.score >= cut))
        for cut in (cuts[-1], cuts[ranked.part])
    )
    decided = float(reaching.cases[0]) if held_out.cases[0] else 0.0
    # The cut-off flatters the rows that picked it. But those picked on other rows may take far
    # fewer, and easier, rows than it does. So the lower of the two accuracies is promised.
    seen = reaching if decided and reaching.value[0] < held_out.value[0] else held_out
    return Automation(
        wanted=wanted,
        cut=float(cuts[-1]) if decided else np.inf,
        rows=ranked.rows,
        decided=decided,
        accuracy=float(seen.value[0]),
        low=float(seen.low[0]),
        high=float(seen.high[0]),
    )
