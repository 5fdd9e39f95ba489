"""All that can be said about a set-up before it is run."""

from __future__ import annotations

from dataclasses import dataclass

from foldwise_core.checks.catalogue import check_data
from foldwise_core.data.table import Table
from foldwise_core.figure import Figure
from foldwise_core.findings import Finding
from foldwise_core.outside.judge import judge
from foldwise_core.project.project import Setup
from foldwise_core.refusal import Refusal
from foldwise_core.study.build import make_study, reshaped
from foldwise_core.study.study import Study
from foldwise_core.validation.estimate import Estimate, estimate
from foldwise_core.validation.picture import split_figure


@dataclass(frozen=True, eq=False)
class Briefing:
    setup: Setup
    table: Table  # after the recipe's kinds and steps, as far as they apply
    study: Study | None
    findings: tuple[Finding, ...]
    problem: str = ""  # why it cannot be run
    estimate: Estimate | None = None
    split: Figure | None = None


def brief(setup: Setup, workers: int) -> Briefing:
    table, study, findings = setup.data.table, None, setup.data.table.findings
    try:
        try:
            study = make_study(setup.data, setup.recipe)
        except Refusal:
            table = reshaped(setup.data, setup.recipe)[0]
            raise
        table, findings = study.table, check_data(study)
        if setup.recipe.given:
            return Briefing(setup, table, study, findings + judge(study).findings)
        split, cost = split_figure(study), estimate(study, workers)
        return Briefing(setup, table, study, findings + tuple(cost.findings), "", cost, split)
    except Refusal as refusal:
        return Briefing(setup, table, study, findings, str(refusal))
