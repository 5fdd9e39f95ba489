"""Results with the findings of their data and history: all that an analysis is made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import analyse, check_data
from foldwise_core.project.history import previous_runs, seal_findings
from foldwise_core.project.project import RunRecord
from foldwise_core.project.store import ProjectStore
from foldwise_core.recipe import Recipe, ScoringOptions
from foldwise_core.results import Results


@dataclass(frozen=True, eq=False)
class Evaluation:
    results: Results
    findings: tuple[Finding, ...]
    earlier: tuple[PreviousRun, ...] = ()
    run: RunRecord | None = None  # where the results were stored, with the model chosen then
    _latest: dict[ScoringOptions, Analysis] = field(default_factory=dict, init=False)

    def analysis(self, recipe: Recipe) -> Analysis:
        """Read as the recipe reads results, as long as it asks the same question."""
        own, scoring = self.results.study.asked, recipe.judging
        if (recipe.task, recipe.targets, recipe.steps) != (own.task, own.targets, own.steps):
            scoring = own.judging
        if scoring.positive not in self.results.study.classes:
            scoring = replace(scoring, positive=own.judging.positive)
        if scoring.model not in {model.name for model in self.results.models}:
            scoring = replace(scoring, model=None)
        analysis = self._latest.get(scoring)
        if analysis is None:
            results = self.results.with_scoring(scoring)
            analysis = analyse(results, self.findings, self.earlier, self._recorded_model(scoring))
            self._latest.clear()
            self._latest[scoring] = analysis
        return analysis

    def _recorded_model(self, scoring: ScoringOptions) -> str | None:
        run = self.run
        same = run and run.recipe.judging.worded_as(scoring) == scoring
        return run.scoring.model if same and run and run.scoring else None


def load_evaluation(
    results: Results,
    runs: Sequence[RunRecord],
    origin: str,
    store: ProjectStore,
    checked: tuple[Finding, ...] | None = None,
) -> Evaluation:
    """`checked` holds the data's findings, where they are known already."""
    checked = check_data(results.study) if checked is None else checked
    findings = checked + seal_findings(runs, origin, results)
    return Evaluation(results, findings, tuple(previous_runs(runs, origin, results, store)))
