"""Overlaid histograms."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from foldwise_core.figure import Series
from foldwise_gui.charts.painting import line_pen
from foldwise_gui.charts.scale import Scale, scale_for
from foldwise_gui.charts.traces import Traces


class Bars(Traces):
    dotted_legend = True

    def load_series(self) -> None:
        gaps = np.diff(np.unique(self.xs[np.isfinite(self.xs)]))
        span = self.across.high - self.across.low
        self._half = float(gaps.min() if len(gaps) else span / 10) / 2
        marks = [g.offset for g in self.figure.guides if g.upright] + [self.figure.threshold]
        ends = (self.xs - self._half, self.xs + self._half, np.array(marks, dtype=float))
        self.across = scale_for(self.figure.x, *ends, margin=0.015)
        self._floor = self.up.low - 0.3 if self.figure.y.log else 0.0
        headroom = 1.0 if self.figure.threshold is None else 1.15
        top = self._floor + max(self.up.high - self._floor, 1e-9) * headroom
        self.up = Scale(self.figure.y, self._floor, top)
        super().load_series()

    def series_pen(self, series: Series) -> QPen:
        return line_pen(self.theme.colour(series.colour), 1.2, series.dash)

    def trace(self, series: Series, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The skyline, which comes down to the floor wherever a bin is missing."""
        rows = rows[np.argsort(self.xs[rows])]
        centres, heights = self.xs[rows], np.nan_to_num(self.ys[rows], nan=self._floor)
        floor = np.full(len(rows), self._floor)
        x = (centres[:, None] + self._half * np.array([-1, -1, 1, 1])).ravel()
        y = np.column_stack([floor, heights, heights, floor]).ravel()
        apart = np.diff(centres) > self._half * 3
        kept = np.ones((len(rows), 4), dtype=bool)
        kept[1:, 0] = kept[:-1, 3] = apart
        return x[kept.ravel()], y[kept.ravel()]

    def area(self, series: Series, rows: np.ndarray) -> tuple[QPainterPath, float]:
        return pg.arrayToQPath(*self.trace(series, rows)), 0.35

    def row_at(self, point: QPointF) -> int | None:
        rows = np.flatnonzero(np.abs(self.xs - self._place_at(point)) <= self._half)
        if not len(rows) or not self.plot.contains(point):
            return None
        return int(rows[self.distances(point, rows).argmin()])

    def _place_at(self, point: QPointF) -> float:
        share = (point.x() - self.plot.left()) / self.plot.width()
        return self.across.low + share * (self.across.high - self.across.low)

    def grabs(self, point: QPointF) -> bool:
        if self.figure.pickable and abs(point.x() - self.x_pixel(self.threshold or 0)) > 8:
            return False
        return self.plot.contains(point)

    def threshold_at(self, point: QPointF) -> float:
        return self._rounded(self._place_at(point))

    def nudged(self, threshold: float, direction: int) -> float:
        low, high = self._ends()
        return self._rounded(threshold + direction * (high - low) / 100)

    def _ends(self) -> tuple[float, float]:
        return self.figure.x.limits or (self.across.low, self.across.high)

    def _rounded(self, threshold: float) -> float:
        """No more digits than a hand can mean."""
        low, high = self._ends()
        digits = 3 - round(np.log10(high - low))
        return round(float(np.clip(threshold, low, high)), digits)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if self.threshold is None:
            return
        x = float(np.clip(self.x_pixel(self.threshold), self.plot.left(), self.plot.right()))
        painter.setPen(line_pen(self.theme.text, 1.6))
        painter.drawLine(QPointF(x, self.plot.top()), QPointF(x, self.plot.bottom()))
        painter.setBrush(QColor(self.theme.surface))
        painter.drawEllipse(QPointF(x, self.plot.center().y()), 5, 5)
        self.paint_flag(painter, QPointF(x + 4, self.plot.top()))
