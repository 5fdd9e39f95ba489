"""The answers to a question, as buttons."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QSizePolicy, QWidget

from foldwise_core.findings import Fix
from foldwise_gui.widgets.basic import button, clear, escape_mnemonic

_PADDING = 34  # pixels that a button needs beside its text


class ChoiceButtons(QWidget):
    """Side by side where they fit, else one under another, and shortened only as a last resort."""

    def __init__(self, choose: Callable[[Fix], object], choices: Sequence[Fix] = ()) -> None:
        super().__init__()
        self._choose = choose
        self._buttons: list[tuple[QPushButton, str]] = []
        self._line = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._line.setContentsMargins(0, 2, 0, 0)
        self._line.setSpacing(4)
        self._line.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.offer(choices)

    def offer(self, choices: Sequence[Fix]) -> None:
        clear(self._line)
        self._buttons = [
            (button(fix.label, partial(self._choose, fix), fix.label), fix.label) for fix in choices
        ]
        for each, text in self._buttons:
            each.setAccessibleName(text)
            self._line.addWidget(each)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        metrics, ways = self.fontMetrics(), QBoxLayout.Direction
        needed = sum(metrics.horizontalAdvance(text) + _PADDING for _, text in self._buttons)
        self._line.setDirection(ways.LeftToRight if needed <= self.width() else ways.TopToBottom)
        for each, text in self._buttons:
            short = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, self.width() - _PADDING)
            each.setText(escape_mnemonic(short))
