"""A line above the pages that tells of something done, or suggests the next step."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QHBoxLayout

from foldwise_gui.widgets.basic import button, clear, label, small_button


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", True)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 3, 4, 3)
        self.text = ""

    def say(self, text: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        clear(self._row)
        self.text = text
        self._row.addWidget(label(text), 1)
        for title, act in (offers or {}).items():
            self._row.addWidget(button(title, act))
        self._row.addWidget(small_button("×", "Dismiss", self.hide))
        self.show()
