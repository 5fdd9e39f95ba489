"""The long jobs that make or bring back results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from foldwise_core.checks.catalogue import check_data
from foldwise_core.errors import Cancelled
from foldwise_core.execution.engine import Progress
from foldwise_core.external.results import results_from_predictions
from foldwise_core.findings import Fix
from foldwise_core.project.evaluation import Evaluation, load_evaluation
from foldwise_core.project.history import record_run
from foldwise_core.project.project import Run, Setup
from foldwise_core.results import Results
from foldwise_core.splitting.holdout import choose_sealed
from foldwise_core.study.build import make_study
from foldwise_gui.actions.load_jobs import read_again
from foldwise_gui.state.session import Activity, AppliedFix, Session
from foldwise_gui.state.task_queue import TaskHandle


def reporter(
    session: Session, job: TaskHandle, live: Callable[[Results], Evaluation] | None = None
) -> Callable[[Progress], None]:
    def report(progress: Progress) -> None:
        activity = Activity(progress.text, progress.done, progress.seconds_left)
        so_far = (lambda: live(progress.snapshot())) if live else None
        job.post_latest(session.report, activity, so_far)

    return report


def run(session: Session) -> None:
    project, store, engine = session.project, session.store, session.engine
    assert project is not None
    setup, preflight = project.setup, session.preflight

    def work(job: TaskHandle) -> tuple[Run, Evaluation]:
        if preflight and preflight.study and preflight.covers(setup):
            study, checked = replace(preflight.study, recipe=setup.recipe), preflight.checked
        else:
            study = make_study(setup.data, setup.recipe)
            checked = check_data(study)
        if setup.recipe.given:
            results = results_from_predictions(study)
        else:
            report = reporter(session, job, lambda so_far: Evaluation(so_far, checked))
            results = engine.run(study, job.stop, report)
        if results.state == "stopped" and all(model.test is None for model in results.models):
            raise Cancelled
        job.post_latest(session.report, Activity("Working out the verdict", 1.0))
        evaluation = load_evaluation(results, project.runs, setup.origin, store, checked)
        return record_run(project, store, evaluation.analysis(setup.recipe)), evaluation

    session.start("Starting", work, lambda outcome: session.show_run(*outcome))


def _extend(
    session: Session, text: str, more: Callable[[Results, str, TaskHandle], Results]
) -> None:
    """Add to the results on display, for the model in use."""
    project, store, evaluation = session.project, session.store, session.evaluation
    assert project is not None and project.shown_run is not None and evaluation is not None
    shown, recipe = project.shown_run, project.setup.recipe

    def work(job: TaskHandle) -> tuple[Run, Evaluation]:
        analysis = evaluation.analysis(recipe)
        results = more(analysis.results, analysis.chosen or "", job)
        if results.final is not evaluation.results.final:  # a look is a line of its own
            extended = load_evaluation(results, project.runs, shown.origin, store)
            return record_run(project, store, extended.analysis(recipe)), extended
        return replace(shown, key=store.put_results(results)), replace(evaluation, results=results)

    session.start(text, work, lambda outcome: session.show_run(*outcome))


def measure_importance(session: Session) -> None:
    engine = session.engine
    _extend(
        session,
        "Shuffling each column in turn",
        lambda results, model, job: engine.importance(
            results, model, job.stop, reporter(session, job)
        ),
    )


def final_test(session: Session) -> None:
    assert session.project is not None
    engine, look = session.engine, session.project.looks + 1
    _extend(
        session,
        "Running the final test",
        lambda results, model, job: engine.final_test(
            results, model, look, job.stop, reporter(session, job)
        ),
    )


def seal(session: Session, share: float) -> None:
    setup = session.setup.unsealed()
    session.start(
        "Setting rows aside",
        lambda job: choose_sealed(make_study(setup.data, setup.recipe), share),
        lambda rows: session.use_setup(session.setup.with_data(sealed=rows)),
    )


def bring_back(session: Session, run: Run) -> None:
    project, store = session.project, session.store
    assert project is not None

    def show(evaluation: Evaluation) -> None:
        study = evaluation.results.study
        session.use_setup(Setup(study.data, run.recipe, run.origin, run.source))
        session.show_run(run, evaluation)

    session.start(
        f"Bringing back run {run.number}",
        lambda job: load_evaluation(store.results(run), project.runs, run.origin, store),
        show,
    )


def apply_fix(session: Session, fix: Fix, score_before: str) -> None:
    """Where there is a score, run again at once to show what the fix does to it."""

    def applied() -> None:
        session.applied_fix = AppliedFix(fix.label, session.setup, score_before)
        session.changed.emit()
        if session.stale:
            run(session)

    if fix.reread:
        options = replace(session.setup.data.table.asked, **fix.reread)
        read_again(session, options, applied)
    else:
        session.use_recipe(fix.applied_to(session.recipe))
        applied()


def undo_fix(session: Session) -> None:
    assert session.project is not None
    session.undo()
    same = [run for run in session.project.runs if run.recipe.same_fits(session.recipe)]
    if session.stale and same and same[-1] is not session.project.shown_run:
        bring_back(session, same[-1])
