"""Writing the report folder."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from foldwise_core.api.exporting import write_report_folder
from foldwise_gui.dialogs.files import file_stem, show_in_desktop
from foldwise_gui.dialogs.messages import show_error
from foldwise_gui.export.renderer import QtRenderer
from foldwise_gui.state import paths
from foldwise_gui.state.new_rows import NewRowsModel
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice


class ExportActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        results_model: ResultsModel,
        notice: Notice,
        new_rows: NewRowsModel,
    ) -> None:
        self.window, self.session, self.notice = window, session, notice
        self._results_model, self._new_rows = results_model, new_rows
        self.renderer = QtRenderer()

    def export(self) -> None:
        self._export(paths.new_report_folder(file_stem(self.session.title)))

    def export_to(self) -> None:
        name = QFileDialog.getExistingDirectory(self.window, "Export to", str(paths.documents()))
        if name:
            self._export(Path(name))

    def _export(self, folder: Path) -> None:
        evaluation, recipe, view = (
            self.session.evaluation,
            self.session.recipe,
            self._results_model.view(),
        )
        assert evaluation is not None
        inputs = self.session.inputs
        older = " It describes the last run, not the changed set-up." if self.session.stale else ""
        offers = {
            "Open the brief": partial(show_in_desktop, folder / "brief.pdf"),
            "Open the folder": partial(show_in_desktop, folder),
        }

        def write(job: TaskHandle) -> None:
            analysis = evaluation.analysis(recipe)
            ranked = self._new_rows.list_for(analysis)
            rows = None if ranked is None else ranked.written
            write_report_folder(analysis, folder, self.renderer, view, job.stop, rows, inputs)

        self.session.start(
            "Writing the report",
            write,
            lambda _: self.notice.say(f"The report is in {folder}{older and '.'}{older}", offers),
            lambda text: show_error(self.window, text, {"Choose a folder…": self.export_to}),
        )
