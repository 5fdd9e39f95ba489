"""Whether clusters are real groups, or slices of one cloud."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.findings import Finding
from foldwise_core.questions.trust.cluster_reference import follows_two_peaks, null_silhouette
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred
from foldwise_core.wording import pluralise

_CLEAR_SILHOUETTE = 0.03  # above that of a cloud with no groups


def no_structure(run: Leaderboard) -> Iterator[Finding]:
    model = run.model
    card = run.card(model)
    p, silhouette = card.predictions, card.value(MetricKey("silhouette"))
    if p.points is None:
        return
    clustered = get_y_pred(p) >= 0
    count = len(np.unique(get_y_pred(p)[clustered]))
    if isnan(silhouette):
        seen, evidence = f"{run.title(model)} found {pluralise(count, 'cluster')}.", ""
    else:
        shapeless = null_silhouette(p.points[clustered], count)
        # Groups that match the known ones are real, however much they overlap.
        matches = run.against_guessing(model)
        if silhouette > shapeless + _CLEAR_SILHOUETTE or (matches and matches.low > 0.25):
            return
        if follows_two_peaks(p.points[clustered], get_y_pred(p)[clustered]):
            return
        seen = f"The clusters of {run.title(model)} show no sign of real groups."
        evidence = (
            f"They have a silhouette of {silhouette:.2f}, and "
            f"cutting up like data with no groups in it gives {shapeless:.2f}."
        )
    yield Finding(
        "no_structure",
        "warning",
        seen,
        "A method will cut up any data that it is given, and these clusters stand no clearer "
        "apart than that. Groups that overlap, or are long or curved, could still be there.",
        "Treat the clusters as convenient slices at most, or try other columns.",
        evidence=evidence,
    )
