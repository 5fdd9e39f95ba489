"""Every run so far. Any of them can be brought back."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QVBoxLayout, QWidget

from foldwise_core.api.projects import describe_recipe
from foldwise_core.api.records import Run
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import allow, button, label, row
from foldwise_gui.widgets.table_view import TableView
from foldwise_gui.widgets.text import tooltip

_HEADERS = ["Run", "Score", "Model", "Recipe", "When"]


class HistoryPanel(QWidget):
    def __init__(self, session: Session, bring_back: Callable[[Run], None]) -> None:
        super().__init__()
        self._session, self._bring_back = session, bring_back
        self._runs: tuple[Run, ...] = ()  # newest first
        self._model = QStandardItemModel(self)
        self._model.setHorizontalHeaderLabels(_HEADERS)
        self.grid = TableView("Run history")
        self.grid.setModel(self._model)
        self.grid.verticalHeader().hide()
        self.grid.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.grid.setEditTriggers(TableView.EditTrigger.NoEditTriggers)
        self.grid.activated.connect(self._chosen)
        self.grid.selectionModel().selectionChanged.connect(self._allow)
        self._recipe = label(role="muted")
        self.bring_back = button("Bring back", self._chosen)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addWidget(self.grid, 1)
        layout.addWidget(row(self._recipe, self.bring_back))
        session.changed.connect(self._refresh)
        session.activity_changed.connect(self._allow)

    def _refresh(self) -> None:
        runs = self._session.project.runs[::-1] if self._session.project else ()
        if runs == self._runs:
            return
        self._runs = runs
        self._model.setRowCount(0)
        for run in runs:
            when = datetime.fromisoformat(run.when).astimezone().strftime("%Y-%m-%d %H:%M")
            number = f"{run.number} (final test)" if run.look else str(run.number)
            score = f"Doubtful: {run.score}" if run.warning else run.score
            cells = [
                QStandardItem(text)
                for text in (number, score, run.model, describe_recipe(run), when)
            ]
            for cell in cells:
                cell.setToolTip(tooltip(f"{run.warning} {describe_recipe(run)}".strip()))
            self._model.appendRow(cells)
        self.grid.resizeColumnsToContents()
        self.grid.setColumnWidth(_HEADERS.index("Recipe"), 260)
        self._allow()

    def _selected(self) -> Run | None:
        rows = self.grid.selectionModel().selectedRows()
        return self._runs[rows[0].row()] if rows else None

    def _allow(self) -> None:
        run = self._selected()
        self._recipe.setText(describe_recipe(run) if run else "Select a run to see its recipe.")
        why_not = "Wait for the present job." if self._session.activity else ""
        allow(self.bring_back, why_not or ("" if run else "Select a run first."))

    def _chosen(self) -> None:
        if (run := self._selected()) and self.bring_back.isEnabled():
            self._bring_back(run)
