"""Correct the guess of which columns hold the outcomes and the predictions."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, fields, replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QDialogButtonBox, QHeaderView, QWidget

from foldwise_core.api.editing import (
    ColumnRole,
    known_classes,
    recipe_from_roles,
    roles_from_recipe,
)
from foldwise_core.errors import UserError
from foldwise_core.recipe import Recipe
from foldwise_core.tasks import Task
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, button
from foldwise_gui.widgets.table_view import ChoiceCells, Index, TableView

HOLDS = {
    "other": "Something else",
    "actual": "The actual outcome",
    "predicted": "A prediction",
    "score": "A score or probability",
    "fold": "The fold",
    "count": "A count of cases",
    "group": "The subject",
}
_HEADERS = ("Column", "Holds", "For which class", "Model's name")
_ANY = "The one looked for"


class _Uses(QAbstractTableModel):
    def __init__(self, uses: list[ColumnRole], task: ComboBox) -> None:
        super().__init__(task)
        self.uses, self._task = uses, task

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.uses)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADERS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return _HEADERS[section] if orientation == Qt.Orientation.Horizontal and not role else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() and self._applies(index)
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = 0) -> Any:
        use = self.uses[index.row()]
        if role == Qt.ItemDataRole.EditRole:
            return astuple(use)[index.column()]
        if role == Qt.ItemDataRole.DisplayRole and self._applies(index):
            shown = (use.column, f"{HOLDS[use.holds]} ▾", f"{use.label or _ANY} ▾", use.model)
            return shown[index.column()]
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        use = replace(self.uses[index.row()], **{fields(ColumnRole)[index.column()].name: value})
        self.uses[index.row()] = replace(use, model=use.model or use.column)
        self.dataChanged.emit(index.sibling(index.row(), 0), index.sibling(index.row(), 3))
        return True

    def _applies(self, index: Index) -> bool:
        holds = self.uses[index.row()].holds
        by_class = holds == "score" or (holds, self._task.value) == ("predicted", Task.MULTILABEL)
        return (True, True, by_class, holds in ("predicted", "score"))[index.column()]


class ColumnRolesDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, guess: Recipe, other_file: Callable[[], None]
    ) -> None:
        introduction = (
            "Say what each column holds. Columns with the same model's name belong to one model, "
            "so one file can hold several."
        )
        super().__init__(parent, "Existing predictions", introduction)
        self._session, self._table = session, session.setup.data.table
        self.task = ComboBox("Kind of problem")
        self.task.offer({task: task.label for task in Task}, guess.task)
        self.form.add("The models were made to", self.task)
        self.model = _Uses(roles_from_recipe(self._table, guess), self.task)
        grid = TableView("Columns")
        grid.setModel(self.model)
        grid.verticalHeader().hide()
        grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        ChoiceCells(grid, self._choices)
        self.body.addWidget(grid)
        elsewhere = button("They are in another file…", self.reject)
        elsewhere.clicked.connect(other_file)
        self.buttons.addButton(elsewhere, QDialogButtonBox.ButtonRole.ResetRole)
        self.resize(760, 480)

    def apply(self) -> None:
        recipe = recipe_from_roles(self._table, self.task.value, self.model.uses)
        judging = recipe.judging.worded_as(self._session.recipe.judging)
        self._session.use_recipe(replace(recipe, judging=judging))

    def _choices(self, index: Index) -> dict[str, str] | None:
        if index.column() != 2:
            return HOLDS if index.column() == 1 else None
        choices, actual = {"": _ANY}, [u.column for u in self.model.uses if u.holds == "actual"]
        with suppress(UserError):  # pressing OK says what is wrong with the outcome column
            known = known_classes(self._table, actual, self.task.value) if actual else ()
            choices |= {name: name for name in known}
        return choices
