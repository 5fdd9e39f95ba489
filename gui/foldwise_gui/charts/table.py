"""A sortable table that prints only the cells in view."""

from __future__ import annotations

import math
import threading
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from foldwise_core.figure import Figure
from foldwise_core.format_values import Formatter, format_as_percent, is_number, make_formatter
from foldwise_gui.charts.painting import LEFT, RIGHT, TextPainter, small_pixels
from foldwise_gui.widgets.text import one_line, tooltip

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
_TOP = QModelIndex()
_SORTED_AT_ONCE = 50_000  # more rows are sorted on a thread
_MEASURED_COLUMNS = 40
_WIDEST = 300  # pixels of text in a column
_MOST_LINES = 3


class FrameModel(QAbstractTableModel):
    """`order` holds the frame's positions as they are shown."""

    _sorted = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.frame = pd.DataFrame()
        self.order = np.arange(0)
        self.percents: tuple[str, ...] = ()
        self._tips: dict[str, str] = {}
        self._columns: dict[int, tuple[Any, Formatter, bool]] = {}
        self._wanted = object()
        self._sorted.connect(self._take_order)

    def show_frame(self, frame: pd.DataFrame, tips: dict[str, str]) -> None:
        # While folds arrive only the values change, and the user keeps their place.
        same_cells = frame.shape == self.frame.shape and frame.columns.equals(self.frame.columns)
        if not same_cells:
            self.beginResetModel()
        self.frame, self._tips, self._columns = frame, tips, {}
        self.order, self._wanted = np.arange(len(frame)), object()
        if not same_cells:
            self.endResetModel()

    def _column(self, place: int) -> tuple[Any, Formatter, bool]:
        if place not in self._columns:
            column = self.frame.iloc[:, place]
            self._columns[place] = column.array, make_formatter(column), is_number(column)
        return self._columns[place]

    def text(self, row: int, column: int) -> str:
        values, show, numeric = self._column(column)
        if self.percents and numeric:
            names = self.frame.columns[column], self._column(0)[0][self.order[row]]
            show = format_as_percent if any(str(name) in self.percents for name in names) else show
        return show(values[self.order[row]])

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.frame.columns)

    def data(self, index: Index, role: int = 0) -> Any:
        return _CELL[role](self, index.row(), index.column()) if role in _CELL else None

    def _shown(self, row: int, column: int) -> str:
        return one_line(self.text(row, column)[:600])

    def _alignment(self, row: int, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self._column(column)[2] else LEFT

    def _tip(self, row: int, column: int) -> str:
        if not pd.isna(self._column(column)[0][self.order[row]]):
            return tooltip(self.text(row, column)[:2000])
        notes = [i for i, name in enumerate(self.frame.columns) if str(name).lower() == "note"]
        return tooltip(self.text(row, notes[0]) if notes else "No value")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in _CELL or orientation == Qt.Orientation.Vertical:
            return None
        if role == ItemRole.TextAlignmentRole:
            return self._alignment(0, section)
        name = str(self.frame.columns[section])
        return (
            one_line(name) if role == ItemRole.DisplayRole else tooltip(self._tips.get(name, name))
        )

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        wanted = self._wanted = object()
        if not 0 <= column < self.columnCount():
            self._take_order(wanted, np.arange(len(self.frame)))
            return
        values = self.frame.iloc[:, column]

        def work() -> None:
            positions = _ordered(values, order == Qt.SortOrder.AscendingOrder)
            with suppress(RuntimeError):  # the table was closed meanwhile
                self._sorted.emit(wanted, positions)

        if len(values) <= _SORTED_AT_ONCE:
            work()
        else:
            threading.Thread(target=work, name="sort", daemon=True).start()

    def _take_order(self, wanted: object, positions: np.ndarray) -> None:
        if wanted is self._wanted and not self.frame.empty:
            self.order = positions
            last = self.index(self.rowCount() - 1, self.columnCount() - 1)
            self.dataChanged.emit(self.index(0, 0), last)


_CELL: dict[int, Any] = {
    ItemRole.DisplayRole.value: FrameModel._shown,
    ItemRole.TextAlignmentRole.value: FrameModel._alignment,
    ItemRole.ToolTipRole.value: FrameModel._tip,
}


def _ordered(values: pd.Series, ascending: bool) -> np.ndarray:
    """Undefined values come last in both directions."""
    values = values.reset_index(drop=True)
    if values.dtype == "category":
        values = values.cat.reorder_categories(values.cat.categories.sort_values())
    elif values.dtype == object:
        values = values.astype("str")
    return values.sort_values(ascending=ascending, kind="stable").index.to_numpy()


class FrameView(QTableView):
    picked = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.cells = FrameModel()
        self.cells.setParent(self)
        self.setModel(self.cells)
        self._pickable = False
        self._text_painter = TextPainter(small_pixels())
        header = self.horizontalHeader()
        self.setFont(self._text_painter.font)
        header.setFont(self._text_painter.font)
        # A header asks whether whole columns are selected, which Qt answers row by row.
        header.setSelectionModel(QItemSelectionModel(self.cells, self))
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        rows = self.verticalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setMinimumSectionSize(10)
        rows.setDefaultSectionSize(round(self._text_painter.height + 7))
        self.setSortingEnabled(True)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(120, 48)
        self.clicked.connect(self._pick)

    def show_figure(self, figure: Figure) -> None:
        header, cells = self.horizontalHeader(), self.cells
        new_columns = not figure.table.columns.equals(cells.frame.columns)
        new_shape = new_columns or len(figure.table) != len(cells.frame)
        self._pickable = figure.pickable
        cells.percents = figure.percents
        cells.show_frame(figure.table, figure.tips)
        if new_columns:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        cells.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        count = cells.rowCount()
        rows = {*range(min(count, 8)), *range(0, count, count // 8 + 1)}
        longest = 0.0
        for place, name in enumerate(figure.table.columns[:_MEASURED_COLUMNS]):
            widest = self._text_painter.widest([str(name), *(cells.text(r, place) for r in rows)])
            longest = max(longest, widest)
            # Numbers grow while folds arrive; a column that shrank again would jitter.
            least = 0 if new_shape else self.columnWidth(place)
            self.setColumnWidth(place, max(least, round(min(widest, _WIDEST) + 22)))
        # Long text wraps onto a few lines, and the tooltip holds all of it.
        lines = min(math.ceil(longest / _WIDEST), _MOST_LINES) or 1
        self.setWordWrap(lines > 1)
        self.verticalHeader().setDefaultSectionSize(round(lines * self._text_painter.height + 7))
        if new_columns:
            self._bring_forward(figure.prose)

    def _bring_forward(self, names: tuple[str, ...]) -> None:
        """Show these columns next to the first. Copies and files keep the table's own order."""
        header, columns = self.horizontalHeader(), list(self.cells.frame.columns)
        for index in range(len(columns)) if header.sectionsMoved() else ():
            header.moveSection(header.visualIndex(index), index)
        for name in reversed(names):
            header.moveSection(header.visualIndex(columns.index(name)), 1)

    def chosen(self) -> pd.DataFrame:
        """The selected rows, or else all, in the order shown."""
        order = self.cells.order
        selection = self.selectionModel().selection()
        spans = sorted((s.top(), s.bottom()) for s in map(selection.at, range(selection.count())))
        parts = [order[top : bottom + 1] for top, bottom in spans] or [order]
        return self.cells.frame.iloc[np.concatenate(parts)]

    def _pick(self, index: QModelIndex) -> None:
        if self._pickable and index.isValid():
            self.picked.emit([int(self.cells.order[index.row()])])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            event.ignore()  # the view copies whole rows, where Qt would copy one cell
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.currentIndex())
        elif event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._sort_by(self.currentIndex().column())
        else:
            super().keyPressEvent(event)

    def _sort_by(self, column: int) -> None:
        header, up = self.horizontalHeader(), Qt.SortOrder.AscendingOrder
        again = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (column, up)
        self.sortByColumn(column, Qt.SortOrder.DescendingOrder if again else up)
