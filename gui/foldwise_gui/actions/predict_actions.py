"""Predict new rows, and save the list."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from foldwise_core.api.predicting import ScoredRows, score_rows
from foldwise_core.api.ranked_list import save_rows
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs
from foldwise_gui.dialogs.messages import inform, show_error
from foldwise_gui.state.new_rows import NewRowsModel
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Activity, Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice

_FORMATS = {"Excel workbook (*.xlsx)": ".xlsx", "CSV table (*.csv)": ".csv"}
_MOST_FINDINGS = 5


class PredictActions:
    def __init__(self, window: QWidget, session: Session, results_model: ResultsModel, notice: Notice) -> None:
        self._window, self._session, self._notice = window, session, notice
        self.new_rows = NewRowsModel(session, results_model)

    def predict(self, path: Path) -> None:
        session, evaluation, recipe = self._session, self._session.evaluation, self._session.recipe
        assert evaluation is not None

        def work(job: TaskHandle) -> ScoredRows:
            table = load_jobs.read(session, job, path)
            job.post_latest(session.report, Activity("Training on all rows, then predicting"))
            scored = score_rows(evaluation.analysis(recipe), session.engine, table, job.stop)
            read = (finding for finding in table.findings if finding.level != "note")
            return replace(scored, findings=(*scored.findings, *read))

        session.start(f"Reading {path.name}", work, partial(self.new_rows.take, path))

    def again(self) -> None:
        if self.new_rows.path is not None:
            self.predict(self.new_rows.path)

    def show_findings(self) -> None:
        if (ranked := self.new_rows.ranked) is not None:
            lines = [finding.message for finding in ranked.findings[:_MOST_FINDINGS]]
            if len(ranked.findings) > _MOST_FINDINGS:
                lines.append(f"And {len(ranked.findings) - _MOST_FINDINGS} more.")
            inform(self._window, "\n\n".join(["Before you rely on these predictions:", *lines]))

    def save(self, rows: np.ndarray) -> None:
        ranked, source = self.new_rows.ranked, self.new_rows.path
        if ranked is None or source is None or (path := self._ask_where(source)) is None:
            return
        written = f"{pluralise(len(rows), 'row')} saved in {path}"
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.parent))
        self._session.start(
            f"Writing {path.name}",
            lambda job: save_rows(ranked, rows, path, job.stop),
            lambda _: self._notice.say(written, {"Open the folder": show}),
        )

    def _ask_where(self, source: Path) -> Path | None:
        start = source.with_name(f"{source.stem} predicted.xlsx")
        name, kind = QFileDialog.getSaveFileName(self._window, "Save the list", str(start), ";;".join(_FORMATS))
        if not name:
            return None
        named = Path(name).suffix.lower() in _FORMATS.values()
        path = Path(name if named else name + _FORMATS.get(kind, ".xlsx"))
        if path.resolve() in (source.resolve(), Path(self._session.setup.source).resolve()):
            show_error(self._window, f"That would replace {path.name}. Choose another name.")
        elif not named and path.exists():  # the dialog could not ask about a name that it never saw
            show_error(self._window, f"{path.name} exists already. Select it to replace it.")
        else:
            return path
        return None
