"""What acting did, measured against the picked rows that were kept off the list at random."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf, isnan

import numpy as np

from foldwise_core.questions.failure.group_estimates import estimate_in_groups
from foldwise_core.questions.promise.claims import Ranged
from foldwise_core.results import Predictions
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true

FEWEST_HELD = 10


@dataclass(frozen=True)
class ActingEffect:
    """The share of the class looked for on each side of the trial."""

    acted: Ranged
    held: Ranged
    acted_rows: float
    held_rows: float
    prevented: Ranged  # the share of cases that acting prevented; below 0 if it added some

    @property
    def added(self) -> bool:
        """Whether acting clearly made the class commoner, as a sales call does."""
        return self.prevented.high < 0

    @property
    def successes(self) -> Ranged:
        """For each row that was acted on."""
        return self.acted.minus(self.held) if self.added else self.held.minus(self.acted)


def measure_acting(p: Predictions, positive: str, acted: np.ndarray) -> ActingEffect | None:
    """`p` holds the picked rows that have outcomes. None where either side has too few."""
    if min(acted.sum(), (~acted).sum()) < FEWEST_HELD:
        return None
    hit = get_y_true(p) == p.classes.index(positive)
    seen = estimate_in_groups(p, Grouping(("held", "acted"), acted.astype(np.intp)), hit)
    held, treated = (
        Ranged(*map(float, x)) for x in zip(seen.value, seen.low, seen.high, strict=True)
    )
    ratio, low, high = (float(each[1]) for each in seen.ratios(0))
    if isnan(low):  # a side with no case has no log
        low, high = treated.low / held.high, treated.high / held.low if held.low else inf
    return ActingEffect(
        acted=treated,
        held=held,
        acted_rows=p.design.cases(np.flatnonzero(acted)),
        held_rows=p.design.cases(np.flatnonzero(~acted)),
        prevented=Ranged(1 - ratio, 1 - high, 1 - low),
    )
