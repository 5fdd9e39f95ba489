"""Every run so far: name one, bring one back, or compare two."""

from __future__ import annotations

from datetime import datetime

from PySide6.QtCore import QTimer
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QVBoxLayout, QWidget

from foldwise_core.answer import Answer
from foldwise_core.api.projects import compare_runs, describe_recipe, run_changes
from foldwise_core.api.records import RunRecord
from foldwise_gui.actions import run_jobs
from foldwise_gui.panels.answers import AnswerCard
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import allow, button, label, row
from foldwise_gui.widgets.table_view import TableView
from foldwise_gui.widgets.text import tooltip

_HEADERS = ["Run", "Name", "What changed", "Model", "Score", "When"]
_NAME, _CHANGES = 1, 2
_HINT = "Select a run to name it or bring it back. Select two, with Ctrl, to compare them."


class HistoryPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._runs: tuple[RunRecord, ...] = ()  # newest first
        self._shown: int | None = None
        self._model = QStandardItemModel(self)
        self._model.setHorizontalHeaderLabels(_HEADERS)
        self._model.itemChanged.connect(self._named)
        self.grid = TableView("Run history")
        self.grid.setModel(self._model)
        self.grid.verticalHeader().hide()
        self.grid.horizontalHeader().setSectionResizeMode(_CHANGES, QHeaderView.ResizeMode.Stretch)
        self.grid.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.grid.selectionModel().selectionChanged.connect(self._allow)
        self.comparison = AnswerCard(with_question=False)
        self.comparison.hide()
        self._recipe = label(role="muted")
        self.rename = button("Name it", self._edit_name)
        self.bring_back = button("Bring back", self._bring_back)
        self.compare = button("Compare", self._compare)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addWidget(row(self._recipe, self.rename, self.bring_back, self.compare))
        layout.addWidget(self.comparison)
        layout.addWidget(self.grid, 1)
        session.changed.connect(self._refresh)
        session.activity_changed.connect(self._allow)

    def _refresh(self) -> None:
        project = self._session.project
        runs, shown = (project.runs[::-1], project.shown) if project else ((), None)
        if (runs, shown) == (self._runs, self._shown):
            return
        self._runs, self._shown = runs, shown
        self._model.setRowCount(0)
        for run, before in zip(runs, (*runs[1:], None), strict=False):
            self._model.appendRow(self._cells(run, before))
        self.grid.resizeColumnsToContents()
        self.grid.setColumnWidth(_NAME, min(max(self.grid.columnWidth(_NAME), 140), 260))
        self.comparison.hide()
        self._allow()

    def _cells(self, run: RunRecord, before: RunRecord | None) -> list[QStandardItem]:
        changes = "; ".join(run_changes(before, run))
        texts = (
            f"{run.number} (on display)" if run.number == self._shown else str(run.number),
            run.name,
            changes[0].upper() + changes[1:],
            run.model,
            f"Doubtful: {run.score}" if run.warning else run.score,
            datetime.fromisoformat(run.when).astimezone().strftime("%Y-%m-%d %H:%M"),
        )
        cells = [QStandardItem(text) for text in texts]
        for index, cell in enumerate(cells):
            cell.setEditable(index == _NAME)
            cell.setToolTip(tooltip(cell.text() if index == _CHANGES else run.warning))
        return cells

    def _selected(self) -> list[RunRecord]:
        return [self._runs[index.row()] for index in self.grid.selectionModel().selectedRows()]

    def _allow(self) -> None:
        runs = self._selected()
        self._recipe.setText(describe_recipe(runs[0]) if len(runs) == 1 else _HINT)
        busy = "Wait for the present job." if self._session.activity else ""
        one = "" if len(runs) == 1 else "Select one run first."
        allow(self.rename, one)
        allow(self.bring_back, busy or one, "Show it again, with its set-up, threshold and costs.")
        two = len(runs) == 2 or len(self._runs) == 2
        allow(self.compare, busy or ("" if two else "Select two runs first."))

    def _edit_name(self) -> None:
        self.grid.edit(self.grid.selectionModel().selectedRows(_NAME)[0])

    def _named(self, item: QStandardItem) -> None:
        number, name = self._runs[item.row()].number, item.text().strip()
        # Later, since the table is filled anew, and the editor is still in it.
        QTimer.singleShot(0, self, lambda: self._session.name_run(number, name))

    def _bring_back(self) -> None:
        run_jobs.bring_back(self._session, self._selected()[0])

    def _compare(self) -> None:
        opened = self._session.open_project
        first, second = self._runs if len(self._runs) == 2 else self._selected()
        self._session.start(
            "Comparing the runs",
            lambda job: compare_runs(opened.project, opened.store, first, second),
            self._show_comparison,
        )

    def _show_comparison(self, answer: Answer) -> None:
        self.comparison.show_answer(answer)
        self.comparison.show()
