"""A recheck as an analysis of its own, so that it has its own brief, report and tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import Question
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.questions.promise.changes import Changes
from foldwise_core.questions.promise.forecast_review import ForecastReview
from foldwise_core.questions.promise.later_rows import join_later_rows
from foldwise_core.questions.promise.remedies import Remedy, weigh_remedies
from foldwise_core.questions.promise.review import Review
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import LaterRows, ModelResult, Results
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.thresholds.rules import LIMITED_RULES
from foldwise_core.study.study import Data, Study, no_rows


def review_of(run: Analysis, later: LaterRows) -> Review:
    """Under the model, threshold and amounts of that day, in the user's present words."""

    def make() -> Review:
        scoring = later.scoring.worded_as(run.scoring)
        same = scoring == replace(run.scoring, model=run.chosen)
        then = run if same else type(run)(run.results.with_scoring(scoring))
        return (ForecastReview if isinstance(run, ForecastAnalysis) else Review)(then, later)

    return run.cached(("review", later), make)


class RecheckAnalysis(Analysis):
    """The latest recheck of `run`. Its study holds the later rows, and its one model their test."""

    def __init__(self, run: Analysis, questions: Sequence[Question]) -> None:
        self.promised_by, self.later = run, run.results.rechecks[-1]
        self.review = review = review_of(run, self.later)
        joined, table = join_later_rows(run.study, self.later.table), self.later.table
        own = joined.study.table.take(np.arange(joined.start, len(joined.study.table)))
        asked = {name for by in review.run.scoring.by for name in by.columns}
        columns = [
            c for c in own.columns if c.values.notna().any() or c.name in run.study.recipe.targets
        ]
        columns += [c for c in table.columns if c.name in asked and c.name not in own]
        of_periods = isinstance(review, ForecastReview)  # whose predictions are not of rows
        p = review.came if review.known.any() else review.decided
        rows = np.flatnonzero(joined.kept & joined.known) if of_periods else p.row
        study = Study(
            data=Data(table),
            recipe=replace(run.results.recipe, judging=_as_applied(review)),
            table=replace(own, columns=tuple(columns)),
            inputs=tuple(c.name for c in columns if c.name in run.study.inputs),
            classes=run.study.classes,
            actual=joined.actual,
            rows=rows,
            test_rows=no_rows(),
            sealed_rows=no_rows(),
            design=joined.design,
            follow_up=run.study.follow_up,
            left_out={}
            if len(rows) == len(table)
            else {"cannot be judged": len(table) - len(rows)},
        )
        tested = review.came if review.card and not of_periods else None
        model = ModelResult(review.model, run.results[review.model].title, tested)
        results = Results(
            study, (model,), "A recheck of the saved model", findings=self.later.findings
        )
        super().__init__(results, (), questions)
        self.changes = Changes(review, joined, self.people)
        self.noun, self.currency, self.chosen = run.noun, run.currency, review.model

    @property
    def has_results(self) -> bool:
        return True

    @property
    def size(self) -> str:
        if not isinstance(review := self.review, ForecastReview):
            return super().size
        return review.tests.panel.timeline.unit.count(review.cells["step"].nunique())

    def odds_factor(self, model: str) -> float:
        return 1.0  # the review has moved the probabilities already

    @property
    def test_sentence(self) -> str:
        run = self.promised_by
        what = "the saved forecast" if isinstance(run, ForecastAnalysis) else run.title(self.model)
        what = "the same columns of predictions" if run.results.recipe.given else what
        return (
            f"Foldwise holds {what} to the promise made on {run.study.data.table.name}, and "
            f"changes nothing to suit these {self.noun.many}."
        )

    @cached_property
    def remedies(self) -> list[Remedy]:
        return [] if isinstance(self.review, ForecastReview) else weigh_remedies(self.review)


def _as_applied(review: Review) -> ScoringOptions:
    """The rows are flagged already, so no rule may look at their outcomes to flag them anew."""
    scoring, level = review.run.scoring, review.run.threshold(review.model)
    fixed = level is not None and scoring.rule not in LIMITED_RULES
    weighted = review.sampled or METRICS[review.score.metric].option == "prevalence"
    return replace(
        scoring,
        model=review.model,
        rule="fixed" if fixed else "default",
        level=level if fixed and level is not None else scoring.level,
        prevalence=scoring.prevalence if weighted else None,
    )
