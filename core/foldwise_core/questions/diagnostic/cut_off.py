"""A score at one cut-off, judged as a diagnostic test."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan
from typing import NamedTuple

import numpy as np

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.format_values import format_amount
from foldwise_core.questions.phrases import typed_threshold
from foldwise_core.scoring.estimates import Bounds, design_effect
from foldwise_core.scoring.intervals import NO_BOUNDS, confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS, ConfusionCounts, MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import is_right
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.rules import TEST_RULES, positive_ranking
from foldwise_core.study.design import Design
from foldwise_core.study.rows import parse_numbers


class Measure(NamedTuple):
    value: float  # on these rows
    expected: float  # on new ones
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class CutOff:
    """`plain` has the cut-off's own counts, and `expected` those to expect of new rows.

    They are the same card where the user gave the cut-off.
    """

    level: float
    plain: Scorecard
    expected: Scorecard
    ends: Bounds = NO_BOUNDS

    @property
    def picked(self) -> bool:
        return self.plain is not self.expected

    @property
    def counts(self) -> ConfusionCounts:
        return self.plain.sample.cells(str(self.plain.scoring.positive))

    def measure(self, metric: str) -> Measure:
        """The interval spans those of both counts, since choosing flatters the plain ones."""
        label = self.plain.scoring.positive if METRICS[metric].by_class else None
        score = MetricKey(metric, label=label)
        cards = (self.plain, self._effective) if self.picked else (self.plain,)
        ends = [end for card in cards for end in confidence_interval(card, score) if not isnan(end)]
        value, expected = self.plain.value(score), self.expected.value(score)
        if not ends:
            return Measure(value, expected, np.nan, np.nan)
        endless = isnan(value) and metric == "lr_positive"  # there is no false alarm
        return Measure(value, expected, min(ends), np.inf if endless else max(ends))

    @cached_property
    def _effective(self) -> Scorecard:
        """The expected counts, as the number of separate cases that would tell as much."""
        p, four = self.plain.sample.predictions, self.expected.sample.predictions
        effect = design_effect(is_right(p), p.design, p.weights / self.plain.passes)
        design = Design(counts=four.weights / effect)
        return Scorecard(replace(four, design=design), self.plain.scoring)

    def at_share(self, share: float) -> CutOff:
        """The same decisions, where the class is that common."""
        scoring = replace(self.plain.scoring, prevalence=share)
        cards = {c: Scorecard(c.sample.predictions, scoring) for c in (self.plain, self.expected)}
        return replace(self, plain=cards[self.plain], expected=cards[self.expected])


def is_marker(run: ScoredRun, model: str) -> bool:
    """Whether the score is in units of its own."""
    return run.tested[model].scores is not None and not run.tested[model].probabilities


def has_cut_off(run: ScoredRun) -> bool:
    """Where a rule for tests picks it, or the user gives one for predictions made elsewhere."""
    given = run.scoring.rule == "fixed" and bool(run.results.recipe.given)
    scored = any(run.tested[name].scores is not None for name in run.candidates)
    return run.two_classes and scored and (given or run.scoring.rule in TEST_RULES)


def cut_off_of(run: ScoredRun, model: str) -> CutOff | None:
    level = run.threshold(model)
    if level is None or np.count_nonzero(run.card(model).totals["actual"]) < 2:
        return None
    ends = optimism.ends if (optimism := run.optimism(model)) else NO_BOUNDS
    return CutOff(level, run.plain_card(model), run.expected_card(model), ends)


def falls_with_class(run: ScoredRun, model: str) -> bool:
    """Whether low values of a marker point to the class, so that its score is their negative."""
    given = next((each for each in run.results.recipe.given if each.name == model), None)
    names = [name for name in given.columns if name not in given.predicted] if given else []
    c = positive_ranking(run.tested[model], run.scoring) if is_marker(run, model) else None
    if c is None or len(names) != 1:
        return False
    written = parse_numbers(run.study.table[names[0]], "scores")[run.tested[model].row]
    return bool(written[c.score.argmax()] < written[c.score.argmin()])


def describe_cut_off(run: ScoredRun, model: str, level: float | None = None) -> str:
    """'0.22 or more', in the marker's own units. By default, of the model's own threshold."""
    level = typed_threshold(run, model) if level is None else level
    if not np.isfinite(level):
        return "none"
    if run.cached(("falls", model), lambda: falls_with_class(run, model)):
        return f"{format_amount(-level, 15)} or less"
    return f"{format_amount(level, 15)} or more"
