"""A small caption of one or two lines, whole in its tooltip."""

from __future__ import annotations

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QSizePolicy, QWidget

from foldwise_gui.charts.painting import LEFT, TextPainter, small_pixels
from foldwise_gui.widgets.text import one_line, tooltip


class Caption(QWidget):
    def __init__(self, colour: str) -> None:
        super().__init__()
        self.colour = colour
        self._text = ""
        self._most_lines = 2
        self._text_painter = TextPainter(small_pixels())
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str) -> None:
        self._text = text
        self.setToolTip(tooltip(text))
        self.setAccessibleName(text)
        self.update()

    def set_most_lines(self, count: int) -> None:
        # The height is kept whatever the text, so that a chart does not jump as folds arrive.
        self._most_lines = count
        self.setFixedHeight(math.ceil(self._text_painter.height * count) + 2)

    def lines(self) -> list[str]:
        # Qt counts UTF-16 units, so the text is cut in those.
        units = one_line(self._text).encode("utf-16-le")
        layout = QTextLayout(one_line(self._text), self._text_painter.font)
        layout.beginLayout()
        starts: list[int] = []
        while len(starts) < self._most_lines and (line := layout.createLine()).isValid():
            line.setLineWidth(self.width() - 6)
            starts.append(line.textStart() * 2)
        layout.endLayout()
        ends = [*starts[1:], len(units)]
        lines = [units[a:b].decode("utf-16-le").strip() for a, b in zip(starts, ends, strict=False)]
        elide = self._text_painter.metrics.elidedText
        return [elide(line, Qt.TextElideMode.ElideRight, self.width()) for line in lines]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self._text_painter.font)
            painter.setPen(QColor(self.colour))
            painter.drawText(QRectF(self.rect()), LEFT, "\n".join(self.lines()))
