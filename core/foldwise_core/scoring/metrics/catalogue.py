"""Every metric as a record: its words, its range, its formula and its kind of interval."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics import clusters, formulas, ordinal, positive_class
from foldwise_core.scoring.metrics.concordance import concordance_stats
from foldwise_core.scoring.metrics.formulas import mean_of
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.metrics.sufficient_stats import (
    RowStats,
    Totals,
    get_y_pred,
    get_y_true,
    is_class,
    median_error,
    nanmean,
    safe_divide,
)
from foldwise_core.tasks import WITH_CLASSES, Task

# What a metric is worked out from.
Needs = Literal[
    "answers", "scores", "probabilities", "label_order", "known_groups", "points", "resamples"
]
# The row-level interval. "centred" is a bootstrap whose resamples all run high, moved back.
Interval = Literal[
    "bootstrap", "centred", "wilson", "f1", "auc", "resamples", "npv", "oe", "population", "ratio"
]


class ConfusionCounts(NamedTuple):
    """The four counts of one class against the rest."""

    tp: np.ndarray
    fp: np.ndarray
    fn: np.ndarray
    tn: np.ndarray


Share = tuple[np.ndarray, np.ndarray]  # so many, out of so many


@dataclass(frozen=True)
class Metric:
    """A way to score predictions. It needs one of `function`, `formula` and `class_share`.

    `function(actual, predicted, weight)` may be anything, and is bootstrapped. `predicted` holds
    the scores if it `needs` them. With `by_class`, both are for one class against the rest.
    `formula` and `class_share` work on sums over rows instead, which is far quicker.
    """

    key: str
    title: str
    explanation: str
    formula: Callable[[Totals], np.ndarray] | None = None
    higher_is_better: bool = True
    by_class: bool = False
    class_share: Callable[[ConfusionCounts, float], Share] | None = None  # the float is beta
    function: Callable[[np.ndarray, np.ndarray, np.ndarray], float] | None = None
    exact: Callable[[Predictions], float] | None = None  # where the formula is only near enough
    needs: Needs = "answers"
    bounds: tuple[float, float] = (0.0, 1.0)
    interval: Interval = "bootstrap"
    log_scale: bool = False  # for the spread over folds
    undefined: str = "There are too few rows to work it out."
    stats: Callable[[Predictions, ScoringOptions], RowStats] | None = (
        None  # the formula's own terms
    )
    for_positive: bool = False  # it is about the class looked for, and no other
    exact_ranking: Callable[[BinaryRanking], float] | None = None  # `exact`, for that class
    option: Literal["order", "prevalence"] | None = None  # it exists only where this is set
    # With follow-up it is of every row, those that left too early too; "only" needs follow-up.
    followed: Literal["", "too", "only"] = ""
    ranks: bool = True  # false where the highest or lowest value need not be the best model's
    tasks: tuple[Task, ...] = ()  # those of the list that it stands in, unless it names its own


def confusion_counts(s: Totals) -> ConfusionCounts:
    hits, actual, predicted = s["hits"], s["actual"], s["predicted"]
    return ConfusionCounts(
        hits, predicted - hits, actual - hits, s["n"][:, None] - actual - predicted + hits
    )


def row_cells(p: Predictions, index: int) -> ConfusionCounts:
    """Whether each row is in each cell, for the class at that place."""
    actual, flagged = is_class(get_y_true(p), index), is_class(get_y_pred(p), index)
    return ConfusionCounts(
        actual & flagged, ~actual & flagged, actual & ~flagged, ~actual & ~flagged
    )


def _f_share(c: ConfusionCounts, beta: float) -> Share:
    found = (1 + beta**2) * c.tp
    return found, found + beta**2 * c.fn + c.fp


def sample_average(s: Totals, share: Callable[[ConfusionCounts], Share]) -> np.ndarray:
    """The mean over rows of a share of each row's labels. Rightly naming no label scores 1."""
    hits, actual, predicted = s["kind_counts"]
    others = s["actual"].shape[-1] - actual - predicted + hits
    values = safe_divide(*share(ConfusionCounts(hits, predicted - hits, actual - hits, others)))
    perfect = (hits == actual) & (hits == predicted)
    return safe_divide(s["kinds"] @ np.where(np.isnan(values), perfect, values), s["n"])


_UP = (0.0, np.inf)
_by_class = partial(Metric, by_class=True, tasks=WITH_CLASSES)
_area = partial(Metric, by_class=True, needs="scores", tasks=WITH_CLASSES)
_loss = partial(Metric, higher_is_better=False)
_error = partial(Metric, higher_is_better=False, bounds=_UP, log_scale=True)
_agreement = partial(
    Metric,
    needs="known_groups",
    interval="centred",
    undefined="It needs at least two clusters and two known groups.",
)
_shape = partial(Metric, needs="points", undefined="It needs at least two clusters.")

_CLASSES = (
    Metric(
        "accuracy", "Accuracy", "The share of all rows that it gets right.",
        lambda s: safe_divide(s["hits"].sum(-1), s["n"]), interval="wilson",
    ),
    Metric(
        "balanced_accuracy", "Balanced accuracy",
        "The share that it finds of each class, averaged so that small classes count as much.",
        lambda s: nanmean(safe_divide(s["hits"], s["actual"])),
    ),
    _by_class(
        "precision", "Precision",
        "The share of the rows put in a class that belong there. Also called PPV.",
        class_share=lambda c, _: (c.tp, c.tp + c.fp), interval="wilson",
        undefined="This class is never predicted.",
    ),
    _by_class(
        "recall", "Recall", "The share of a class's rows that it finds. Also called sensitivity.",
        class_share=lambda c, _: (c.tp, c.tp + c.fn), interval="wilson",
        undefined="No row belongs to this class.",
    ),
    _by_class(
        "specificity", "Specificity", "The share of the rows outside a class that it keeps out.",
        class_share=lambda c, _: (c.tn, c.tn + c.fp), interval="wilson",
        undefined="Every row belongs to this class.",
    ),
    _by_class(
        "f1", "F1", "A score from 0 to 1 that both misses and false alarms pull down.",
        class_share=lambda c, _: _f_share(c, 1), interval="f1",
        undefined="This class has no rows and is never predicted.",
    ),
    _by_class(
        "fbeta", "F-beta", "Like F1, with finding rows counting beta times as much as being right.",
        class_share=_f_share, undefined="This class has no rows and is never predicted.",
    ),
    Metric(
        "mcc", "MCC", "The correlation of predicted with actual classes: 0 is guessing, 1 perfect.",
        formulas.mcc, bounds=(-1, 1), undefined="Only one class occurs, or only one is ever "
        "predicted.",
    ),
    Metric(
        "kappa", "Kappa", "How far accuracy rises above luck: 0 is guessing, 1 perfect.",
        formulas.kappa, bounds=(-1, 1), undefined="Only one class occurs.",
    ),
    _area(
        "roc_auc", "ROC AUC",
        "How often a row of the class outscores a row outside it: 0.5 is guessing, 1 perfect.",
        interval="auc",
    ),
    _area(
        "average_precision", "Average precision",
        "Precision averaged over every level of recall. Guessing scores the class's share of rows.",
    ),
    _area(
        "pr_auc", "PR area (trapezoid)",
        "The area under the precision-recall points joined by straight lines. It flatters tied "
        "scores, so prefer average precision.",
    ),
    _loss(
        "log_loss", "Log loss", "The penalty for being confident and wrong. Lower is better.",
        mean_of("log_loss"), needs="probabilities", bounds=_UP,
        undefined="It needs a probability for every class.",
    ),
    _loss(
        "brier", "Brier score", "The mean squared error of the probabilities. Lower is better.",
        mean_of("brier"), needs="probabilities", bounds=(0, 2),
        undefined="It needs a probability for every class.",
    ),
)  # fmt: skip

_ANY = (-np.inf, np.inf)
_flags = partial(Metric, for_positive=True, stats=positive_class.flag_stats)
_population = partial(_flags, option="prevalence", interval="population")
_likelihood = partial(_flags, bounds=_UP, interval="ratio", log_scale=True, ranks=False)
_risks = partial(Metric, for_positive=True, needs="probabilities", stats=positive_class.risk_stats)
_BOTH_SIDES = "It needs rows both in and outside the class."

_POSITIVE_CLASS = (
    _flags(
        "npv", "NPV", "The share of the rows left unflagged that are rightly left.",
        positive_class.npv, interval="npv", undefined="Every row is flagged.",
    ),
    _population(
        "precision_in_population", "Precision at the real share",
        "The share of flags that would be right where the class is as common as you said.",
        lambda s: positive_class.in_population(s)[0],
        undefined="It needs a flagged row, and rows both in and outside the class.",
    ),
    _population(
        "npv_in_population", "NPV at the real share",
        "The share of unflagged rows rightly left, where the class is as common as you said.",
        lambda s: positive_class.in_population(s)[1],
        undefined="It needs an unflagged row, and rows both in and outside the class.",
    ),
    _likelihood(
        "lr_positive", "Likelihood ratio of a flag", "What a flag multiplies the odds by (LR+).",
        lambda s: positive_class.likelihood_ratios(s)[0], undefined="It needs a false alarm.",
    ),
    _likelihood(
        "lr_negative", "Likelihood ratio of no flag", "What no flag multiplies the odds by (LR−).",
        lambda s: positive_class.likelihood_ratios(s)[1], higher_is_better=False,
        undefined="It needs a row that is rightly left, and a row of the class.",
    ),
    Metric(
        "gini", "Gini", "ROC AUC on another scale: 0 is guessing, 1 perfect.",
        for_positive=True, needs="scores", bounds=(-1, 1), interval="auc",
    ),
    Metric(
        "ks", "KS", "The largest gap between the share found and the false alarm rate.",
        positive_class.binned_ks, stats=positive_class.rank_stats, for_positive=True,
        exact_ranking=positive_class.ks, needs="scores", interval="centred",
    ),
    Metric(
        "c_index", "Harrell's C",
        "How often the row that has the event first was given the higher risk: 0.5 is guessing.",
        lambda s: safe_divide(s["concordance"], s["paired"]), stats=concordance_stats,
        for_positive=True, needs="scores", followed="only", ranks=False,
    ),
    _risks(
        "oe_ratio", "Observed over expected",
        "The rows of the class, over the number that the probabilities add up to: 1 is right.",
        lambda s: safe_divide(s["events"], s["expected"]), bounds=_UP, interval="oe",
        log_scale=True, ranks=False, followed="too", undefined="Every probability is 0.",
    ),
    _risks(
        "calibration_intercept", "Calibration intercept",
        "0 is right. Above it the probabilities are too low, and below it too high.",
        positive_class.binned_intercept, exact_ranking=positive_class.calibration_intercept,
        bounds=_ANY, ranks=False, undefined=_BOTH_SIDES,
    ),
    _risks(
        "calibration_slope", "Calibration slope",
        "1 is right. Below it the probabilities are too sure, and above it too cautious.",
        positive_class.binned_slope, exact_ranking=positive_class.calibration_slope,
        bounds=_ANY, ranks=False,
        undefined="It needs probabilities that vary, and overlap between the two outcomes.",
    ),
    _risks(
        "scaled_brier", "Scaled Brier score",
        "The share of guessing's squared error that the probabilities remove: 1 is perfect.",
        positive_class.scaled_brier, bounds=(-np.inf, 1), undefined=_BOTH_SIDES,
    ),
    _risks(
        "net_benefit", "Net benefit",
        "The share of rows rightly flagged, less false alarms weighed by the threshold's odds.",
        mean_of("benefit"), bounds=(-np.inf, 1),
        undefined="It needs a threshold from 0 up to, but not, 1.",
    ),
    Metric(
        "quadratic_kappa", "Quadratic kappa",
        "Agreement in which a far miss counts much more than a near one: 0 is luck, 1 perfect.",
        ordinal.kappa_from_totals, stats=ordinal.ordinal_stats, option="order", bounds=(-1, 1),
        undefined="Only one class occurs.",
    ),
)  # fmt: skip

_LABEL_SETS = (
    Metric(
        "exact_match", "Exact match", "The share of rows with every label right.",
        mean_of("exact"), interval="wilson",
    ),
    _loss(
        "hamming_loss", "Hamming loss", "The share of yes-or-no answers that are wrong.",
        lambda s: safe_divide((s["actual"] + s["predicted"] - 2 * s["hits"]).mean(-1), s["n"]),
    ),
    Metric(
        "jaccard", "Jaccard", "The overlap of a row's predicted and actual labels, on average.",
        lambda s: sample_average(s, lambda c: (c.tp, c.tp + c.fp + c.fn)),
    ),
)  # fmt: skip

_LABEL_RANKS = (
    _loss(
        "ranking_loss", "Ranking loss",
        "How often a wrong label scores at least as high as a right one. Lower is better.",
        mean_of("ranking_loss"), needs="label_order",
    ),
    _loss(
        "coverage_error", "Coverage error",
        "How many of a row's top labels must be taken to get all the right ones. Lower is better.",
        mean_of("coverage_error"), needs="label_order", bounds=_UP,
    ),
    Metric(
        "label_ranking_average_precision", "Label-ranking precision",
        "The share of right labels among those that score at least as high as a right one.",
        mean_of("label_ranking_average_precision"), needs="label_order",
    ),
)  # fmt: skip

_NUMBERS = (
    _error(
        "rmse", "RMSE", "The typical error in the target's units, with large errors counting more.",
        lambda s: np.sqrt(mean_of("squared")(s)),
    ),
    _error("mse", "MSE", "The mean of the squared errors.", mean_of("squared")),
    _error("mae", "MAE", "The average error, in the target's units.", mean_of("absolute")),
    _error(
        "median_error", "Median error", "The distance within which half of the predictions lie.",
        formulas.binned_median, exact=median_error,
    ),
    Metric(
        "r2", "R²", "The share of the variation that it explains: 0 is guessing the average.",
        formulas.r2, bounds=(-np.inf, 1), undefined="Every actual value is the same.",
    ),
    _error(
        "mape", "MAPE", "The average error as a share of the actual value.",
        mean_of("relative"), undefined="An actual value is 0, and no error is a share of 0.",
    ),
)  # fmt: skip

_CLUSTERS = (
    _agreement(
        "adjusted_mutual_information", "Adjusted mutual information",
        "How well the clusters match the known groups: 0 is luck, 1 a perfect match.",
        lambda s: clusters.normalised_information(s, s["chance_information"]), bounds=(-1, 1),
    ),
    _agreement(
        "normalised_mutual_information", "Normalised mutual information",
        "How much the clusters tell about the known groups, from 0 to 1, luck included.",
        clusters.normalised_information,
    ),
    _agreement(
        "mutual_information", "Mutual information",
        "How much the clusters tell about the known groups. It has no fixed top.",
        clusters.information, bounds=_UP,
    ),
    _agreement(
        "homogeneity", "Homogeneity", "How nearly each cluster holds a single known group.",
        lambda s: safe_divide(clusters.information(s), clusters.entropy(s["known"])),
    ),
    _agreement(
        "completeness", "Completeness", "How nearly each known group lies in a single cluster.",
        lambda s: safe_divide(clusters.information(s), clusters.entropy(s["cluster"])),
    ),
    _agreement(
        "v_measure", "V-measure", "Homogeneity and completeness in one number.",
        clusters.normalised_information,
    ),
    _agreement(
        "adjusted_rand", "Adjusted Rand",
        "How often pairs of rows are rightly kept together or apart: 0 is luck, 1 perfect.",
        clusters.adjusted_rand, bounds=(-1, 1),
    ),
    _shape(
        "silhouette", "Silhouette",
        "How much nearer rows lie to their own cluster than to the next: 0 is overlap, 1 apart.",
        lambda s: safe_divide(s["silhouette"], s["silhouette_rows"]), bounds=(-1, 1),
    ),
    _shape(
        "davies_bouldin", "Davies-Bouldin",
        "The width of the clusters against the distance between them. Lower is better.",
        clusters.davies_bouldin, higher_is_better=False, bounds=_UP,
    ),
    Metric(
        "stability", "Stability",
        "How well the same clusters come back from part of the rows: 0 is luck, 1 always.",
        lambda s: np.full(len(s["n"]), nanmean(s["agreements"])),
        needs="resamples", bounds=(-1, 1), interval="resamples",
        undefined="It needs at least two clusters.",
    ),
)  # fmt: skip


def _for_task(task: Task, metrics: tuple[Metric, ...]) -> list[Metric]:
    return [replace(metric, tasks=metric.tasks or (task,)) for metric in metrics]


# In the order of scores.csv.
METRICS = {
    metric.key: metric
    for metric in (
        *_for_task(Task.MULTILABEL, _LABEL_SETS),
        *_for_task(Task.CLASSIFICATION, _CLASSES),
        *_for_task(Task.CLASSIFICATION, _POSITIVE_CLASS),
        *_for_task(Task.MULTILABEL, _LABEL_RANKS),
        *_for_task(Task.REGRESSION, _NUMBERS),
        *_for_task(Task.CLUSTERING, _CLUSTERS),
    )
}


def metric_keys(task: Task) -> tuple[str, ...]:
    return tuple(key for key, metric in METRICS.items() if task in metric.tasks)


def can_rank(key: str, scoring: ScoringOptions) -> bool:
    """Whether models can be put in order by the metric, under these options."""
    metric = METRICS[key]
    return metric.ranks and bool(metric.option is None or getattr(scoring, metric.option))


@dataclass(frozen=True)
class MetricKey:
    """One number of a model: a metric and, where it goes by class, the class or the average."""

    metric: str
    average: str = ""
    label: str | None = None
