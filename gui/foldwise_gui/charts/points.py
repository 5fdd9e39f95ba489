"""A scatter plot, whose points can be selected with a rubber band."""

from __future__ import annotations

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QMouseEvent, QPaintEngine, QPainter

from foldwise_gui.charts.painting import line_pen, with_opacity
from foldwise_gui.charts.xy_chart import XYChart
from foldwise_gui.widgets.theme import Theme

_MOST_POINTS = 2_500
_SYMBOLS = ("o", "s", "t1", "d", "t")


class Points(XYChart):
    dotted_legend = True

    def __init__(self, theme: Theme, pixels: int = 0) -> None:
        super().__init__(theme, pixels)
        self.clouds: dict[str, pg.ScatterPlotItem] = {}  # by the name of the series
        self._pool: list[pg.ScatterPlotItem] = []
        self._anchor: QPointF | None = None
        self._band = QRectF()

    def load_series(self) -> None:
        total = len(self.figure.table)
        size, opacity = (7, 0.8) if total < 100 else (5.5, 0.65) if total < 1000 else (4, 0.45)
        clouds = self.pooled(self._pool, len(self.groups), pg.ScatterPlotItem)
        self.clouds = {}
        for (series, rows), cloud in zip(self.groups, clouds, strict=True):
            rows = self._thinned(rows[np.isfinite(self.xs[rows] + self.ys[rows])], total)
            cloud.clear()
            if cloud.fragmentAtlas.devicePixelRatio() != self.sharpness:
                cloud.fragmentAtlas.setDevicePixelRatio(self.sharpness)
                cloud.fragmentAtlas.clear()
            cloud.setPen(None)
            colour = self.theme.colour(series.colour)
            cloud.setBrush(with_opacity(colour, opacity / 2 if series.faint else opacity))
            cloud.setSize(size)
            cloud.setSymbol(_SYMBOLS[series.dash % len(_SYMBOLS)])
            cloud.setData(x=self.xs[rows], y=self.ys[rows])
            cloud.setZValue(series.strong - series.faint)
            self.clouds[series.name] = cloud

    def _thinned(self, rows: np.ndarray, total: int) -> np.ndarray:
        """An even sample shows the density, and a point from every cell keeps the outliers."""
        if total <= _MOST_POINTS:
            return rows
        x, y = self.across.share(self.xs[rows]), self.up.share(self.ys[rows])
        lonely = np.unique(np.floor(x * 40) * 100 + np.floor(y * 40), return_index=True)[1]
        return np.union1d(rows[:: total // _MOST_POINTS + 1], rows[lonely])

    def lay_out(self) -> QSizeF:
        self._band = QRectF() if self._anchor is None else self._band
        return super().lay_out()

    def paint_alone(self, painter: QPainter, size: QSizeF) -> None:
        as_shapes = painter.paintEngine().type() != QPaintEngine.Type.Raster
        for cloud in self.clouds.values():
            cloud.setExportMode(as_shapes, {"antialias": True})
        super().paint_alone(painter, size)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        if not self._band.isNull():
            painter.setPen(line_pen(self.theme.link))
            painter.setBrush(with_opacity(self.theme.link, 0.12))
            painter.drawRect(self._band)

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if self.figure.pickable and self.current is None and self.plot.contains(point):
            return Qt.CursorShape.CrossCursor
        return super().cursor_at(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.figure.pickable:
            self._anchor, self._band = self.point_of(event), QRectF()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is None:
            super().mouseMoveEvent(event)
        else:
            self._band = QRectF(self._anchor, self.point_of(event)).normalized()
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor is None:
            return
        band = QRectF(self._anchor, self.point_of(event)).normalized()
        self._anchor = None
        if band.width() + band.height() < 6:
            self._band, self.current = QRectF(), self.row_at(band.center())
            self.pick_current()
        else:
            x, y = self.x_pixel(self.xs), self.y_pixel(self.ys)
            inside = (x >= band.left()) & (x <= band.right())
            inside &= (y >= band.top()) & (y <= band.bottom())
            self._band = band if inside.any() else QRectF()
            if inside.any():
                self.picked.emit(np.flatnonzero(inside).tolist())
        self.viewport().update()
