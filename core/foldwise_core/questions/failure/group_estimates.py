"""The headline score and the error rates within each group of rows, with 95% intervals."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise_core.analysis.people import FEWEST_PEOPLE
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import (
    Z,
    correlation_from,
    correlation_of_means,
    estimate_mean,
    stretches_elsewhere,
    variance_between,
)
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import (
    get_y_pred,
    get_y_true,
    is_class,
    safe_divide,
)
from foldwise_core.scoring.resampling import RESAMPLES, Bootstrap
from foldwise_core.scoring.scorecard import NO_THRESHOLD, NOT_PROBABILITIES, Scorecard

FEWEST_ROWS = 30
FEWEST_CASES = 10  # behind one rate, or on each side of a score for one class
LEAST_GAP = 0.05
NO_OUTCOMES = "No outcomes yet."
TOO_FEW = "Too few rows to rank."
_ROW_MEANS = ("accuracy", "log_loss", "brier")


@dataclass(frozen=True, eq=False)
class Estimates:
    """One measure in each group. NaN is undefined, and `notes` says why."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    size: np.ndarray  # how many rows' worth of evidence each rests on
    rankable: np.ndarray  # large enough to be compared with others
    notes: tuple[str, ...]
    freedom: np.ndarray  # of each interval's width; infinite for separate cases
    correlation: np.ndarray  # of the groups' luck, where they share subjects or stretches

    def standard_errors(self, side: int = 0) -> np.ndarray:
        """From the upper (1) or lower (-1) half of each interval, or from both.

        A small group can look steady by luck, so none is taken as less variable than the typical
        rankable group would be at its size.
        """
        if not self.rankable.any():
            return np.full(len(self.value), np.nan)
        both = (self.high - self.low) / (2 * Z)
        own = {0: both, 1: (self.high - self.value) / Z, -1: (self.value - self.low) / Z}[side]
        sizes = self.size[self.rankable]
        typical = np.average(both[self.rankable] ** 2 * sizes, weights=sizes)
        return np.maximum(own, np.sqrt(safe_divide(typical, self.size)))

    def ratios(self, reference: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each value over the reference group's, with the MOVER interval of the log ratio."""
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = safe_divide(self.value, self.value[reference])
            down, up = np.log(self.value / self.low), np.log(self.high / self.value)
            shared = self.correlation[reference]
            low = ratio * np.exp(-error_of_difference(down, up[reference], shared))
            high = ratio * np.exp(error_of_difference(up, down[reference], shared))
        others = np.arange(len(ratio)) != reference
        defined = others & np.isfinite(low + high)
        return ratio, np.where(defined, low, np.nan), np.where(defined, high, np.nan)


def error_of_difference(a: np.ndarray, b: np.ndarray, correlation: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(a**2 + b**2 - 2 * correlation * a * b, 0))


def first_repeat(p: Predictions) -> Predictions:
    """Each row's first prediction, as one test set: groups are too small to score by fold."""
    if np.ptp(p.repeat):
        p = p.take(np.sort(np.unique(p.row, return_index=True)[1]))
    return replace(
        p, repeat=p.repeat * 0, fold=p.fold * 0, scheme="loo" if p.scheme == "loo" else "single"
    )


def count_cases(p: Predictions, grouping: Grouping, where: np.ndarray | None = None) -> np.ndarray:
    """How many cases each group has, or how many of them meet a condition."""
    weight = p.design.drawn(p.weights)
    return np.bincount(grouping.codes, weight if where is None else weight * where, len(grouping))


def _large_enough(p: Predictions, grouping: Grouping) -> np.ndarray:
    enough = count_cases(p, grouping) >= FEWEST_ROWS
    if p.design.subjects is not None:
        pairs = pd.unique(p.design.subjects.astype(np.int64) * len(grouping) + grouping.codes)
        enough &= np.bincount(pairs % len(grouping), minlength=len(grouping)) >= FEWEST_PEOPLE
    return enough


def scarce_class(p: Predictions, score: MetricKey) -> np.ndarray | None:
    """Whether each row is of the class, where the score needs rows on both sides of one."""
    two_classes = get_y_true(p).ndim == 1 and len(p.classes) == 2
    if score.label in p.classes:
        return is_class(get_y_true(p), p.classes.index(str(score.label)))
    if two_classes and score.metric not in _ROW_MEANS:
        return is_class(get_y_true(p), 1)
    return None


def score_sizes(
    p: Predictions, grouping: Grouping, score: MetricKey
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's effective number of rows for a score, and whether that is enough to rank it."""
    size, enough = count_cases(p, grouping), _large_enough(p, grouping)
    if (inside := scarce_class(p, score)) is not None:
        positives = count_cases(p, grouping, inside)
        enough &= np.minimum(positives, size - positives) >= FEWEST_CASES
        size = np.nan_to_num(safe_divide(4 * positives * (size - positives), size))
    return size, enough


def _estimates(
    spans: np.ndarray,
    size: np.ndarray,
    enough: np.ndarray,
    undefined: list[str],
    freedom: np.ndarray | None = None,
    correlation: np.ndarray | None = None,
) -> Estimates:
    value, low, high = spans
    rankable = enough & np.isfinite(spans).all(axis=0)
    notes = (
        reason if np.isnan(seen) else "" if ranked else TOO_FEW
        for seen, ranked, reason in zip(value, rankable, undefined, strict=True)
    )
    return Estimates(
        value=value,
        low=low,
        high=high,
        size=size,
        rankable=rankable,
        notes=tuple(notes),
        freedom=np.full(len(value), np.inf) if freedom is None else freedom,
        correlation=np.eye(len(value), dtype=bool) if correlation is None else correlation,
    )


def scores_within(
    p: Predictions, split: Grouping, score: MetricKey, scoring: ScoringOptions
) -> np.ndarray:
    """The score in each group, without intervals: one pass that takes groups for folds."""
    values = np.full(len(split), np.nan)
    card = Scorecard(replace(p, fold=split.codes, scheme="folds"), scoring)
    values[np.unique(split.codes)] = card.by_fold(score)
    return values


def unnamed_groups(codes: np.ndarray) -> Grouping:
    return Grouping(names=("",) * (int(codes.max()) + 1), codes=codes)


def without_stretches(p: Predictions) -> Predictions:
    return replace(p, design=replace(p.design, stretches=None))


def _elsewhere(p: Predictions, grouping: Grouping, weight: np.ndarray) -> np.ndarray:
    if p.design.stretches is None:
        return np.zeros((len(grouping), 0), dtype=bool)
    return stretches_elsewhere(p.design.stretches, weight, grouping.codes, len(grouping))


def _apart(correlation: np.ndarray, confined: np.ndarray) -> np.ndarray:
    """Groups that are confined to few stretches show nothing of how they go with others."""
    return np.where(confined | confined[:, None], np.eye(len(confined)), correlation)


def estimate_score(
    p: Predictions, grouping: Grouping, score: MetricKey, scoring: ScoringOptions
) -> Estimates:
    """Any score within each group, with the interval that it has for one test set."""
    spans, undefined = np.full((3, len(grouping)), np.nan), [NO_OUTCOMES] * len(grouping)
    size, enough = score_sizes(p, grouping, score)
    elsewhere = _elsewhere(p, grouping, p.weights)
    confined, freedom = elsewhere.sum(axis=1) > 0, np.full(len(grouping), np.inf)
    shared = None if p.design.independent else Bootstrap(p)
    draws = np.zeros((RESAMPLES, len(grouping)))
    for group, members in enumerate(grouping.members()):
        if not len(members):
            continue
        card = Scorecard((without_stretches(p) if confined[group] else p).take(members), scoring)
        spans[:, group] = card.value(score), *confidence_interval(card, score)
        undefined[group] = card.note(score)
        if shared and enough[group] and not confined[group] and not np.isnan(spans[0, group]):
            freedom[group] = card.bootstrap.freedom
            again = Scorecard(card.predictions, scoring)
            again.bootstrap = shared.take(members)
            draws[:, group] = np.nan_to_num(again.resampled(score) - spans[0, group])
    if confined.any():
        spans, others = _widened(p, spans, size, elsewhere, score, scoring)
        freedom = np.where(confined, np.maximum(others, 1), freedom)
    correlation = correlation_from(draws - draws.mean(axis=0)) if shared else None
    return _estimates(spans, size, enough, undefined, freedom, correlation)


def _widened(
    p: Predictions,
    spans: np.ndarray,
    size: np.ndarray,
    elsewhere: np.ndarray,
    score: MetricKey,
    scoring: ScoringOptions,
) -> tuple[np.ndarray, np.ndarray]:
    """Confined groups' intervals, by how much the other stretches differ; and their freedom."""
    assert p.design.stretches is not None
    stretches, metric = unnamed_groups(p.design.stretches), METRICS[score.metric]
    values = scores_within(p, stretches, score, scoring)
    logs = metric.log_scale and not (values <= 0).any() and not (spans <= 0).any()
    value, low, high = np.log(spans) if logs else spans
    sizes = score_sizes(p, stretches, score)[0] * elsewhere
    variance, freedom = variance_between(np.log(values) if logs else values, sizes)
    half = Z * np.sqrt(safe_divide(variance, size))
    # Separate rows' luck is part of how stretches differ. That of lasting subjects is not.
    join = np.maximum if p.design.subjects is None else np.hypot
    ends = np.array([value - join(value - low, half), value + join(high - value, half)])
    ends = np.clip(np.exp(np.minimum(ends, 700)) if logs else ends, *metric.bounds)
    return np.vstack([spans[:1], np.where(np.isnan(half), spans[1:], ends)]), freedom


def estimate_in_groups(
    p: Predictions,
    grouping: Grouping,
    values: np.ndarray,
    among: np.ndarray | np.bool_ = np.True_,
    undefined: str = NO_OUTCOMES,
) -> Estimates:
    """In each group, the mean of some rows' values, or the share of them that are true."""
    weight, correlation = p.weights * among, None
    seen = estimate_mean(values, p.design, weight, grouping.codes, len(grouping))
    drawn = np.bincount(grouping.codes, p.design.drawn(weight), len(grouping))
    enough = _large_enough(p, grouping) & (drawn >= FEWEST_CASES)
    spans = np.array([seen.value, seen.low, seen.high])
    if not p.design.independent:
        correlation = correlation_of_means(values, seen.value, p.design, weight, grouping.codes)
        correlation = _apart(correlation, _elsewhere(p, grouping, weight).sum(axis=1) > 0)
    reasons = [undefined] * len(grouping)
    return _estimates(spans, seen.size, enough, reasons, seen.freedom, correlation)


def undefined_everywhere(grouping: Grouping, reason: str) -> Estimates:
    count = len(grouping)
    nothing = np.full((3, count), np.nan)
    return _estimates(nothing, np.zeros(count), np.zeros(count, bool), [reason] * count)


def estimate_rates(p: Predictions, grouping: Grouping, label: str | None) -> dict[str, Estimates]:
    """The rates for one class against the rest or, for a number, the mean and the mean error."""
    y_true, everyone = get_y_true(p), np.ones(len(p), dtype=bool)
    if label not in p.classes:
        return {
            "actual_mean": estimate_in_groups(p, grouping, y_true),
            "predicted_mean": estimate_in_groups(p, grouping, get_y_pred(p)),
            "mean_error": estimate_in_groups(p, grouping, get_y_pred(p) - y_true),
        }
    index = p.classes.index(str(label))
    actual = is_class(y_true, index)
    found = {"actual_rate": estimate_in_groups(p, grouping, actual)}
    flagged = everyone if p.predicted is None else is_class(p.predicted, index)
    shares = {
        "flag_rate": (flagged, everyone, "No row has a prediction."),
        "false_alarm_rate": (flagged, ~actual, "Every row belongs to the class."),
        "miss_rate": (~flagged, actual, "No row belongs to the class."),
        "precision": (actual, flagged, "No row is flagged."),
    }
    for key, (hit, among, undefined) in shares.items():
        if p.predicted is None:
            found[key] = undefined_everywhere(grouping, NO_THRESHOLD)
        else:
            found[key] = estimate_in_groups(p, grouping, hit, among, undefined)
    if p.scores is None or not p.probabilities or np.isnan(p.scores[0, index]):
        return found | {"oe_ratio": undefined_everywhere(grouping, NOT_PROBABILITIES)}
    return found | {"oe_ratio": _oe_ratio(p, grouping, found["actual_rate"], p.scores[:, index])}


def _oe_ratio(
    p: Predictions, grouping: Grouping, actual: Estimates, probability: np.ndarray
) -> Estimates:
    """Observed over expected events. The probabilities are taken as fixed."""
    expected, cases = (
        np.bincount(grouping.codes, p.weights * x, len(grouping)) for x in (probability, 1)
    )
    mean = safe_divide(expected, cases)
    if p.design.sampling is not None:  # weighted events are no measure of the evidence
        expected = np.nan_to_num(mean * actual.size)
    spans = safe_divide(np.array([actual.value, actual.low, actual.high]), mean)
    enough = actual.rankable & (expected >= FEWEST_CASES)
    reasons = ["Every probability is 0."] * len(grouping)
    return _estimates(spans, expected, enough, reasons, actual.freedom, actual.correlation)


def score_gap_matters(
    score: MetricKey,
    worse: np.ndarray | float,
    better: np.ndarray | float,
    least: float = LEAST_GAP,
) -> np.ndarray:
    """Whether one value of a score is worse than another by enough to matter.

    That is by `least`, or by a fifth of it where the distance from perfect doubles. An error in
    the target's units must be larger by four times that share: 20% for 0.05.
    """
    worse, better = np.asarray(worse), np.asarray(better)
    metric = METRICS[score.metric]
    if not metric.higher_is_better:
        return (worse > better) & (worse >= better * (1 + 4 * least))
    doubled = 1 - worse >= 2 * (1 - better)
    return better - worse >= np.where(doubled, least / 5, least)
