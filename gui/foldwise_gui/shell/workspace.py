"""Everything that the window holds once there is data: wiring only."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.banner import Banner, open_findings
from foldwise_gui.panels.class_question import ClassQuestion
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.panels.main_answers import MainAnswers
from foldwise_gui.panels.setup.panel import SetupPanel
from foldwise_gui.panels.status import Status
from foldwise_gui.panels.try_harder import try_harder_button
from foldwise_gui.shell.frame import WindowFrame
from foldwise_gui.shell.menus import COMMANDS
from foldwise_gui.shell.page import Page
from foldwise_gui.shell.page_stack import PageStack
from foldwise_gui.shell.pages import PAGES
from foldwise_gui.shell.panel_catalogue import PanelContext
from foldwise_gui.shell.setup_dock import SetupDock
from foldwise_gui.shell.toolbar import Toolbar
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskQueue
from foldwise_gui.widgets.basic import escape_mnemonic, laid_out_once
from foldwise_gui.widgets.notice import Notice
from foldwise_gui.widgets.text import tooltip
from foldwise_gui.widgets.theme import Theme


class Workspace(QObject):
    def __init__(self, window: WindowFrame) -> None:
        super().__init__(window)
        self.window = window
        self._had_results = False
        self._page_actions: dict[str, QAction] = {}
        self._reveal = QTimer(self, singleShot=True)
        self._reveal.timeout.connect(self._leave_or_show_welcome)

    def build(self) -> Iterator[None]:
        """In short steps, between which the welcome page goes on answering.

        Each part is put in its place while it is empty: Qt styles a widget anew, with all that it
        holds, whenever it gets another parent.
        """
        window = self.window
        self.session = session = Session(window.preferences, self)
        self.results_model = results = ResultsModel(session)
        self.notice = Notice()
        self.actions = Actions(window, session, results, self.notice)
        self.answers = MainAnswers(results, self._show_checks)
        self.answers.model.add_button(try_harder_button(session, self.actions.try_harder))
        yield
        self.stack = PageStack()
        self.banner = Banner(session, results, self._show_checks)
        self.class_question = ClassQuestion(session, results)
        self._content = QWidget()
        column = QVBoxLayout(self._content)
        column.setContentsMargins(2, 2, 6, 0)
        column.setSpacing(4)
        for part in (self.notice, self.class_question, self.banner):
            column.addWidget(part)
        column.addWidget(self.stack, 1)
        window.pages.addWidget(self._content)
        yield
        context = PanelContext(
            session, results, self.actions, window.commands, self._figure_view, self.stack.bring_up
        )
        yield from self.stack.build(
            Page(spec, context, self.answers if spec is PAGES[0] else None) for spec in PAGES
        )
        self.toolbar = Toolbar(session, results, window.commands)
        window.addToolBar(self.toolbar)
        self.toolbar.hide()
        yield
        self.setup = SetupPanel(session, window.commands)
        self.setup_dock = SetupDock(window, self.setup)
        yield from self.setup.build(self.actions)
        self.status = Status(session, window.commands["stop"])
        window.statusBar().addPermanentWidget(self.status, 1)
        self._fill_view_menu()
        for docks in (page.docks for page in self.stack.pages.values()):
            for dock in docks.by_key.values():
                yield
                dock.ensurePolished()  # now, or the first file and the first run would wait for it
        yield
        session.opened.connect(self._opened)
        session.changed.connect(self._refresh)
        session.activity_changed.connect(self._enable_commands)
        session.activity_changed.connect(lambda: self.stack.current.compute_if_due())
        results.summary_changed.connect(self._refresh)
        self.actions.restyle_wanted.connect(window.restyle)
        self.actions.panel_wanted.connect(self.stack.bring_up)
        self.actions.run_started.connect(partial(self.stack.show_page, "quality"))
        window.theme_changed.connect(self.set_theme)
        self.set_theme(window.theme)
        self._opened()
        self._refresh()

    def set_theme(self, theme: Theme) -> None:
        for view in self.stack.findChildren(FigureView):
            view.set_theme(theme)

    def shut_down(self) -> None:
        for page in self.stack.pages.values():
            page.docks.remember()
        for queue in self.stack.findChildren(TaskQueue):
            queue.close()
        self.actions.exports.renderer.close()
        self.session.stop()
        self.results_model.close()
        self.session.close()

    def _figure_view(self, key: str) -> FigureView:
        view = FigureView()
        view.option_changed.connect(partial(self.results_model.choose, key))
        view.threshold_dragged.connect(self.results_model.drag)
        view.threshold_dropped.connect(
            lambda level: self.session.set_scoring(rule="fixed", level=level)
        )
        return view

    def _fill_view_menu(self) -> None:
        menu = self.window.menus["&View"]
        for number, (key, page) in enumerate(self.stack.pages.items(), 1):
            action = menu.addAction(
                escape_mnemonic(page.spec.title), partial(self.stack.show_page, key)
            )
            action.setShortcut(f"Ctrl+{number}")
            self._page_actions[key] = action
        menu.addSeparator()
        menu.addAction(self.setup_dock.listed)
        self._panels_menu = menu.addMenu(self.stack.more.menu())
        self._panels_menu.setText("&Panels of this page")
        menu.addAction("&Reset layout", self._reset_layout)

    def _reset_layout(self) -> None:
        self.setup_dock.put_back()
        for page in self.stack.pages.values():
            page.docks.reset()

    def _show_checks(self) -> None:
        self.stack.bring_up("checks")

    def _opened(self) -> None:
        self.notice.hide()
        self._had_results = False
        self.setup_dock.set_folded(False)
        self.stack.show_page("data")
        self._reveal.start(0)  # panels fill sooner while hidden

    def _leave_or_show_welcome(self) -> None:
        # Updates must stay enabled here. Qt drops a repaint that falls due while they are off but
        # still counts the window as dirty, and so never asks for another.
        has_data = self.session.project is not None
        with laid_out_once(self.window):
            self.window.pages.setCurrentWidget(self._content if has_data else self.window.welcome)
            self.toolbar.setVisible(has_data)
            self.setup_dock.offer(has_data)
        if not has_data:
            self.window.welcome.refresh()

    def _refresh(self) -> None:
        session, has_results = self.session, self.results_model.summary is not None
        title = "Foldwise"
        if session.project is not None:
            title = f"{session.title}{' (not saved)' if session.unsaved else ''} – Foldwise"
        self.window.setWindowTitle(title)
        findings = open_findings(session, self.results_model)
        self.stack.refresh(sum(finding.level != "note" for finding in findings))
        if has_results and not self._had_results:  # the first answers get the room
            with laid_out_once(self.window):
                self.setup_dock.set_folded(True)
                self.stack.show_page("quality")
        self._had_results = has_results
        for key, action in self._page_actions.items():
            action.setEnabled(self.stack.has_page(key))
        self._panels_menu.setEnabled(session.project is not None)
        self._enable_commands()

    def _enable_commands(self) -> None:
        for key, action in self.window.commands.items():
            why_not = COMMANDS[key].why_not(self.session)
            action.setEnabled(not why_not)
            action.setToolTip(tooltip(why_not or COMMANDS[key].explanation))
        for key, name in (("undo", self.session.undo_name), ("redo", self.session.redo_name)):
            words = f": {escape_mnemonic(name)}" if name else ""
            self.window.commands[key].setText(COMMANDS[key].text + words)
