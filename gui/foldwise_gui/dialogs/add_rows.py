"""Choose files or sheets, and put their rows together in order."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from foldwise_core.api.combining import Part, describe_stack, table_title
from foldwise_core.errors import UserError
from foldwise_core.wording import pluralise
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.dialogs.live_preview import LivePreviewDialog
from foldwise_gui.widgets.basic import ComboBox, button, label, row, set_accessible_name

_MOST_DIFFERENCES = 6


class AddRows(LivePreviewDialog):
    def __init__(
        self,
        parent: QWidget,
        parts: Sequence[Part],
        use: Callable[[list[Part]], None],
        caution: str = "",
    ) -> None:
        introduction = (
            "The rows go one under another in this order, so put the earliest first. The new "
            'column "source file" says where each row came from, and is not an input.'
        )
        super().__init__(parent, "Add rows", introduction, "Add the rows")
        self._parts, self._use, self._caution = list(parts), use, caution
        self.files = set_accessible_name(QListWidget(), "Files")
        self.differences = label()
        moves = (
            button("Move up", lambda: self._move(-1)),
            button("Move down", lambda: self._move(1)),
        )
        self.body.addWidget(self.files, 1)
        for widget in (row(QWidget(), *moves), self.outcome, self.differences):
            self.body.addWidget(widget)
        self.resize(620, 440)
        self._list(len(parts) - 1)

    def apply(self) -> None:
        self._use(self._parts)

    def _move(self, by: int) -> None:
        place = self.files.currentRow()
        if place >= 0 and 0 <= place + by < len(self._parts):
            self._parts.insert(place + by, self._parts.pop(place))
            self._list(place + by)

    def _list(self, current: int) -> None:
        parts = tuple(self._parts)
        self.files.clear()
        self.files.addItems(
            [
                f"{number}. {table_title(part.table)}: {pluralise(len(part.table), 'row')}"
                for number, part in enumerate(parts, 1)
            ]
        )
        self.files.setCurrentRow(current)
        self.preview(lambda: describe_stack(parts), self._show)

    def _show(self, lines: list[str] | None) -> None:
        size, *differences = lines or [""]
        if (more := len(differences) - _MOST_DIFFERENCES) > 0:
            differences[_MOST_DIFFERENCES:] = [f"{more:,} more will be listed under Checks."]
        self.outcome.setText(size)
        self.differences.setText("\n".join(filter(None, [*differences, self._caution])))


class ChooseSheets(FormDialog):
    def __init__(
        self, parent: QWidget, sheets: Sequence[str], use: Callable[[list[str]], None]
    ) -> None:
        super().__init__(parent, "Add rows from other sheets", "Tick the sheets to add.", "Next")
        self._use = use
        self.sheets = set_accessible_name(QListWidget(), "Sheets")
        for name in sheets:
            QListWidgetItem(name, self.sheets).setCheckState(Qt.CheckState.Checked)
        self.body.addWidget(self.sheets)

    def apply(self) -> None:
        items = map(self.sheets.item, range(self.sheets.count()))
        ticked = [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
        if not ticked:
            raise UserError("Tick at least one sheet.")
        self._use(ticked)


class ChooseOne(FormDialog):
    """Pick one file or sheet. The first is offered."""

    def __init__(
        self,
        parent: QWidget,
        question: str,
        what: str,
        choices: Mapping[Any, str],
        use: Callable[[Any], None],
    ) -> None:
        super().__init__(parent, f"Choose the {what.lower()}", question, "Next")
        self._use, self.choice = use, ComboBox(what)
        self.choice.offer(choices, next(iter(choices)))
        self.form.add(what, self.choice)

    def apply(self) -> None:
        self._use(self.choice.value)
