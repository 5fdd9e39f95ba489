"""Everything that the window holds once there is data: wiring only."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QVBoxLayout, QWidget

from foldwise_core.api.catalogue import FIGURES
from foldwise_core.figure import Figure
from foldwise_gui.actions import run_jobs
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.checks import ChecksPanel
from foldwise_gui.panels.columns import ColumnsPanel
from foldwise_gui.panels.data_rows import DataRowsPanel
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.panels.history import HistoryPanel
from foldwise_gui.panels.setup.panel import SetupPanel
from foldwise_gui.panels.status import Status
from foldwise_gui.panels.threshold import ThresholdPanel
from foldwise_gui.panels.verdict import VerdictPanel
from foldwise_gui.shell.docks import Dock, Docks
from foldwise_gui.shell.frame import WindowFrame
from foldwise_gui.shell.menus import COMMANDS
from foldwise_gui.shell.toolbar import Toolbar
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import command_button, laid_out_once
from foldwise_gui.widgets.notice import Notice
from foldwise_gui.widgets.text import tooltip
from foldwise_gui.widgets.theme import Theme

_AREAS = (
    (
        "confusion",
        "label_scores",
        "predicted_actual",
        "cluster_map",
        "label_confusion",
        "cluster_classes",
        "class_scores",
        "mistakes",
    ),
    (
        "roc",
        "residuals",
        "cluster_profile",
        "precision_recall",
        "error_distribution",
        "threshold",
        "calibration",
        "gains",
    ),
    ("learning_curve", "cluster_count", "fold_scores", "importance", "words", "tuning"),
    ("segments", "comparisons"),
)


class Workspace(QObject):
    def __init__(self, window: WindowFrame) -> None:
        super().__init__(window)
        self.window = window

    def build(self) -> Iterator[None]:
        """In short steps, between which the welcome page goes on answering."""
        window = self.window
        self.session = session = Session(window.preferences, self)
        self.results_model = ResultsModel(session)
        self.notice = Notice()
        self.actions = Actions(window, session, self.results_model, self.notice)
        self.views: dict[str, FigureView] = {}
        yield from self._build_docks()
        self.verdict = VerdictPanel(
            session, self.results_model, partial(self.docks.bring_up, "checks")
        )
        self.toolbar = Toolbar(session, self.results_model, window.commands)
        yield
        self.setup = SetupPanel(session, self.actions, window.commands)
        yield
        self._setup_dock = Dock("setup", "Set-up", self.setup)
        self._setup_dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetMovable
            | QDockWidget.DockWidgetFeature.DockWidgetFloatable
        )
        self._page = QWidget()
        column = QVBoxLayout(self._page)
        column.setContentsMargins(0, 4, 6, 0)
        column.setSpacing(4)
        for part in (self.notice, self.verdict):
            column.addWidget(part)
        column.addWidget(self.docks, 1)
        yield
        window.pages.addWidget(self._page)
        yield
        window.addToolBar(self.toolbar)
        self.toolbar.hide()
        yield
        self._dock_setup()
        self._setup_dock.hide()
        self.status = Status(session, window.commands["stop"])
        window.statusBar().addPermanentWidget(self.status, 1)
        self._view_menu()
        for dock in (self._setup_dock, *self.docks.by_key.values()):
            yield
            dock.ensurePolished()  # now, or the first file and the first run would wait for it

        session.opened.connect(self._opened)
        session.changed.connect(self._refresh)
        session.activity_changed.connect(self._enable_commands)
        self.results_model.summary_changed.connect(self._refresh)
        self.results_model.drawn.connect(self._draw)
        self.results_model.rows_found.connect(self._show_rows)
        self.actions.restyle_wanted.connect(window.restyle)
        self.actions.panel_wanted.connect(self.docks.bring_up)
        window.theme_changed.connect(self.set_theme)
        self._rows_shown = False
        self.set_theme(window.theme)
        self._opened()
        self._refresh()

    def set_theme(self, theme: Theme) -> None:
        for view in self.views.values():
            view.set_theme(theme)

    def shut_down(self) -> None:
        self.docks.remember()
        self.columns.queue.close()
        self.actions.exports.renderer.close()
        self.session.stop()
        self.results_model.close()
        self.session.close()

    def _build_docks(self) -> Iterator[None]:
        session, results_model = self.session, self.results_model
        areas: list[list[Dock]] = [[], [], [], []]
        for area, keys in zip(areas, _AREAS, strict=True):
            for key in keys:
                yield
                area.append(self._chart(key))
        self.views |= {"rows": FigureView(), "split": FigureView()}
        self.checks = ChecksPanel(session, results_model)
        self.columns = ColumnsPanel(session)
        self.history = HistoryPanel(session, partial(run_jobs.bring_back, session))
        areas[0].append(Dock("columns", "Columns", self.columns))
        areas[1].append(Dock("split", "Split", self.views["split"]))
        areas[2].append(Dock("data", "Data", DataRowsPanel(session)))
        areas[3][:0] = [
            Dock("checks", "Checks", self.checks),
            Dock("rows", "Rows", self.views["rows"]),
        ]
        areas[3].append(Dock("history", "History", self.history))
        top = self._chart("leaderboard")
        # Its upright title has room for one button, so the View menu closes it.
        can = QDockWidget.DockWidgetFeature
        top.setFeatures(
            can.DockWidgetMovable | can.DockWidgetFloatable | can.DockWidgetVerticalTitleBar
        )
        self.views["leaderboard"].setMinimumHeight(round(8.5 * top.fontMetrics().lineSpacing()))
        measure = command_button("Measure", self.window.commands["importance"])
        self.views["importance"].add_control(measure)
        yield
        self.docks = Docks(top, areas, self.window.preferences)

    def _chart(self, key: str) -> Dock:
        view = self.views[key] = FigureView()
        view.option_changed.connect(partial(self.results_model.choose, key))
        view.picked.connect(partial(self._picked, key))
        view.threshold_dragged.connect(self.results_model.drag)
        view.threshold_dropped.connect(
            lambda level: self.session.set_scoring(rule="fixed", level=level)
        )
        panel = (
            ThresholdPanel(self.session, self.results_model, view) if key == "threshold" else view
        )
        dock = Dock(key, FIGURES[key].title, panel)
        dock.visibilityChanged.connect(partial(self.results_model.watch, key))
        return dock

    def _view_menu(self) -> None:
        menu = self.window.menus["&View"]
        menu.addActions([dock.listed for dock in self.docks.by_key.values()])
        menu.addSeparator()
        menu.addAction("&Reset layout", self._reset_layout)

    def _dock_setup(self) -> None:
        self._setup_dock.setFloating(False)
        self.window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self._setup_dock)

    def _reset_layout(self) -> None:
        self._dock_setup()
        self.docks.reset()

    def _opened(self) -> None:
        self.notice.hide()
        self._rows_shown = False
        QTimer.singleShot(0, self, self._turn_page)  # panels fill more quickly while hidden

    def _turn_page(self) -> None:
        has_data = self.session.project is not None
        self.window.setUpdatesEnabled(False)  # laying out and painting take a turn each
        QTimer.singleShot(5, self, lambda: self.window.setUpdatesEnabled(True))
        with laid_out_once(self.window):
            self.window.pages.setCurrentWidget(self._page if has_data else self.window.welcome)
            self.toolbar.setVisible(has_data)
            self._setup_dock.setVisible(has_data)
        if not has_data:
            self.window.welcome.refresh()

    def _refresh(self) -> None:
        session, summary = self.session, self.results_model.summary
        keys = set(summary.charts) if summary else set()
        title = "Foldwise"
        if session.project is not None:
            title = f"{session.title}{' (not saved)' if session.unsaved else ''} – Foldwise"
            keys |= {"columns", "data", "checks"}
            keys |= {"history"} if session.project.runs else set()
            keys |= {"rows"} if self._rows_shown and summary else set()
            if not session.recipe.given:
                keys.add("split")
                self._show_split()
        self.window.setWindowTitle(title)
        self.docks.offer(keys)
        self._enable_commands()

    def _show_split(self) -> None:
        preflight, view = self.session.preflight, self.views["split"]
        if preflight is not None and preflight.split is not view.figure:
            view.show_figure(preflight.split or Figure.blank("split", "Split", preflight.problem))

    def _enable_commands(self) -> None:
        for key, action in self.window.commands.items():
            why_not = COMMANDS[key].why_not(self.session)
            action.setEnabled(not why_not)
            action.setToolTip(tooltip(why_not or COMMANDS[key].explanation))

    def _draw(self, key: str, figure: Figure) -> None:
        self.views[key].show_figure(figure)

    def _picked(self, key: str, picked: list[int]) -> None:
        figure = self.views[key].figure
        if figure is None or not picked:
            return
        if key != "leaderboard":
            self.results_model.find_rows(figure, picked)
        elif self.results_model.summary and (name := figure.table[figure.by].iloc[picked[0]]) in (
            self.results_model.summary.models
        ):
            self.session.set_scoring(model=str(name))

    def _show_rows(self, figure: Figure) -> None:
        self.views["rows"].show_figure(figure)
        self._rows_shown = True
        self._refresh()
        self.docks.bring_up("rows")
