"""How much a threshold owes to the rows that chose it, by the bootstrap (Efron's optimism)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.estimates import Bounds
from foldwise_core.scoring.metrics.catalogue import ConfusionCounts
from foldwise_core.scoring.metrics.sufficient_stats import SparseStat, nanmean, safe_divide
from foldwise_core.scoring.real_share import weigh_classes
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.rules import positive_ranking, rule_merit
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task

_MOST_THRESHOLDS = 400


@dataclass(frozen=True, eq=False)
class Optimism:
    expected: Scorecard  # of the four counts to expect of as many new rows, at that very threshold
    ends: Bounds  # the threshold's own 95% interval


def measure_optimism(plain: Scorecard, level: float) -> Optimism:
    """The rule chooses anew in each resample, and its choice is then tried on all the rows."""
    scoring, positive = plain.scoring, str(plain.scoring.positive)
    c = positive_ranking(plain.bootstrap.predictions, scoring)
    assert c is not None
    at = np.union1d(thin_evenly(np.unique(c.score[c.truth]), _MOST_THRESHOLDS), [level, np.inf])
    width = len(at) + 1
    cell = width - 1 - at.searchsorted(c.score, "right") + width * c.truth
    totals = plain.bootstrap.totals(SparseStat(slice(None), cell, 2 * width), left_out=False)
    fp, tp = (side.cumsum(axis=1) for side in np.split(totals, 2, axis=1))  # from the highest down
    cells = ConfusionCounts(tp, fp, tp[:, -1:] - tp, fp[:, -1:] - fp)
    picks = rule_merit(cells, scoring)[1:, :-1].argmax(axis=1)

    seen, counts = plain.sample.cells(positive), []
    for flagged, own, total in ((tp, seen.tp, seen.tp + seen.fn), (fp, seen.fp, seen.fp + seen.tn)):
        rates = safe_divide(flagged, flagged[:, -1:])
        luck = np.nan_to_num(nanmean(rates[1 + np.arange(len(picks)), picks] - rates[0, picks]))
        counts.append(np.clip(own - luck * total, 0, total))
        counts.append(total - counts[-1])
    p = _four_rows(positive, np.array(counts))
    p = weigh_classes(p, scoring) if plain.predictions.class_weights else p

    draws, widening = plain.bootstrap.telling(len(at) - 1.0 - picks)
    centre = int(at.searchsorted(level))
    low, high = centre + widening * (np.quantile(draws, [0.025, 0.975]) - centre)
    # Anything above the next lower case's score finds the same cases.
    places = min(np.floor(low), centre) - 1, max(np.ceil(high), centre)
    low, high = at[np.clip(places, 0, max(len(at) - 2, 0)).astype(int)]
    return Optimism(Scorecard(p, scoring), (float(low), float(high)))


def _four_rows(positive: str, counts: np.ndarray) -> Predictions:
    """TP, FN, FP and TN."""
    zeros = np.zeros(4, dtype=np.int32)
    return Predictions(
        task=Task.CLASSIFICATION,
        classes=(f"not {positive}", positive),
        row=np.arange(4),
        repeat=zeros,
        fold=zeros,
        actual=np.array([1, 1, 0, 0]),
        predicted=np.array([1, 0, 1, 0]),
        design=Design(counts=counts),
        scheme="single",
    )
