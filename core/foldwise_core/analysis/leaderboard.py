"""Which model leads, which to use, and how much of its lead is the luck of being picked."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from math import isnan

from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.analysis.question import Question
from foldwise_core.analysis.recommendation import recommend_model
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.figure import NEUTRAL, View
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINES
from foldwise_core.results import Results
from foldwise_core.scoring import comparison
from foldwise_core.scoring.comparison import BootstrapScores
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.study.study import Study


def _question(study: Study) -> Hashable:
    recipe = study.recipe
    outcome = (
        recipe.task,
        recipe.targets,
        study.classes,
        study.follow_up and study.follow_up.horizon,
    )
    return *outcome, recipe.weight, len(study.data.table)


class Leaderboard(ScoredRun):
    """A scored run with a chosen model, in the light of the runs before it."""

    def __init__(
        self,
        results: Results,
        checked: Sequence[Finding] = (),
        questions: Sequence[Question] = (),
        earlier: Sequence[PreviousRun] = (),
        recorded_model: str | None = None,
    ) -> None:
        super().__init__(results, checked, questions)
        self._earlier, self._recorded_model = earlier, recorded_model

    @cached_property
    def chosen(self) -> str | None:
        """The user's choice, else the model that a saved run chose, else the one recommended."""
        wanted = (self._asked.model, self._recorded_model, self.recommended, *self.candidates)
        return next((name for name in wanted if name in self.tested), None)

    @property
    def model(self) -> str:
        """The chosen model of a finished run."""
        assert self.chosen is not None
        return self.chosen

    @property
    def finished(self) -> bool:
        return not self.running and self.chosen is not None

    @cached_property
    def recommended(self) -> str | None:
        return recommend_model(self)

    def viewed(self, view: View) -> str | None:
        """The model that a figure is about. One left over from another run means the chosen."""
        known = any(model.name == view.model for model in self.results.models)
        return view.model if known else self.chosen or next(iter(self.tested), None)

    def colour(self, model: str) -> int:
        names = [m.name for m in self.results.models if m.name not in BASELINES]
        return names.index(model) if model in names else NEUTRAL

    @cached_property
    def picking(self) -> tuple[int, float] | None:
        """How many models the best was picked from, and its score corrected for that."""
        if self.best is None or self.running or self.score.metric == "stability":
            return None
        names = [name for name in self.ranked if name not in BASELINES]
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
        cards = (self.card_for(test, name) for test, name in tested if name not in BASELINES)
        return [BootstrapScores.of(c, self.score) for c in cards if not isnan(c.value(self.score))]
