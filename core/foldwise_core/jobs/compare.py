"""Compare systems on the same items. Their results are given, so there is no model."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from foldwise_core.checks.catalogue import reading_findings
from foldwise_core.checks.classes import left_out
from foldwise_core.checks.systems import check_systems
from foldwise_core.data.table import Table
from foldwise_core.design.context import CheckContext
from foldwise_core.design.sentence import describe_test
from foldwise_core.external.guess_systems import guess_costs, guess_systems, looks_like_systems
from foldwise_core.findings import Finding
from foldwise_core.jobs.job import SCORE_COLUMNS, Description, Job, RunContext, RunOutline
from foldwise_core.questions.systems.analysis import SystemAnalysis
from foldwise_core.questions.systems.question import SYSTEMS
from foldwise_core.questions.systems.tables import system_facts, system_methods
from foldwise_core.recipe import Recipe
from foldwise_core.results import Results
from foldwise_core.study.study import Study


def _guess(table: Table) -> Recipe:
    layout = guess_systems(table)
    return Recipe(systems=replace(layout, costs=guess_costs(table, layout)))


def _check(study: Study) -> Iterator[Finding]:
    yield from reading_findings(study)
    yield from left_out(CheckContext(study))
    yield from check_systems(study)


def _run(study: Study, context: RunContext) -> Results:
    assert study.systems
    return Results(study, (), f"Paired comparison of {len(study.systems.names)} systems")


def _describe(run: SystemAnalysis) -> Description:
    width = max(map(len, run.ranked))
    meaning = "The mean over the items, with the runs of an item averaged."
    return Description(
        title="Comparison of systems",
        question="Which system is best?",
        methods=system_methods(run),
        facts=system_facts(run),
        titles={"metric": {"mean": run.measure}},
        lines=tuple(f"{name:<{width}}  {run.with_range(m)}" for name, m in run.means.items()),
        scores=lambda: run.scores.assign(score=run.measure, meaning=meaning)[SCORE_COLUMNS],
    )


COMPARE = Job(
    key="compare",
    title="Compare systems",
    holds=lambda recipe: recipe.systems is not None,
    guess=_guess,
    recognises=looks_like_systems,
    check=_check,
    plan=lambda study, workers: RunOutline(describe_test(study)),
    run=_run,
    analyse=lambda results, checked, questions, _: SystemAnalysis(results, checked, questions),
    questions=SYSTEMS,
    describe=_describe,
    no_model="This project compares systems' results, so there is no model here to apply.",
)
