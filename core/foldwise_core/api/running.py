"""Make results: run a set-up, fix a finding, seal rows, test on them, and explain a model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Event

from foldwise_core.api.loading import TableReader, load_table, read_again
from foldwise_core.api.preflight import Preflight
from foldwise_core.api.projects import OpenProject
from foldwise_core.errors import Cancelled
from foldwise_core.execution.engine import Engine, Progress
from foldwise_core.execution.executors import default_workers
from foldwise_core.findings import Fix
from foldwise_core.jobs.catalogue import job_of, prepare
from foldwise_core.jobs.job import RunContext
from foldwise_core.project.evaluation import Evaluation, load_evaluation
from foldwise_core.project.history import record_run
from foldwise_core.project.project import RunRecord, Setup
from foldwise_core.results import Results
from foldwise_core.splitting.holdout import choose_sealed

__all__ = [
    "Engine",
    "RunProgress",
    "apply_fix",
    "default_workers",
    "extend_run",
    "final_test",
    "measure_importance",
    "run_setup",
    "seal_rows",
]


@dataclass(frozen=True)
class RunProgress:
    """How far a long job has come."""

    text: str
    done: float | None = None  # from 0 to 1
    seconds_left: float | None = None
    so_far: Callable[[], Evaluation] | None = None  # the results that a run has by now


Report = Callable[[RunProgress], None]


def _unreported(progress: RunProgress) -> None:
    """For a job that nobody watches."""


def run_setup(
    setup: Setup,
    engine: Engine,
    preflight: Preflight | None = None,
    stop: Event | None = None,
    report: Report = _unreported,
) -> Evaluation:
    """Check the data, then train and test the models, or read the existing predictions.

    A preflight that covers the set-up saves checking again. After Stop, what finished is returned.
    """
    if preflight and preflight.study and preflight.covers(setup):
        study, checked = preflight.study.with_scoring(setup.recipe.judging), preflight.checked
    else:
        study, checked = prepare(setup.data, setup.recipe)

    def report_live(p: Progress) -> None:
        report(
            RunProgress(p.text, p.done, p.seconds_left, lambda: Evaluation(p.snapshot(), checked))
        )

    context = RunContext(engine, stop, report_live, lambda text: report(RunProgress(text)))
    results = job_of(study.recipe).run(study, context)
    if results.state == "stopped" and all(model.test is None for model in results.models):
        raise Cancelled
    return Evaluation(results, checked)


def apply_fix(setup: Setup, fix: Fix, read: TableReader = load_table) -> Setup:
    """The set-up with a finding's fix made. One that has `reread` reads the file again."""
    if fix.reread:
        return read_again(setup, replace(setup.data.table.asked, **fix.reread), read)
    return replace(setup, recipe=fix.applied_to(setup.recipe))


def seal_rows(setup: Setup, share: float) -> Setup:
    """Set that share of the rows aside for a final test."""
    return setup.with_data(
        sealed=choose_sealed(prepare(setup.unsealed().data, setup.recipe)[0], share)
    )


def final_test(
    opened: OpenProject, engine: Engine, stop: Event | None = None, report: Report = _unreported
) -> tuple[RunRecord, Evaluation]:
    """Score the chosen model on the sealed rows. Each look is a run of its own."""
    project, store, analysis = opened.project, opened.store, opened.analysis
    results = engine.final_test(
        analysis.results, analysis.chosen or "", project.looks + 1, stop, forward_progress(report)
    )
    evaluation = load_evaluation(results, project.runs, project.setup.origin, store)
    return record_run(project, store, evaluation.analysis(project.setup.recipe)), evaluation


def measure_importance(
    opened: OpenProject, engine: Engine, stop: Event | None = None, report: Report = _unreported
) -> tuple[RunRecord, Evaluation]:
    """Add the chosen model's drivers, importance and formula to the run on display."""
    analysis = opened.analysis
    model = analysis.chosen or ""
    return extend_run(
        opened, engine.importance(analysis.results, model, stop, forward_progress(report))
    )


def extend_run(opened: OpenProject, results: Results) -> tuple[RunRecord, Evaluation]:
    """Put results that hold further measurements in place of those of the run on display."""
    shown, evaluation = opened.project.shown_run, opened.evaluation
    assert shown is not None and evaluation is not None
    return replace(shown, key=opened.store.put_results(results)), replace(
        evaluation, results=results
    )


def forward_progress(report: Report) -> Callable[[Progress], None]:
    """A listener for the engine that passes progress on, without results."""
    return lambda p: report(RunProgress(p.text, p.done, p.seconds_left))
