"""The legend, which stands beside the plot so that it never hides the data."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from foldwise_gui.charts.painting import TextPainter
from foldwise_gui.widgets.theme import Theme

_SAMPLE = 24  # the room for an entry's line or dot


@dataclass(frozen=True)
class Entry:
    text: str
    pen: QPen
    strong: bool = False
    dot: bool = False


class Legend:
    def __init__(self, plain: TextPainter, bold: TextPainter) -> None:
        self._text_painters = {False: plain, True: bold}
        self.entries: list[Entry] = []
        self.area = QRectF()

    @property
    def width(self) -> float:
        widths = (self._text_painters[entry.strong].width(entry.text) for entry in self.entries)
        return max(widths, default=-_SAMPLE) + _SAMPLE

    @property
    def text(self) -> str:
        return "\n".join(entry.text for entry in self.entries)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        if not self.entries:
            return
        plain, area = self._text_painters[False], self.area
        fitting = max(2, int(area.height() / plain.height))
        shown = self.entries
        if len(shown) > fitting:
            first = sorted(range(len(shown)), key=lambda i: not shown[i].strong)[: fitting - 1]
            shown = [shown[i] for i in sorted(first)]
        more = len(self.entries) - len(shown)
        pitch = min(plain.height * 1.45, area.height() / (len(shown) + bool(more)))
        line = QRectF(area.left() + _SAMPLE, area.top(), area.width() - _SAMPLE, pitch)
        for entry in shown:
            middle = QPointF(area.left() + 9, line.center().y())
            if entry.dot:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(entry.pen.color().rgb()))
                painter.drawEllipse(middle, 4, 4)
            else:
                painter.setPen(entry.pen)
                painter.drawLine(middle - QPointF(9, 0), middle + QPointF(10, 0))
            self._text_painters[entry.strong].write(painter, line, entry.text, theme.text)
            line.translate(0, pitch)
        if more:
            plain.write(painter, line, f"and {more:,} more", theme.muted)
