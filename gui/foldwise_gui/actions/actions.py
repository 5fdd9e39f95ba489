"""What each command does: the questions asked, then the job started."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from foldwise_core import __version__
from foldwise_core.findings import Fix
from foldwise_core.recipe import ENSEMBLE
from foldwise_core.wording import pluralise
from foldwise_gui.actions import load_jobs, run_jobs
from foldwise_gui.actions.column_dialogs import ColumnDialogs
from foldwise_gui.actions.export_actions import ExportActions
from foldwise_gui.actions.import_actions import ImportActions
from foldwise_gui.actions.predict_actions import PredictActions
from foldwise_gui.actions.project_actions import ProjectActions
from foldwise_gui.actions.recheck_actions import RecheckActions
from foldwise_gui.actions.text_actions import TextActions
from foldwise_gui.dialogs.class_order import OrderClasses
from foldwise_gui.dialogs.files import ask_for_file
from foldwise_gui.dialogs.help import Help
from foldwise_gui.dialogs.labels import ChooseLabels
from foldwise_gui.dialogs.messages import ask, inform, show_error
from foldwise_gui.dialogs.reshape import KeepRows, MakeYesNo, RenameClasses
from foldwise_gui.dialogs.seal import SealRows
from foldwise_gui.dialogs.settings import Settings
from foldwise_gui.state import paths
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.notice import Notice


class Actions(QObject):
    """Every command of the window. Those about files, exports and new rows are in its parts."""

    run_started = Signal()
    restyle_wanted = Signal()
    options_wanted = Signal()
    columns_wanted = Signal(str, object)  # a job's key, and the guess that lacks its columns
    panel_wanted = Signal(str)  # the key of a dock to bring to the front

    def __init__(
        self, window: QWidget, session: Session, results_model: ResultsModel, notice: Notice
    ) -> None:
        super().__init__(window)
        self.window, self.session = window, session
        self.notice, self._results_model = notice, results_model
        self.projects = ProjectActions(window, session)
        self.imports = ImportActions(
            window, session, notice, self.projects, self.run, self.columns_wanted.emit
        )
        self.predictions = PredictActions(
            window, session, results_model, notice, self.panel_wanted.emit
        )
        self.exports = ExportActions(window, session, notice, self.predictions.new_rows)
        self.rechecks = RecheckActions(
            window, session, results_model, self.panel_wanted.emit, self.run
        )
        self.text = TextActions(window, session)
        self._column_dialogs = ColumnDialogs(window, session)
        session.refused.connect(partial(show_error, window))

    def drop(self, paths: Sequence[Path]) -> None:
        """A file that is dropped on a saved project is most likely its next month."""
        open_them = partial(self.imports.open_paths, paths)
        if self.rechecks.takes(paths):
            choices = {
                "Recheck": partial(self.rechecks.recheck, paths[0]),
                "Open as new work": open_them,
            }
            ask(self.window, f"Recheck this project's predictions on {paths[0].name}?", choices)
        else:
            open_them()

    # The set-up

    def undo(self) -> None:
        run_jobs.undo(self.session)

    def redo(self) -> None:
        self.session.redo()
        run_jobs.show_matching_run(self.session)

    def make_yes_no(self) -> None:
        self._column_dialogs.open(MakeYesNo)

    def rename(self) -> None:
        self._column_dialogs.open(RenameClasses)

    def keep_rows(self) -> None:
        self._column_dialogs.open(KeepRows)

    def choose_labels(self) -> None:
        self._column_dialogs.open(ChooseLabels)

    def order_classes(self) -> None:
        OrderClasses(self.window, self.session).open()

    def choose_test_file(self) -> None:
        use = partial(load_jobs.use_test_file, self.session)
        ask_for_file(self.window, self.session.preferences, "Open the file to test on", use)

    def seal(self) -> None:
        SealRows(self.window, partial(run_jobs.seal, self.session)).open()

    def release_sealed(self) -> None:
        ask(
            self.window,
            "Release the sealed rows? Once models have been compared on them, they can no longer "
            "give a fair final test.",
            {"Release them": lambda: self.session.use_setup(self.session.setup.unsealed())},
        )

    def settings(self) -> None:
        Settings(self.window, self.session, self.restyle_wanted.emit).open()

    # Running

    def run(self) -> None:
        self.notice.hide()
        run_jobs.run(self.session)
        self.run_started.emit()

    def apply_fix(self, fix: Fix) -> None:
        summary = self._results_model.summary
        if self.session.live is not None:
            show_error(self.window, "Wait for the run to end, or press Stop.")
        else:
            run_jobs.apply_fix(self.session, fix, summary.score if summary else "")

    def try_harder(self) -> None:
        self.session.use_recipe(self.session.recipe.with_model(ENSEMBLE))
        self.run()

    def run_on_new_data(self) -> None:
        use = partial(load_jobs.use_new_data, self.session, then=self.run)
        ask_for_file(self.window, self.session.preferences, "Open the new data", use)

    def measure_importance(self) -> None:
        run_jobs.measure_importance(self.session)
        self.panel_wanted.emit("main_drivers")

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

    # Help

    def help(self, page: str) -> None:
        Help(self.window, page).show()

    def about(self) -> None:
        inform(
            self.window,
            f"Foldwise {__version__}\n\nFind out how well a model really does.\n\nIt uses no "
            "network, except a cluster that you name or a download that you ask for. It is built "
            "with Qt (PySide6, under the LGPL), pyqtgraph, scikit-learn and LightGBM.\n\n"
            f"The log is {paths.log_file()}",
        )
