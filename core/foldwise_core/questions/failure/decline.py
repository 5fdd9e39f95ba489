"""Whether a score gets worse over time, gradually or at a step, and since when."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.questions.failure.group_estimates import (
    FEWEST_CASES,
    FEWEST_ROWS,
    Estimates,
    count_cases,
    estimate_score,
    scarce_class,
    score_gap_matters,
)
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey

_LEVEL = 0.025  # one-sided
_DRAWS = 8_000
_MOST_SPANS = 40
_RECOVERY_Z = 2.5


@dataclass(frozen=True)
class Decline:
    since: int  # the index of the first period after the split that fits best
    before: float  # the mean score of the periods on each side of it
    after: float
    p_adjusted: float


@dataclass(frozen=True)
class DeclineSearch:
    decline: Decline | None
    spans: int  # how many stretches of time were compared
    detectable: float  # the steady fall from first to last that is found four times in five


def _merge_periods(p: Predictions, periods: Grouping, score: MetricKey) -> np.ndarray:
    """For each period its span: neighbours are joined until there are enough rows to score."""
    cases, inside = count_cases(p, periods), scarce_class(p, score)
    positives = cases / 2 if inside is None else count_cases(p, periods, inside)
    counts = np.column_stack([cases, positives, cases - positives])
    fewest_rows = max(FEWEST_ROWS, cases.sum() / _MOST_SPANS * (len(periods) > _MOST_SPANS))
    needed = np.array([fewest_rows, FEWEST_CASES, FEWEST_CASES])
    spans, span, held = np.zeros(len(periods), dtype=np.intp), 0, np.zeros(3)
    for period, count in enumerate(counts):
        spans[period] = span
        held += count
        if (held >= needed).all():
            span, held = span + 1, np.zeros(3)
    return np.minimum(spans, max(span - 1, 0))  # a short end joins the span before it


def _step_contrasts(weight: np.ndarray) -> np.ndarray:
    """One row for each split: the weighted mean before it, less the one after it."""
    early = np.tri(len(weight) - 1, len(weight)) * weight
    late = weight - early
    return early / early.sum(1, keepdims=True) - late / late.sum(1, keepdims=True)


def _trend_contrast(weight: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The fall from first to last of a weighted least-squares line."""
    centred = time - np.average(time, weights=weight)
    return -np.ptp(time) * weight * centred / (weight @ centred**2)


def _recovered(
    merit: np.ndarray, error: np.ndarray, weight: np.ndarray, before: float, fall: float
) -> bool:
    """Whether the last spans are clearly back near the earlier level. Arrays start at the fall."""
    if len(merit) < 2:
        return False
    steps = _step_contrasts(weight)
    z = -(steps @ merit) / np.sqrt(steps**2 @ error**2)
    start = int(z.argmax()) + 1
    latest = np.average(merit[start:], weights=weight[start:])
    return bool(z.max() > _RECOVERY_Z and before - latest < fall / 2)


def find_decline(
    p: Predictions, periods: Grouping, score: MetricKey, scoring: ScoringOptions, columns: int = 1
) -> DeclineSearch:
    """Test a straight-line fall and a step after each period, allowing for all of them.

    The largest of the standardised contrasts is compared with its own distribution under a steady
    score, by seeded simulation. `columns` is how many date columns are looked at in all.
    """
    span_of = _merge_periods(p, periods, score)
    spans = Grouping(names=("",) * (span_of.max() + 1), codes=span_of[periods.codes])
    estimates: Estimates = estimate_score(p, spans, score, scoring)
    used = np.flatnonzero(estimates.rankable)
    error = estimates.standard_errors()[used]
    if len(used) < 2 or not error.all():
        return DeclineSearch(decline=None, spans=len(used), detectable=np.nan)
    sign = 1 if METRICS[score.metric].higher_is_better else -1
    merit, weight = sign * estimates.value[used], estimates.size[used]
    contrasts = np.vstack([_step_contrasts(weight), _trend_contrast(weight, used * 1.0)])
    falls, spread = contrasts @ merit, np.sqrt(contrasts**2 @ error**2)
    z = falls / spread
    noise = np.random.default_rng(0).standard_normal((_DRAWS, len(used))) * error
    largest = (noise @ contrasts.T / spread).max(axis=1)
    adjusted = columns * (1 + np.count_nonzero(largest >= z.max())) / (1 + _DRAWS)
    detectable = float((np.quantile(largest, 1 - _LEVEL / columns) + 0.84) * spread[-1])

    split = int(z[:-1].argmax()) + 1
    before = float(np.average(merit[:split], weights=weight[:split]))
    after = before - float(falls[split - 1])
    whole_fall = max(before - after, falls[-1])
    declined = (
        adjusted < _LEVEL
        and score_gap_matters(score, sign * (before - whole_fall), sign * before)
        and not _recovered(merit[split:], error[split:], weight[split:], before, before - after)
    )
    decline = Decline(
        since=int(np.argmax((span_of == used[split]) & (count_cases(p, periods) > 0))),
        before=sign * before,
        after=sign * after,
        p_adjusted=float(adjusted),
    )
    return DeclineSearch(
        decline=decline if declined else None, spans=len(used), detectable=detectable
    )
