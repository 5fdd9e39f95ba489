"""Everything that the window holds once there is data: wiring only."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QObject, QSize, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from foldwise_core.api.catalogue import job_of
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.banner import Banner, open_findings, things_to_check
from foldwise_gui.panels.class_question import ClassQuestion
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.panels.main_answers import MainAnswers
from foldwise_gui.panels.setup.bar import SetupBar
from foldwise_gui.panels.setup.options import OptionsPanel
from foldwise_gui.panels.status import Status
from foldwise_gui.panels.try_harder import try_harder_button
from foldwise_gui.shell.docks import SHORT_SCREEN
from foldwise_gui.shell.frame import WindowFrame
from foldwise_gui.shell.jobs import JOB_VIEWS, TESTING
from foldwise_gui.shell.menus import COMMANDS
from foldwise_gui.shell.page import Page
from foldwise_gui.shell.page_stack import PageStack
from foldwise_gui.shell.pages import PageSpec
from foldwise_gui.shell.panel_catalogue import PanelContext
from foldwise_gui.shell.toolbar import Toolbar
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskQueue
from foldwise_gui.widgets.basic import escape_mnemonic, laid_out_once
from foldwise_gui.widgets.notice import Notice
from foldwise_gui.widgets.text import tooltip
from foldwise_gui.widgets.theme import Theme

_LEAST_SIZE = QSize(760, 380)
_MOST_PAGES = max(len(view.pages) for view in JOB_VIEWS.values())


class Workspace(QObject):
    def __init__(self, window: WindowFrame) -> None:
        super().__init__(window)
        self.window = window
        self._had_results = False
        self._page_actions: list[QAction] = []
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
        self.answers.strip.chosen.connect(self.actions.apply_fix)
        self.answers.model.add_button(try_harder_button(session, self.actions.try_harder))
        yield
        context = PanelContext(session, results, self.actions, window.commands, self._figure_view)
        self.stack = PageStack(lambda spec: Page(spec, context), self.answers)
        self.banner = Banner(session, results, self._show_checks)
        self.class_question = ClassQuestion(session, results)
        fields = {key: view.fields for key, view in JOB_VIEWS.items()}
        self.setup = SetupBar(self.actions, window.commands["run"], fields)
        sections = {key: view.options for key, view in JOB_VIEWS.items()}
        self.options = OptionsPanel(self.actions, window.commands, sections)
        self.show_setup = QAction("&Set-up", self, checkable=True, checked=True)
        self.show_setup.setShortcut("Ctrl+B")
        self.show_setup.setToolTip("Change the job, its columns, the models or the test")
        self._content = self._lay_out()
        window.pages.addWidget(self._content)
        yield
        yield from self.stack.build(next(iter(JOB_VIEWS.values())).pages)
        self.toolbar = Toolbar(session, results, window.commands, self.show_setup)
        window.addToolBar(self.toolbar)
        self.toolbar.hide()
        yield
        self.status = Status(session, window.commands["stop"])
        window.statusBar().addPermanentWidget(self.status, 1)
        self._fill_view_menu()
        for docks in (page.docks for page in self.stack.built.values()):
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
        self.actions.run_started.connect(self._show_run)
        self.actions.options_wanted.connect(lambda: self.setup.more.setChecked(True))
        self.actions.columns_wanted.connect(
            lambda job, guess: JOB_VIEWS[job].ask_for_columns(self.actions, guess)
        )
        self.setup.testing_wanted.connect(self._show_testing)
        self.show_setup.toggled.connect(self._fold_setup)
        self.setup.more.toggled.connect(self._fold_setup)
        window.theme_changed.connect(self.set_theme)
        self.set_theme(window.theme)
        self._refresh()
        self._opened()

    def set_theme(self, theme: Theme) -> None:
        for view in self.stack.findChildren(FigureView):
            view.set_theme(theme)

    def shut_down(self) -> None:
        for page in self.stack.built.values():
            page.docks.remember()
        for queue in self.stack.findChildren(TaskQueue):
            queue.close()
        self.actions.exports.renderer.close()
        self.session.stop()
        self.results_model.close()
        self.session.close()

    def _lay_out(self) -> QWidget:
        content, results = QWidget(), QVBoxLayout()
        column, beside = QVBoxLayout(content), QHBoxLayout()
        column.setContentsMargins(6, 2, 6, 0)
        column.setSpacing(4)
        column.addWidget(self.setup)
        column.addLayout(beside, 1)
        beside.addWidget(self.options)
        beside.addLayout(results, 1)
        for part in (self.notice, self.class_question, self.banner):
            results.addWidget(part)
        results.addWidget(self.stack, 1)
        self.options.hide()
        # Whatever it comes to hold, the window must never outgrow a small screen.
        content.setMinimumSize(_LEAST_SIZE)
        return content

    def _fold_setup(self) -> None:
        shown = self.show_setup.isChecked()
        with laid_out_once(self._content):
            self.setup.setVisible(shown)
            self.options.setVisible(shown and self.setup.more.isChecked())
        if self.options.isVisible() and self.window.height() < SHORT_SCREEN:
            self.stack.show_page("data")  # the answers would be crushed

    def _show_run(self) -> None:
        if self.window.height() < SHORT_SCREEN:
            self.show_setup.setChecked(False)
        self.stack.show_first()

    def _show_testing(self) -> None:
        self.setup.more.setChecked(True)
        QTimer.singleShot(0, self, lambda: self.options.scroll_to(TESTING))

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
        for index in range(_MOST_PAGES):
            action = menu.addAction("", partial(self.stack.tabs.setCurrentIndex, index))
            action.setShortcut(f"Ctrl+{(index + 1) % 10}" if index < 10 else "")
            self._page_actions.append(action)
        menu.addSeparator()
        menu.addAction(self.show_setup)
        self._panels_menu = menu.addMenu(self.stack.more.menu())
        self._panels_menu.setText("&Panels of this page")
        menu.addAction("&Reset layout", self._reset_layout)

    def _reset_layout(self) -> None:
        for page in self.stack.built.values():
            page.docks.reset()

    def _show_checks(self) -> None:
        self.stack.bring_up("checks")

    def _opened(self) -> None:
        self.notice.hide()
        self._had_results = False
        self.setup.more.setChecked(False)
        self.show_setup.setChecked(True)
        self.stack.show_page("data")
        self._reveal.start(0)  # panels fill sooner while hidden

    def _leave_or_show_welcome(self) -> None:
        # Updates must stay enabled here. Qt drops a repaint that falls due while they are off but
        # still counts the window as dirty, and so never asks for another.
        has_data = self.session.project is not None
        with laid_out_once(self.window):
            self.window.pages.setCurrentWidget(self._content if has_data else self.window.welcome)
            self.toolbar.setVisible(has_data)
            self.show_setup.setEnabled(has_data)
        if not has_data:
            self.window.welcome.refresh()

    def _refresh(self) -> None:
        session, has_results = self.session, self.results_model.summary is not None
        title = "Foldwise"
        if session.project is not None:
            title = f"{session.title}{' (not saved)' if session.unsaved else ''} – Foldwise"
        self.window.setWindowTitle(title)
        findings = open_findings(session, self.results_model)
        self.stack.refresh(self._pages(), len(things_to_check(findings)))
        if has_results and not self._had_results:  # the first answers get the room
            with laid_out_once(self.window):
                self.show_setup.setChecked(False)
                self.stack.show_first()
        self._had_results = has_results
        for action, page in zip_longest(self._page_actions, self.stack.pages.values()):
            action.setVisible(page is not None)
            action.setEnabled(page is not None and self.stack.has_page(page.spec.key))
            action.setText(escape_mnemonic(page.spec.title) if page else "")
        self._panels_menu.setEnabled(session.project is not None)
        self._enable_commands()

    def _pages(self) -> tuple[PageSpec, ...]:
        """Those of the results on display, or else of the set-up.

        Both jobs' pages are built now, so that they hear of the results when those come.
        """
        session, summary = self.session, self.results_model.summary
        recipes = [
            session.recipe,
            *([session.evaluation.results.recipe] if session.evaluation else []),
        ]
        for recipe in recipes:
            for _ in self.stack.build(JOB_VIEWS[job_of(recipe).key].pages):
                pass
        return JOB_VIEWS[summary.job if summary else job_of(session.recipe).key].pages

    def _enable_commands(self) -> None:
        for key, action in self.window.commands.items():
            why_not = COMMANDS[key].why_not(self.session)
            action.setEnabled(not why_not)
            action.setToolTip(tooltip(why_not or COMMANDS[key].explanation))
        for key, name in (("undo", self.session.undo_name), ("redo", self.session.redo_name)):
            words = f": {escape_mnemonic(name)}" if name else ""
            self.window.commands[key].setText(COMMANDS[key].text + words)
