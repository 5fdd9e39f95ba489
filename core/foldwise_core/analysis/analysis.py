"""The results of models, as the questions, the window and the exports read them."""

from __future__ import annotations

from dataclasses import asdict, fields, replace
from functools import cached_property
from itertools import chain

import pandas as pd

from foldwise_core.analysis.base import Overview
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.results import ModelResult, ScoredRows
from foldwise_core.scoring.comparison import Comparison
from foldwise_core.scoring.format_scores import metric_title
from foldwise_core.scoring.metrics.catalogue import can_rank, metric_keys
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.study.corrections import corrected_labels

SCORE_COLUMNS = ["model", "metric", "average", "class", "value", "low", "high", "note"]


class Analysis(Leaderboard):
    """A leaderboard with its final test and tables of scores."""

    @cached_property
    def overview(self) -> Overview:
        """The score is the chosen model's, in any final test."""
        results, chosen = self.results, self.chosen
        score = self.headline(chosen) if chosen else ""
        return Overview(
            score=f"{self.score_title} {self.final_score}" if results.final else score,
            chosen=chosen,
            chosen_title=results[chosen].title if chosen else "",
            models={model.name: model.title for model in results.models if model.test is not None},
            classes=self.study.classes if self.study.task.has_classes else (),
            metrics=self._metric_choices(),
        )

    @cached_property
    def final_test(self) -> Analysis | None:
        """The sealed rows as a run of their own, at the threshold that the other rows chose."""
        final, card = self.results.final, self.final_card
        if final is None or card is None:
            return None
        model = ModelResult(final.model, self.title(final.model), card.predictions)
        results = replace(
            self.results,
            study=replace(self.study, rows=self.study.sealed_rows),
            models=tuple(
                model if m.name == model.name else ModelResult(m.name, m.title)
                for m in self.results.models
            ),
            method="The final test, on the sealed rows",
            final=None,
            new_rows=None,
            rechecks=(),
        )
        level = self.threshold(final.model)
        scoring = replace(self.scoring, model=final.model, rule="default")
        if level is not None:
            scoring = replace(scoring, rule="fixed", level=level)
        return Analysis(results.with_scoring(scoring), questions=self.questions)

    @property
    def new_rows(self) -> ScoredRows | None:
        """The user's list, unless it was scored for another model, class, share or labels."""
        scored = self.results.new_rows
        if scored is None or scored.odds_factor != self.odds_factor(scored.model):
            return None
        now = self.chosen, self.scoring.positive, tuple(sorted(corrected_labels(self.study)))
        return scored if (scored.model, scored.positive, scored.corrected) == now else None

    def _metric_choices(self) -> dict[str, str]:
        """The metrics that these predictions can be ranked by."""
        cards = [self.card(name) for name in self.candidates]
        return {
            key: metric_title(key, self.scoring)
            for key in metric_keys(self.study.task)
            if can_rank(key, self.scoring)
            and (
                key == self.scoring.metric
                or not cards
                or not all(card.lacks(metric_key(self.scoring, key)) for card in cards)
            )
        }

    @cached_property
    def scores(self) -> pd.DataFrame:
        found = self.for_each(self._scores_of, [model.name for model in self.results.models])
        numbers = dict.fromkeys(("value", "low", "high"), float)
        return pd.DataFrame(chain(*found), columns=SCORE_COLUMNS).astype(numbers)

    def _scores_of(self, model: str) -> list[tuple[object, ...]]:
        if model not in self.tested:
            reason = self.results[model].error or "The run ended before this model had a result."
            key, average, label = asdict(self.score).values()
            return [(model, key, average, label or "", None, None, None, reason)]
        card = self.card(model)
        return [
            (
                *(model, score.metric, score.average, score.label or ""),
                *(card.value(score), *self.interval(model, score), card.note(score)),
            )
            for score in card.scores()
        ]

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        columns = [field.name for field in fields(Comparison)]
        return pd.DataFrame(map(asdict, self.pairs), columns=columns)
