"""The background jobs that make or bring back results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event

from foldwise_core.api import projects, running
from foldwise_core.api.drivers import lacks_drivers
from foldwise_core.api.projects import OpenProject
from foldwise_core.api.recheck import with_rechecks_kept
from foldwise_core.api.records import Evaluation, RunRecord, Setup
from foldwise_core.api.running import Engine, RunProgress
from foldwise_core.findings import Fix
from foldwise_gui.actions import load_jobs
from foldwise_gui.state.session import AppliedFix, Session
from foldwise_gui.state.task_queue import TaskHandle

Measurement = Callable[
    [OpenProject, Engine, Event, Callable[[RunProgress], None]], tuple[RunRecord, Evaluation]
]


def run(session: Session) -> None:
    opened, engine, preflight = session.open_project, session.engine, session.preflight

    def work(job: TaskHandle) -> tuple[RunRecord, Evaluation]:
        report = partial(job.post_latest, session.report)
        fresh = running.run_setup(opened.project.setup, engine, preflight, job.stop, report)
        report(RunProgress("Working out the answer", 1.0))
        return projects.add_run(opened.project, opened.store, with_rechecks_kept(opened, fresh))

    session.start("Starting", work, lambda outcome: session.show_run(*outcome))


def measure(session: Session, text: str, measurement: Measurement) -> None:
    """Add to the results on display, for the chosen model."""
    opened, engine = session.open_project, session.engine
    session.start(
        text,
        lambda job: measurement(opened, engine, job.stop, partial(job.post_latest, session.report)),
        lambda outcome: session.show_run(*outcome),
    )


def measure_importance(session: Session) -> None:
    measure(session, "Shuffling each column in turn", running.measure_importance)


def measure_drivers_once(session: Session) -> None:
    if lacks_drivers(session.open_project.analysis):
        measure_importance(session)


def final_test(session: Session) -> None:
    measure(session, "Running the final test", running.final_test)


def seal(session: Session, share: float) -> None:
    setup = session.setup
    load_jobs.change_setup(
        session, "Setting rows aside", lambda job: running.seal_rows(setup, share)
    )


def bring_back(session: Session, run: RunRecord) -> None:
    opened = session.open_project

    def show(evaluation: Evaluation) -> None:
        setup = Setup(evaluation.results.study.data, run.recipe, run.origin, run.source)
        session.show_run(run, evaluation, setup)

    session.start(
        f"Bringing back run {run.number}",
        lambda job: projects.load_run(opened.project, opened.store, run),
        show,
    )


def apply_fix(session: Session, fix: Fix, score_before: str) -> None:
    """Where there is a score, run again at once to show what the fix does to it."""
    setup = session.setup

    def applied() -> None:
        session.applied_fix = AppliedFix(fix.label, session.setup, score_before)
        session.changed.emit()
        if session.stale:
            run(session)

    load_jobs.change_setup(
        session,
        "Changing the set-up",
        lambda job: running.apply_fix(setup, fix, partial(load_jobs.read, session, job)),
        applied,
    )


def undo(session: Session) -> None:
    session.undo()
    show_matching_run(session)


def show_matching_run(session: Session) -> None:
    """Where the history holds a run of the present set-up, it need not be run again."""
    opened, setup = session.open_project, session.setup
    of_data = (run for run in reversed(opened.project.runs) if run.origin == setup.origin)
    same = [
        run for run in of_data if run.recipe.same_fits(setup.recipe) and opened.store.holds(run)
    ]
    if not (session.stale and same):
        return

    def load(job: TaskHandle) -> tuple[RunRecord, Evaluation] | None:
        loaded = ((run, projects.load_run(opened.project, opened.store, run)) for run in same)
        return next(
            (pair for pair in loaded if not replace(opened, evaluation=pair[1]).stale), None
        )

    def show(found: tuple[RunRecord, Evaluation] | None) -> None:
        if found and session.setup is setup:
            session.show_run(*found)

    session.start(f"Bringing back run {same[0].number}", load, show)
