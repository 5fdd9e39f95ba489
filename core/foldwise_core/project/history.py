"""Runs in the light of the runs before them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.findings import Finding
from foldwise_core.project.project import Project, RunRecord
from foldwise_core.project.store import ProjectStore
from foldwise_core.results import Results
from foldwise_core.wording import pluralise


def record_run(project: Project, store: ProjectStore, analysis: BaseAnalysis) -> RunRecord:
    """Store finished results, and return their line of the history."""
    results = analysis.results
    run = RunRecord(
        key=store.put_results(results),
        number=len(project.runs) + 1,
        when=datetime.now().astimezone().isoformat(timespec="seconds"),
        origin=project.setup.origin,
        source=project.setup.source,
        data_name=results.study.data.table.name,
        recipe=results.study.asked,
        method=results.method + (", stopped early" if results.state == "stopped" else ""),
        model="",
        score="",
        look=results.final.look if results.final else 0,
        saw_all_rows=not len(results.study.data.sealed),
    )
    return with_outcome(run, analysis)


def with_outcome(run: RunRecord, analysis: BaseAnalysis) -> RunRecord:
    """The run with its chosen model, score and resolved scoring options taken from the analysis."""
    overview = analysis.overview
    return replace(
        run,
        model=overview.chosen_title,
        score=overview.score,
        warning=" ".join(finding.seen for finding in analysis.serious),
        scoring=replace(analysis.scoring, model=overview.chosen),
    )


def previous_runs(
    before: Sequence[RunRecord], origin: str, results: Results, store: ProjectStore
) -> list[PreviousRun]:
    """The other attempts at the same question, each once: the winner was picked from them all."""
    recipe = results.study.asked
    tried, found = [recipe], []
    for run in reversed(before):
        question = (run.origin, run.recipe.task, run.recipe.targets, run.recipe.forecast)
        if question == (origin, recipe.task, recipe.targets, recipe.forecast) and not any(
            map(run.recipe.same_fits, tried)
        ):
            tried.append(run.recipe)
            found.append(store.earlier(run))
    return found


def seal_findings(runs: Sequence[RunRecord], origin: str, results: Results) -> tuple[Finding, ...]:
    """What the history says about how fresh the sealed rows are."""
    if not len(results.study.data.sealed):
        return ()
    runs = [run for run in runs if run.origin == origin]
    findings = []
    looks = sum(bool(run.look) for run in runs)
    if looks and results.final is None:
        findings.append(
            Finding(
                "final_test_spent",
                "warning",
                f"The final test set is spent: it has been looked at {pluralise(looks, 'time')}.",
                "A choice made after seeing its score is no longer independent of it.",
                "Another fair final test needs new data.",
            )
        )
    if early := sum(run.saw_all_rows for run in runs):
        findings.append(
            Finding(
                "sealed_late",
                "warning",
                f"The sealed rows took part in {pluralise(early, 'run')} while they were not "
                "sealed.",
                "Choices made from those runs can make the final test a little too good.",
                "Next time, set the final test aside before the first run.",
            )
        )
    return tuple(findings)
