"""Predict new rows, and save the list."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from foldwise_core.api.combining import files_to_renew, prepare_new_rows
from foldwise_core.api.listing import results_with_list
from foldwise_core.api.ranked_list import save_rows
from foldwise_core.api.records import Evaluation, Results, RunRecord, Table
from foldwise_core.api.running import RunProgress, extend_run
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs
from foldwise_gui.actions.combine_actions import Renewed, ask_for_newer_files
from foldwise_gui.dialogs.files import ask_for_file, ask_where_to_save, file_stem, show_in_desktop
from foldwise_gui.dialogs.messages import inform, show_error
from foldwise_gui.state import paths
from foldwise_gui.state.new_rows import NewRowsModel
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice

_FORMATS = {".xlsx": "Excel workbook", ".csv": "CSV table"}
_MOST_FINDINGS = 5


class PredictActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        results_model: ResultsModel,
        notice: Notice,
        bring_up: Callable[[str], None],
    ) -> None:
        self._window, self._session, self._notice = window, session, notice
        self._results_model, self._bring_up = results_model, bring_up
        self.new_rows = NewRowsModel(session, results_model)

    def predict(self) -> None:
        ask_for_file(
            self._window, self._session.preferences, "Open the rows to predict", self._predict
        )

    def _predict(self, path: Path) -> None:
        session, evaluation = self._session, self._session.evaluation
        assert evaluation is not None
        study = evaluation.results.study

        def renew(new: Table) -> None:
            def score(newer: Renewed) -> None:
                self._score(lambda: prepare_new_rows(study, new, newer))

            ask_for_newer_files(self._window, session, files_to_renew(study, new), score)

        session.start(f"Reading {path.name}", lambda job: load_jobs.read(session, job, path), renew)

    def _score(self, rows: Callable[[], Table]) -> None:
        session, opened = self._session, self._session.open_project
        if session.stale:
            show_error(self._window, "The set-up has changed. Press Run first.")
            return

        def work(job: TaskHandle) -> tuple[RunRecord, Evaluation]:
            def show_early(results: Results) -> None:  # so that Stop during the reasons keeps it
                job.post(self._show, *extend_run(opened, results))
                job.post_latest(session.report, RunProgress("Working out the reasons"))

            results = results_with_list(opened, session.engine, rows(), job.stop, show_early)
            return extend_run(opened, results)

        session.start(
            "Training on all rows, then predicting", work, lambda done: session.show_run(*done)
        )

    def _show(self, run: RunRecord, evaluation: Evaluation) -> None:
        self._session.show_run(run, evaluation)
        self._bring_up("new_rows")

    def what_if(self, index: int) -> None:
        self.new_rows.ask_about(index)
        self._bring_up("row_reasons")

    def again(self) -> None:
        if (table := self.new_rows.table) is not None:
            self._score(lambda: table)

    def show_findings(self) -> None:
        if (ranked := self.new_rows.ranked) is not None:
            lines = [finding.message for finding in ranked.findings[:_MOST_FINDINGS]]
            if len(ranked.findings) > _MOST_FINDINGS:
                lines.append(f"And {len(ranked.findings) - _MOST_FINDINGS} more.")
            inform(self._window, "\n\n".join(["Before you rely on these predictions:", *lines]))

    def save(self, rows: np.ndarray) -> None:
        ranked, source = self.new_rows.ranked, self.new_rows.table
        if ranked is None or source is None:
            return
        read = [Path(file.path).parent for file in source.files if file.path]
        stem = (
            next(iter(read), paths.documents()) / f"{file_stem(Path(source.name).stem)} predicted"
        )
        if (path := ask_where_to_save(self._window, "Save the list", stem, _FORMATS)) is None:
            return
        written = f"{pluralise(len(rows), 'row')} saved in {path}"
        show = partial(show_in_desktop, path.parent)
        self._session.start(
            f"Writing {path.name}",
            lambda job: save_rows(ranked, rows, path, job.stop),
            lambda _: self._notice.say(written, {"Open the folder": show}),
        )
