"""All that can be said about a set-up before it is run."""

from __future__ import annotations

from dataclasses import dataclass

from foldwise_core.checks.catalogue import check_data
from foldwise_core.checks.declared import top_inputs
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.execution.estimate import CostEstimate, estimate_cost
from foldwise_core.external.results import results_from_predictions
from foldwise_core.figure import Figure
from foldwise_core.figures.split import split_figure
from foldwise_core.findings import Finding
from foldwise_core.project.project import Setup
from foldwise_core.study.build import make_study, reshape_table
from foldwise_core.study.study import Study


@dataclass(frozen=True, eq=False)
class Preflight:
    setup: Setup
    table: Table  # after the recipe's kinds and steps, as far as they apply
    study: Study | None
    checked: tuple[Finding, ...]  # what the checks say of the data
    foreseen: tuple[Finding, ...] = ()  # what a run would meet
    problem: str = ""  # why it cannot be run
    estimate: CostEstimate | None = None
    split: Figure | None = None
    top_inputs: tuple[str, ...] = ()  # the columns to ask the user about

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.checked + self.foreseen

    def covers(self, setup: Setup) -> bool:
        return self.setup.data.same_as(setup.data) and self.setup.recipe.same_fits(setup.recipe)


def check_setup(setup: Setup, workers: int) -> Preflight:
    table, study, checked = setup.data.table, None, setup.data.table.findings
    try:
        try:
            study = make_study(setup.data, setup.recipe)
        except UserError:
            table = reshape_table(setup.data, setup.recipe)[0]
            raise
        table, checked = study.table, check_data(study)
        if study.ratings:
            return Preflight(setup, table, study, checked)
        if setup.recipe.given:
            return Preflight(setup, table, study, checked, results_from_predictions(study).findings)
        split, cost = split_figure(study), estimate_cost(study, workers)
        return Preflight(
            setup, table, study, checked, tuple(cost.findings), "", cost, split, top_inputs(study)
        )
    except UserError as error:
        return Preflight(setup, table, study, checked, problem=str(error))
