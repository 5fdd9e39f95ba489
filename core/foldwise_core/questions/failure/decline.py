"""Whether a score gets worse over time, gradually or at a step, and since when."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from foldwise_core.questions.failure.group_estimates import (
    FEWEST_CASES,
    FEWEST_ROWS,
    count_cases,
    estimate_score,
    scarce_class,
    score_gap_matters,
    score_sizes,
    scores_within,
    unnamed_groups,
    without_stretches,
)
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import normal_score
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.resampling import dense_rank
from foldwise_core.scoring.serial import (
    cut_stretches,
    neighbour_correlation,
    row_errors,
    without_trend,
)

_LEVEL = 0.025  # one-sided
_DRAWS = 8_000
_MOST_SPANS = 40
_RECOVERY_Z = 2.5
_STRETCHES = 16
_FEWEST_STRETCHES = 4
_FINER = 3  # parts of a stretch, which show how long the errors' memory is
# Twice the log likelihood ratio that names a shape. Luck makes a slide look like a step more often.
_CLEAR_SLIDE, _CLEAR_STEP = 4.0, 8.0

Shape = Literal["slide", "step", "unclear"]


@dataclass(frozen=True)
class Decline:
    since: int  # the index of the first period after the split that fits best
    before: float  # the mean score of the periods on each side of it
    after: float
    p_adjusted: float
    shape: Shape
    latest: float  # the score at the end, if it slides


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


def _slides(count: int) -> np.ndarray:
    """One row for each start: level until then, and a straight fall of 1 from there."""
    since = np.maximum(np.arange(count) - np.arange(count - 1)[:, None], 0)
    return -since / since[:, -1:]


def _slide_contrasts(weight: np.ndarray) -> np.ndarray:
    """The whole fall of each slide, by weighted least squares."""
    slides = _slides(len(weight))
    centred = slides - (slides @ weight / weight.sum())[:, None]
    return weight * centred / (centred**2 @ weight)[:, None]


def _shape(merit: np.ndarray, weight: np.ndarray, least: float) -> tuple[Shape, float]:
    """Which fits clearly better, and where the best slide ends. `least` bounds a row's variance."""
    explained = []
    for contrasts in (_step_contrasts(weight), _slide_contrasts(weight)):
        falls = contrasts @ merit
        explained.append(np.maximum(falls, 0) ** 2 / (contrasts**2 @ (1 / weight)))
    step, slide = (each.max() for each in explained)
    mean, start = np.average(merit, weights=weight), explained[1].argmax()
    left = (weight @ (merit - mean) ** 2 - max(step, slide)) / max(len(merit) - 3, 1)
    end = mean - falls[start] * (1 + np.average(_slides(len(merit))[start], weights=weight))
    lead = (step - slide) / max(left, least)
    if len(merit) < _FEWEST_STRETCHES or -_CLEAR_SLIDE < lead < _CLEAR_STEP:
        return "unclear", float(end)
    return "step" if lead > 0 else "slide", float(end)


def _test_on_stretches(
    p: Predictions, times: np.ndarray, score: MetricKey, scoring: ScoringOptions, level: float
) -> tuple[float, float, float]:
    """Whether a fall stands out from how much stretches differ anyway.

    Gives its p-value, the steady fall that is found four times in five, and a row's variance.
    Neighbouring stretches are still a little alike, so the simulation is autoregressive.
    """
    metric, cut = METRICS[score.metric], cut_stretches(times, _STRETCHES)
    spans = unnamed_groups(_merge_periods(p, unnamed_groups(cut), score)[cut])
    values, weight = scores_within(p, spans, score, scoring), score_sizes(p, spans, score)[0]
    known = np.isfinite(values) & (weight > 0)
    values, weight, count = values[known], weight[known], int(known.sum())
    if count < _FEWEST_STRETCHES or not np.ptp(values):
        return 1.0, np.nan, np.nan
    logs = metric.log_scale and values.min() > 0
    merit = (1 if metric.higher_is_better else -1) * (np.log(values) if logs else values)

    fine = cut_stretches(times, _FINER * count)
    parts = max(1, round((fine.max() + 1) / count))
    errors = without_trend(row_errors(p)[0], p.weights, dense_rank(times))
    alike = np.clip(neighbour_correlation(errors, p.weights, fine), 0, 0.95)
    steps = np.arange(count * parts)
    covariance = alike ** np.abs(steps - steps[:, None])
    covariance = covariance.reshape(count, parts, count, parts).mean(axis=(1, 3))
    every = np.vstack([merit, _noise(covariance) / np.sqrt(weight)])

    contrasts = np.vstack([_slide_contrasts(weight), _step_contrasts(weight)])
    spread = np.sqrt(contrasts**2 @ (1 / weight))
    best = np.maximum((every @ contrasts.T / spread).max(axis=1), 0)
    total = (every - (every @ weight / weight.sum())[:, None]) ** 2 @ weight
    scatter = np.sqrt(np.maximum(total - best**2, 1e-12 * total) / (count - 2))
    t = best / scatter
    unit = np.average(values, weights=weight) if logs else 1.0
    detectable = (np.quantile(t[1:], 1 - level) + 0.84) * scatter[0] * spread[0] * unit
    return float(np.mean(t >= t[0])), float(detectable), float((scatter[0] * unit) ** 2)


def _noise(covariance: np.ndarray) -> np.ndarray:
    """Seeded normal draws, a row for each."""
    sizes, axes = np.linalg.eigh(covariance)
    root = axes * np.sqrt(np.maximum(sizes, 0)) @ axes.T
    return np.random.default_rng(0).standard_normal((_DRAWS, len(covariance))) @ root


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
    p: Predictions,
    periods: Grouping,
    times: np.ndarray,
    score: MetricKey,
    scoring: ScoringOptions,
    columns: int = 1,
) -> DeclineSearch:
    """Test a straight-line fall and a step after each period, allowing for all of them.

    The largest of the standardised contrasts is compared with its own distribution under a steady
    score, by seeded simulation. Where errors follow one another, the fall must show over stretches
    of `times` too. `columns` is how many date columns are looked at in all.
    """
    span_of = _merge_periods(p, periods, score)
    spans = unnamed_groups(span_of[periods.codes])
    estimates = estimate_score(without_stretches(p), spans, score, scoring)
    used = np.flatnonzero(estimates.rankable)
    error = estimates.standard_errors()[used]
    if len(used) < 2 or not error.all():
        return DeclineSearch(decline=None, spans=len(used), detectable=np.nan)
    sign = 1 if METRICS[score.metric].higher_is_better else -1
    merit, weight = sign * estimates.value[used], estimates.size[used]
    contrasts = np.vstack([_step_contrasts(weight), _trend_contrast(weight, used * 1.0)])
    covariance = estimates.correlation[np.ix_(used, used)] * np.outer(error, error)
    falls = contrasts @ merit
    spread = np.sqrt(
        np.maximum(np.vecdot(contrasts @ covariance, contrasts), 1e-6 * error.min() ** 2)
    )
    z = falls / spread
    largest = (_noise(covariance) @ contrasts.T / spread).max(axis=1)
    clearest = normal_score(z.max(), np.median(estimates.freedom[used]))
    adjusted = columns * float(1 + np.count_nonzero(largest >= clearest)) / (1 + _DRAWS)
    detectable = float((np.quantile(largest, 1 - _LEVEL / columns) + 0.84) * spread[-1])

    if p.design.stretches is not None:
        chance, coarser, variance = _test_on_stretches(p, times, score, scoring, _LEVEL / columns)
        adjusted, detectable = max(adjusted, columns * chance), np.maximum(detectable, coarser)
        error = np.fmax(error, np.sqrt(variance / weight))

    split = int(z[:-1].argmax()) + 1
    before = float(np.average(merit[:split], weights=weight[:split]))
    after = before - float(falls[split - 1])
    whole_fall = max(before - after, falls[-1])
    declined = (
        adjusted < _LEVEL
        and score_gap_matters(score, sign * (before - whole_fall), sign * before)
        and not _recovered(merit[split:], error[split:], weight[split:], before, before - after)
    )
    shape, end = _shape(merit, weight, float(np.mean(error**2 * weight)))
    decline = Decline(
        since=int(np.argmax((span_of == used[split]) & (count_cases(p, periods) > 0))),
        before=sign * before,
        after=sign * after,
        p_adjusted=float(adjusted),
        shape=shape,
        latest=float(np.clip(sign * end, *METRICS[score.metric].bounds)),
    )
    return DeclineSearch(
        decline=decline if declined else None, spans=len(used), detectable=detectable
    )
