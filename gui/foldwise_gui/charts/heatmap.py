"""A shaded matrix. A large one is shown whole, and zooms in to scroll under its names."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPaintEngine, QPainter, QWheelEvent

from foldwise_core.format_values import make_formatter
from foldwise_gui.charts.chart import Chart
from foldwise_gui.charts.painting import CENTRE, LEFT, RIGHT, TextPainter, line_pen
from foldwise_gui.widgets.text import one_line
from foldwise_gui.widgets.theme import Theme

_FEW = 12  # up to this many rows, cells that hold 0 are printed too
_MOST_PRINTED = 4_000  # cells that are not 0; with more, the shades alone speak, with a key
_KEY = 52


class Heatmap(Chart):
    """`image.image[i, j]` shades the cell of `row_names[i]` and `column_names[j]`."""

    def __init__(self, theme: Theme, pixels: int = 0) -> None:
        super().__init__(theme, pixels)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.box.invertY(True)
        self.box.addItem(self.image, ignoreBounds=True)
        self.row_names: list[str] = []
        sizes = range(self.plain.pixels + 3, 8, -1)
        self._text_painters = [TextPainter(size) for size in sizes]

    def load(self) -> None:
        figure, theme = self.figure, self.theme
        self._down, rows = pd.factorize(figure.table[figure.y.column], use_na_sentinel=False)
        self._across, columns = pd.factorize(figure.table[figure.x.column], use_na_sentinel=False)
        if len(rows) != len(self.row_names):
            self.whole = len(rows) > _FEW
        self.row_names, self.column_names = list(map(str, rows)), list(map(str, columns))
        self._rows = np.full((len(rows), len(columns)), -1)
        self._rows[self._down, self._across] = np.arange(len(figure.table))
        values = np.append(self.numbers(figure.value), np.nan)[self._rows]
        most = float(np.abs(values[np.isfinite(values)]).max(initial=0)) or 1.0
        self._levels = (-most if figure.diverging else 0.0, most)
        shares = np.linspace(0, 1, 256)
        if figure.diverging:
            colours = (theme.below, theme.shades[0], theme.shades[-1])
        else:
            # Mistakes are few beside the diagonal, and would vanish on an even scale.
            colours, shares = theme.shades, shares**0.6  # type: ignore[assignment]
        self._shades = pg.ColorMap(None, colours).map(shares)
        self.image.setImage(values, levels=self._levels, lut=self._shades, autoLevels=False)

        self.texts: dict[tuple[int, int], str] = {}
        if figure.text:
            crowded = np.count_nonzero(values) > _MOST_PRINTED
            column = figure.table[figure.text]
            cells = zip(self._down.tolist(), self._across.tolist(), strict=True)
            for cell, text in zip(cells, map(make_formatter(column), column.tolist()), strict=True):
                printed = not crowded and (len(rows) <= _FEW or values[cell] != 0)
                if text and (printed or math.isnan(values[cell])):  # a total has no shade
                    self.texts[cell] = text
        # A last column of totals may be wider than the others, so it does not set their size.
        self._totals = len(columns) > 1 and bool(np.isnan(values[:, -1]).all())
        self._heads = self.column_names[: len(columns) - self._totals]
        self._sizing = {t for cell, t in self.texts.items() if np.isfinite(values[cell])}

    def _least_cell(self) -> QSizeF:
        inner = (text for (_, across), text in self.texts.items() if across < len(self._heads))
        lines = {line for text in inner for line in text.splitlines()}
        height = self.plain.height + 1
        tall = max((text.count("\n") + 1 for text in self._sizing), default=1)
        small = self._text_painters[-1]
        names = self.plain.widest(self._heads)
        width = max(height, small.widest(lines) + 2, names + 2 if names < 2 * height else 0)
        return QSizeF(width, max(height, small.height * tall))

    def natural_size(self) -> QSize:
        least, (rows, columns) = self._least_cell(), self._rows.shape
        names = min(self.plain.widest(self.row_names), 240) + 40
        width = min(max(names + _KEY + columns * (least.width() + 6 * bool(self.texts)), 720), 1500)
        heads = self.plain.widest(self._heads)
        level = names + _KEY + columns * (heads + 6)  # with the columns' names lying flat
        if level <= max(width, 960):
            width, heads = max(width, level), 0
        heads = min(heads, 200)
        height = heads + 44 + rows * (least.height() + (8 if self.texts else 1))
        return QSize(round(width), round(min(max(height, 320, heads / 0.3), 1500)))

    def lay_out(self) -> QSizeF:
        """With a key to the shades, unless the cells have room for their numbers."""
        size = self._lay_out(needs_key=not self._sizing)
        return size if self._key or self._text_painter else self._lay_out(needs_key=True)

    def _lay_out(self, needs_key: bool) -> QSizeF:
        room, line, least = self.room, self.plain.height, self._least_cell()
        rows, columns = self._rows.shape
        # Where few of the names would have a line, the cells get their room and the pointer tells.
        self._named = not self.whole or room.height() * 0.7 / rows >= line / 2
        left = min(self.plain.widest(self.row_names), room.width() * 0.3) + 12 if self._named else 6
        left += line + 4 if self.figure.y.label else 0
        self._key = _KEY if needs_key or not self._named else 0
        free = max(room.width() - left - 6 - self._key, 10)
        last = self._totals_width()
        across = max(min(free / columns, (free - last) / max(columns - 1, 1)), 0.05)
        across = across if self._totals else free / columns
        width = across if self.whole else max(across, least.width())
        self._spill = max(0, last - width)
        heads = self.plain.widest(self._heads)
        standing = min(self.plain.widest(self.column_names), room.height() * 0.3)
        self._upright = heads > width - 1 and (
            heads <= standing or width < max(standing * 0.85, 3 * line)
        )
        top = standing + 6 if self._upright else line + 4
        top = top if self._named else 2
        top += line + 2 if self.figure.x.label else 0
        down = max(room.height() - top - 3, 10) / rows
        height = down if self.whole else max(down, least.height())
        self.can_squeeze = across < least.width() or down < least.height()
        self.cell = QSizeF(width, min(height, 120))
        self.plot = QRectF(left, top, width * columns, self.cell.height() * rows)
        beside = left - (line + 14 if self.figure.y.label else 10)
        above = standing + 2 if self._upright else width
        self._short_rows = self.plain.fit_all(self.row_names, beside) if self._named else []
        heads_shown = self.plain.fit_all(self._heads, above) if self._named else []
        self._short_columns = [*heads_shown, *self.column_names[len(self._heads) :]]
        self.place_box((0, columns), (0, rows))
        self._text_painter, self._stacked = self._fitting()
        if self._totals and self._text_painter is None and self._named:  # no room for their numbers
            self._short_columns[-1] = ""
            if np.isnan(self.image.image[-1]).all():
                self._short_rows[-1] = ""
        return QSizeF(self.plot.right() + self._spill + 6 + self._key, self.plot.bottom() + 3)

    def _totals_width(self) -> float:
        last = len(self._heads)
        texts = [text for (_, across), text in self.texts.items() if across == last]
        return self.plain.widest([*self.column_names[last:], *texts]) + 4 * self._totals

    def _fitting(self) -> tuple[TextPainter | None, bool]:
        """The largest lettering that fits the cells, and whether their lines stay stacked."""
        lines = {line for text in self._sizing for line in text.splitlines()}
        tall = max((text.count("\n") + 1 for text in self._sizing), default=1)
        for text_painter in self._text_painters:
            for stacked, texts, count in ((True, lines, tall), (False, self._sizing, 1)):
                spare = 2 if text_painter is self._text_painters[-1] else 8
                wide = text_painter.widest(texts) + spare > self.cell.width() + 0.01
                if (
                    not wide
                    and text_painter.height * count + spare - 2 <= self.cell.height() + 0.01
                ):
                    return text_painter, stacked
        return None, False

    def cell_rect(self, down: int, across: int) -> QRectF:
        corner = QPointF(across * self.cell.width(), down * self.cell.height())
        spill = self._spill if across == len(self._heads) else 0
        return QRectF(self.plot.topLeft() + corner, self.cell).adjusted(0, 0, spill, 0)

    def place_of(self, row: int) -> QPointF:
        return self.cell_rect(self._down[row], self._across[row]).center()

    @property
    def _window(self) -> QRectF:
        """The cells that are in view and not under the names."""
        cells = self.plot.adjusted(0, 0, self._spill, 0)
        return self.seen.adjusted(cells.left(), cells.top(), -self._key, 0) & cells

    def _cell_at(self, point: QPointF) -> tuple[int, int]:
        inside = point - self.plot.topLeft()
        down, across = inside.y() // self.cell.height(), inside.x() // self.cell.width()
        rows, columns = self._rows.shape
        return int(min(max(down, 0), rows - 1)), int(min(max(across, 0), columns - 1))

    def row_at(self, point: QPointF) -> int | None:
        row = int(self._rows[self._cell_at(point)])
        return row if row >= 0 and self._window.contains(point) else None

    def tip_at(self, point: QPointF) -> str:
        (down, across), window = self._cell_at(point), self._window
        if point.x() < window.left() and window.top() < point.y() < window.bottom():
            return self.row_names[down]
        if point.y() < window.top() and window.left() < point.x() < window.right():
            return self.column_names[across]
        return super().tip_at(point)

    def step(self, across: int, down: int) -> None:
        if self.current is None:
            self.go_to(0)
            return
        move = QPointF(across * self.cell.width(), down * self.cell.height())
        row = int(self._rows[self._cell_at(self.place_of(self.current) + move)])
        self.go_to(row if row >= 0 else self.current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel zooms in on the cell under the pointer; with Ctrl, it zooms out again."""
        up = event.angleDelta().y() > 0
        control = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if self.can_squeeze and up == self.whole and (self.whole or control):
            cell = self._cell_at(event.position() + self.seen.topLeft())
            self.show_whole(not up)
            self.centerOn(self.cell_rect(*cell).center())
        else:
            super().wheelEvent(event)

    def paint_alone(self, painter: QPainter, size: QSizeF) -> None:
        # A PDF viewer would blur the image's few pixels into each other.
        self.image.setVisible(painter.paintEngine().type() == QPaintEngine.Type.Raster)
        super().paint_alone(painter, size)

    def paint_under(self, painter: QPainter) -> None:
        if self.image.isVisible():
            return
        (low, high), values = self._levels, self.image.image
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        rows = len(self.row_names)
        cells = self.cell_rect(0, 0) | self.cell_rect(rows - 1 - self._totals, len(self._heads) - 1)
        painter.fillRect(cells, QColor(self.theme.shades[0]))
        for down, across in np.argwhere(np.nan_to_num(values) != 0).tolist():
            shade = int(np.clip((values[down, across] - low) / (high - low) * 256, 0, 255))
            painter.fillRect(self.cell_rect(down, across), QColor(*self._shades[shade].tolist()))

    def paint_over(self, painter: QPainter) -> None:
        window = self._window
        (top, left), (bottom, right) = map(self._cell_at, (window.topLeft(), window.bottomRight()))
        rows, columns = range(top, bottom + 1), range(left, right + 1)
        ground = QColor(self.theme.surface)
        if min(self.cell.width(), self.cell.height()) >= 8:
            for down in rows:
                y = round(self.cell_rect(down, 0).top())
                painter.fillRect(QRectF(window.left(), y - 0.5, window.width(), 1), ground)
            for across in columns:
                x = round(self.cell_rect(0, across).left())
                painter.fillRect(QRectF(x - 0.5, window.top(), 1, window.height()), ground)
        self._paint_texts(painter, rows, columns)
        if self.current is not None:
            painter.setPen(line_pen(self.theme.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            cell = self.cell_rect(self._down[self.current], self._across[self.current])
            painter.drawRect(cell.adjusted(1, 1, -1, -1))
        self._paint_names(painter, rows, columns)
        if self._key:
            self._paint_key(painter)

    def _paint_texts(self, painter: QPainter, rows: range, columns: range) -> None:
        if self._text_painter is None:
            return
        painter.setFont(self._text_painter.font)
        inks = QColor(self.theme.muted), QColor(self.theme.text)
        for (down, across), text in self.texts.items():
            if down not in rows or across not in columns:
                continue
            shaded, cell = (
                math.isfinite(self.image.image[down, across]),
                self.cell_rect(down, across),
            )
            if not shaded and self._text_painter.widest(text.splitlines()) > cell.width():
                continue
            painter.setPen(inks[shaded])
            words = text if self._stacked else one_line(text)
            painter.drawText(cell, CENTRE, words)

    def _paint_names(self, painter: QPainter, rows: range, columns: range) -> None:
        seen, window, plain, theme = self.seen, self._window, self.plain, self.theme
        line, ground = plain.height, QColor(theme.surface)
        beside = QRectF(seen.left(), seen.top(), self.plot.left(), seen.height())
        above = QRectF(seen.left(), seen.top(), seen.width(), self.plot.top())
        painter.fillRect(beside, ground)
        painter.fillRect(above, ground)
        start = seen.left() + (line + 8 if self.figure.y.label else 4)
        for down in rows[:: math.ceil((line - 3) / self.cell.height())] if self._named else ():
            y = self.cell_rect(down, 0).center().y()
            if window.top() <= y <= window.bottom():
                box = QRectF(start, y - line / 2, window.left() - start - 6, line)
                plain.write(painter, box, self._short_rows[down], theme.text, RIGHT)
        start = seen.top() + (line + 3 if self.figure.x.label else 1)
        for across in columns[:: math.ceil((line - 3) / self.cell.width())] if self._named else ():
            cell, name = self.cell_rect(0, across), self._short_columns[across]
            box = QRectF(cell.left(), start, cell.width(), window.top() - start - 3)
            if window.left() <= cell.center().x() <= window.right():
                if self._upright:
                    plain.write_upwards(painter, box, name, theme.text, LEFT)
                else:
                    plain.write(painter, box, name, theme.text, CENTRE)
        shaded = min(window.width(), self.cell.width() * len(self._heads))
        width = shaded if plain.width(self.figure.x.label) <= shaded else window.width()
        box = QRectF(window.left(), seen.top() + 1, width, line)
        plain.write(painter, box, self.figure.x.label, theme.muted, CENTRE)
        fits = plain.width(self.figure.y.label) <= window.height()
        span = window if fits else seen
        box = QRectF(seen.left() + 4, span.top(), line, span.height())
        plain.write_upwards(painter, box, self.figure.y.label, theme.muted, CENTRE)

    def _paint_key(self, painter: QPainter) -> None:
        seen, window, line = self.seen, self._window, self.plain.height
        area = QRectF(seen.right() - _KEY, window.top(), _KEY, window.height())
        painter.fillRect(area, QColor(self.theme.surface))
        bar = QRectF(
            area.center().x() - 5, area.top() + line, 10, min(area.height(), 200) - 2 * line
        )
        gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
        for shade in range(0, 256, 15):
            gradient.setColorAt(shade / 255, QColor(*self._shades[shade].tolist()))
        painter.fillRect(bar, gradient)
        for level, y in zip(self._levels, (bar.bottom(), area.top()), strict=True):
            text = f"{level:,.0f}" if abs(level) >= 100 else f"{level:.2g}"
            box = QRectF(area.left(), y, _KEY, line)
            self.plain.write(painter, box, text, self.theme.muted, CENTRE)
