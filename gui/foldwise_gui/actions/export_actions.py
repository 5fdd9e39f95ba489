"""Writing the report folder."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from foldwise_core.api.exporting import write_report_folder
from foldwise_core.api.listing import completed_results
from foldwise_core.api.recheck import recheck_analysis
from foldwise_core.api.running import RunProgress, extend_run
from foldwise_core.figure import View
from foldwise_gui.dialogs.brief_words import BriefWords
from foldwise_gui.dialogs.files import file_stem, show_in_desktop
from foldwise_gui.dialogs.messages import show_error
from foldwise_gui.export.renderer import QtRenderer
from foldwise_gui.state import paths
from foldwise_gui.state.new_rows import NewRowsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice


class ExportActions:
    def __init__(
        self,
        window: QWidget,
        session: Session,
        notice: Notice,
        new_rows: NewRowsModel,
    ) -> None:
        self.window, self.session, self.notice = window, session, notice
        self._new_rows = new_rows
        self.renderer = QtRenderer()
        self._stopped_on: object = None  # the results whose measuring the user would not wait for

    def export(self) -> None:
        self._export(paths.new_report_folder(file_stem(self.session.title)))

    def export_to(self) -> None:
        self._ask_for_folder(self._export)

    def _ask_for_folder(self, then: Callable[[Path], None]) -> None:
        name = QFileDialog.getExistingDirectory(self.window, "Export to", str(paths.documents()))
        if name:
            then(Path(name))

    def export_recheck(self, folder: Path | None = None) -> None:
        session, opened, inputs = self.session, self.session.open_project, self.session.inputs
        place = folder or paths.new_report_folder(f"{file_stem(session.title)} recheck")
        offers: dict[str, Callable[[], object]] = {
            "Open the brief": partial(show_in_desktop, place / "brief.pdf"),
            "Open the folder": partial(show_in_desktop, place),
            "Add a title or note…": lambda: BriefWords(
                self.window, session, self.export_recheck
            ).open(),
        }

        def write(job: TaskHandle) -> None:
            latest = recheck_analysis(opened.analysis)
            write_report_folder(
                latest, place, self.renderer, View(), job.stop, inputs, subfolders=True
            )

        elsewhere = {"Choose a folder…": lambda: self._ask_for_folder(self.export_recheck)}
        session.start(
            "Writing the recheck",
            write,
            lambda _: self.notice.say(f"The recheck is in {place}", offers),
            lambda text: show_error(self.window, text, elsewhere),
        )

    def word_brief(self) -> None:
        BriefWords(self.window, self.session, self.export).open()

    def _export(self, folder: Path) -> None:
        session, opened, table = self.session, self.session.open_project, self._new_rows.table
        inputs, stale = session.inputs, session.stale
        older = ". It describes the last run, not the changed set-up." if stale else ""
        offers: dict[str, Callable[[], object]] = {
            "Open the brief": partial(show_in_desktop, folder / "brief.pdf"),
            "Open the folder": partial(show_in_desktop, folder),
            "Add a title or note…": self.word_brief,
        }

        def write(job: TaskHandle) -> None:
            evaluation, report = opened.evaluation, partial(job.post_latest, session.report)
            assert evaluation is not None
            if evaluation is not self._stopped_on:
                self._stopped_on = evaluation
                results = completed_results(opened, session.engine, table, job.stop, report)
                self._stopped_on = None
                if results is not evaluation.results:
                    run, evaluation = extend_run(opened, results)
                    job.post(session.show_run, run, evaluation)
                    report(RunProgress("Writing the report"))
            analysis = evaluation.analysis(opened.project.setup.recipe)
            write_report_folder(
                analysis, folder, self.renderer, View(), job.stop, inputs, subfolders=True
            )

        session.start(
            "Writing the report",
            write,
            lambda _: self.notice.say(f"The report is in {folder}{older}", offers),
            lambda text: show_error(self.window, text, {"Choose a folder…": self.export_to}),
        )
