"""Each column's kind, role, missing count and distribution. Kind and role can be changed."""

from __future__ import annotations

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem

from foldwise_core.api.editing import with_role, without_inferred_role
from foldwise_core.api.records import Column
from foldwise_core.api.viewing import Profile, profile_column
from foldwise_core.wording import shorten_names
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskQueue
from foldwise_gui.widgets.table_view import ChoiceCells, Index, TableView
from foldwise_gui.widgets.text import tooltip

KINDS = {
    "number": "Number",
    "category": "Category",
    "text": "Free text",
    "date": "Date",
    "id": "ID",
}
ROLES = {
    "input": "Input",
    "target": "Target",
    "ignored": "Left out",
    "group": "Subject",
    "time": "Time",
    "fold": "Fold",
    "count": "Count",
    "weight": "Weight",
}
_OTHER_ROLES = {
    "follow_up": "Follow-up",
    "model": "Model",
    "series": "Series",
    "part": "Test rows",
}  # which cannot be chosen here
NAME, KIND, ROLE, MISSING, SPREAD = range(5)
_NAME_LETTERS = 32
_HEADERS = {
    "Column": "",
    "Kind": "What the column holds. Click to change it.",
    "Role": "Input: used to predict. Target: what is predicted. Subject: rows that share a value "
    "are tested together. Time: test on later rows. Fold: names each row's fold. "
    "Count: how many cases a row is. Weight: a sampling weight. Click to change it.",
    "Missing": "How many cells are empty or could not be read.",
    "Distribution": "How common each value, or range of values, is.",
}


class _Columns(QAbstractTableModel):
    def __init__(self, session: Session, queue: TaskQueue) -> None:
        super().__init__()
        self._session, self._queue = session, queue
        self._columns: tuple[Column, ...] = ()
        self._short: dict[str, str] = {}
        self._profiles: WeakKeyDictionary[Column, Profile | None] = WeakKeyDictionary()
        session.changed.connect(self._refresh)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._columns)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADERS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            title, explanation = list(_HEADERS.items())[section]
            return {0: title, Qt.ItemDataRole.ToolTipRole: tooltip(explanation)}.get(role)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        recipe = self._session.recipe
        has_roles = not (recipe.rating or recipe.systems or recipe.forecast)  # see the set-up
        editable = index.column() == KIND or (index.column() == ROLE and has_roles)
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = 0) -> Any:
        column, part = self._columns[index.row()], index.column()
        if role == Qt.ItemDataRole.EditRole:
            return column.kind if part == KIND else self._role(column)
        if role == Qt.ItemDataRole.ToolTipRole:
            facts = self.profile(index.row())
            return tooltip(f"{column.name}\n{facts.summary if facts else ''}")
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if part == MISSING:
            facts = self.profile(index.row())
            return f"{facts.missing:,}" if facts else ""
        kind, use = (
            KINDS.get(column.kind, "Empty"),
            (ROLES | _OTHER_ROLES).get(self._role(column), ""),
        )
        if any(column.name in model.columns for model in self._session.recipe_in_use.given):
            use = "Prediction"
        elif self._session.recipe.given and self._role(column) == "ignored":
            use = "Other"
        if self._session.recipe.rating and part == ROLE:
            return {"rater": "Rating", "group": "Item"}.get(self._role(column), "")
        if self._session.recipe.systems and part == ROLE:
            roles = {"model": "System", "item": "Item", "result": "Result", "group": "Set"}
            return roles.get(self._role(column), "")
        if self._session.recipe.forecast and part == ROLE:
            return use
        return {NAME: self._short[column.name], KIND: f"{kind} ▾", ROLE: f"{use} ▾"}.get(part)

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        session, name = self._session, self._columns[index.row()].name
        if value == self.data(index, Qt.ItemDataRole.EditRole):
            return False
        if index.column() == KIND:
            session.edit(kinds={**session.recipe.kinds, name: value})
        else:
            recipe, study = session.recipe, session.preflight and session.preflight.study
            if study and value in ("input", "ignored"):
                recipe = without_inferred_role(recipe, study, name)
            session.use_recipe(with_role(recipe, session.table, name, value))
        return True

    def profile(self, row: int) -> Profile | None:
        """Worked out in the background, when the row first comes into view."""
        column = self._columns[row]
        if column not in self._profiles:
            self._profiles[column] = None
            self._queue.submit(lambda job: profile_column(column), partial(self._profiled, column))
        return self._profiles[column]

    def _profiled(self, column: Column, facts: Profile) -> None:
        self._profiles[column] = facts
        self._repaint()

    def _role(self, column: Column) -> str:
        preflight = self._session.preflight
        if preflight and preflight.study:
            return preflight.study.role(column.name)
        recipe = self._session.recipe
        left_out = column.name in recipe.ignored or column.kind in ("id", "empty")
        return "target" if column.name in recipe.targets else "ignored" if left_out else "input"

    def _refresh(self) -> None:
        columns = self._session.table.columns if self._session.project else ()
        if columns != self._columns:
            self._short = shorten_names((column.name for column in columns), _NAME_LETTERS)
        if len(columns) == len(self._columns):
            self._columns = columns
            self._repaint()
        else:
            self.beginResetModel()
            self._columns = columns
            self.endResetModel()

    def _repaint(self) -> None:
        if self._columns:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self._columns) - 1, SPREAD))


class _Cells(ChoiceCells):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        assert isinstance(model, _Columns)
        facts = model.profile(index.row()) if index.column() == SPREAD else None
        if facts is None or not any(facts.bars):
            return
        box = QRectF(option.rect).adjusted(4, 3, -4, -2)
        width, tallest = box.width() / len(facts.bars), max(facts.bars)
        for place, bar in enumerate(facts.bars):
            height = max(box.height() * bar / tallest, 1.0 if bar else 0.0)
            shape = QRectF(box.left() + place * width, box.bottom() - height, width - 1, height)
            painter.fillRect(shape, option.palette.link())


class ColumnsPanel(TableView):
    def __init__(self, session: Session) -> None:
        super().__init__("Columns")
        self.queue = TaskQueue(self)
        self._model = _Columns(session, self.queue)
        self.setModel(self._model)
        _Cells(self, lambda index: KINDS if index.column() == KIND else ROLES)
        self.verticalHeader().hide()
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        letter = self.fontMetrics().averageCharWidth()
        for part, letters in ((KIND, 15), (ROLE, 14), (MISSING, 11), (SPREAD, 17)):
            self.setColumnWidth(part, letters * letter)
