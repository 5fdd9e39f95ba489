"""Small reshaping: a yes/no target, merged or renamed classes, and a condition on rows."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from foldwise_core.api.deriving import count_meeting, offered_values
from foldwise_core.api.editing import MOST_CLASSES, OPERATORS, try_step
from foldwise_core.api.viewing import count_values
from foldwise_core.errors import UserError
from foldwise_core.recipe import Keep, Rename, Step, YesNo
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.state.task_queue import TaskQueue
from foldwise_gui.widgets.basic import ComboBox, label, set_accessible_name


class _StepDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, introduction: str) -> None:
        super().__init__(parent, title, introduction, "Apply")
        self._session, self._table = session, session.table
        names = self._table.names
        self.column = ComboBox("Column")
        first = next((name for name in session.recipe.targets if name in names), names[0])
        self.column.offer({name: name for name in names}, first)
        self.form.add("Column", self.column)

    def step(self) -> Step:
        raise NotImplementedError

    def apply(self) -> None:
        self._session.use_recipe(try_step(self._session.recipe, self._table, self.step()))


class _Condition(_StepDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, introduction: str) -> None:
        super().__init__(parent, session, title, introduction)
        self.operator = ComboBox("Comparison")
        self.value = set_accessible_name(
            QLineEdit(placeholderText="choose or type a value"), "Value"
        )
        self.values = ComboBox("Values")
        self.values.setLineEdit(self.value)
        self.value.setStyleSheet("border: none; padding: 0")  # the list draws the frame
        self.values.setInsertPolicy(ComboBox.InsertPolicy.NoInsert)
        # Completing would turn a typed 1 into the 10 on offer.
        self.values.setCompleter(None)  # type: ignore[arg-type]
        self.outcome = label(role="heading")
        self._queue = TaskQueue(self)
        self.finished.connect(self._queue.close)
        self.form.add("Comparison", self.operator)
        self.form.add("Value", self.values)
        self.body.addWidget(self.outcome)
        self.column.currentIndexChanged.connect(self._suggest)
        self.operator.currentIndexChanged.connect(self._count)
        self.value.textChanged.connect(self._count)
        self._suggest()

    @property
    def busy(self) -> bool:
        return self._queue.busy

    def step(self) -> Keep | YesNo:
        raise NotImplementedError

    def _suggest(self) -> None:
        ordered = self._table[self.column.value].kind in ("number", "date")
        self.operator.offer(
            {key: words for key, (words, _) in OPERATORS.items()}, ">" if ordered else "="
        )
        self.values.offer({})
        self.value.clear()
        self._count()
        column = self._table[self.column.value]
        self._queue.submit(lambda job: offered_values(column), partial(self._offer, column.name))

    def _offer(self, column: str, values: list[str]) -> None:
        if column == self.column.value:
            typed = self.value.text()
            self.values.offer({value: value for value in values})
            self.value.setText(typed)

    def _count(self) -> None:
        if self.operator.value is None:
            return
        setup, step = self._session.setup, self.step()
        if not step.value.strip() and step.operator not in ("=", "!="):
            self._show_count(step, "")
            return
        show = partial(self._show_count, step)
        self._queue.submit(lambda job: count_meeting(setup, step), show, show, replaceable=True)

    def _show_count(self, step: Step, text: str) -> None:
        if self.operator.value is not None and step == self.step():
            self.complain("")
            blank = (
                "With no value, it looks for blank cells: "
                if text and not self.value.text()
                else ""
            )
            self.outcome.setText(blank + text)


class KeepRows(_Condition):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = "Use only the rows that meet a condition. Your file is not changed."
        super().__init__(parent, session, "Keep only some rows", introduction)

    def step(self) -> Keep:
        return Keep(self.column.value, self.operator.value, self.value.text())


class MakeYesNo(_Condition):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = (
            'The new target is "yes" where the condition holds and "no" where it does not. Blank '
            "cells stay blank, unless you leave the value empty to look for them. The column that "
            "it is made from is left out, because it would give the answer away."
        )
        super().__init__(parent, session, "Make a yes/no target", introduction)

    def step(self) -> YesNo:
        column, value = self.column.value, self.value.text().strip()
        name = f"{column} {self.operator.currentText()} {value or 'blank'}"
        return YesNo(column, self.operator.value, value, name)


class RenameClasses(_StepDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = (
            "Type a new name beside a value. Values with the same name become one class, and an "
            "empty name makes the value missing."
        )
        super().__init__(parent, session, "Merge or rename classes", introduction)
        self.names = set_accessible_name(QTableWidget(0, 3), "New names")
        self.names.setHorizontalHeaderLabels(["Value", "Rows", "New name"])
        self.names.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.names.verticalHeader().hide()
        self.names.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.body.addWidget(self.names)
        self._values: list[str] = []
        self.column.currentIndexChanged.connect(self._list)
        self._list()

    def step(self) -> Step:
        self.names.setCurrentCell(-1, -1)  # takes in what is still being typed
        typed = (
            self.names.model().index(row, 2).data().strip() for row in range(len(self._values))
        )
        names = {
            old: new or None for old, new in zip(self._values, typed, strict=True) if new != old
        }
        if not names:
            raise UserError("No name was changed.")
        return Rename(self.column.value, names)

    def _list(self) -> None:
        column = self._table[self.column.value]
        too_many = column.values.nunique() > MOST_CLASSES
        self.complain(
            f"This column has over {MOST_CLASSES:,} different values." if too_many else ""
        )
        counts = {} if too_many else count_values(column)
        self._values = list(counts)
        self.names.setRowCount(len(self._values))
        for row, value in enumerate(self._values):
            for place, text in enumerate((value, f"{counts[value]:,}", value)):
                item = QTableWidgetItem(text)
                if place < 2:
                    item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.names.setItem(row, place, item)
