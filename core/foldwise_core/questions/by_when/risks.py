"""What happened over time to the rows of each level of predicted risk, and at other horizons."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.analysis.scored_run import FEWEST_TO_JUDGE, ScoredRun
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import estimate_mean
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.concordance import event_index
from foldwise_core.scoring.scorecard import Scorecard, with_both_scores
from foldwise_core.study.design import Design
from foldwise_core.study.follow_up import FEWEST_AT_HORIZON

_LEVELS = {1: ("Any",), 2: ("Higher", "Lower"), 3: ("High", "Middle", "Low")}
_HORIZONS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3)


@dataclass(frozen=True, eq=False)
class RiskLevel:
    """About a third of the rows. Times have the horizon as 1."""

    name: str
    design: Design
    rows: np.ndarray  # of the table

    def incidence(self, times: np.ndarray) -> np.ndarray:
        """The share that has had the event: Kaplan-Meier's, or Aalen-Johansen's."""
        design = self.design
        assert design.durations is not None
        weight, order = design.weights(len(self.rows)), np.argsort(design.durations)
        events = weight * design.had_event(np.inf) / design.still_watched(design.durations)
        shares = np.r_[0, events[order].cumsum()] / weight.sum()
        return shares[design.durations[order].searchsorted(times, "right")]

    def at_risk(self, times: np.ndarray) -> np.ndarray:
        """The cases that are still watched at each time, unweighted."""
        assert self.design.durations is not None
        return np.array(
            [self.design.cases(np.flatnonzero(self.design.durations >= t)) for t in times]
        )

    @property
    def interval(self) -> tuple[float, float]:
        """Of the incidence at the horizon."""
        seen = estimate_mean(self.design.had_event(), self.design.at_horizon())
        return float(seen.low[0]), float(seen.high[0])


def followed_rows(run: ScoredRun, model: str) -> Predictions:
    followed = run.predictions(model).followed
    assert followed is not None
    return with_both_scores(followed)


def risk_levels(run: ScoredRun, model: str) -> list[RiskLevel]:
    """From the highest risk down. Rows of one score stay together, so there may be fewer."""

    def make() -> list[RiskLevel]:
        p = followed_rows(run, model)
        p = p.take(p.repeat == 0)
        level = np.zeros(len(p), dtype=int)
        if p.scores is not None and len(p) >= 3 * FEWEST_AT_HORIZON:
            risk = p.scores[:, event_index(p)]
            cuts = np.quantile(risk, [1 / 3, 2 / 3], weights=p.weights, method="inverted_cdf")
            level = np.unique(-cuts.searchsorted(risk), return_inverse=True)[1]
        return [
            RiskLevel(name, p.design.take(level == n), p.row[level == n])
            for n, name in enumerate(_LEVELS[level.max() + 1])
        ]

    return run.cached(("risk levels", model), make)


def scores_by_horizon(run: ScoredRun, model: str) -> list[tuple[float, float, float, float]]:
    """The time, and the ROC AUC of the same risks for the event by then, with its interval."""
    p, follow_up = followed_rows(run, model), run.study.follow_up
    assert follow_up is not None and p.design.durations is not None
    event, found = event_index(p), []
    score = MetricKey("roc_auc", label=p.classes[event])
    for time in _HORIZONS:
        design = replace(p.design, durations=p.design.durations / time)
        had = design.had_event()
        few = design.cases(np.flatnonzero(had & (p.repeat == 0))) < FEWEST_TO_JUDGE
        if time == 1 or not (few or time * follow_up.horizon > follow_up.longest):
            actual = np.where(had, event, 1 - event).astype(np.int32)
            card = Scorecard(replace(p, actual=actual, design=design), run.scoring)
            ends = (np.nan, np.nan) if run.running else confidence_interval(card, score)
            found.append((time * follow_up.horizon, card.value(score), *ends))
    return found
