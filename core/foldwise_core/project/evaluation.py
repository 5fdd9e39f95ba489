"""Results, with all that the verdict weighs beside them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from foldwise_core.analysis.analysis import Analysis, analyse
from foldwise_core.analysis.previous_run import EarlierRun
from foldwise_core.checks.catalogue import check_data
from foldwise_core.findings import Finding
from foldwise_core.project.history import rivals, seal_findings
from foldwise_core.project.project import Run
from foldwise_core.project.store import Shelf
from foldwise_core.recipe import Judging, Recipe
from foldwise_core.results import Results


@dataclass(frozen=True, eq=False)
class Evidence:
    results: Results
    findings: tuple[Finding, ...]
    earlier: tuple[EarlierRun, ...] = ()
    _latest: dict[Judging, Analysis] = field(default_factory=dict, init=False)

    def analysis(self, recipe: Recipe) -> Analysis:
        """Read as the recipe reads results, as long as it asks the same question."""
        own, judging = self.results.recipe, recipe.judging
        if (recipe.task, recipe.targets, recipe.steps) != (own.task, own.targets, own.steps):
            judging = own.judging
        if judging.positive not in self.results.study.classes:
            judging = replace(judging, positive=own.judging.positive)
        if judging.model not in {model.name for model in self.results.models}:
            judging = replace(judging, model=None)
        analysis = self._latest.get(judging)
        if analysis is None:
            analysis = analyse(self.results.judged_as(judging), self.findings, self.earlier)
            self._latest.clear()
            self._latest[judging] = analysis
        return analysis


def gathered(
    results: Results,
    runs: Sequence[Run],
    origin: str,
    shelf: Shelf,
    checked: tuple[Finding, ...] | None = None,
) -> Evidence:
    """`checked` holds the data's findings, where they are known already."""
    checked = check_data(results.study) if checked is None else checked
    findings = checked + seal_findings(runs, origin, results)
    return Evidence(results, findings, tuple(rivals(runs, origin, results, shelf)))
