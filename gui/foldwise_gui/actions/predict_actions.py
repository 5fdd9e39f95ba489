"""Predict new rows, and save the list."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from foldwise_core.api.combining import files_to_renew, prepare_new_rows
from foldwise_core.api.predicting import ScoredRows, score_rows, with_reasons
from foldwise_core.api.ranked_list import save_rows
from foldwise_core.api.records import Table
from foldwise_core.api.running import RunProgress
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs
from foldwise_gui.actions.combine_actions import Renewed, ask_for_newer_files
from foldwise_gui.dialogs.files import ask_for_file, ask_where_to_save, show_in_desktop
from foldwise_gui.dialogs.messages import inform, show_error
from foldwise_gui.state.new_rows import NewRowsModel
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice

_FORMATS = {".xlsx": "Excel workbook", ".csv": "CSV table"}
_MOST_FINDINGS = 5
_REASONS = 3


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
        if session.stale:
            show_error(self._window, "The set-up has changed. Press Run first.")
            return

        def renew(new: Table) -> None:
            joined = files_to_renew(evaluation.results.study, new)
            ask_for_newer_files(self._window, session, joined, partial(self._score, path, new))

        session.start(f"Reading {path.name}", lambda job: load_jobs.read(session, job, path), renew)

    def _score(self, path: Path, new: Table, newer: Renewed) -> None:
        session, evaluation, recipe = self._session, self._session.evaluation, self._session.recipe
        assert evaluation is not None

        def work(job: TaskHandle) -> ScoredRows:
            table = prepare_new_rows(evaluation.results.study, new, newer)
            analysis = evaluation.analysis(recipe)
            scored = score_rows(analysis, session.engine, table, job.stop)
            job.post(self._show, path, scored)  # so that Stop during the reasons keeps the list
            job.post_latest(session.report, RunProgress("Working out each row's reasons"))
            return with_reasons(analysis, session.engine, scored, _REASONS, job.stop)

        session.start(
            "Training on all rows, then predicting", work, partial(self.new_rows.take, path)
        )

    def _show(self, path: Path, scored: ScoredRows) -> None:
        self.new_rows.take(path, scored)
        self._bring_up("new_rows")

    def what_if(self, index: int) -> None:
        self.new_rows.ask_about(index)
        self._bring_up("row_reasons")

    def again(self) -> None:
        if self.new_rows.path is not None:
            self._predict(self.new_rows.path)

    def lead_with_sure_rows(self) -> None:
        """With many classes, that is the first thing to decide."""
        summary = self._results_model.summary
        if summary is not None and len(summary.classes) > 2 and "sure_rows" in summary.charts:
            self._bring_up("sure_rows")

    def show_findings(self) -> None:
        if (ranked := self.new_rows.ranked) is not None:
            lines = [finding.message for finding in ranked.findings[:_MOST_FINDINGS]]
            if len(ranked.findings) > _MOST_FINDINGS:
                lines.append(f"And {len(ranked.findings) - _MOST_FINDINGS} more.")
            inform(self._window, "\n\n".join(["Before you rely on these predictions:", *lines]))

    def save(self, rows: np.ndarray) -> None:
        ranked, source = self.new_rows.ranked, self.new_rows.path
        if ranked is None or source is None:
            return
        stem = source.with_name(f"{source.stem} predicted")
        if (path := ask_where_to_save(self._window, "Save the list", stem, _FORMATS)) is None:
            return
        written = f"{pluralise(len(rows), 'row')} saved in {path}"
        show = partial(show_in_desktop, path.parent)
        self._session.start(
            f"Writing {path.name}",
            lambda job: save_rows(ranked, rows, path, job.stop),
            lambda _: self._notice.say(written, {"Open the folder": show}),
        )
