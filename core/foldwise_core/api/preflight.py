"""All that can be said about a set-up before it is run."""

from __future__ import annotations

from dataclasses import dataclass, field

from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import job_of, prepare
from foldwise_core.jobs.job import RunOutline
from foldwise_core.project.project import Setup
from foldwise_core.study.build import reshape_table
from foldwise_core.study.study import Study


@dataclass(frozen=True, eq=False)
class Preflight:
    setup: Setup
    table: Table  # after the recipe's kinds and steps, as far as they apply
    study: Study | None
    checked: tuple[Finding, ...]  # what the checks say of the data
    plan: RunOutline = field(default_factory=RunOutline)
    problem: str = ""  # why it cannot be run

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.checked + self.plan.findings

    def covers(self, setup: Setup) -> bool:
        mine, theirs = self.setup.recipe, setup.recipe
        same_words = mine.judging.row_name == theirs.judging.row_name  # its sentence has the noun
        return self.setup.data.same_as(setup.data) and mine.same_fits(theirs) and same_words


def check_setup(setup: Setup, workers: int) -> Preflight:
    table, study, checked = setup.data.table, None, setup.data.table.findings
    try:
        try:
            study, checked = prepare(setup.data, setup.recipe)
        except UserError:
            table = reshape_table(setup.data, setup.recipe)[0]
            raise
        table = study.table if study.sources is None else reshape_table(study.data, study.recipe)[0]
        return Preflight(setup, table, study, checked, job_of(study.recipe).plan(study, workers))
    except UserError as error:
        return Preflight(setup, table, study, checked, problem=str(error))
