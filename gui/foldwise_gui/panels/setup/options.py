"""More options: the sections that the job lists, made when they are first wanted."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QScrollArea, QVBoxLayout, QWidget

from foldwise_core.api.catalogue import job_of
from foldwise_gui.actions.actions import Actions
from foldwise_gui.widgets.basic import label
from foldwise_gui.widgets.form import Form


@dataclass(frozen=True)
class OptionSection:
    title: str
    make: Callable[[Actions, Mapping[str, QAction]], Form]


class OptionsPanel(QScrollArea):
    """`sections` lists them by the job's key."""

    def __init__(
        self,
        actions: Actions,
        commands: Mapping[str, QAction],
        sections: Mapping[str, Sequence[OptionSection]],
    ) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Options")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 39))
        self._actions, self._commands, self._sections = actions, commands, sections
        self._parts: dict[OptionSection, tuple[QWidget, Form]] = {}
        self._listed: Sequence[OptionSection] = ()
        content = QWidget()
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(8, 4, 8, 4)
        self._column.setSpacing(10)
        self._column.addStretch()
        self.setWidget(content)
        actions.session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def scroll_to(self, section: OptionSection) -> None:
        if section in self._listed:
            self.verticalScrollBar().setValue(self._parts[section][0].y())

    def _refresh(self) -> None:
        session = self._actions.session
        if session.project is None or not self.isVisible():
            return
        sections = self._sections[job_of(session.recipe).key]
        if sections != self._listed:
            self._listed = sections
            for index, section in enumerate(sections):
                self._column.insertWidget(index, self._part(section))
            for section, (part, _) in self._parts.items():
                part.setVisible(section in sections)
        for section in sections:
            part, form = self._parts[section]
            form.refresh()
            part.setVisible(form.has_fields)

    def _part(self, section: OptionSection) -> QWidget:
        if section not in self._parts:
            part, form = QWidget(), section.make(self._actions, self._commands)
            column = QVBoxLayout(part)
            column.setContentsMargins(0, 0, 0, 0)
            column.setSpacing(4)
            column.addWidget(label(section.title, "heading"))
            column.addWidget(form)
            self._parts[section] = part, form
        return self._parts[section][0]
