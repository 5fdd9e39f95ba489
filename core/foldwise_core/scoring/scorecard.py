"""Every score of one set of predictions: overall, by fold and in each resample."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics import clusters, positive_class, ranking, sufficient_stats
from foldwise_core.scoring.metrics.catalogue import (
    METRICS,
    ConfusionCounts,
    Metric,
    MetricKey,
    confusion_counts,
    metric_keys,
    sample_average,
)
from foldwise_core.scoring.metrics.formulas import average_classes
from foldwise_core.scoring.metrics.function_metrics import evaluate_function
from foldwise_core.scoring.metrics.sufficient_stats import (
    RowStats,
    Totals,
    nanmean,
    safe_divide,
    sum_by_index,
)
from foldwise_core.scoring.real_share import as_sampled
from foldwise_core.scoring.resampling import Bootstrap, dense_rank
from foldwise_core.tasks import Task

Over = Literal["repeats", "folds", "resamples", "left_out"]
Stats = Callable[[Predictions, ScoringOptions], RowStats]

_ROW_STATS: dict[Task, Callable[[Predictions], RowStats]] = {
    Task.CLASSIFICATION: sufficient_stats.classification_stats,
    Task.MULTILABEL: sufficient_stats.multilabel_stats,
    Task.REGRESSION: sufficient_stats.regression_stats,
    Task.CLUSTERING: clusters.clustering_stats,
}
# Terms that cost too much to make unless a metric asks for them.
_EXPENSIVE_STATS: dict[str, Stats] = {
    "label_order": lambda p, _: ranking.label_ranking_stats(p),
    "points": lambda p, _: clusters.silhouette_stats(p),
}
_OF_THE_SAMPLE = ("precision", "npv")
_FREE_OF_THE_MIX = (
    "roc_auc",
    "gini",
    "ks",
    "recall",
    "specificity",
    "precision_in_population",
    "npv_in_population",
    "lr_positive",
    "lr_negative",
)
NO_SCORES = "There are no scores, only predicted classes."
NOT_PROBABILITIES = "The scores are not probabilities."
NO_THRESHOLD = "The scores are not probabilities, so choose a threshold first, under Threshold."


def with_both_scores(p: Predictions) -> Predictions:
    """Of two classes, a score for one is also a score against the other."""
    if p.scores is None or p.task != Task.CLASSIFICATION or len(p.classes) != 2:
        return p
    lacking = np.isnan(p.scores[0])
    if lacking.sum() != 1:
        return p
    scores = p.scores.copy()
    scores[:, lacking] = float(p.probabilities) - scores[:, ~lacking]
    return replace(p, scores=scores)


class Scorecard:
    """Works each number out when it is first asked for. NaN is undefined; `note` says why."""

    def __init__(
        self,
        predictions: Predictions,
        scoring: ScoringOptions | None = None,
        resamples: Sequence[Predictions] = (),
        baseline: bool = False,
        every_row: bool = False,
    ) -> None:
        """`scoring` gives beta, the class looked for, its real share and the classes' order.

        Rows with follow-up are read at the horizon, but for the card of `every_row`.
        """
        predictions = predictions if every_row else predictions.at_horizon()
        self.scoring = scoring or ScoringOptions()
        self.predictions = p = with_both_scores(predictions)
        self.beta, self.resamples, self.baseline = self.scoring.beta, resamples, baseline
        repeat = p.repeat.astype(np.int64)
        stride = int(p.fold.max()) + 1
        key = repeat * stride + (0 if p.scheme == "loo" else p.fold)
        self._index = {"repeats": dense_rank(repeat), "folds": dense_rank(key)}
        # Each fold as (repeat, fold), in the order of `by_fold`.
        self.folds = [divmod(int(k), stride) for k in np.flatnonzero(np.bincount(key))]
        self._repeat_sizes = np.bincount(self._index["repeats"], p.design.row_weights)
        # How many times over the rows were tested: a fraction while a repeat is unfinished.
        self.passes = float(self._repeat_sizes.sum() / self._repeat_sizes.max())
        self.cases = float(self._repeat_sizes.max())
        self._terms: dict[tuple[Hashable, bool], RowStats] = {}
        self._sums: dict[tuple[Hashable, Over], Totals] = {}
        self._by_class: dict[tuple[str, Over], np.ndarray] = {}
        self._areas: dict[tuple[int, Over], np.ndarray] = {}
        self._by_key: dict[tuple[MetricKey, Over], np.ndarray] = {}
        self._values: dict[MetricKey, float] = {}

    @cached_property
    def _as_sampled(self) -> Scorecard:
        p = as_sampled(self.predictions, self.scoring)
        return Scorecard(p, self.scoring, self.resamples, self.baseline)

    @property
    def sample(self) -> Scorecard:
        """The same predictions at the sample's own mix of classes, whose counts are real rows."""
        return self if self.predictions.class_weights is None else self._as_sampled

    @cached_property
    def _every_row(self) -> Scorecard:
        assert self.predictions.followed is not None
        return Scorecard(self.predictions.followed, self.scoring, (), self.baseline, every_row=True)

    def source_of(self, score: MetricKey) -> Scorecard:
        """The sample's card, for a score that stays the sample's or that the mix cannot change."""
        p, followed = self.predictions, METRICS[score.metric].followed
        if p.followed and (followed == "only" or (followed and not p.class_weights)):
            return self._every_row
        two_sides = len(self.predictions.classes) == 2 or score.label in (
            None,
            self.scoring.positive,
        )
        unchanged = score.metric in _FREE_OF_THE_MIX and not score.average and two_sides
        return self.sample if unchanged or score.metric in _OF_THE_SAMPLE else self

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.predictions)

    @cached_property
    def fold_rows(self) -> list[np.ndarray | slice]:
        fold = self._index["folds"]
        ends = np.cumsum(np.bincount(fold))
        if (fold[1:] >= fold[:-1]).all():
            return [slice(a, b) for a, b in zip(np.r_[0, ends[:-1]], ends, strict=True)]
        return list(np.split(np.argsort(fold, kind="stable"), ends[:-1]))

    @cached_property
    def ties_all_rows(self) -> bool:
        """Whether the rows of each fold all have the same scores."""
        scores = self.predictions.scores
        assert scores is not None
        return not any(np.ptp(each) > 0 for rows in self.fold_rows for each in scores[rows].T)

    @cached_property
    def totals(self) -> Totals:
        """The sums of one pass over the rows, with a first axis of length 1."""
        by_repeat = self._summed("repeats")
        added = self._made_terms(None, False).added
        return {k: by_repeat[k].sum(axis=0, keepdims=True) / self.passes for k in (*added, "n")}

    @cached_property
    def agreements(self) -> np.ndarray:
        return np.array([clusters.agreement(self.predictions, part) for part in self.resamples])

    def cells(self, label: str) -> ConfusionCounts:
        index = self.predictions.classes.index(label)
        return ConfusionCounts(*(count[0, index] for count in confusion_counts(self.totals)))

    def scores(self) -> list[MetricKey]:
        """All that the task has: each class and average of the metrics that go by class."""
        found = []
        for key in metric_keys(self.predictions.task):
            option = METRICS[key].option
            if option is not None and not getattr(self.scoring, option):
                continue
            if METRICS[key].followed == "only" and self.predictions.followed is None:
                continue
            if METRICS[key].by_class:
                found += [MetricKey(key, label=label) for label in self.predictions.classes]
                found += [MetricKey(key, average) for average in self.averages]
            else:
                found.append(MetricKey(key))
        return found

    @property
    def averages(self) -> tuple[str, ...]:
        several = self.predictions.task == Task.MULTILABEL
        return ("macro", "micro", "weighted", *(["samples"] if several else []))

    def value(self, score: MetricKey) -> float:
        if score not in self._values:
            self._values[score] = (
                np.nan if self.lacks(score) else float(self.source_of(score)._overall(score))
            )
        return self._values[score]

    def by_fold(self, score: MetricKey) -> np.ndarray:
        return (
            np.full(len(self.folds), np.nan)
            if self.lacks(score)
            else self.source_of(score)._over(score, "folds")
        )

    def resampled(self, score: MetricKey, left_out: bool = False) -> np.ndarray:
        """The score in each resample, moved by any gap between the pooled and reported value."""
        values = self.source_of(score)._over(score, "left_out" if left_out else "resamples")
        return values[1:] + (self.value(score) - values[0])

    def lacks(self, score: MetricKey) -> str:
        """What these predictions do not hold, and the score needs."""
        p, needs = self.predictions, METRICS[score.metric].needs
        if score.label is not None and score.label not in p.classes:
            return "This class does not occur."
        if needs in ("scores", "probabilities", "label_order") and p.scores is None:
            return NO_SCORES
        reasons = {
            "answers": p.predicted is None and NO_THRESHOLD,
            "scores": self.baseline and p.scheme == "loo" and "Leave-one-out gives guessing none.",
            "probabilities": not p.probabilities and NOT_PROBABILITIES,
            "known_groups": p.actual is None and "It needs a known grouping to compare with.",
            "points": p.points is None and "It needs the inputs that were clustered.",
            "resamples": not self.resamples and "It needs the clustering to be done again.",
        }
        pooled = needs == "scores" and score.average == "micro" and not p.probabilities
        if pooled and p.task == Task.CLASSIFICATION and len(p.classes) == 2:
            return (
                "Pooling two classes needs probabilities: it would hang on where the scale has 0."
            )
        if needs == "label_order" or (needs == "scores" and score.average == "samples"):
            return "Some labels have no scores." if self._unscored.any() else ""
        if lacking := reasons[needs] or self._lacks_for_options(METRICS[score.metric]):
            return lacking
        if needs == "scores" and not METRICS[score.metric].for_positive:
            if score.label is not None:
                return "This class has no scores." if self._unscored[self._place(score)] else ""
            return (
                "Some classes have no scores." if self.totals["actual"][0] @ self._unscored else ""
            )
        return ""

    def _lacks_for_options(self, metric: Metric) -> str:
        p, scoring = self.predictions, self.scoring
        if metric.option == "order" and not set(p.classes) <= set(scoring.order):
            return "It needs an order that holds every class, actual or predicted."
        if metric.followed == "only" and p.followed is None and p.design.durations is None:
            return "It needs each row's follow-up."
        if metric.option == "prevalence" and scoring.prevalence is None:
            return "It needs the real share of the class."
        if not metric.for_positive:
            return ""
        if scoring.positive not in p.classes:
            return "It needs a class to look for."
        if metric.needs != "answers" and self._unscored[p.classes.index(scoring.positive)]:
            return "This class has no scores."
        if metric.key == "calibration_slope" and self.baseline:
            return "Guessing gives every row the same probability."
        return ""

    def note(self, score: MetricKey) -> str:
        """Why a score is undefined, or what a reader must know about it."""
        p, metric = self.predictions, METRICS[score.metric]
        if lacking := self.lacks(score):
            return lacking
        if np.isnan(self.value(score)):
            if metric.needs != "scores":
                return metric.undefined
            if len(self.folds) > 1:
                return "No fold has rows both in and outside the class. Try fewer folds."
            return "It needs rows both in and outside the class."
        if metric.needs == "scores" and p.scheme == "loo":
            return "Pooled over leave-one-out fits, which makes it too low."
        if score.metric in _OF_THE_SAMPLE and self.sample is not self:
            return f"At the sample's mix of classes. {self.sample.note(score)}".strip()
        if score.metric == "precision" and score.average in ("macro", "weighted"):
            never = (self.totals["predicted"] == 0) & (self.totals["actual"] > 0)
            return "A class that is never predicted counts as 0." if never.any() else ""
        if score.metric == "silhouette" and self.cases > clusters.SILHOUETTE_ROWS:
            return f"Measured on a random sample of up to {clusters.SILHOUETTE_ROWS:,} rows."
        return positive_class.remark(metric.key, p, self.scoring)

    @cached_property
    def _unscored(self) -> np.ndarray:
        assert self.predictions.scores is not None
        return np.isnan(self.predictions.scores[0])

    def _place(self, score: MetricKey) -> int:
        return self.predictions.classes.index(str(score.label))

    def _overall(self, score: MetricKey) -> np.ndarray:
        metric = METRICS[score.metric]
        if metric.needs != "scores" or metric.formula or score.average == "samples":
            return nanmean(self._over(score, "repeats"), self._repeat_sizes)
        if score.average in ("", "micro"):
            return nanmean(self._over(score, "folds"))
        each = [
            self.value(MetricKey(metric.key, label=label)) for label in self.predictions.classes
        ]
        return average_classes(np.array([each]), self.totals["actual"], score.average)[0]

    def _over(self, score: MetricKey, over: Over) -> np.ndarray:
        metric = METRICS[score.metric]
        if metric.function:
            return self._by_function(metric, score, over)
        if metric.exact and over in self._index:
            index = self._index[over]
            parts = (self.predictions.take(index == i) for i in range(index.max() + 1))
            return np.array([metric.exact(part) for part in parts])
        if metric.exact_ranking and over in self._index:
            return self._by_ranking(metric.exact_ranking, score, over)
        if metric.key == "gini":
            return 2 * self._over(MetricKey("roc_auc", label=self.scoring.positive), over) - 1
        if metric.formula:
            s = self._summed(over, metric.stats or _EXPENSIVE_STATS.get(metric.needs))
            if metric.needs == "resamples":
                s = s | {"agreements": self.agreements}
            wanted = {"known_groups": "cell", "points": "apart"}.get(metric.needs, "n")
            return metric.formula(s) if wanted in s else np.full(len(s["n"]), np.nan)
        if metric.class_share:
            return self._counted(metric, score, over)
        if score.average == "samples":
            s = self._summed(over, _EXPENSIVE_STATS["label_order"])
            return safe_divide(s[f"row_{metric.key}"], s["row_ranked"])
        which = ranking.AREAS.index(metric.key)
        if score.average in ("", "micro"):
            return self._area(ranking.MICRO if score.average else self._place(score), over)[which]
        each = [self._area(place, over)[which] for place in range(len(self.predictions.classes))]
        return average_classes(np.column_stack(each), self._summed(over)["actual"], score.average)

    def _by_ranking(
        self, function: Callable[[ranking.BinaryRanking], float], score: MetricKey, over: Over
    ) -> np.ndarray:
        if (score, over) not in self._by_key:
            c, index = (
                positive_class.class_ranking(self.predictions, self.scoring),
                self._index[over],
            )
            parts = (
                self.fold_rows if over == "folds" else [index == i for i in range(index.max() + 1)]
            )
            self._by_key[score, over] = np.array([function(c.take(rows)) for rows in parts])
        return self._by_key[score, over]

    def _by_function(self, metric: Metric, score: MetricKey, over: Over) -> np.ndarray:
        if score.average == "samples":
            return np.full(len(self._summed(over)["n"]), np.nan)
        if score.average in ("macro", "weighted"):
            keys = (MetricKey(metric.key, label=label) for label in self.predictions.classes)
            each = np.column_stack([self._over(key, over) for key in keys])
            return average_classes(each, self._summed(over)["actual"], score.average)
        if (score, over) not in self._by_key:
            if over in self._index:
                p, index = self.predictions, self._index[over]
                weight = p.weights
                weights: Iterable[np.ndarray] = ((index == i) * weight for i in np.unique(index))
            else:
                p, weights = (
                    self.bootstrap.predictions,
                    self.bootstrap.row_weights(over == "left_out"),
                )
            which = None if score.label is None else self._place(score)
            which = ranking.MICRO if score.average else which
            self._by_key[score, over] = evaluate_function(metric, p, which, weights)
        return self._by_key[score, over]

    def _counted(self, metric: Metric, score: MetricKey, over: Over) -> np.ndarray:
        s, share = self._summed(over), metric.class_share
        assert share is not None
        if score.average == "samples":
            return sample_average(s, lambda c: share(c, self.beta))
        if score.average == "micro":
            return safe_divide(
                *share(
                    ConfusionCounts(*(count.sum(-1) for count in confusion_counts(s))), self.beta
                )
            )
        if (metric.key, over) not in self._by_class:
            self._by_class[metric.key, over] = safe_divide(*share(confusion_counts(s), self.beta))
        each = self._by_class[metric.key, over]
        if not score.average:
            return each[:, self._place(score)]
        each = np.nan_to_num(each) if metric.key == "precision" else each
        return average_classes(each, s["actual"], score.average)

    def _area(self, index: int, over: Over) -> np.ndarray:
        if (index, over) not in self._areas:
            p = self.predictions if over == "folds" else self.bootstrap.predictions
            binary = ranking.one_vs_rest(p, index)
            if binary is None:
                found = np.full((len(ranking.AREAS), len(self._summed(over)["n"])), np.nan)
            elif over == "folds":
                found = np.column_stack([binary.take(rows).areas() for rows in self.fold_rows])
            else:
                counts = self.bootstrap.totals(binary.binned(), over == "left_out", quick=True)
                found = ranking.binned_areas(counts)
            self._areas[index, over] = found
        return self._areas[index, over]

    def _made_terms(self, stats: Stats | None, resampling: bool) -> RowStats:
        p = self.bootstrap.predictions if resampling else self.predictions
        key = (stats, p is not self.predictions)
        if key not in self._terms:
            self._terms[key] = stats(p, self.scoring) if stats else _ROW_STATS[p.task](p)
        return self._terms[key]

    def _summed(self, over: Over, stats: Stats | None = None) -> Totals:
        if (stats, over) not in self._sums:
            index = self._index.get(over)
            p = self.bootstrap.predictions if index is None else self.predictions
            terms = self._made_terms(stats, index is None)
            added = terms.added | {"n": np.ones(len(p))}
            self._sums[stats, over] = terms.fixed | {
                name: self.bootstrap.totals(term, over == "left_out")
                if index is None
                else sum_by_index(term, index, int(index.max()) + 1, p.design.row_weights)
                for name, term in added.items()
            }
        return self._sums[stats, over]
