"""Lines with shaded areas and a threshold to drag: what curves and histograms share."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from foldwise_core.figure import Series
from foldwise_gui.charts.painting import CENTRE, with_opacity
from foldwise_gui.charts.xy_chart import XYChart
from foldwise_gui.widgets.theme import Theme


class CurveItem(pg.PlotCurveItem):
    bounds = QRectF()

    def boundingRect(self) -> QRectF:
        """The whole plot: exact bounds cost more to work out than the line does to draw."""
        return self.bounds


class Traces(XYChart):
    def __init__(self, theme: Theme, pixels: int = 0) -> None:
        super().__init__(theme, pixels)
        self.curves: dict[str, CurveItem] = {}  # by the name of the series
        self.threshold: float | None = None
        self._lines: list[CurveItem] = []
        self._areas: list[QGraphicsPathItem] = []
        self._dragging = False

    def trace(self, series: Series, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of a series' line."""
        raise NotImplementedError

    def area(self, series: Series, rows: np.ndarray) -> tuple[QPainterPath, float]:
        """A series' shaded area and its opacity."""
        raise NotImplementedError

    def grabs(self, point: QPointF) -> bool:
        """Whether a press here takes hold of the threshold."""
        raise NotImplementedError

    def threshold_at(self, point: QPointF) -> float:
        raise NotImplementedError

    def nudged(self, threshold: float, direction: int) -> float:
        """The threshold after an arrow key to the right (1) or the left (-1)."""
        raise NotImplementedError

    def load_series(self) -> None:
        if not self._dragging or self.figure.threshold is None:
            self.threshold, self._dragging = self.figure.threshold, False
        count = len(self.groups)
        lines = self.pooled(self._lines, count, CurveItem)
        areas = self.pooled(self._areas, count, QGraphicsPathItem)
        bounds = QRectF(
            QPointF(self.across.low, self.up.low), QPointF(self.across.high, self.up.high)
        )
        self.curves = {}
        for (series, rows), line, area in zip(self.groups, lines, areas, strict=True):
            pen = self.item_pen(self.series_pen(series))
            line.bounds = bounds
            line.setData(*self.trace(series, rows), pen=pen, connect="finite", antialias=True)
            line.setZValue(3 if series.strong else 1 if series.faint else 2)
            path, opacity = self.area(series, rows)
            area.setPath(path)
            area.setVisible(opacity > 0)
            if opacity:
                area.setPen(Qt.PenStyle.NoPen)
                area.setBrush(with_opacity(self.theme.colour(series.colour), opacity))
            self.curves[series.name] = line

    def paint_flag(self, painter: QPainter, corner: QPointF) -> None:
        """Print the threshold, as near to the corner as the plot allows."""
        text = f"Threshold {self.threshold:,.{3 if abs(self.threshold or 0) < 100 else 7}g}"
        if self.figure.undecided and self.threshold == self.figure.threshold:
            text = "No threshold yet"
        flag = QRectF(0, 0, self.plain.width(text) + 8, self.plain.height + 2)
        flag.moveLeft(min(corner.x(), self.plot.right() - flag.width()))
        flag.moveTop(min(corner.y(), self.plot.bottom() - flag.height()))
        painter.setPen(QColor(self.theme.border))
        painter.setBrush(with_opacity(self.theme.surface, 0.85))
        painter.drawRoundedRect(flag, 3, 3)
        self.plain.write(painter, flag, text, self.theme.text, CENTRE)

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if self.threshold is not None and self.grabs(point):
            return Qt.CursorShape.SizeHorCursor
        return super().cursor_at(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        held = event.button() == Qt.MouseButton.LeftButton and self.threshold is not None
        if held and self.grabs(self.point_of(event)):
            self._dragging, self.current = True, None
            self._drag_to(self.threshold_at(self.point_of(event)))
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._drag_to(self.threshold_at(self.point_of(event)))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._dragging = False
            self.threshold_dropped.emit(self.threshold)

    def step(self, across: int, down: int) -> None:
        if across and self.threshold is not None:
            threshold = self.nudged(self.threshold, across)
            self._drag_to(threshold)
            self.threshold_dropped.emit(threshold)
        else:
            super().step(across, down)

    def _drag_to(self, threshold: float) -> None:
        if threshold != self.threshold:
            self.threshold = threshold
            self.viewport().update()
            self.threshold_dragged.emit(threshold)
