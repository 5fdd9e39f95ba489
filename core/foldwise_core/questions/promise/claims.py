"""One part of a promise beside what came, and the test of whether it was kept."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from math import hypot, nan

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import Z, estimate_mean
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.scorecard import Scorecard

# How many standard errors a fall must exceed. The headline score has most of the chance of a false
# alarm, 3%, and each other claim about 0.2%.
HEADLINE_Z, OTHER_Z = 1.88, 3.0


@dataclass(frozen=True)
class Ranged:
    """A figure with its 95% interval. NaN where there is none."""

    value: float = nan
    low: float = nan
    high: float = nan

    @staticmethod
    def of(card: Scorecard, score: MetricKey) -> Ranged:
        return Ranged(card.value(score), *confidence_interval(card, score))

    @staticmethod
    def mean(values: np.ndarray, p: Predictions, among: np.ndarray | bool = True) -> Ranged:
        seen = estimate_mean(values, p.design, p.weights * among)
        return Ranged(float(seen.value[0]), float(seen.low[0]), float(seen.high[0]))

    def mapped(self, rising: Callable[[float], float]) -> Ranged:
        return Ranged(*map(rising, astuple(self)))

    def minus(self, other: Ranged) -> Ranged:
        """For independent figures, with the MOVER interval of Zou and Donner."""
        gap = self.value - other.value
        down = hypot(self.value - self.low, other.high - other.value)
        return Ranged(gap, gap - down, gap + hypot(self.high - self.value, other.value - other.low))


@dataclass(frozen=True)
class Claim:
    metric: str
    promised: Ranged
    came: Ranged = Ranged()
    kept: bool | None = None  # None where nothing came that can be judged


def differs(
    promised: Ranged, came: Ranged, better: int, z: float, least: float, spells: float = 0
) -> bool:
    """Whether what came is worse by more than the luck of both figures, and by over `least`.

    `better` is 1 where higher is better, -1 where lower is, and 0 to count either way. Where there
    are good and bad `spells`, what came has at least that many times the luck of the promise.
    """
    gap = came.value - promised.value
    if better * gap > 0:
        return False
    theirs = abs(promised.value - (promised.low if gap < 0 else promised.high))
    own = abs(came.value - (came.high if gap < 0 else came.low))
    luck = z / Z * float(np.hypot(theirs, np.maximum(own, spells * theirs)))
    return abs(gap) > luck and abs(gap) > least


def direction(score: MetricKey) -> int:
    return 1 if METRICS[score.metric].higher_is_better else -1


def over_rows(card: Scorecard, score: MetricKey) -> Ranged:
    """With the luck of the rows, subjects or stretches, and not the spread of the folds as well."""
    p = card.predictions
    if p.scheme == "folds":
        card = Scorecard(replace(p, scheme="single"), card.scoring)
    return Ranged.of(card, score)
