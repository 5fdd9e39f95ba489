"""Named rows with a dot and whiskers, such as the leaderboard. They scroll under the header."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from foldwise_core.figure import Series
from foldwise_core.format_values import UNDEFINED, format_as_percent, make_formatter
from foldwise_core.wording import pluralise
from foldwise_gui.charts.chart import Chart
from foldwise_gui.charts.painting import CENTRE, RIGHT, line_pen, with_opacity
from foldwise_gui.charts.scale import scale_for, to_axis

_GAP = 14
_MOST_EXPORTED = 60


@dataclass(frozen=True)
class IntervalRow:
    name: str
    series: Series
    value: str
    interval: str
    extras: tuple[str, ...]


class IntervalPlot(Chart):
    """`rows` holds what is printed; `places` holds each row's dot, low end and high end."""

    def load(self) -> None:
        figure, table = self.figure, self.figure.table
        columns = (figure.x.column, figure.low, figure.high)
        values = np.array([self.numbers(c) if c else np.full(len(table), np.nan) for c in columns])
        self.places = to_axis(figure.x, values).T
        self._guides = [guide for guide in figure.guides if guide.upright]
        marks = to_axis(figure.x, np.array([guide.offset for guide in self._guides]))
        self._rings = to_axis(figure.x, self.numbers(figure.value) if figure.value else np.zeros(0))
        self.scale_x = scale_for(figure.x, np.r_[self.places.ravel(), self._rings], marks)
        named = {series.name: series for series in figure.series}
        number = make_formatter(pd.Series(values.ravel()), scores=True)
        if figure.x.column in figure.percents:
            number = format_as_percent
        extras = [
            list(
                map(
                    format_as_percent
                    if name in figure.percents
                    else make_formatter(table[name], scores=True),
                    table[name],
                )
            )
            for name in figure.extras
        ]
        keys = table[figure.by or figure.y.column]
        self.rows = [
            IntervalRow(
                str(name),
                named.get(str(key), Series("")),
                number(value),
                f"{number(low)} to {number(high)}"
                if np.isfinite(low + high) and low < high
                else "",
                tuple(extra[place] for extra in extras),
            )
            for place, (name, key, (value, low, high)) in enumerate(
                zip(table[figure.y.column], keys, values.T, strict=True)
            )
        ]
        self._name_width = self.bold.widest(row.name for row in self.rows)
        self._value_width = self.bold.widest(row.value for row in self.rows)
        self._interval_width = self.plain.widest(row.interval for row in self.rows)
        self._extra_widths = [
            min(self.plain.widest([name, *extra]), 190) + _GAP
            for name, extra in zip(figure.extras, extras, strict=True)
        ]

    def natural_size(self) -> QSize:
        texts = min(self._name_width, 300) + self._value_width + self._interval_width
        width = min(max(texts + sum(self._extra_widths) + 330, 720), 860)
        rows = min(len(self.rows), _MOST_EXPORTED + 1)
        return QSize(round(width), round(rows * (26 if rows < 20 else 20) + self.plain.height * 4))

    def lay_out(self) -> QSizeF:
        room, line = self.room, self.plain.height
        self._value_left = 8 + min(self._name_width, room.width() * 0.36) + _GAP
        self._names = self.bold.fit_all(
            [row.name for row in self.rows], self._value_left - 8 - _GAP
        )
        left = self._value_left + self._value_width + _GAP
        least = min(200, room.width() * 0.28)
        self._with_intervals = room.width() - left - self._interval_width > least + 60
        if self._with_intervals:
            left += self._interval_width + 6
        right, self._extra_boxes = room.width() - 8, []
        for width in self._extra_widths:  # those that do not fit are left to the read-out
            if right - width - left < least:
                break
            right -= width
            self._extra_boxes.append(width)
        # On the screen the axis shares the header's one line; alone, it is named underneath.
        top, foot = line + 5, line * 2 + 8 if self.whole else 0
        pitch = (room.height() - top - foot - 1) / len(self.rows)
        self.pitch = min(max(pitch, line + 2), line * (3 if pitch > 4 * line else 2.2))
        self._count = len(self.rows)
        if self.whole and pitch < self.pitch:
            self._count = max(1, int((room.height() - top - foot) / self.pitch) - 1)
        self.plot = QRectF(left, top, max(right - left - 10, 10), self.pitch * self._count)
        widest = self.plain.widest(text for _, text in self._ticks_for(6))
        self._ticks = self._ticks_for(min(8, self.plot.width() / (widest + 22)))
        return QSizeF(room.width(), self.plot.bottom() + foot)

    def _ticks_for(self, most: float) -> list[tuple[float, str]]:
        """In the unit of the printed values."""
        ticks, axis = self.scale_x.ticks(most), self.figure.x
        if axis.column in self.figure.percents and not axis.log:
            return [(place, f"{100 * place:g}%") for place, _ in ticks]
        return ticks

    def _x(self, place: float) -> float:
        share = min(max(float(self.scale_x.share(place)), 0), 1)
        return self.plot.left() + share * self.plot.width()

    def place_of(self, row: int) -> QPointF:
        return QPointF(self.plot.center().x(), self.plot.top() + (row + 0.5) * self.pitch)

    def row_at(self, point: QPointF) -> int | None:
        row = math.floor((point.y() - self.plot.top()) / self.pitch)
        under_header = point.y() < self.seen.top() + self.plot.top()
        return row if 0 <= row < len(self.rows) and not under_header else None

    def _extra_columns(self, top: float, height: float) -> list[QRectF]:
        edges = self.plot.right() + 10 + np.cumsum([0, *self._extra_boxes])
        return [
            QRectF(x + 4, top, w - 4, height)
            for x, w in zip(edges, self._extra_boxes, strict=False)
        ]

    def read_out(self, row: int) -> str:
        shown, figure = self.rows[row], self.figure
        if figure.hover:
            lines = [super().read_out(row)]
        else:
            value = "undefined" if shown.value == UNDEFINED else shown.value
            interval = f" ({shown.interval})" if shown.interval else ""
            lines = [shown.name, f"{figure.x.label or figure.x.column}: {value}{interval}"]
        extras = zip(figure.extras, shown.extras, strict=True)
        return "\n".join(lines + [f"{n}: {t}" for n, t in extras if t and n not in figure.hover])

    def tip_at(self, point: QPointF) -> str:
        figure = self.figure
        if self.current is not None or point.y() > self.seen.top() + self.plot.top():
            return super().tip_at(point)
        for name, box in zip(figure.extras, self._extra_columns(0, 1), strict=False):
            if box.left() <= point.x() <= box.right():
                return figure.tips.get(name, name)
        guides = [f"Dashed line: {guide.legend}" for guide in self._guides if guide.legend]
        return "\n".join([figure.tips.get(figure.x.column, figure.x.label), *guides])

    def paint_under(self, painter: QPainter) -> None:
        seen, plot, theme = self.seen, self.plot, self.theme
        first = max(0, int(seen.top() // self.pitch))
        places = range(first, min(self._count, first + int(seen.height() // self.pitch) + 2))
        painter.setPen(Qt.PenStyle.NoPen)
        for place in places:
            if self.rows[place].series.strong or place == self.current:
                strong = self.rows[place].series.strong
                painter.setBrush(QColor(theme.highlight if strong else theme.grid))
                top = plot.top() + place * self.pitch
                painter.drawRoundedRect(QRectF(2, top, seen.width() - 4, self.pitch), 4, 4)
        for tick, _ in self._ticks:
            line = QRectF(round(self._x(tick)), plot.top(), 1, plot.height())
            painter.fillRect(line, with_opacity(theme.border, 0.5))
        painter.setPen(line_pen(theme.neutral, 1, dash=1))
        for x in to_axis(self.figure.x, np.array([guide.offset for guide in self._guides])):
            if self.scale_x.low <= x <= self.scale_x.high:
                painter.drawLine(
                    QPointF(self._x(x), plot.top()), QPointF(self._x(x), plot.bottom())
                )
        for place in places:
            self._paint_row(painter, place)

    def _paint_row(self, painter: QPainter, place: int) -> None:
        row, theme = self.rows[place], self.theme
        top, height = self.plot.top() + place * self.pitch, self.pitch
        text_painter = self.bold if row.series.strong else self.plain
        ink = theme.muted if row.series.faint else theme.text
        text_painter.write(
            painter, QRectF(8, top, self._value_left - 8 - _GAP, height), self._names[place], ink
        )
        box = QRectF(self._value_left, top, self._value_width, height)
        text_painter.write(painter, box, row.value, ink, RIGHT)
        if self._with_intervals:
            box = QRectF(box.right() + 8, top, self._interval_width, height)
            self.plain.write(painter, box, row.interval, theme.muted)
        for text, box in zip(row.extras, self._extra_columns(top, height), strict=False):
            self.plain.write(painter, box, text, ink, RIGHT)

        (value, low, high), y = self.places[place], top + height / 2
        colour = theme.colour(row.series.colour)
        if np.isfinite(low + high):
            painter.setPen(line_pen(colour, 1.6))
            painter.drawLine(QPointF(self._x(low), y), QPointF(self._x(high), y))
            for x in (self._x(low), self._x(high)):
                painter.drawLine(QPointF(x, y - 3.5), QPointF(x, y + 3.5))
        if len(self._rings) and np.isfinite(self._rings[place]):
            painter.setPen(line_pen(theme.text, 1.2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(self._x(self._rings[place]), y), 6.5, 6.5)
        if np.isfinite(value):
            painter.setPen(line_pen(theme.surface, 0.8))
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(self._x(value), y), 4.2, 4.2)
        else:
            box = QRectF(self.plot.left(), top, self.plot.width(), height)
            self.plain.write(painter, box, self._reason(place), theme.muted)

    def _reason(self, place: int) -> str:
        note = self.figure.table["note"].iloc[place] if "note" in self.figure.table else ""
        return note if isinstance(note, str) and note else "undefined"

    def paint_over(self, painter: QPainter) -> None:
        seen, plot, plain, muted = self.seen, self.plot, self.plain, self.theme.muted
        top, height, label = seen.top(), plot.top() - 1, self.figure.x.label
        painter.fillRect(QRectF(0, top, seen.width(), height), QColor(self.theme.surface))
        painter.fillRect(QRectF(2, top + height - 1, seen.width() - 4, 1), QColor(self.theme.grid))
        room = plot.left() - 26
        start = max(8, min(self._value_left, 8 + room - plain.width(label)))
        plain.write(painter, QRectF(start, top, room + 8 - start, height), label, muted)
        for name, box in zip(self.figure.extras, self._extra_columns(top, height), strict=False):
            plain.write(painter, box, name, muted, RIGHT)
        for tick, text in self._ticks:
            plain.write(painter, QRectF(self._x(tick) - 50, top, 100, height), text, muted, CENTRE)
        if self.whole:
            notes = [f"Dashed line: {guide.legend}." for guide in self._guides if guide.legend]
            if more := len(self.rows) - self._count:
                notes.append(f"The CSV file has {pluralise(more, 'more row')}.")
            foot = QRectF(8, plot.bottom() + 6, seen.width() - 16, plain.height)
            plain.write(painter, foot, "   ".join(notes), muted)
