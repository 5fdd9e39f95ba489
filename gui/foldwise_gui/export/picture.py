"""A chart that stands alone: its title, the chart and its source, on white."""

from __future__ import annotations

import math

import shiboken6
from PySide6.QtCore import QBuffer, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator

from foldwise_core.figure import Figure
from foldwise_gui.charts.painting import TextPainter
from foldwise_gui.charts.shapes import CHARTS
from foldwise_gui.widgets.text import one_line
from foldwise_gui.widgets.theme import LIGHT

LOW_PLOT = QSize(720, 290)  # on a page, lower than a picture that stands alone
_MARGIN = 16
_SHARPNESS = 3  # 288 dots an inch
_MOST_DOTS = 6e6  # a bigger picture is shrunk on a page, and so needs fewer for each pixel
_WRAPPED = Qt.TextFlag.TextWordWrap


def why_empty(figure: Figure) -> str:
    return figure.empty or ("There is nothing to show." if figure.table.empty else "")


class Picture:
    """Use it on the GUI thread, in a `with` block, which frees its Qt items on that thread."""

    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        self._chart = CHARTS[figure.shape](LIGHT, pixels=12)
        self._chart.show_figure(figure)
        self.is_plot = figure.shape in ("lines", "points", "bars")  # any height suits it
        self._title, self._source = TextPainter(16, bold=True), TextPainter(11)

    def __enter__(self) -> Picture:
        return self

    def __exit__(self, *error: object) -> None:
        shiboken6.delete(self._chart)

    def natural_size(self) -> QSize:
        chart = self._chart.natural_size()
        head, foot = self._bands(chart.width())
        return chart + QSize(2 * _MARGIN, math.ceil(head + foot))

    def low_size(self, height: int) -> QSize:
        """As wide as a page and at most so high, except that named rows are never lost."""
        natural = self.natural_size().height()
        lowered = natural if self._figure.shape == "ranges" else min(height, natural)
        return QSize(LOW_PLOT.width(), lowered)

    def image(self, size: QSize | None = None) -> QImage:
        size = size or self.natural_size()
        fitting = math.sqrt(_MOST_DOTS / (size.width() * size.height()))
        sharpness = min(_SHARPNESS, max(1, round(fitting)))
        image = QImage(size * sharpness, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(sharpness)
        with QPainter(image) as painter:
            self._paint(painter, size, sharpness)
        image.setDevicePixelRatio(1)
        image.setDotsPerMeterX(round(96 * sharpness / 0.0254))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def svg(self, size: QSize | None = None) -> bytes:
        size = size or self.natural_size()
        buffer, generator = QBuffer(), QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(96)
        generator.setSize(size)
        generator.setViewBox(QRect(0, 0, size.width(), size.height()))
        generator.setTitle(self._figure.title)
        generator.setDescription(self._figure.caption)
        with QPainter(generator) as painter:
            self._paint(painter, size, 1)
        return bytes(buffer.data().data())

    def drawing(self, size: QSize) -> QPicture:
        """The painting as vector commands, to be played onto a page."""
        drawing = QPicture()
        with QPainter(drawing) as painter:
            self._paint(painter, size, 1)
        return drawing

    def _bands(self, width: float) -> tuple[float, float]:
        """The heights above and below the chart."""
        room, figure = QRectF(0, 0, width - 8, 1000), self._figure
        title = self._title.metrics.boundingRect(room, _WRAPPED, one_line(figure.title))
        source = self._source.metrics.boundingRect(room, _WRAPPED, one_line(figure.source))
        return _MARGIN + title.height() + 10, source.height() + 6 + _MARGIN

    def _paint(self, painter: QPainter, size: QSize, sharpness: float) -> None:
        width = size.width() - 2 * _MARGIN
        head, foot = self._bands(width)
        painter.fillRect(QRect(0, 0, size.width(), size.height()), QColor(LIGHT.surface))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for text_painter, colour, text, top in (
            (self._title, LIGHT.text, self._figure.title, _MARGIN),
            (self._source, LIGHT.muted, self._figure.source, size.height() - foot + 6),
        ):
            painter.setFont(text_painter.font)
            painter.setPen(QColor(colour))
            painter.drawText(QRectF(_MARGIN + 4, top, width - 8, 1000), _WRAPPED, one_line(text))
        self._chart.sharpness = sharpness
        self._chart.load()
        painter.translate(_MARGIN, round(head))
        self._chart.paint_alone(painter, QSizeF(width, max(size.height() - head - foot, 60)))


def png_bytes(image: QImage) -> bytes:
    """Any thread may call it."""
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())
