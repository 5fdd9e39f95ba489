"""How the models of a run stand: what the verdict, the findings and the figures all draw on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan
from typing import Any, TypeVar

from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.figure import NEUTRAL, View
from foldwise_core.recipe import BASELINE, ScoringOptions
from foldwise_core.results import Part, Predictions, Results
from foldwise_core.scoring import comparison, format_scores, intervals, learning, threshold
from foldwise_core.scoring.comparison import BootstrapScores
from foldwise_core.scoring.metrics import METRICS, MetricKey
from foldwise_core.scoring.primary_metric import metric_key, resolve_scoring
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.study import Study
from foldwise_core.wording import pluralise, quote

T = TypeVar("T")

FEWEST_TO_JUDGE = 10  # rows of a label

# Tried in turn when the default headline is undefined for every model.
_STAND_INS = (("roc_auc", None), ("roc_auc", "class"), ("balanced_accuracy", None))


def _question(study: Study) -> Hashable:
    return study.recipe.task, study.recipe.targets, study.classes, len(study.data.table)


class Leaderboard:
    """Everything is worked out when it is first asked for, and kept."""

    def __init__(self, results: Results, earlier: Sequence[PreviousRun] = ()) -> None:
        self.results, self.study, self._earlier = results, results.study, earlier
        self.running = results.state == "running"
        self.tested = {m.name: m.test for m in results.models if m.test is not None and len(m.test)}
        self._asked = resolve_scoring(
            self.study, next((p.classes for p in self.tested.values()), ())
        )
        self._kept: dict[object, Any] = {}

    def cached(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    @cached_property
    def scoring(self) -> ScoringOptions:
        asked = self._asked
        if self.results.recipe.judging.metric or self.running:
            return asked
        others = [
            replace(asked, metric=metric, average=average or asked.average)
            for metric, average in _STAND_INS
            if metric in self.study.task.metrics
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
        return self.results.recipe.task == "classification" and len(self.study.classes) <= 2

    @property
    def candidates(self) -> list[str]:
        """The models that have results, without the baseline."""
        return [name for name in self.tested if name != BASELINE]

    def card_for(self, predictions: Predictions, model: str) -> Scorecard:
        """Any predictions of a model, judged under the threshold rule."""
        if model != BASELINE:
            predictions = threshold.apply_rule(predictions, self._asked)
        return Scorecard(predictions, self._asked.beta, baseline=model == BASELINE)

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
            predictions, self._asked.positive, self.threshold(model)
        )
        return Scorecard(applied, self._asked.beta)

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
        return self._at_fixed_threshold(replace(final.predictions, design="single"), final.model)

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
        return self.cached(
            ("interval", model, wanted),
            lambda: intervals.confidence_interval(self.card(model), wanted),
        )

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
        return sorted(names, key=lambda name: (sign * self.value(name), name == BASELINE))

    @cached_property
    def best(self) -> str | None:
        return next((name for name in self.ranked if name != BASELINE), None)

    @cached_property
    def chosen(self) -> str | None:
        if self._asked.model in self.tested:
            return self._asked.model
        return self.best or next(iter(self.candidates), None)

    def viewed(self, view: View) -> str | None:
        """The model that a figure is about."""
        return view.model or self.chosen or next(iter(self.tested), None)

    def title(self, model: str) -> str:
        return self.results[model].title

    def colour(self, model: str) -> int:
        names = [m.name for m in self.results.models if m.name != BASELINE]
        return names.index(model) if model in names else NEUTRAL

    @cached_property
    def pairs(self) -> list[comparison.Comparison]:
        """Every pair of ranked models, the better one first."""
        if self.running:
            return []
        return comparison.compare_models(
            {name: self.card(name) for name in self.ranked}, self.score
        )

    def against_guessing(self, model: str) -> comparison.ChanceComparison | None:
        return self.cached(
            ("guessing", model),
            lambda: comparison.compare_with_chance(self.card(model), self._asked.positive),
        )

    @cached_property
    def picking(self) -> tuple[int, float] | None:
        """How many models the best was picked from, and its score corrected for that."""
        if self.best is None or self.running or self.score.metric == "stability":
            return None
        names = [name for name in self.ranked if name != BASELINE]
        sign = 1 if METRICS[self.score.metric].higher_is_better else -1
        seen, rivals = set(map(self.value, names)), []
        by_threshold = METRICS[self.score.metric].needs != "scores"
        asked = (
            _question(self.study),
            self.score,
            by_threshold and replace(self._asked, model=None),
        )
        for run in self._earlier:
            for rival in run.contenders(asked, self._contenders):
                # One that scored higher, as before a leak was fixed, was not beaten by luck.
                if rival.value not in seen and sign * rival.value <= sign * self.value(self.best):
                    seen.add(rival.value)
                    rivals.append(rival)
        if len(names) + len(rivals) < 2:
            return None
        models = [*(BootstrapScores.of(self.card(name), self.score) for name in names), *rivals]
        corrected = comparison.correct_selection_bias(models, self.score)
        return None if isnan(corrected) else (len(models), corrected)

    def _contenders(self, run: Results) -> list[BootstrapScores]:
        if _question(run.study) != _question(self.study):
            return []
        tested = ((m.test, m.name) for m in run.models if m.test is not None and len(m.test))
        cards = (self.card_for(test, name) for test, name in tested if name != BASELINE)
        return [BootstrapScores.of(c, self.score) for c in cards if not isnan(c.value(self.score))]

    def rare_labels(self, model: str) -> list[str]:
        card = self.card(model)
        sizes = zip(card.predictions.classes, card.totals["actual"][0], strict=True)
        return [label for label, size in sizes if size < FEWEST_TO_JUDGE]

    def stages(self, model: str, part: Part, rounds: bool = False) -> list[learning.CurvePoint]:
        pieces = self.results[model].rounds if rounds else self.results[model].curve
        # "The top 200 rows" means something only for all of the tested rows.
        judged = self._at_fixed_threshold if self._asked.rule == "top" else self.card_for
        return self.cached(
            ("stages", model, part, rounds),
            lambda: learning.score_curve(pieces, part, self.score, lambda p: judged(p, model)),
        )

    def outlook(self, model: str) -> learning.Outlook | None:
        if self.results.state != "complete" or not self.study.task.has_folds:
            return None
        return learning.more_data_outlook(self.stages(model, "test"), self.score)

    @property
    def target(self) -> str:
        return format_scores.shorten(next(iter(self.results.recipe.targets), "the target"), 30)

    def rows_where(self, label: str) -> str:
        return f"rows where {self.target} is {quote(label, 30)}"

    @cached_property
    def source(self) -> str:
        study = self.study
        rows = len(study.rows) if study.weights is None else study.weights[study.rows].sum()
        return f"{study.data.table.name}, {pluralise(rows, 'row')}. {self.results.method}"
