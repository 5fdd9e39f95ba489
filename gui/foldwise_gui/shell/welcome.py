"""The first page: every way in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from foldwise_core.api.examples import EXAMPLES
from foldwise_gui.state.autosave import WorkFolder, find_abandoned
from foldwise_gui.state.preferences import Preferences
from foldwise_gui.widgets.basic import button, clear, label, scrolling

if TYPE_CHECKING:
    from foldwise_gui.actions.actions import Actions

_WIDTH = 880


class Welcome(QWidget):
    def __init__(
        self,
        preferences: Preferences,
        commands: Mapping[str, QAction],
        when_ready: Callable[[Callable[[Actions], object]], None],
    ) -> None:
        super().__init__()
        self._preferences, self._when_ready = preferences, when_ready
        self._recoveries, self._recent = QVBoxLayout(), QVBoxLayout()
        page = QWidget()
        page.setMaximumWidth(_WIDTH)
        column = QVBoxLayout(page)
        column.setSpacing(14)
        column.addStretch(1)
        column.addWidget(_large("Foldwise", 26))
        column.addWidget(_centred(label("Find out how well a model really does.", "muted")))
        column.addLayout(self._recoveries)
        column.addWidget(self._drop_card(commands))
        lists = QHBoxLayout()
        lists.setSpacing(14)
        lists.addWidget(_card("Recent files", self._recent), 1)
        lists.addWidget(_card("Or try an example", self._examples()), 1)
        column.addLayout(lists)
        column.addStretch(2)
        centred, layout = QWidget(), QVBoxLayout(self)
        QHBoxLayout(centred).addWidget(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(area := scrolling(centred))
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.refresh()

    def refresh(self) -> None:
        clear(self._recent)
        for path in self._preferences.recent():
            self._recent.addWidget(_link(path.name, partial(self._open, path), str(path)))
        if not self._recent.count():
            self._recent.addWidget(label("Files that you open will be listed here.", "muted"))
        clear(self._recoveries)
        for path, title in list(find_abandoned().items())[:2]:
            row = QHBoxLayout()
            row.addWidget(label(f"Foldwise closed before your work on {title} was saved."), 1)
            recover = button("Recover it", partial(self._recover, path))
            recover.setProperty("primary", True)
            row.addWidget(recover)
            row.addWidget(button("Discard it", partial(self._discard, path)))
            card = QFrame()
            card.setProperty("card", True)
            card.setLayout(row)
            self._recoveries.addWidget(card)

    def _drop_card(self, commands: Mapping[str, QAction]) -> QFrame:
        card = QFrame()
        card.setProperty("card", True)
        column = QVBoxLayout(card)
        column.setContentsMargins(24, 28, 24, 24)
        column.setSpacing(12)
        column.addWidget(_large("Drop a spreadsheet here", 15))
        formats = "One row for each case. Excel, CSV, Parquet, JSON, SPSS, Stata and ARFF all work."
        column.addWidget(_centred(label(formats, "muted")))
        ways = {
            "open": ("Open a file…", "Open data, predictions, ratings or a saved project."),
            "paste": ("Paste cells", "Use the cells that you copied from a spreadsheet."),
            "judge": ("Judge existing predictions…", "Score predictions that were made elsewhere."),
            "raters": ("Compare raters…", "See how far people, or an AI, agree on their labels."),
            "matrix": ("Type a confusion matrix…", "Judge a table of right and wrong answers."),
        }
        row = QHBoxLayout()
        row.addStretch()
        for key, (text, explanation) in ways.items():
            way = button(text, commands[key].trigger, explanation)
            way.setProperty("primary", key == "open")
            row.addWidget(way)
        row.addStretch()
        column.addLayout(row)
        return card

    def _examples(self) -> QVBoxLayout:
        column = QVBoxLayout()
        for example in EXAMPLES:
            act = partial(self._open_example, example.key)
            title = f"{example.title}: {example.job}"
            column.addWidget(_link(title, act, example.description))
        return column

    def _open(self, path: Path) -> None:
        self._when_ready(lambda actions: actions.imports.open_path(path))

    def _open_example(self, key: str) -> None:
        self._when_ready(lambda actions: actions.imports.open_example(key))

    def _recover(self, path: Path) -> None:
        self._when_ready(lambda actions: actions.imports.recover(path, self.refresh))

    def _discard(self, path: Path) -> None:
        if folder := WorkFolder.take_over(path):
            folder.discard()
        self.refresh()


def _centred(text: QLabel) -> QLabel:
    text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return text


def _large(text: str, points: int) -> QLabel:
    large = _centred(label(text))
    large.setStyleSheet(f"font-size: {points}pt; font-weight: 600")
    return large


def _link(text: str, act: Callable[[], object], explanation: str) -> QPushButton:
    link = button(text, act, explanation)
    link.setFlat(True)
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    link.setMinimumWidth(1)
    link.setStyleSheet(
        "QPushButton { text-align: left; border: none; background: none; padding: 3px 2px;"
        " color: palette(link) }"
        "QPushButton:hover, QPushButton:focus { text-decoration: underline }"
    )
    return link


def _card(title: str, content: QVBoxLayout) -> QFrame:
    card = QFrame()
    card.setProperty("card", True)
    column = QVBoxLayout(card)
    column.setContentsMargins(16, 12, 16, 12)
    column.addWidget(label(title, "heading"))
    content.setSpacing(0)
    column.addLayout(content)
    column.addStretch()
    return card
