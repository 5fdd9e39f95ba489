"""Whether one model is really better than another, or than guessing, and the winner's luck."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtr, ndtri, stdtr

from foldwise_core.recipe import LAST_VALUE
from foldwise_core.scoring import intervals
from foldwise_core.scoring.estimates import Z, normal_score, t_quantile
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.metrics.ranking import one_vs_rest
from foldwise_core.scoring.metrics.sufficient_stats import (
    get_y_pred,
    get_y_true,
    is_right,
    safe_divide,
)
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task

_LEAST_POINTS, _LEAST_SHARE = 0.01, 0.03  # that matter: of a score, and of an error
SIGNIFICANT = 0.05
_FEWEST_MOMENTS = 10
_ERROR_POWERS = {"rmse": 2, "mse": 2, "r2": 2, "mae": 1}  # the scores that follow a mean loss


@dataclass(frozen=True)
class Comparison:
    model_a: str
    model_b: str
    metric: str
    difference: float  # a minus b
    p_value: float
    p_adjusted: float
    method: str
    low: float = np.nan  # the 95% interval of this difference alone
    high: float = np.nan

    @property
    def clear(self) -> bool:
        return self.p_adjusted < SIGNIFICANT


class PairedTest(NamedTuple):
    p_value: float
    margin: float  # half the width of the difference's 95% interval
    method: str


def holm_adjust(p_values: np.ndarray) -> np.ndarray:
    """Adjusted for the number of tests. NaN stays NaN and is not counted."""
    order = np.argsort(p_values)
    tests = np.count_nonzero(~np.isnan(p_values))
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * (tests - np.arange(len(order))))
    return np.minimum(adjusted, 1)


def compare_models(
    cards: Mapping[str, Scorecard], score: MetricKey, times: np.ndarray | None = None
) -> list[Comparison]:
    """Every pair of the models for which the score is defined.

    `times` orders the table's rows for tests against the last value, if they are not in order.
    """
    names = [name for name, card in cards.items() if not np.isnan(card.value(score))]
    found = []
    for a, b in combinations(names, 2):
        test = _diebold_mariano(cards[a], cards[b], score, times) if LAST_VALUE in (a, b) else None
        p_value, margin, method = test or _test(cards[a], cards[b], score)
        gap = cards[a].value(score) - cards[b].value(score)
        widest = float(np.ptp(METRICS[score.metric].bounds))
        low, high = map(float, np.clip([gap - margin, gap + margin], -widest, widest))
        found.append(Comparison(a, b, score.metric, gap, p_value, np.nan, method, low, high))
    adjusted = holm_adjust(np.array([pair.p_value for pair in found]))
    return [replace(pair, p_adjusted=float(p)) for pair, p in zip(found, adjusted, strict=True)]


def _standardised(difference: float, error: float) -> float:
    """Minus the size of a difference, in standard errors."""
    if difference == 0:
        return 0.0
    return -np.inf if error == 0 else -abs(difference) / error


def _test(a: Scorecard, b: Scorecard, score: MetricKey) -> PairedTest:
    a, b = a.source_of(score), b.source_of(score)
    first, second = a.predictions, b.predictions
    if first.scheme == "folds" and max(fold for _, fold in a.folds + b.folds) > 0:
        over_folds = _corrected_t(a, b, score)
        # Folds may cut across subjects or stretches, and then agree whatever the luck of those.
        if first.design.independent:
            return over_folds
        return max(over_folds, _resampled(a, b, score), key=lambda test: test.p_value)
    rows_pair_up = len(a.folds) == 1 and np.array_equal(first.row, second.row)
    if rows_pair_up and first.design.independent and first.design.sampling is None:
        if score.metric in ("accuracy", "exact_match"):
            return _mcnemar(a, b)
        if score.metric == "roc_auc" and score.label is not None:
            return _delong(a, b, score)
    return _resampled(a, b, score)


def _resampled(a: Scorecard, b: Scorecard, score: MetricKey) -> PairedTest:
    """A p-value read off the resamples could never be small enough to outlast Holm's adjustment."""
    error = p_value = np.nan
    if score.metric != "stability":
        error = intervals.resampled_error(a, a.resampled(score) - b.resampled(score))
    if not np.isnan(error):
        z = np.asarray(_standardised(a.value(score) - b.value(score), error))
        p_value = float(2 * ndtr(normal_score(z, a.bootstrap.freedom)))
    return PairedTest(p_value, Z * error, "paired bootstrap")


def _fold_differences(a: Scorecard, b: Scorecard, score: MetricKey) -> np.ndarray:
    theirs = dict(zip(b.folds, b.by_fold(score), strict=True))
    return a.by_fold(score) - np.array([theirs.get(fold, np.nan) for fold in a.folds])


def paired_error(a: Scorecard, b: Scorecard, score: MetricKey) -> float:
    """The standard error of the difference of two models' scores: over folds, else resampled."""
    differences = _fold_differences(a, b, score)
    error = intervals.corrected_standard_error(differences, min(a.passes, b.passes))[0]
    if not np.isnan(error):
        return error
    return intervals.resampled_error(a, a.resampled(score) - b.resampled(score))


def _corrected_t(a: Scorecard, b: Scorecard, score: MetricKey) -> PairedTest:
    differences = _fold_differences(a, b, score)
    error, freedom = intervals.corrected_standard_error(differences, min(a.passes, b.passes))
    if np.isnan(error):
        return PairedTest(np.nan, np.nan, "corrected t")
    p_value = float(2 * stdtr(freedom, _standardised(float(np.nanmean(differences)), error)))
    return PairedTest(p_value, t_quantile(freedom) * error, "corrected t")


def _diebold_mariano(
    own: Scorecard, rival: Scorecard, score: MetricKey, times: np.ndarray | None
) -> PairedTest | None:
    """A test of two forecasts' losses, moment by moment; None where it does not apply.

    The long-run variance is the equal-weighted cosine estimate of Lazarus et al. (2018). It uses
    only slow waves, so a lead that lasts for a part of the series counts as little evidence.
    """
    a, b = own.predictions, rival.predictions
    if score.metric not in _ERROR_POWERS or not np.array_equal(a.row, b.row):
        return None
    moments, moment = np.unique(a.row if times is None else times[a.row], return_inverse=True)
    if len(moments) < _FEWEST_MOMENTS:
        return None
    first, second = (
        np.abs(get_y_pred(p) - get_y_true(p)) ** _ERROR_POWERS[score.metric] for p in (a, b)
    )
    gaps = np.bincount(moment, (first - second) * a.weights)
    waves = int(np.clip(0.4 * len(gaps) ** (2 / 3), 4, 20))
    angles = np.pi * (np.arange(len(gaps)) + 0.5) / len(gaps)
    heights = [np.mean(gaps * np.cos(wave * angles)) for wave in range(1, waves + 1)]
    error = float(np.sqrt(2 * np.mean(np.square(heights))))
    p_value = float(2 * stdtr(waves, _standardised(float(gaps.mean()), error)))
    # The score follows the mean loss, so their differences are taken to be in proportion.
    scale = abs(safe_divide(own.value(score) - rival.value(score), gaps.mean()))
    return PairedTest(p_value, float(t_quantile(waves) * error * scale), "Diebold-Mariano")


def _mcnemar(a: Scorecard, b: Scorecard) -> PairedTest:
    """The margin is Bonett and Price's, which adds a win to each side."""
    first, second = is_right(a.predictions), is_right(b.predictions)
    wins = np.bincount(first + 2 * second, a.predictions.design.counts, minlength=4)[1:3]
    cases = a.cases + 2
    error = np.sqrt(wins.sum() + 2 - np.ptp(wins) ** 2 / cases) / cases
    return PairedTest(mcnemar_p(wins), float(Z * error), "exact McNemar")


def mcnemar_p(wins: np.ndarray) -> float:
    """The exact test, from how many cases each of the two gets right alone."""
    fewer, more = wins.min(), wins.max()
    return 1.0 if more == 0 else min(1.0, float(2 * betainc(more, fewer + 1, 0.5)))


def _delong(a: Scorecard, b: Scorecard, score: MetricKey) -> PairedTest:
    first, second = (
        one_vs_rest(p, p.classes.index(str(score.label))) for p in (a.predictions, b.predictions)
    )
    assert first is not None and second is not None
    gaps = intervals.placements(first) - intervals.placements(second)
    error = float(np.sqrt(intervals.delong_variance(first, gaps)))
    p_value = float(2 * ndtr(_standardised(a.value(score) - b.value(score), error)))
    return PairedTest(p_value, Z * error, "paired DeLong")


@dataclass(frozen=True)
class ChanceComparison:
    score: MetricKey
    chance: float
    value: float
    low: float
    high: float

    @property
    def beaten(self) -> bool:
        return self.low > self.chance + 1e-9

    def survives_picking(self, tried: int) -> bool:
        """Whether it is still beaten under Bonferroni's interval for the best of so many."""
        stretch = ndtri(SIGNIFICANT / 2 / tried) / ndtri(SIGNIFICANT / 2)
        return bool(self.value - stretch * (self.value - self.low) > self.chance)


def compare_with_chance(card: Scorecard, positive: str | None) -> ChanceComparison | None:
    """Judged on a score that is the same for every way of guessing; None if there is none."""
    p = card.predictions
    sizes = card.totals.get("actual", np.empty(0))
    one_class = (MetricKey("roc_auc", label=positive), 0.5)
    all_classes = (MetricKey("roc_auc", "macro"), 0.5)
    two = np.count_nonzero(sizes) == 2
    choices = {
        Task.CLASSIFICATION: [
            one_class if two else all_classes,
            (MetricKey("kappa"), 0.0),
            one_class,
        ],
        Task.MULTILABEL: [all_classes],
        Task.REGRESSION: [(MetricKey("r2"), 0.0)],
        Task.CLUSTERING: [(MetricKey("adjusted_mutual_information"), 0.0)],
    }
    if p.task == Task.CLASSIFICATION and np.count_nonzero(sizes) < 2:
        return None
    if p.task == Task.MULTILABEL and p.scores is None:
        # Taken as scores, yes and no have an AUC of 0.5 under any guessing too.
        card = Scorecard(replace(p, scores=get_y_pred(p).astype(float)))
    for score, chance in choices[p.task]:
        low, high = intervals.confidence_interval(card, score)
        if not np.isnan(low):
            return ChanceComparison(score, chance, card.value(score), low, high)
    return None


@dataclass(frozen=True, eq=False)
class BootstrapScores:
    """A model's score on all rows, in each resample, and on the rows that each left out."""

    value: float
    inside: np.ndarray
    outside: np.ndarray

    @staticmethod
    def of(card: Scorecard, score: MetricKey) -> BootstrapScores:
        inside, outside = (card.resampled(score, left_out=out) for out in (False, True))
        return BootstrapScores(card.value(score), inside, outside)


def correct_selection_bias(models: Sequence[BootstrapScores], score: MetricKey) -> float:
    """The best score, less its luck: each resample's winner is scored on the rows left out."""
    sign = 1 if METRICS[score.metric].higher_is_better else -1
    values = sign * np.array([model.value for model in models])
    inside = sign * np.array([model.inside for model in models])
    outside = sign * np.array([model.outside for model in models])
    usable = ~np.isnan(inside + outside).any(axis=0)
    if not usable.any():
        return np.nan
    inside, outside = inside[:, usable], outside[:, usable]
    # Some metrics run high or low on fewer rows, which has nothing to do with picking.
    outside += (values - outside.mean(axis=1))[:, None]
    picked = outside[inside.argmax(axis=0), np.arange(usable.sum())]
    return float(sign * min(picked.mean(), values.max()))


def least_change(score: MetricKey, value: float) -> float:
    """The smallest difference that matters."""
    metric = METRICS[score.metric]
    if metric.log_scale or not metric.higher_is_better:
        return _LEAST_SHARE * abs(value)
    return min(_LEAST_POINTS, _LEAST_SHARE * abs(value))
