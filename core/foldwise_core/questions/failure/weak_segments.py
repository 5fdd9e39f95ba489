"""Weak segments: values or ranges of one column in which the headline score is clearly worse.

A segment is compared with the other segments of its column, not with all rows together. A ranking
score is lower within any slice of a telling column than across slices, and that is no weakness.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.data.table import Column
from foldwise_core.questions.failure.breakdown import tested_once
from foldwise_core.questions.failure.group_estimates import (
    FEWEST_ROWS,
    Estimates,
    estimate_score,
    score_gap_matters,
    score_sizes,
    scores_within,
)
from foldwise_core.questions.failure.period_drift import model_output
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import SIGNIFICANT
from foldwise_core.scoring.estimates import normal_score
from foldwise_core.scoring.groups.group_columns import columns_to_split_by
from foldwise_core.scoring.groups.grouping import (
    Grouping,
    group_by_commonest,
    group_by_number,
    group_by_period,
)
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task

_MOST_VALUES = 40
_MOST_COLUMNS = 200
_MOST_CONFIRMED = 6
_SCREENED_CELLS = 1_000_000
_SCREENED_ROWS = (5_000, 100_000)
_DEFAULT_SCORING = ScoringOptions()
_LEAST_GAP = 0.08
_DRIVER_SHARE = 0.1  # of the variance of the model's output that lies between a column's segments


def split_into_segments(column: Column, rows: np.ndarray) -> Grouping:
    """A column's segments: calendar periods, fifths of a number, or its commoner values."""
    if column.kind == "date":
        return group_by_period(column, rows)
    if column.kind == "number":
        return group_by_number(column, rows)
    return group_by_commonest(column, rows, _MOST_VALUES, FEWEST_ROWS)


@dataclass(frozen=True, eq=False)
class Segment:
    column: str
    band: int  # its index among the column's segments
    name: str
    members: np.ndarray  # indices of the predictions that were searched
    cases: float
    value: float
    low: float
    high: float
    others: float  # the mean score of the column's other segments
    z: float
    p_adjusted: float
    is_range: bool
    expected: bool  # the model's own outputs foretell much of the gap
    typical: bool  # it has most of the rows, and the overall score is about the same

    @property
    def worth_raising(self) -> bool:
        """Not a foreseen range either: every sound model is less sure near its boundary."""
        return not self.typical and not (self.expected and self.is_range)


@dataclass(frozen=True, eq=False)
class SegmentSearch:
    weak: tuple[Segment, ...]  # the clearest first
    tried: int


def _shares_of_others(size: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """A row for each segment: the weights of the other usable ones."""
    weight = usable * size * ~np.eye(len(size), dtype=bool)
    return safe_divide(weight, weight.sum(axis=1, keepdims=True))


def _others(values: np.ndarray, size: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """For each segment, the weighted mean of the other usable ones."""
    return _shares_of_others(size, usable) @ np.where(usable, values, 0)


def _shortfall(seen: Estimates, sign: int) -> np.ndarray:
    """How far each segment is behind the others, as a normal deviate."""
    shares = _shares_of_others(seen.size, seen.rankable)
    contrasts = shares * np.where(seen.rankable, seen.standard_errors(-sign), 0)
    contrasts -= np.diag(np.nan_to_num(seen.standard_errors(sign)))
    error = np.sqrt(np.maximum(np.vecdot(contrasts @ seen.correlation, contrasts), 0))
    gap = sign * (_others(seen.value, seen.size, seen.rankable) - seen.value)
    return normal_score(safe_divide(gap, error), seen.freedom)


def _screen(
    p: Predictions, columns: Mapping[str, Column], score: MetricKey, scoring: ScoringOptions
) -> tuple[list[str], int]:
    """The columns worth a proper test, by rough errors on a sample, and the segments tried."""
    most = int(np.clip(_SCREENED_CELLS // len(columns), *_SCREENED_ROWS))
    if len(p) > most:
        p = p.take(np.sort(np.random.default_rng(0).choice(len(p), most, replace=False)))
    if METRICS[score.metric].needs == "answers":
        p = replace(p, scores=None)
    sign = 1 if METRICS[score.metric].higher_is_better else -1
    merits, tried = {}, 0
    for name, column in columns.items():
        split = split_into_segments(column, p.row)
        size, usable = score_sizes(p, split, score)
        if usable.sum() < 2:
            continue
        values = scores_within(p, split, score, scoring)
        usable &= np.isfinite(values)
        tried += int(usable.sum())
        rest = _shares_of_others(size, usable) ** 2 @ np.where(usable, safe_divide(1.0, size), 0)
        errors = np.sqrt(safe_divide(1.0, size) + rest)
        others = _others(values, size, usable)
        weak = usable & score_gap_matters(score, values, others, 0.75 * _LEAST_GAP)
        if weak.any():
            merits[name] = (sign * (others - values) / errors)[weak].max()
    return sorted(merits, key=lambda name: -merits[name])[:_MOST_CONFIRMED], tried


def _drives_output(output: np.ndarray, split: Grouping) -> bool:
    means = safe_divide(np.bincount(split.codes, output), np.bincount(split.codes))
    return bool(means[split.codes].var() >= _DRIVER_SHARE * output.var() > 0)


def _foretold_scores(
    p: Predictions, split: Grouping, score: MetricKey, scoring: ScoringOptions
) -> np.ndarray | None:
    """Each segment's score if the model's own probabilities were true, by seeded simulation."""
    if p.scores is None or not p.probabilities:
        return None
    random = np.random.default_rng(0)
    drawn = random.integers(len(p), size=min(20 * len(p), 2_000_000 // len(p.classes), 60_000))
    chances = np.nan_to_num(p.scores[drawn])
    if p.task == Task.MULTILABEL:
        actual = random.random(chances.shape) < chances
    else:
        below = chances.cumsum(axis=1)
        actual = (below < random.random((len(drawn), 1)) * below[:, -1:]).sum(axis=1)
    return scores_within(replace(p.take(drawn), actual=actual), split.take(drawn), score, scoring)


def _expected(
    p: Predictions,
    split: Grouping,
    score: MetricKey,
    scoring: ScoringOptions,
    label: str | None,
    values: np.ndarray,
    size: np.ndarray,
    usable: np.ndarray,
) -> np.ndarray:
    """Whether each segment's shortfall follows from what the model predicts there.

    That is so where errors are larger in step with the predictions, or where a column that the
    model relies on leaves it visibly unsure.
    """
    output = model_output(p, label) * 1.0
    if score.average:
        # An average over the classes also falls where a segment holds only a few rows of some.
        outputs = (model_output(p, name) * 1.0 for name in p.classes)
        return np.full(len(split), any(_drives_output(each, split) for each in outputs))
    if not _drives_output(output, split):
        return np.zeros(len(split), dtype=bool)
    others = _others(values, size, usable)
    if p.task == Task.REGRESSION and score.metric != "r2":
        level = safe_divide(np.bincount(split.codes, np.abs(output)), np.bincount(split.codes))
        growth = safe_divide(level, _others(level, size, usable))
        growth = {"mse": growth**2, "mape": safe_divide(1.0, growth)}.get(score.metric, growth)
        return ~score_gap_matters(score, values, others * growth, _LEAST_GAP)
    foretold = _foretold_scores(p, split, score, scoring)
    if foretold is None:
        return np.ones(len(split), dtype=bool)
    gap = foretold - _others(foretold, size, usable & np.isfinite(foretold))
    return np.asarray(safe_divide(gap, values - others) >= 0.5)


def find_weak_segments(
    p: Predictions,
    columns: Mapping[str, Column],
    score: MetricKey,
    scoring: ScoringOptions = _DEFAULT_SCORING,
    label: str | None = None,
) -> SegmentSearch:
    """Segments that are clearly and materially worse, with Bonferroni's adjustment for all tried.

    `p` holds each row once, and `label` is the class looked for.
    """
    if not columns or (overall := Scorecard(p, scoring)).lacks(score):
        return SegmentSearch(weak=(), tried=0)
    promising, tried = _screen(p, columns, score, scoring)
    sign, weak = 1 if METRICS[score.metric].higher_is_better else -1, []
    for name in promising:
        split = split_into_segments(columns[name], p.row)
        seen = estimate_score(p, split, score, scoring)
        others, z = _others(seen.value, seen.size, seen.rankable), _shortfall(seen, sign)
        adjusted = ndtr(-z) * tried
        matters = score_gap_matters(score, seen.value, others, _LEAST_GAP)
        # Half the level, since a segment is only ever tested for being worse.
        clear = np.flatnonzero(seen.rankable & matters & (adjusted < SIGNIFICANT / 2))
        if not len(clear):
            continue
        expected = _expected(p, split, score, scoring, label, seen.value, seen.size, seen.rankable)
        below_overall = score_gap_matters(score, seen.value, overall.value(score), _LEAST_GAP / 2)
        for band in clear.tolist():
            members = np.flatnonzero(split.codes == band)
            weak.append(
                Segment(
                    column=name,
                    band=band,
                    name=split.names[band],
                    members=members,
                    cases=p.design.cases(members),
                    value=seen.value[band],
                    low=seen.low[band],
                    high=seen.high[band],
                    others=others[band],
                    z=z[band],
                    p_adjusted=adjusted[band],
                    is_range=split.ranges,
                    expected=bool(expected[band]),
                    typical=2 * len(members) > len(p) and not below_overall[band],
                )
            )
    weak.sort(key=lambda segment: (segment.typical, segment.expected, -segment.z))
    return SegmentSearch(weak=tuple(weak), tried=tried)


def weak_segments(run: ScoredRun, model: str) -> SegmentSearch:
    def search() -> SegmentSearch:
        columns = columns_to_split_by(run.study)
        columns.pop(run.study.recipe.fold_column or "", None)
        searched = dict(list(columns.items())[:_MOST_COLUMNS])
        p, scoring = tested_once(run, model), run.scoring
        found = find_weak_segments(p, searched, run.score, scoring, scoring.positive)
        weak = (each for each in found.weak if not run.people.too_few(p.row[each.members]))
        return replace(found, weak=tuple(weak))

    return run.cached(("weak segments", model), search)
