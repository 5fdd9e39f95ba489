"""A chart on two number axes, with a grid, guides and a legend."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from foldwise_core.figure import NEUTRAL, Guide, Series
from foldwise_gui.charts.chart import Chart
from foldwise_gui.charts.legend import Entry, Legend
from foldwise_gui.charts.painting import CENTRE, RIGHT, line_pen, with_opacity
from foldwise_gui.charts.scale import Scale, scale_for, to_axis
from foldwise_gui.widgets.theme import Theme

Item = TypeVar("Item", bound=QGraphicsItem)
REACH = 14  # how near the pointer must come to a point, in pixels


class XYChart(Chart):
    dotted_legend = False

    def __init__(self, theme: Theme, pixels: int = 0) -> None:
        super().__init__(theme, pixels)
        self.legend = Legend(self.plain, self.bold)
        self.groups: list[tuple[Series, np.ndarray]] = []  # each series with its rows

    def load_series(self) -> None:
        """Draw `groups`, and widen the scales where the shape needs it."""
        raise NotImplementedError

    def load(self) -> None:
        figure = self.figure
        self.xs = to_axis(figure.x, self.numbers(figure.x.column))
        self.ys = to_axis(figure.y, self.numbers(figure.y.column))
        ends = (figure.low, figure.high) if figure.low and figure.high else ()
        self.band = [to_axis(figure.y, self.numbers(column)) for column in ends]
        self.groups = self._grouped()
        upright = [guide.offset for guide in figure.guides if guide.upright]
        level = [g.offset for g in figure.guides if not g.upright and not g.slope]
        self.across = scale_for(figure.x, self.xs, to_axis(figure.x, np.array(upright)))
        self.up = scale_for(figure.y, self.ys, *self.band, to_axis(figure.y, np.array(level)))
        self.legend.entries = [
            Entry(
                series.legend,
                self.series_pen(series),
                series.strong,
                self.dotted_legend or not series.joined,
            )
            for series, _ in self.groups
            if series.legend
        ] + [Entry(guide.legend, self._guide_pen()) for guide in figure.guides if guide.legend]
        self.load_series()

    def _grouped(self) -> list[tuple[Series, np.ndarray]]:
        figure = self.figure
        if not figure.by:
            return [((figure.series or (Series(""),))[0], np.arange(len(figure.table)))]
        found = figure.table.groupby(figure.by, sort=False, observed=True).indices
        rows = {str(name): positions for name, positions in found.items()}
        named = figure.series or [Series(name, name, place) for place, name in enumerate(rows)]
        return [(series, rows[series.name]) for series in named if series.name in rows]

    def pooled(self, pool: list[Item], count: int, make: Callable[[], Item]) -> list[Item]:
        """Items are hidden and used again, never freed: the collector may run on any thread."""
        while len(pool) < count:
            pool.append(make())
            self.box.addItem(pool[-1], ignoreBounds=True)
        for place, item in enumerate(pool):
            item.setVisible(place < count)
        return pool[:count]

    def series_pen(self, series: Series) -> QPen:
        # An average over many coloured lines would be lost in grey.
        average = series.strong and series.colour == NEUTRAL
        ink = self.theme.text if average else self.theme.colour(series.colour)
        colour = with_opacity(ink, 0.45 if series.faint else 1)
        return line_pen(colour, 1 if series.faint else 2.4 if series.strong else 1.4, series.dash)

    def item_pen(self, pen: QPen) -> QPen:
        """Inside the box a pen must ignore the axes' scales, and so counts in device pixels."""
        pen.setCosmetic(True)
        pen.setWidthF(pen.widthF() * self.sharpness)
        return pen

    def _guide_pen(self) -> QPen:
        return line_pen(self.theme.neutral, 1, dash=1)

    def natural_size(self) -> QSize:
        tall = min(len(self.legend.entries), 80) * (self.plain.height + 1) + 20
        return QSize(round(560 + min(max(self.legend.width, 120), 340)), round(max(400, tall)))

    def lay_out(self) -> QSizeF:
        line, room = self.plain.height, self.room
        top, bottom = 8, room.height() - line * (2 if self.figure.x.label else 1) - 8
        self._y_ticks = self.up.ticks((bottom - top) / (line * (1.7 if bottom < 250 else 3)))
        self._y_title = self._y_title_lines(room.height() - 4)
        left = self.plain.widest(text for _, text in self._y_ticks) + line * len(self._y_title) + 15
        legend = min(self.legend.width, room.width() * 0.42)
        right = room.width() - legend - 21
        self.plot = QRectF(left, top, max(right - left, 10), max(bottom - top, 10))
        self.legend.area = QRectF(right + 14, top - 4, legend, room.height() - top)
        tick_width = self.plain.widest(text for _, text in self.across.ticks(6))
        self._x_ticks = self.across.ticks(min(10, self.plot.width() / (tick_width + 24)))
        self.place_box((self.across.low, self.across.high), (self.up.low, self.up.high))
        return room

    def _y_title_lines(self, length: float) -> list[str]:
        label = self.figure.y.label
        words = label.split()
        if self.plain.width(label) <= length or len(words) < 2:
            return [label] if label else []
        halves = ([" ".join(words[:n]), " ".join(words[n:])] for n in range(1, len(words)))
        return min(halves, key=self.plain.widest)

    def x_pixel(self, place: np.ndarray | float) -> np.ndarray:
        return self.plot.left() + self.across.share(place) * self.plot.width()

    def y_pixel(self, place: np.ndarray | float) -> np.ndarray:
        return self.plot.bottom() - self.up.share(place) * self.plot.height()

    def pixel(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.x_pixel(x)), float(self.y_pixel(y)))

    def place_of(self, row: int) -> QPointF:
        return self.pixel(self.xs[row], self.ys[row])

    def distances(self, point: QPointF, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        across, up = self.x_pixel(self.xs[rows]), self.y_pixel(self.ys[rows])
        return np.nan_to_num(np.hypot(across - point.x(), up - point.y()), nan=np.inf)

    def row_at(self, point: QPointF) -> int | None:
        if not self.plot.adjusted(-4, -4, 4, 4).contains(point):
            return None
        distances = self.distances(point)
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= REACH else None

    def tip_at(self, point: QPointF) -> str:
        return self.legend.text if self.legend.area.contains(point) else super().tip_at(point)

    def paint_under(self, painter: QPainter) -> None:
        plot, plain, muted = self.plot, self.plain, self.theme.muted
        line, grid = plain.height, QColor(self.theme.grid)
        for place, text in self._x_ticks:
            x = round(float(self.x_pixel(place)))
            painter.fillRect(QRectF(x, plot.top(), 1, plot.height()), grid)
            plain.write(painter, QRectF(x - 60, plot.bottom() + 3, 120, line), text, muted, CENTRE)
        for place, text in self._y_ticks:
            y = round(float(self.y_pixel(place)))
            painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), grid)
            plain.write(painter, QRectF(0, y - line / 2, plot.left() - 5, line), text, muted, RIGHT)
        under = QRectF(0, plot.bottom() + line + 5, plot.center().x() * 2, line)
        plain.write(painter, under, self.figure.x.label, self.theme.text, CENTRE)
        for place, text in enumerate(self._y_title):
            fits = plain.width(text) <= plot.center().y() * 2
            length = plot.center().y() * 2 if fits else self.room.height()
            beside = QRectF(4 + place * line, 0, line, length)
            plain.write_upwards(painter, beside, text, self.theme.text, CENTRE)
        self.legend.paint(painter, self.theme)

    def paint_over(self, painter: QPainter) -> None:
        painter.setPen(self._guide_pen())
        for guide in self.figure.guides:
            if line := self._guide_line(guide):
                painter.drawLine(line)
        if self.current is not None and np.isfinite(self.xs[self.current] + self.ys[self.current]):
            painter.setPen(line_pen(self.theme.text, 1.2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.place_of(self.current), 4.5, 4.5)

    def _guide_line(self, guide: Guide) -> QLineF | None:
        """The part of a guide that lies inside the plot."""
        across, up = self.across, self.up
        if guide.upright:
            xs, ys = to_axis(across.axis, np.full(2, guide.offset)), np.array([up.low, up.high])
        else:
            xs = np.linspace(across.low, across.high, 400)
            ys = to_axis(up.axis, guide.offset + guide.slope * (10**xs if across.axis.log else xs))
        inside = np.flatnonzero(_within(across, xs) & _within(up, ys))
        if len(inside) < 2:
            return None
        return QLineF(*(self.pixel(xs[end], ys[end]) for end in inside[[0, -1]]))


def _within(scale: Scale, places: np.ndarray) -> np.ndarray:
    return (places >= scale.low) & (places <= scale.high)
