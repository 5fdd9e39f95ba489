"""How far a model is ahead of its rival, decided once for every answer that says so."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.findings import Finding
from foldwise_core.questions.quality.last_value import beats_last_value, last_value_is_rival
from foldwise_core.questions.trust.probability_checks import calibration_report
from foldwise_core.recipe import BASELINE, LAST_VALUE
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import SIGNIFICANT
from foldwise_core.scoring.estimates import estimate_mean
from foldwise_core.scoring.format_scores import format_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.tasks import Task

SOLID_LEAD = 0.4  # of the way from the rival to perfect: an AUC of 0.7, or an R² of 0.4
_LEAST_LEAD = 0.1  # that must be left without the giant rows
_MOST_GIANTS = 0.05  # of the rows
_LARGE_BIAS = 0.25  # of the outcome's standard deviation
_LARGE_SHARE = 0.1  # or of its mean, for an amount
_NEARLY_PERFECT = 0.95  # an AUC from which probabilities that are too modest mislead nobody


# What keeps a solid lead from being Good. picking: it may be the luck of being the best of several.
# shown: the headline score does not share it. giants: it lies in a few very large rows.
# too_high, too_low: a clear bias. risks: a band of probabilities is out twofold.
Flaw = Literal["picking", "shown", "giants", "too_high", "too_low", "risks"]


@dataclass(frozen=True)
class Standing:
    """For a series that moves slowly, the last value takes the place of guessing."""

    rival: Literal["guessing", "repeating the last value"]
    lead: Literal["behind", "unproven", "small", "solid"]
    flaw: Flaw | None = None
    size: float = 0.0  # of the flaw: the models tried, the giant rows, or the bias

    @property
    def beaten(self) -> bool:
        return self.lead in ("small", "solid")

    @property
    def clear(self) -> bool:
        """Whether the lead holds however it is looked at."""
        return self.beaten and self.flaw not in ("picking", "shown", "giants")


def standing(run: Leaderboard, model: str) -> Standing | None:
    """None during a run, or where no score can be set against guessing."""

    def decide() -> Standing | None:
        lead = _lead(run, model)
        if lead is None or not lead.beaten:
            return lead
        flaw, size = next(_flaws(run, model), (None, 0.0))
        return replace(lead, flaw=flaw, size=size)

    return None if run.running else run.cached(("standing", model), decide)


def _lead(run: Leaderboard, model: str) -> Standing | None:
    if last_value_is_rival(run):
        if not beats_last_value(run, model):
            return Standing("repeating the last value", "unproven")
        own, rival = (run.card(name).value(MetricKey("mse")) for name in (model, LAST_VALUE))
        solid = own <= (1 - SOLID_LEAD) * rival
        return Standing("repeating the last value", "solid" if solid else "small")
    if (test := run.against_guessing(model)) is None:
        return None
    if not test.beaten:
        return Standing("guessing", "behind" if test.high < test.chance else "unproven")
    solid = test.value - test.chance >= SOLID_LEAD * (1 - test.chance)
    return Standing("guessing", "solid" if solid else "small")


def _flaws(run: Leaderboard, model: str) -> Iterator[tuple[Flaw, float]]:
    """The worst first."""
    p, test = run.predictions(model), run.against_guessing(model)
    by_last_value = last_value_is_rival(run)
    if test is not None and not by_last_value:
        tried = run.picking[0] if run.picking else 1
        if not test.survives_picking(tried):
            yield "picking", tried
        if not _leads_as_shown(run, model, test.score):
            yield "shown", 0
    if p.task == Task.REGRESSION:
        if giants := _giants_that_hold_the_lead(
            p, run.tested[LAST_VALUE] if by_last_value else None
        ):
            yield "giants", giants
        if bias := _clear_bias(p, run.card(model).passes):
            yield "too_high" if bias > 0 else "too_low", abs(bias)
    elif run.two_classes and (report := calibration_report(run, model)) and report.state == "off":
        stated, observed = report.example
        too_modest = (observed - stated) * (stated - 0.5) > 0
        harmless = too_modest and test is not None and test.value >= _NEARLY_PERFECT
        if report.overall or (report.band_off and not harmless):
            yield "risks", 0


def _leads_as_shown(run: Leaderboard, model: str, judged_by: MetricKey) -> bool:
    """Whether the headline score, too, is clearly ahead of the baseline's, one-sided."""
    if run.score == judged_by or run.score.metric in ("rmse", "mse"):  # these two follow R²
        return True
    pairs = (pair for pair in run.pairs if {pair.model_a, pair.model_b} == {model, BASELINE})
    return all(pair.model_a == model and not pair.p_value / 2 >= SIGNIFICANT for pair in pairs)


def _giants_that_hold_the_lead(p: Predictions, last_value: Predictions | None) -> int:
    """How many rows lie beyond Tukey's far fences, if on the others it is next to no better."""
    once = np.unique(p.row, return_index=True)[1]
    actual, predicted, weight = get_y_true(p)[once], get_y_pred(p)[once], p.weights[once]
    # Distinct values, so that a heap of zeros does not make a giant of every other amount.
    low, high = np.quantile(np.unique(actual), [0.25, 0.75])
    # Going by the outcome alone would leave in the misses of one side.
    size = np.maximum(*(np.abs(x - (low + high) / 2) for x in (actual, predicted)))
    rest = size <= max(3.5 * (high - low), np.quantile(size, 1 - _MOST_GIANTS, method="higher"))
    if rest.all():
        return 0
    guess = np.average(actual[rest], weights=weight[rest])
    if last_value is not None and np.array_equal(last_value.row, p.row):
        guess = get_y_pred(last_value)[once][rest]
    own, rival = (weight[rest] @ (x - actual[rest]) ** 2 for x in (predicted[rest], guess))
    return int((~rest).sum()) if rival and own > (1 - _LEAST_LEAD) * rival else 0


def _clear_bias(p: Predictions, passes: float) -> float:
    """The mean error, where it is clear and is large beside the outcome's mean or its spread."""
    actual = get_y_true(p)
    error = estimate_mean(get_y_pred(p) - actual, p.design, p.weights / passes)
    mean = np.average(actual, weights=p.weights)
    large = _LARGE_BIAS * np.sqrt(np.average((actual - mean) ** 2, weights=p.weights))
    if actual.min() >= 0 or actual.max() <= 0:
        large = min(large, _LARGE_SHARE * abs(mean))
    bias = float(error.value[0])
    return bias if error.low[0] * error.high[0] > 0 and abs(bias) >= large else 0.0


def no_better_than_guessing(run: Leaderboard) -> Iterator[Finding]:
    test = run.against_guessing(run.model)
    if test is not None and not test.beaten:
        yield Finding(
            code="no_better_than_baseline",
            level="warning",
            seen=f"{run.title(run.model)} is not clearly better than guessing.",
            evidence=f"Its {run.title_of(test.score)} is "
            f"{format_interval(test.score, test.value, test.low, test.high)}, and guessing scores "
            f"{test.chance:g}.",
            why="Its other scores could be luck, or only reflect what is commonest.",
            advice="Do not rely on it. Look for more telling inputs, or for more rows.",
        )
