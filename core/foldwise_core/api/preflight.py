"""All that can be said about a set-up before it is run."""

from __future__ import annotations

from dataclasses import dataclass

from foldwise_core.checks.catalogue import check_data
from foldwise_core.data.table import Table
from foldwise_core.errors import Refusal
from foldwise_core.execution.estimate import Estimate, estimate
from foldwise_core.external.results import judge
from foldwise_core.figure import Figure
from foldwise_core.figures.split import split_figure
from foldwise_core.findings import Finding
from foldwise_core.project.project import Setup
from foldwise_core.study.build import make_study, reshaped
from foldwise_core.study.study import Study


@dataclass(frozen=True, eq=False)
class Briefing:
    setup: Setup
    table: Table  # after the recipe's kinds and steps, as far as they apply
    study: Study | None
    checked: tuple[Finding, ...]  # what the checks say of the data
    foreseen: tuple[Finding, ...] = ()  # what a run would meet
    problem: str = ""  # why it cannot be run
    estimate: Estimate | None = None
    split: Figure | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.checked + self.foreseen

    def covers(self, setup: Setup) -> bool:
        return self.setup.data.same_as(setup.data) and self.setup.recipe.same_fits(setup.recipe)


def brief(setup: Setup, workers: int) -> Briefing:
    table, study, checked = setup.data.table, None, setup.data.table.findings
    try:
        try:
            study = make_study(setup.data, setup.recipe)
        except Refusal:
            table = reshaped(setup.data, setup.recipe)[0]
            raise
        table, checked = study.table, check_data(study)
        if setup.recipe.given:
            return Briefing(setup, table, study, checked, judge(study).findings)
        split, cost = split_figure(study), estimate(study, workers)
        return Briefing(setup, table, study, checked, tuple(cost.findings), "", cost, split)
    except Refusal as refusal:
        return Briefing(setup, table, study, checked, problem=str(refusal))
