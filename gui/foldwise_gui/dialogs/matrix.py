"""Type or paste a confusion matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from foldwise_core.api.loading import matrix_table, parse_matrix, stated_orientation
from foldwise_core.api.records import Table
from foldwise_core.errors import UserError
from foldwise_core.recipe import Recipe
from foldwise_core.wording import quote
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.widgets.basic import ComboBox, button, set_accessible_name
from foldwise_gui.widgets.form import NumberBox

_ORIENTATIONS = {True: "What really happened (actual)", False: "What the model said (predicted)"}


@dataclass
class TypedMatrix:
    """What the dialog held when it was last used, so that a slip can be corrected."""

    names: Sequence[str] = ("Yes", "No")
    counts: Sequence[Sequence[str]] = ()
    actual_rows: bool = True


class _Counts(QTableWidget):
    def moveCursor(
        self, action: QTableWidget.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Tab passes over the names, which the next count would overwrite."""
        cell = super().moveCursor(action, modifiers)
        onward = action == QTableWidget.CursorAction.MoveNext
        return cell.siblingAtColumn(1) if onward and cell.column() == 0 else cell


class TypeMatrix(FormDialog):
    def __init__(
        self, parent: QWidget, use: Callable[[Table, Recipe], None], last: TypedMatrix
    ) -> None:
        introduction = (
            "Name each class, and type how many cases fell in each cell. Or paste a matrix."
        )
        super().__init__(parent, "Type a confusion matrix", introduction, "Judge it")
        self._use, self._last = use, last
        self.count = NumberBox("Classes", 2, 100)
        self.orientation = ComboBox("Each row is")
        self.orientation.offer(_ORIENTATIONS, last.actual_rows)
        self.form.add("Classes", self.count)
        self.form.add("Each row is", self.orientation)
        self.cells = set_accessible_name(_Counts(), "Counts")
        self.cells.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.cells.verticalHeader().hide()
        self.cells.horizontalHeader().setDefaultSectionSize(140)
        self.body.addWidget(self.cells)
        self.buttons.addButton(button("Paste", self.paste), QDialogButtonBox.ButtonRole.ResetRole)
        QShortcut(QKeySequence.StandardKey.Paste, self, self.paste)
        self._show(last.names, last.counts)
        self.count.valueChanged.connect(self._resize)
        self.orientation.currentIndexChanged.connect(self._name_headers)
        self.cells.itemChanged.connect(self._name_headers)
        self.resize(600, 380)

    def paste(self) -> None:
        text = QApplication.clipboard().text()
        try:
            classes, counts = parse_matrix(text)
        except UserError as error:
            self.complain(str(error))
            return
        self.complain("")
        if (stated := stated_orientation(text)) is not None:
            self.orientation.offer(_ORIENTATIONS, stated)
        self._show(classes, [[str(count) for count in row] for row in counts])

    def apply(self) -> None:
        self.cells.setCurrentCell(-1, -1)  # takes in what is still being typed
        rows = self._rows()
        for name, *counts in rows:
            for text in counts:
                if not (text or "0").isdecimal():
                    raise UserError(
                        f"Row {quote(name)}: {quote(text)} is not a count. "
                        "Type a whole number, with no separators."
                    )
        numbers = [[int(text or 0) for text in row[1:]] for row in rows]
        last = self._last
        last.names, last.counts = [row[0] for row in rows], [row[1:] for row in rows]
        last.actual_rows = self.orientation.value
        self._use(*matrix_table(last.names, numbers, last.actual_rows))

    def _show(self, names: Sequence[str], counts: Sequence[Sequence[str]]) -> None:
        self.count.setMaximum(max(100, len(names)))
        self.count.show_number(len(names))
        self._fill(names, counts)

    def _rows(self) -> list[list[str]]:
        model, size = self.cells.model(), self.cells.rowCount()
        return [
            [(model.index(r, c).data() or "").strip() for c in range(size + 1)] for r in range(size)
        ]

    def _resize(self) -> None:
        rows, size = self._rows(), self.count.number
        names = [rows[i][0] if i < len(rows) else f"Class {i + 1}" for i in range(size)]
        self._fill(names, [row[1 : size + 1] for row in rows[:size]])

    def _fill(self, names: Sequence[str], counts: Sequence[Sequence[str]]) -> None:
        with QSignalBlocker(self.cells):
            self.cells.clear()
            self.cells.setRowCount(len(names))
            self.cells.setColumnCount(len(names) + 1)
            for row, name in enumerate(names):
                texts = [name, *(counts[row] if row < len(counts) else ()), *"0" * len(names)]
                for place, text in enumerate(texts[: len(names) + 1]):
                    self.cells.setItem(row, place, QTableWidgetItem(text))
        self._name_headers()

    def _name_headers(self) -> None:
        down, across = ("Actual", "Predicted")[:: 1 if self.orientation.value else -1]
        names = [f"{across}: {row[0]}" for row in self._rows()]
        self.cells.setHorizontalHeaderLabels([f"{down} class", *names])
