"""Pens and plain text. pyqtgraph's own labels read markup, so charts write theirs with these."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QGuiApplication, QPainter, QPen

from foldwise_core.wording import shorten_names
from foldwise_gui.widgets.text import one_line
from foldwise_gui.widgets.theme import DASHES

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_UNCLIPPED = int(Qt.TextFlag.TextDontClip)


def plain_font(pixels: int) -> QFont:
    """The application's font without ligatures, which a search in a PDF would not match."""
    font = QFont(QGuiApplication.font())
    font.setPixelSize(pixels)
    font.setFeature(QFont.Tag("liga"), 0)
    return font


class TextPainter:
    """A font, with its measures."""

    def __init__(self, pixels: int, bold: bool = False) -> None:
        self.pixels = pixels
        self.font = plain_font(pixels)
        self.font.setBold(bold)
        # Hinted widths hold at one scale only, and a chart is measured once for every scale.
        self.font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        self.metrics = QFontMetricsF(self.font)
        self.height = self.metrics.height()

    def width(self, text: str) -> float:
        return self.metrics.horizontalAdvance(one_line(text)) + 1

    def widest(self, texts: Iterable[str]) -> float:
        return max(map(self.width, sorted(texts, key=len)[-30:]), default=0)

    def fit_all(self, names: Sequence[str], width: float) -> list[str]:
        """The names, shortened to that width in such a way that no two become alike."""
        longest = max(map(len, names), default=0)
        if (widest := self.widest(names)) <= width + 0.5:
            return list(names)
        for most in range(min(longest, round(1.2 * longest * width / widest)), 5, -1):
            short = shorten_names(names, most)
            if self.widest(short.values()) <= width:
                break
        else:
            short = shorten_names(names, 5)
        return [short[name] for name in names]

    def write(
        self, painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT
    ) -> None:
        """One line. It is cut in the middle, since names and scores differ most at their ends."""
        painter.setFont(self.font)
        painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)  # whatever the first word is
        painter.setPen(QColor(colour))
        line = self.metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, box.width())
        painter.drawText(box, int(align) | _UNCLIPPED, line)

    def write_upwards(
        self, painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag
    ) -> None:
        painter.save()
        painter.translate(box.bottomLeft())
        painter.rotate(-90)
        self.write(painter, QRectF(0, 0, box.height(), box.width()), text, colour, align)
        painter.restore()


def small_pixels() -> int:
    """The size of a chart's text on the screen: a little under the system's."""
    return max(10, QFontInfo(QGuiApplication.font()).pixelSize() - 1)


def with_opacity(colour: str, opacity: float) -> QColor:
    tint = QColor(colour)
    tint.setAlphaF(opacity)
    return tint


def line_pen(colour: str | QColor, width: float = 1, dash: int = 0) -> QPen:
    pen = QPen(QColor(colour), width)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if pattern := DASHES[dash % len(DASHES)]:
        pen.setDashPattern(pattern)
    return pen
