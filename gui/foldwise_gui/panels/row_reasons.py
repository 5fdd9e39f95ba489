"""One row's reasons, with values that can be edited to see the prediction move."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, SignalInstance
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QStyleOptionViewItem, QVBoxLayout, QWidget

from foldwise_core.api.what_if import ColumnReason, RowExplanation, RowQuestion, explain_row
from foldwise_gui.actions.on_demand import OnDemand
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import NumberBox
from foldwise_gui.widgets.table_view import ChoiceCells, Index, TableView
from foldwise_gui.widgets.text import one_line, tooltip
from foldwise_gui.widgets.theme import current_theme

NAME, VALUE, BAR, EFFECT = range(4)
_HEADERS = ("Column", "Value (click to change)", "", "Effect")
_MISSING = "(missing)"


class _ReasonsModel(QAbstractTableModel):
    def __init__(self, edit: Callable[[ColumnReason, str], None]) -> None:
        super().__init__()
        self.reasons: tuple[ColumnReason, ...] = ()
        self.largest = 0.0
        self._edit, self._bold = edit, QFont()
        self._bold.setBold(True)

    def use(self, reasons: tuple[ColumnReason, ...]) -> None:
        """The same columns in the same order keep the selection and the scroll position."""
        same = [r.column for r in reasons] == [r.column for r in self.reasons]
        self.largest = max((abs(reason.contribution) for reason in reasons), default=0.0)
        if same and reasons:
            self.reasons = reasons
            self.dataChanged.emit(self.index(0, 0), self.index(len(reasons) - 1, EFFECT))
        else:
            self.beginResetModel()
            self.reasons = reasons
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.reasons)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADERS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return _HEADERS[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = Qt.ItemFlag.ItemIsEditable if index.column() == VALUE else Qt.ItemFlag(0)
        return super().flags(index) | editable

    def data(self, index: Index, role: int = 0) -> Any:
        reason, part = self.reasons[index.row()], index.column()
        edited = reason.value != reason.original
        value = one_line(reason.value) or _MISSING
        if role == Qt.ItemDataRole.EditRole:
            return reason.value
        if role == Qt.ItemDataRole.FontRole:
            return self._bold if edited and part == VALUE else None
        if role == Qt.ItemDataRole.ToolTipRole:
            was = f" (was {reason.original or _MISSING})" if edited else ""
            return tooltip(f"{reason.column}: {value}{was}\n{reason.effect}")
        if role == Qt.ItemDataRole.DisplayRole:
            value = f"{value} ▾" if reason.choices else value
            return {NAME: one_line(reason.column), VALUE: value, EFFECT: reason.effect}.get(part)
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        if value != (reason := self.reasons[index.row()]).value:
            self._edit(reason, value)
        return False

    def choices(self, index: Index) -> dict[str, str] | None:
        choices = self.reasons[index.row()].choices
        return {choice: choice for choice in choices} | {"": _MISSING} if choices else None


class _ReasonCells(ChoiceCells):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model, theme = index.model(), current_theme()
        assert isinstance(model, _ReasonsModel)
        if index.column() == BAR and model.largest:
            box = QRectF(option.rect).adjusted(4, 5, -4, -5)
            share = model.reasons[index.row()].contribution / model.largest
            bar = QRectF(box.center().x(), box.top(), share * box.width() / 2, box.height())
            painter.fillRect(bar.normalized(), QColor(theme.colour(0 if share > 0 else 1)))


class RowReasonsPanel(QWidget):
    def __init__(
        self, session: Session, results_model: ResultsModel, asked: SignalInstance
    ) -> None:
        """`asked` brings questions about rows that were picked elsewhere."""
        super().__init__()
        self._session = session
        asked.connect(self.ask)
        self._question = self._answered = RowQuestion()
        self._model = _ReasonsModel(self._edit)
        self._on_demand = OnDemand(self, session, results_model, self._results_changed)
        self.row = NumberBox("Row", 1, 1)
        self.row.setToolTip(tooltip("The row to explain, counted from 1 in the file."))
        self.row.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 11))
        self.row.valueChanged.connect(
            lambda: self.ask(replace(self._question, number=self.row.number, edits={}))
        )
        self.headline, self.notes = label(role="heading"), label(role="muted")
        self.problem = label(role="serious")
        self.reset = button("Undo changes", lambda: self.ask(replace(self._question, edits={})))
        self.again = button("Explain", lambda: self.ask(self._question))
        self._source = label("Row", wrap=False)
        self.back = button("Back to the data", lambda: self.ask(RowQuestion()))
        self.table = TableView("Reasons for the row")
        self.table.setModel(self._model)
        _ReasonCells(self.table, self._model.choices)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(BAR, QHeaderView.ResizeMode.Fixed)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.table.setColumnWidth(BAR, 13 * self.fontMetrics().averageCharWidth())
        top = QHBoxLayout()
        for widget in (self._source, self.row, self.headline, self.reset, self.back, self.again):
            top.addWidget(widget, 1 if widget is self.headline else 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 3, 4, 2)
        layout.setSpacing(3)
        layout.addLayout(top)
        layout.addWidget(self.problem)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.notes)
        session.opened.connect(self._forget)
        session.activity_changed.connect(self._offer_again)
        self._forget()

    def ask(self, question: RowQuestion) -> None:
        session, evaluation, recipe = self._session, self._session.evaluation, self._session.recipe
        if evaluation is None:
            return
        self._question, self._waiting = question, True
        self._on_demand.mark_done()
        self.problem.hide()
        session.start(
            "Explaining the row",
            lambda job: explain_row(
                evaluation.analysis(recipe), session.engine, question, job.stop
            ),
            lambda found: self._show(question, found),
            self._refused,
        )

    def _results_changed(self, other_data: bool) -> None:
        self._clear()
        self.ask(RowQuestion() if other_data else self._question)

    def _edit(self, reason: ColumnReason, text: str) -> None:
        self.ask(replace(self._question, edits={**self._question.edits, reason.column: text}))

    def _show(self, question: RowQuestion, found: RowExplanation) -> None:
        self._answered = replace(question, number=found.number)
        if question is self._question:
            self._question, self._waiting = self._answered, False
            self.row.setMaximum(found.last_number)
            self.row.show_number(found.number)
            self.headline.setText(found.headline)
            self.notes.setText(" ".join(found.cautions or found.notes))
            self.reset.setVisible(any(r.value != r.original for r in found.reasons))
            self._source.setText("Row" if question.new_rows is None else "New row")
            self.back.setVisible(question.new_rows is not None and not self.reset.isVisibleTo(self))
            self._model.use(found.reasons)

    def _refused(self, text: str) -> None:
        """What was last shown stays, so the row and the values go back to it."""
        self._question, self._waiting = self._answered, False
        self.row.show_number(self._answered.number or 1)
        self.problem.setText(text)
        self.problem.show()

    def _offer_again(self) -> None:
        stopped = self._waiting and self._session.activity is None
        if stopped:
            self._clear()
            self.headline.setText("Stopped.")
        self.again.setVisible(stopped)

    def _clear(self) -> None:
        self._model.use(())
        for text in (self.headline, self.notes):
            text.clear()
        for widget in (self.problem, self.reset, self.back, self.again):
            widget.hide()

    def _forget(self) -> None:
        self._question = self._answered = RowQuestion()
        self._waiting = False
        self._clear()
