"""Recheck the model on a later file, and take a remedy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from foldwise_core.api.combining import Part, files_to_renew, read_as_project
from foldwise_core.api.projects import SUFFIX
from foldwise_core.api.recheck import (
    holds_only_outcomes,
    results_with_recheck,
    why_no_recheck,
    with_remedy,
)
from foldwise_core.api.records import Evaluation, RunRecord, Table
from foldwise_core.api.running import RunProgress, extend_run
from foldwise_gui.actions import load_jobs
from foldwise_gui.actions.combine_actions import Renewed, ask_for_newer_files
from foldwise_gui.dialogs.files import ask_for_file
from foldwise_gui.dialogs.messages import inform
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle


class RecheckActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        results_model: ResultsModel,
        bring_up: Callable[[str], None],
        run: Callable[[], None],
    ) -> None:
        self._window, self._session, self._results_model = window, session, results_model
        self._bring_up, self._run = bring_up, run
        self._to_show = False
        results_model.summary_changed.connect(self._show_page)

    def choose_file(self) -> None:
        title = "Open the later rows, or their outcomes"
        ask_for_file(self._window, self._session.preferences, title, self.recheck)

    def takes(self, paths: Sequence[Path]) -> bool:
        """Whether these files, dropped on the window, may be meant for a recheck."""
        session = self._session
        if len(paths) != 1 or paths[0].suffix.lower() == SUFFIX or session.path is None:
            return False
        ready = session.evaluation and not (session.stale or session.activity)
        return bool(ready) and not why_no_recheck(session.recipe)

    def recheck(self, path: Path) -> None:
        session, evaluation = self._session, self._session.evaluation
        assert evaluation is not None
        study = evaluation.results.study

        def read(job: TaskHandle) -> tuple[Table, list[Part]]:
            table = read_as_project(study.data, study.recipe, load_jobs.read(session, job, path))
            return table, [] if holds_only_outcomes(study, table) else files_to_renew(study, table)

        def renew(found: tuple[Table, list[Part]]) -> None:
            ask_for_newer_files(self._window, session, found[1], partial(self._judge, found[0]))

        session.start(f"Reading {path.name}", read, renew)

    def _judge(self, table: Table, newer: Renewed) -> None:
        session, opened = self._session, self._session.open_project

        def work(job: TaskHandle) -> tuple[RunRecord, Evaluation]:
            def say(text: str) -> None:
                job.post_latest(session.report, RunProgress(text))

            results = results_with_recheck(opened, session.engine, table, job.stop, say, (), newer)
            return extend_run(opened, results)

        def show(done: tuple[RunRecord, Evaluation]) -> None:
            self._to_show = True
            session.show_run(*done)

        session.start(f"Applying the saved model to {table.name}", work, show)

    def _show_page(self) -> None:
        """The page is there only once the results on display have a recheck."""
        summary = self._results_model.summary
        if self._to_show and summary and "rechecks" in summary.charts:
            self._to_show = False
            QTimer.singleShot(0, self._window, lambda: self._bring_up("rechecks"))

    def take_remedy(self, key: str) -> None:
        session, opened = self._session, self._session.open_project
        load_jobs.change_setup(
            session,
            "Changing the set-up",
            lambda job: with_remedy(opened, key),
            lambda: self._run() if session.stale else self._recalibrated(),
        )

    def _recalibrated(self) -> None:
        inform(
            self._window,
            "The probabilities now follow the later rows, in every answer and every new list. The "
            "recheck stays as it was made. Edit > Undo takes this back.",
        )
