"""What each command does: the questions asked, then the job started."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from foldwise_core import __version__
from foldwise_core.api.predicting import predict_rows
from foldwise_core.export.csv import write_csv
from foldwise_core.export.report_folder import write_report_folder
from foldwise_core.findings import Finding
from foldwise_core.project.archive import SUFFIX
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs, run_jobs
from foldwise_gui.actions.import_actions import ImportActions
from foldwise_gui.dialogs.help import Help
from foldwise_gui.dialogs.labels import ChooseLabels
from foldwise_gui.dialogs.messages import ask, inform, show_error
from foldwise_gui.dialogs.reshape import KeepRows, MakeYesNo, RenameClasses
from foldwise_gui.dialogs.seal import SealRows
from foldwise_gui.dialogs.settings import Settings
from foldwise_gui.export.renderer import QtRenderer
from foldwise_gui.state import paths
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Activity, Session
from foldwise_gui.state.task_queue import TaskHandle
from foldwise_gui.widgets.notice import Notice

if TYPE_CHECKING:
    from foldwise_gui.shell.window import Window


class Actions:
    def __init__(
        self, window: Window, session: Session, results_model: ResultsModel, notice: Notice
    ) -> None:
        self.window: Window = window
        self.session: Session = session
        self.notice, self._results_model = notice, results_model
        self.imports: ImportActions = ImportActions(self)
        self.renderer = QtRenderer()
        session.refused.connect(partial(show_error, window))

    # The set-up

    def make_yes_no(self) -> None:
        MakeYesNo(self.window, self.session).open()

    def rename(self) -> None:
        RenameClasses(self.window, self.session).open()

    def keep_rows(self) -> None:
        KeepRows(self.window, self.session).open()

    def choose_labels(self) -> None:
        ChooseLabels(self.window, self.session).open()

    def choose_test_file(self) -> None:
        use = partial(load_jobs.use_test_file, self.session)
        self.imports.ask_for_file("Open the file to test on", use)

    def seal(self) -> None:
        SealRows(self.window, self.session).open()

    def release_sealed(self) -> None:
        ask(
            self.window,
            "Release the sealed rows? Once models have been compared on them, they can no longer "
            "give a fair final test.",
            {"Release them": lambda: self.session.use_setup(self.session.setup.unsealed())},
        )

    def settings(self) -> None:
        Settings(self.window, self.session, self.window.restyle).open()

    # Running

    def run(self) -> None:
        self.notice.hide()
        run_jobs.run(self.session)

    def run_on_new_data(self) -> None:
        use = partial(load_jobs.use_new_data, self.session, then=self.run)
        self.imports.ask_for_file("Open the new data", use)

    def measure_importance(self) -> None:
        run_jobs.measure_importance(self.session)
        if self.window.workspace is not None:
            self.window.workspace.docks.bring_up("importance")

    def final_test(self) -> None:
        summary, project = self._results_model.summary, self.session.project
        if summary is None or summary.chosen is None or project is None:
            return
        caution = "You get one fair look, so settle the model and its threshold first."
        if project.looks:
            caution = (
                f"They have been looked at {pluralise(project.looks, 'time')} already, so this "
                "score will not be independent, and the report will say so."
            )
        ask(
            self.window,
            f"Score {summary.models[summary.chosen]} on the sealed rows? {caution}",
            {"Run the final test": partial(run_jobs.final_test, self.session)},
        )

    def predict(self) -> None:
        self.imports.ask_for_file("Open the rows to predict", self._predict)

    def _predict(self, path: Path) -> None:
        session, evaluation, recipe = self.session, self.session.evaluation, self.session.recipe
        out = self._ask_where(
            "Save the predictions", path.parent / f"{path.stem} predicted", ".csv"
        )
        if out is None or evaluation is None:
            return
        if out.resolve() in (path.resolve(), Path(session.setup.source)):
            show_error(self.window, f"That would replace {out.name}. Choose another name.")
            return

        def work(job: TaskHandle) -> tuple[int, tuple[Finding, ...]]:
            table = load_jobs.read(session, job, path)
            job.post_latest(session.report, Activity("Training on all rows, then predicting"))
            rows, findings = predict_rows(
                evaluation.analysis(recipe), session.engine, table, job.stop
            )
            write_csv(rows, out)
            return len(rows), (*findings, *(f for f in table.findings if f.level != "note"))

        def done(outcome: tuple[int, tuple[Finding, ...]]) -> None:
            count, findings = outcome
            written = f"Predictions for {pluralise(count, 'row')} are in {out}"
            self.notice.say(written, {"Open the folder": partial(_show, out.parent)})
            if findings:
                more = [f"And {len(findings) - 5} more."] * (len(findings) > 5)
                lines = [
                    f"{written}. Before you rely on them:",
                    *(f.message for f in findings[:5]),
                    *more,
                ]
                inform(self.window, "\n\n".join(lines))

        session.start(f"Reading {path.name}", work, done)

    # Keeping and sending

    def export(self) -> None:
        self._export(paths.new_report_folder(self._file_name()))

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
        older = " It describes the last run, not the changed set-up." * self.session.stale
        offers = {
            "Open the report": partial(_show, folder / "report.html"),
            "Open the folder": partial(_show, folder),
        }
        self.session.start(
            "Writing the report",
            lambda job: write_report_folder(
                evaluation.analysis(recipe), folder, self.renderer, view, job.stop
            ),
            lambda _: self.notice.say(f"The report is in {folder}{older and '.'}{older}", offers),
            lambda text: show_error(self.window, text, {"Choose a folder…": self.export_to}),
        )

    def save(self, then: Callable[[], None] = lambda: None) -> None:
        if self.session.path is None:
            self.save_as(then)
        else:
            self.session.save(self.session.path, then)

    def save_as(self, then: Callable[[], None] = lambda: None) -> None:
        near = self.session.path or self.session.setup.source
        folder = Path(near).parent if near else paths.documents()
        if path := self._ask_where("Save the project", folder / self._file_name(), SUFFIX):
            self.session.save(path, then)

    def after_keeping_work(self, then: Callable[[], None], closing: bool = False) -> None:
        """Ask before anything that would end unsaved work."""
        if self.session.activity is not None and not closing:
            show_error(self.window, "Foldwise is busy. Wait for the present job, or press Stop.")
        elif self.session.unsaved:
            question = f"Save your work on {self.session.title} first?"
            ask(self.window, question, {"Save": partial(self.save, then), "Don't save": then})
        else:
            then()

    def close_work(self) -> None:
        self.after_keeping_work(lambda: self.session.begin(None))

    def _file_name(self) -> str:
        return (
            re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", self.session.title).strip(" .")[:100]
            or "Foldwise"
        )

    def _ask_where(self, title: str, stem: Path, suffix: str) -> Path | None:
        name, _ = QFileDialog.getSaveFileName(self.window, title, f"{stem}{suffix}", f"*{suffix}")
        if not name:
            return None
        if name.lower().endswith(suffix):
            return Path(name)
        path = Path(name + suffix)
        if path.exists():  # the dialog could not ask about a name that it never saw
            show_error(self.window, f"{path.name} exists already. Select it to replace it.")
            return None
        return path

    # Help

    def help(self, page: str) -> None:
        Help(self.window, page).show()

    def about(self) -> None:
        inform(
            self.window,
            f"Foldwise {__version__}\n\nFind out how well a model really does.\n\nIt uses no "
            "network, except a cluster that you name. It is built with Qt (PySide6, under the "
            f"LGPL), pyqtgraph, scikit-learn and LightGBM.\n\nThe log is {paths.log_file()}",
        )


def _show(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
