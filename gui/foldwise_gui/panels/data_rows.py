"""The rows of the data, as they were read."""

from __future__ import annotations

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QFont

from foldwise_core.api.records import Study, Table
from foldwise_core.api.viewing import format_cells_briefly
from foldwise_core.wording import shorten_names
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.table_view import Index, TableView
from foldwise_gui.widgets.text import tooltip

_PAGE = 100
_NAME_LETTERS = 32
_WIDEST = 420  # pixels of text in a column
_MEASURED_ROWS, _MEASURED_COLUMNS = 12, 60


class _Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", ())
        self._hidden = np.zeros(0, dtype=bool)
        self._short: dict[str, str] = {}
        self._study: Study | None = None
        self._unused = np.zeros(0, dtype=bool)  # by row of the study's table
        self._pages: dict[tuple[int, int], list[str]] = {}
        struck = QFont()
        struck.setStrikeOut(True)
        self._left_out: dict[int, object] = {
            Qt.ItemDataRole.FontRole: struck,
            Qt.ItemDataRole.ToolTipRole: "This row is left out. Checks says why.",
        }

    def use(self, table: Table, sealed: np.ndarray, study: Study | None) -> None:
        hidden = np.zeros(len(table), dtype=bool)
        hidden[sealed[sealed < len(table)]] = True
        if table.columns != self.table.columns or not np.array_equal(hidden, self._hidden):
            self.beginResetModel()
            self.table, self._hidden, self._pages = table, hidden, {}
            self._short = shorten_names(table.names, _NAME_LETTERS)
            self.endResetModel()
        if study is not self._study:
            self._study, self._unused = study, np.full(len(table), study is not None)
            if study is not None:
                self._unused[np.r_[study.rows, study.test_rows, study.sealed_rows]] = False
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(table) - 1, len(table.names) - 1)
            )

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._hidden)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Qt.ItemDataRole.DisplayRole else None
        name = self.table.columns[section].name
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(name)
        return self._short[name] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role in self._left_out and index.row() < len(self._unused) and self._unused[index.row()]:
            return self._left_out[role]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.data(index))
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if self._hidden[index.row()]:
            return "(sealed)"
        page, place = divmod(index.row(), _PAGE)
        key = (index.column(), page)
        if key not in self._pages:
            if len(self._pages) > 500:
                self._pages.clear()
            rows = np.arange(page * _PAGE, min((page + 1) * _PAGE, len(self._hidden)))
            self._pages[key] = format_cells_briefly(self.table.columns[index.column()], rows)
        return self._pages[key][place]


class DataRowsPanel(TableView):
    def __init__(self, session: Session) -> None:
        super().__init__("Rows of the data")
        self._session, self._rows = session, _Rows()
        self.setModel(self._rows)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._rows.modelReset.connect(self._fit_columns)
        session.opened.connect(self._empty)
        session.changed.connect(self._refresh)

    def _empty(self) -> None:
        self._rows.use(Table("", ()), np.zeros(0, dtype=int), None)

    def _refresh(self) -> None:
        """A new file's rows wait for its first check, or painting them would stall its opening."""
        session = self._session
        if session.project is not None and session.preflight is not None:
            self._rows.use(session.table, session.setup.data.sealed, session.preflight.study)

    def _fit_columns(self) -> None:
        rows, metrics = self._rows, self.fontMetrics()
        for place in range(min(rows.columnCount(), _MEASURED_COLUMNS)):
            first = range(min(rows.rowCount(), _MEASURED_ROWS))
            texts = [rows.headerData(place, Qt.Orientation.Horizontal)]
            texts += [rows.data(rows.index(row, place)) for row in first]
            widest = max(metrics.horizontalAdvance(text[:200]) for text in texts)
            self.setColumnWidth(place, min(max(widest, 40), _WIDEST) + 28)
