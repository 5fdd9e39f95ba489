"""Curves with bands: ROC, precision-recall, learning curves and their like."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from foldwise_core.figure import Series
from foldwise_gui.charts.painting import line_pen
from foldwise_gui.charts.traces import Traces
from foldwise_gui.charts.xy_chart import REACH

# Qt strokes a wide, smooth line slowly, so a chart draws about this many points at most.
_MOST_POINTS = 3_000


class Lines(Traces):
    def load_series(self) -> None:
        self._shares = np.nan_to_num([self.across.share(self.xs), self.up.share(self.ys)])
        most = max(60, min(1000, _MOST_POINTS // max(1, len(self.groups))))
        self._drawn = {
            series.name: self._thinned(rows, most if series.faint else max(most, 240))
            for series, rows in self.groups
        }
        super().load_series()
        self._handle_rows = np.empty(0, dtype=int)
        if self.threshold is not None and "threshold" in self.figure.table and self.groups:
            self._thresholds = self.numbers("threshold")
            rows = max(self.groups, key=lambda group: group[0].strong)[1]
            usable = np.isfinite(self._thresholds[rows] + self.xs[rows] + self.ys[rows])
            self._handle_rows = rows[usable]
        if not len(self._handle_rows):
            self.threshold = None

    def _thinned(self, rows: np.ndarray, most: int) -> np.ndarray:
        """Keep the points on either side of evenly spaced marks along the line."""
        if len(rows) <= most:
            return rows
        x, y = self._shares[0][rows], self._shares[1][rows]
        along = (np.abs(x[1:] - x[:-1]) + np.abs(y[1:] - y[:-1])).cumsum()
        marks = most // 2 - 1
        before = along.searchsorted(np.arange(marks) * (along[-1] / marks))
        kept = np.zeros(len(rows), dtype=bool)
        kept[before] = kept[before + 1] = kept[-1] = True
        return rows[kept]

    def trace(self, series: Series, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = self._drawn[series.name] if series.joined else rows[:0]
        return _path(series, self.xs[rows], self.ys[rows])

    def area(self, series: Series, rows: np.ndarray) -> tuple[QPainterPath, float]:
        rows = self._drawn[series.name]
        rows = rows[np.isfinite(self.xs[rows] + sum(edge[rows] for edge in self.band))]
        if not self.band or not len(rows):
            return QPainterPath(), 0
        (x, low), (_, high) = (_path(series, self.xs[rows], edge[rows]) for edge in self.band)
        outline = pg.arrayToQPath(np.r_[x, x[::-1]], np.r_[low, high[::-1]])
        return outline, 0.18 if series.strong else 0.09

    def _handle(self, threshold: float) -> int:
        """The place, among the rows that can hold the handle, of the one nearest the threshold."""
        return int(np.abs(self._thresholds[self._handle_rows] - threshold).argmin())

    def _dot(self, threshold: float) -> QPointF:
        """At the figure's own rates, and on the line while it is dragged."""
        if self.figure.operating_point is None or threshold != self.figure.threshold:
            return self.place_of(self._handle_rows[self._handle(threshold)])
        x, y = self.figure.operating_point
        return QPointF(float(self.x_pixel(x)), float(self.y_pixel(y)))

    def grabs(self, point: QPointF) -> bool:
        on_dot = (point - self._dot(self.threshold or 0)).manhattanLength() <= REACH
        return on_dot or bool(self.distances(point, self._handle_rows).min() <= REACH)

    def threshold_at(self, point: QPointF) -> float:
        rows = self._handle_rows
        return float(self._thresholds[rows[self.distances(point, rows).argmin()]])

    def nudged(self, threshold: float, direction: int) -> float:
        rows = self._handle_rows
        rightwards = 1 if self.xs[rows[-1]] >= self.xs[rows[0]] else -1
        onward = self._thresholds[rows[self._handle(threshold) :: direction * rightwards]]
        others = onward[onward != onward[0]]
        return float(others[min(len(rows) // 100, len(others) - 1)]) if len(others) else threshold

    def paint_over(self, painter: QPainter) -> None:
        for series, rows in sorted(self.groups, key=lambda group: group[0].strong):
            if series.markers or len(rows) == 1:
                painter.setPen(line_pen(self.theme.surface, 0.6))
                painter.setBrush(self.series_pen(series).color())
                radius = 3.4 if series.strong else 2.6
                for row in self._drawn[series.name]:
                    centre = self.place_of(row)
                    if np.isfinite(self.ys[row]) and self.plot.contains(centre):
                        painter.drawEllipse(centre, radius, radius)
        super().paint_over(painter)
        if self.threshold is not None:
            centre = self._dot(self.threshold)
            self.paint_flag(painter, centre + QPointF(8, 8))
            painter.setPen(line_pen(self.theme.text, 2))
            painter.setBrush(QColor(self.theme.surface))
            painter.drawEllipse(centre, 5, 5)


def _path(series: Series, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (np.repeat(x, 2)[:-1], np.repeat(y, 2)[1:]) if series.steps else (x, y)
