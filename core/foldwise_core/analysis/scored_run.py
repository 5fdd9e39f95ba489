"""Every model of a run, scored under the run's scoring options."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from math import isnan
from typing import TypeVar

import numpy as np

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.question import Question
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE, BASELINES, ScoringOptions
from foldwise_core.results import Part, Predictions, Results
from foldwise_core.scoring import comparison, format_scores, intervals, learning
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, metric_keys
from foldwise_core.scoring.primary_metric import class_sizes, metric_key, resolve_scoring
from foldwise_core.scoring.real_share import shift_odds, weigh_classes
from foldwise_core.scoring.recalibration import can_recalibrate
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds import rules as threshold
from foldwise_core.scoring.thresholds.optimism import Optimism, measure_optimism
from foldwise_core.splitting.fold_count import fewer_folds
from foldwise_core.tasks import Task
from foldwise_core.thread_limits import ARRAY_THREADS
from foldwise_core.wording import isolate

T = TypeVar("T")
_THREADS_FROM = 30_000  # rows
FEWEST_TO_JUDGE = 10  # rows of a label

# Tried in turn when the default headline is undefined for every model.
_STAND_INS = (("roc_auc", None), ("roc_auc", "class"), ("balanced_accuracy", None))


class ScoredRun(BaseAnalysis):
    """Scores, intervals and comparisons of a run. Each is computed on first use, and cached."""

    def __init__(
        self, results: Results, checked: Sequence[Finding] = (), questions: Sequence[Question] = ()
    ) -> None:
        super().__init__(results, checked, questions)
        self.tested = {m.name: m.test for m in results.models if m.test is not None and len(m.test)}
        self._asked = resolve_scoring(
            self.study, next((p.classes for p in self.tested.values()), ())
        )
        self.tested = {name: self._weighted(p, name) for name, p in self.tested.items()}

    def odds_factor(self, model: str) -> float:
        """What takes probabilities that were learnt at the sample's mix to the real share.

        Probabilities that were made elsewhere are judged as they stand.
        """
        real, recipe, test = self._asked.prevalence, self.results.recipe, self.tested.get(model)
        if real is None or not self._asked.heed_real_share:
            return 1.0
        recalibrated = recipe.recalibrate and test is not None and can_recalibrate(test)
        sizes = self.cached("class sizes", lambda: class_sizes(self.study))
        share = sizes.get(str(self._asked.positive), 0) / sum(sizes.values())
        learnt = recipe.trains or recalibrated or model == BASELINE
        return real / (1 - real) * (1 - share) / share if learnt and 0 < share < 1 else 1.0

    def with_real_odds(self, p: Predictions, model: str) -> Predictions:
        """A model's own answers, for any rows, with their probabilities at the real share."""
        factor = self.odds_factor(model)
        if factor == 1 or p.scores is None or not p.probabilities:
            return p
        scores = shift_odds(p.scores, p.classes.index(str(self._asked.positive)), factor)
        predicted = scores.argmax(axis=1).astype(np.int32) if model == BASELINE else p.predicted
        return replace(p, scores=scores, predicted=predicted)

    def _weighted(self, p: Predictions, model: str) -> Predictions:
        if p.class_weights or not self._asked.heed_real_share:
            return p
        if p.design.sampling is not None and p.followed is None:
            # A part of the rows, too, stands for its own number.
            p = replace(p, design=p.design.with_sampling(np.ones(len(p))))
        return weigh_classes(self.with_real_odds(p, model).at_horizon(), self._asked)

    @property
    def has_results(self) -> bool:
        return bool(self.tested)

    @cached_property
    def scoring(self) -> ScoringOptions:
        asked = self._asked
        if self.results.recipe.judging.metric or self.running:
            return asked
        others = [
            replace(asked, metric=metric, average=average or asked.average)
            for metric, average in _STAND_INS
            if metric in metric_keys(self.study.task)
        ]
        for scoring in (asked, *others):
            if any(
                not isnan(self.card(name).value(metric_key(scoring))) for name in self.candidates
            ):
                return scoring
        return asked

    @cached_property
    def score(self) -> MetricKey:
        return metric_key(self.scoring)

    @cached_property
    def score_title(self) -> str:
        return self.title_of(self.score)

    def title_of(self, score: MetricKey) -> str:
        alike = score.metric == "roc_auc" and self.two_classes
        return format_scores.score_title(score, self._asked, brief=alike)

    @property
    def two_classes(self) -> bool:
        return self.results.recipe.task == Task.CLASSIFICATION and len(self.study.classes) <= 2

    @property
    def candidates(self) -> list[str]:
        """The models that have results, without the baselines."""
        return [name for name in self.tested if name not in BASELINES]

    def for_each(self, work: Callable[[str], T], models: Iterable[str]) -> list[T]:
        """Side by side where the rows are many, as numpy sorts and sums without the GIL."""
        if len(self.study.rows) < _THREADS_FROM:
            return list(map(work, models))
        with ThreadPoolExecutor(ARRAY_THREADS) as pool:
            return list(pool.map(work, models))

    def card_for(self, predictions: Predictions, model: str) -> Scorecard:
        """Any predictions of a model, judged under the threshold rule."""
        predictions = self._weighted(predictions, model)
        if model != BASELINE:
            predictions = threshold.apply_rule(predictions, self._asked)
        return Scorecard(predictions, self._asked, baseline=model == BASELINE)

    def card(self, model: str) -> Scorecard:
        def make() -> Scorecard:
            card = self.card_for(self.tested[model], model)
            card.resamples = self.results[model].resamples
            return card

        return self.cached(("card", model), make)

    def predictions(self, model: str) -> Predictions:
        """The model's test predictions, with the threshold applied."""
        return self.card(model).predictions

    def threshold(self, model: str) -> float | None:
        """What the rule picks from all of the tested rows, for use on new ones."""
        if model == BASELINE or model not in self.tested:
            return None
        return self.cached(
            ("threshold", model),
            lambda: threshold.choose_threshold(self.tested[model], self._asked),
        )

    def _at_fixed_threshold(self, predictions: Predictions, model: str) -> Scorecard:
        applied = threshold.apply_threshold(
            self._weighted(predictions, model), self._asked.positive, self.threshold(model)
        )
        return Scorecard(applied, self._asked)

    def plain_card(self, model: str) -> Scorecard:
        """With the one threshold for every row, although their outcomes may have picked it."""
        if self._asked.rule not in threshold.PICKED_RULES or self.threshold(model) is None:
            return self.card(model)
        return self.cached(
            ("plain card", model), lambda: self._at_fixed_threshold(self.tested[model], model)
        )

    def optimism(self, model: str) -> Optimism | None:
        """None unless the rows' outcomes chose the threshold."""
        plain, level = self.plain_card(model), self.threshold(model)
        if plain is self.card(model) or level is None:
            return None
        return self.cached(("optimism", model), lambda: measure_optimism(plain, level))

    def expected_card(self, model: str) -> Scorecard:
        """For the class looked for: what the threshold that is shown will do on new rows.

        `card` judges the rule instead, whose thresholds in the folds can lie far from that one.
        """
        optimism = self.optimism(model)
        return self.card(model) if optimism is None else optimism.expected

    def training_card(self, model: str) -> Scorecard | None:
        training = self.results[model].training
        if training is None or not len(training):
            return None
        return self.cached(("training", model), lambda: self._at_fixed_threshold(training, model))

    @cached_property
    def final_card(self) -> Scorecard | None:
        """The sealed rows, under a threshold that they had no part in choosing."""
        final = self.results.final
        if final is None or not len(final.predictions):
            return None
        return self._at_fixed_threshold(replace(final.predictions, scheme="single"), final.model)

    @property
    def final_score(self) -> str:
        card, score = self.final_card, self.score
        if card is None:
            return ""
        return format_scores.format_interval(
            score, card.value(score), *intervals.confidence_interval(card, score)
        )

    @property
    def final_predictions(self) -> Predictions | None:
        return None if self.final_card is None else self.final_card.predictions

    def value(self, model: str) -> float:
        return self.card(model).value(self.score)

    def interval(self, model: str, score: MetricKey | None = None) -> intervals.Bounds:
        """Left until the run has ended, so that live charts stay quick."""
        wanted = score or self.score
        if self.running:
            return intervals.NO_BOUNDS

        def make() -> intervals.Bounds:
            if intervals.cannot_vary(self.card(model), wanted):
                return self.card(model).value(wanted), self.card(model).value(wanted)
            return intervals.confidence_interval(self.card(model), wanted)

        return self.cached(("interval", model, wanted), make)

    def headline(self, model: str) -> str:
        """'ROC AUC 0.845 (0.83 to 0.86)'."""
        if model not in self.tested:
            return "failed" if self.results[model].error else "no result yet"
        shown = format_scores.format_interval(self.score, self.value(model), *self.interval(model))
        return f"{self.score_title} {shown}"

    @cached_property
    def ranked(self) -> list[str]:
        """The models whose headline score is defined, best first."""
        sign = -1 if METRICS[self.score.metric].higher_is_better else 1
        names = [name for name in self.tested if not isnan(self.value(name))]
        return sorted(names, key=lambda name: (sign * self.value(name), name in BASELINES))

    @cached_property
    def best(self) -> str | None:
        return next((name for name in self.ranked if name not in BASELINES), None)

    def behind_baseline(self, model: str) -> bool:
        """Whether the baseline has the better headline score."""
        order = [name for name in self.ranked if name in (model, BASELINE)]
        return order == [BASELINE, model]

    def title(self, model: str) -> str:
        p = self.tested.get(model)
        if model == BASELINE and p is not None and p.class_weights and p.predicted is not None:
            return isolate(f"Always {self.quote_class(p.classes[p.predicted[0]], 24)}")
        return isolate(self.results[model].title)

    @cached_property
    def pairs(self) -> list[comparison.Comparison]:
        """Every pair of ranked models, the better one first."""
        if self.running:
            return []
        return comparison.compare_models(
            {name: self.card(name) for name in self.ranked}, self.score, self.study.design.times
        )

    def against_guessing(self, model: str) -> comparison.ChanceComparison | None:
        return self.cached(
            ("guessing", model),
            lambda: comparison.compare_with_chance(self.card(model), self._asked.positive),
        )

    def rare_labels(self, model: str) -> list[str]:
        card = self.card(model)
        sizes = zip(card.predictions.classes, card.totals["actual"][0], strict=True)
        return [label for label, size in sizes if size < FEWEST_TO_JUDGE]

    def stages(self, model: str, part: Part, rounds: bool = False) -> list[learning.CurvePoint]:
        pieces = self.results[model].rounds if rounds else self.results[model].curve
        return self.cached(
            ("stages", model, part, rounds), lambda: self._curve(model, pieces, part)
        )

    def _curve(
        self, model: str, pieces: Sequence[Predictions], part: Part
    ) -> list[learning.CurvePoint]:
        # "The top 200 rows" means something only for all of the tested rows.
        counted = self._asked.rule in (*threshold.LIMITED_RULES, "top_threshold")
        judged = self._at_fixed_threshold if counted else self.card_for
        return learning.score_curve(pieces, part, self.score, lambda p: judged(p, model))

    def outlook(self, model: str) -> learning.Outlook | None:
        if self.results.state != "complete" or not self.study.task.has_folds:
            return None

        def curve() -> list[learning.CurvePoint]:
            if fewer_folds(self.study):
                return self._curve(model, learning.in_parts(self.results[model].curve), "test")
            return self.stages(model, "test")

        return self.cached(
            ("outlook", model), lambda: learning.more_data_outlook(curve(), self.score)
        )

    def rows_where(self, label: str) -> str:
        return f"{self.noun.many} where {self.target} is {self.quote_class(label)}"
