"""The four steps of the set-up, and Run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from foldwise_core.api.catalogue import job_of
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.data import data_form
from foldwise_gui.panels.setup.models import ModelList
from foldwise_gui.panels.setup.more import more_form
from foldwise_gui.panels.setup.raters import raters_form
from foldwise_gui.panels.setup.target import given_form, target_form
from foldwise_gui.panels.setup.testing import testing_form
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import command_button, label, scrolling, small_button


class SetupPanel(QWidget):
    def __init__(self, session: Session, commands: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        content = QWidget()
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(10, 4, 8, 4)
        self._column.setSpacing(10)
        self._scroll = scrolling(content)
        self.run = command_button("Run", commands["run"])
        self.run.setProperty("primary", True)
        self.run.setMinimumHeight(32)
        foot = QVBoxLayout()
        foot.setContentsMargins(10, 0, 8, 4)
        foot.addWidget(self.run)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._scroll, 1)
        layout.addLayout(foot)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 36))

    def build(self, actions: Actions) -> Iterator[None]:
        """In short steps, between which the window goes on answering."""
        session, commands = self._session, self._commands
        self._add_part("1  Data", data := data_form(session, commands))
        yield
        judging = self._add_part("2  Predictions", given := given_form(session, actions))
        yield
        rating = self._add_part("2  Raters", raters := raters_form(session, actions))
        yield
        predict = self._add_part("2  Predict", target := target_form(session, actions))
        yield
        self.models = ModelList(session)
        models = self._add_part("3  Models", self.models)
        yield
        self._more = more_form(session)
        self._more.hide()
        yield
        self.unfold = small_button("More options ▸", "Show or hide the rarer options", self._fold)
        testing = testing_form(session, actions, commands)
        how = self._add_part("4  How to test", testing, self.unfold, self._more)
        self._column.addStretch()
        self._forms = (data, given, raters, target, self.models, testing, self._more)
        self._jobs = {judging: ("judge",), rating: ("raters",)} | dict.fromkeys(
            (predict, models, how), ("predict", "groups")
        )
        session.changed.connect(self._refresh)
        yield

    def _add_part(self, title: str, *contents: QWidget) -> QWidget:
        part = QWidget()
        self._column.addWidget(part)
        column = QVBoxLayout(part)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget in (label(title, "heading"), *contents):
            column.addWidget(widget)
        part.ensurePolished()
        return part

    def _refresh(self) -> None:
        if self._session.project is None:
            return
        for part, jobs in self._jobs.items():
            part.setVisible(job_of(self._session.recipe).key in jobs)
        for form in self._forms:
            form.refresh()

    def _fold(self) -> None:
        opening = self._more.isHidden()
        self._more.setVisible(opening)
        self.unfold.setText("More options ▾" if opening else "More options ▸")
        if opening:
            QTimer.singleShot(50, self, lambda: self._scroll.ensureWidgetVisible(self._more))
