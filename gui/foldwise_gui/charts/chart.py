"""What every drawn shape shares: the scene, scrolling, the read-out and painting for export."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QToolTip

from foldwise_core.figure import Figure
from foldwise_core.format_values import format_as_percent, make_formatter
from foldwise_gui.charts.date_ticks import to_days
from foldwise_gui.charts.painting import TextPainter, line_pen, small_pixels
from foldwise_gui.widgets.text import tooltip
from foldwise_gui.widgets.theme import Theme

_STEPS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
_BAR = {True: Qt.ScrollBarPolicy.ScrollBarAlwaysOn, False: Qt.ScrollBarPolicy.ScrollBarAlwaysOff}
_BY_KEYBOARD = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)


class Chart(QGraphicsView):
    """pyqtgraph items in `box`, with axes and labels painted around it in scene pixels.

    A shape fills in `load`, `lay_out` and the painting, and says which row lies at a point.
    """

    _clicked_into = False
    picked = Signal(list)
    threshold_dragged = Signal(float)
    threshold_dropped = Signal(float)
    arranged = Signal()
    # pyqtgraph's items connect to these in whichever view holds them.
    sigDeviceRangeChanged = Signal(object, object)
    sigDeviceTransformChanged = Signal(object)

    figure: Figure

    def __init__(self, theme: Theme, pixels: int = 0) -> None:
        super().__init__()
        self.theme = theme
        self.plain = TextPainter(pixels or small_pixels())
        self.bold = TextPainter(self.plain.pixels, bold=True)
        self.sharpness = self.devicePixelRatioF()  # device pixels in one of ours
        self.whole = False  # squeeze everything in, rather than scroll
        self.can_squeeze = False
        self.current: int | None = None  # the table's row under the pointer or the keyboard
        self.room = QSizeF()
        self.plot = QRectF()
        self._loaded = False

        self.setScene(QGraphicsScene(self))
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.scene().addItem(self.box)
        self.setInteractive(False)
        self.setAcceptDrops(False)  # a file dropped here is the window's to open
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.viewport().setMouseTracking(True)
        self.setMinimumSize(120, 48)

    def load(self) -> None:
        """Put the figure's table into the items."""
        raise NotImplementedError

    def lay_out(self) -> QSizeF:
        """Place everything in `room`, and return the size that it took."""
        raise NotImplementedError

    def paint_under(self, painter: QPainter) -> None:
        """Paint what lies behind the items."""

    def paint_over(self, painter: QPainter) -> None:
        """Paint what lies in front of the items."""

    def row_at(self, point: QPointF) -> int | None:
        raise NotImplementedError

    def place_of(self, row: int) -> QPointF:
        raise NotImplementedError

    def step(self, across: int, down: int) -> None:
        """Follow an arrow key."""
        start = -1 if self.current is None else self.current
        self.go_to(min(max(start + across + down, 0), len(self.figure.table) - 1))

    def natural_size(self) -> QSize:
        """The size at which it is exported."""
        return QSize(720, 400)

    def show_figure(self, figure: Figure) -> None:
        if self._loaded and len(figure.table) != len(self.figure.table):
            self.current = None
        self.figure = figure
        self.load()
        self._loaded = True
        self._arrange()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        if self._loaded:
            self.show_figure(self.figure)

    def show_whole(self, whole: bool) -> None:
        self.whole = whole
        self._arrange()

    def paint_alone(self, painter: QPainter, size: QSizeF) -> None:
        """Paint all of a chart that is not on the screen, at the painter's origin."""
        self.whole, self.room = True, size
        self.lay_out()
        area = QRectF(QPointF(), size)
        self.drawBackground(painter, area)
        self.scene().render(painter, area, area)
        self.paint_over(painter)

    @property
    def seen(self) -> QRectF:
        """The part of the scene that is in view."""
        if not self.isVisible():
            return QRectF(QPointF(), self.room)
        return QRectF(self.mapToScene(0, 0), self.room)

    def numbers(self, column: str) -> np.ndarray:
        if self.figure.table[column].dtype.kind == "M":
            return to_days(self.figure.table[column].to_numpy())
        return self.figure.table[column].to_numpy(dtype=float, na_value=np.nan)

    def place_box(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.box.setGeometry(self.plot)
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self.box.updateMatrix()

    def read_out(self, row: int) -> str:
        figure = self.figure
        names = {axis.column: axis.label for axis in (figure.x, figure.y) if axis.label}
        drawn = (figure.by, figure.y.column, figure.x.column, figure.text or figure.value)
        lines = []
        for name in dict.fromkeys(figure.hover or (*drawn, figure.low, figure.high)):
            if name in figure.table:
                column = figure.table[name]
                show = format_as_percent if name in figure.percents else make_formatter(column)
                if text := show(column.iloc[row]):
                    lines.append(f"{names.get(name, name)}: {text}")
        return "\n".join(lines)

    def tip_at(self, point: QPointF) -> str:
        return "" if self.current is None else self.read_out(self.current)

    def go_to(self, row: int) -> None:
        """Move the keyboard's place, and read it out."""
        self.current = row
        place = self.place_of(row)
        if math.isfinite(place.x() + place.y()):
            self.centerOn(place)
            self._say(self.read_out(row), place)
        self.setAccessibleDescription(self.read_out(row))
        self.viewport().update()

    def pick_current(self) -> None:
        if self.figure.pickable and self.current is not None:
            self.picked.emit([self.current])

    def _say(self, text: str, point: QPointF) -> None:
        QToolTip.showText(
            self.viewport().mapToGlobal(self.mapFromScene(point)), tooltip(text), self
        )

    def _arrange(self) -> None:
        if not self._loaded:
            return
        bar = self.verticalScrollBar().sizeHint().width()
        tall = wide = False
        for _ in range(3):  # one scroll bar takes room, and so may call for the other
            self.room = QSizeF(self.width() - bar * tall, self.height() - bar * wide)
            taken = self.lay_out()
            over = (taken.height() > self.room.height() + 1, taken.width() > self.room.width() + 1)
            if over == (tall, wide):
                break
            tall, wide = tall or over[0], wide or over[1]
        self.setSceneRect(QRectF(QPointF(), taken.expandedTo(self.room)))
        self.setVerticalScrollBarPolicy(_BAR[tall])
        self.setHorizontalScrollBarPolicy(_BAR[wide])
        self.viewport().update()
        self.arranged.emit()

    def sizeHint(self) -> QSize:
        return QSize(480, 200)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.sharpness = self.devicePixelRatioF()
            self.set_theme(self.theme)
        return super().event(event)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        painter.fillRect(rect, QColor(self.theme.surface))
        if self._loaded:
            painter.save()  # pyqtgraph's box would fill itself with a brush left behind
            self.paint_under(painter)
            painter.restore()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self._loaded:
            self.paint_over(painter)
        if self.hasFocus() and not self._clicked_into:
            painter.setPen(line_pen(self.theme.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.seen.adjusted(0.5, 0.5, -0.5, -0.5))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._clicked_into = event.reason() not in _BY_KEYBOARD
        super().focusInEvent(event)
        self.viewport().update()

    def point_of(self, event: QMouseEvent) -> QPointF:
        return event.position() + self.seen.topLeft()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.point_of(event)
        row = self.row_at(point)
        if row != self.current:
            self.current = row
            self.viewport().update()
        self.viewport().setCursor(self.cursor_at(point))
        self._say(self.tip_at(point), point)

    def cursor_at(self, point: QPointF) -> Qt.CursorShape:
        clickable = self.figure.pickable and self.current is not None
        return Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.current = self.row_at(self.point_of(event))
            self.viewport().update()
            self.pick_current()

    def leaveEvent(self, event: QEvent) -> None:
        self.current = None
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS:
            self.step(*_STEPS[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.pick_current()
        else:
            super().keyPressEvent(event)
