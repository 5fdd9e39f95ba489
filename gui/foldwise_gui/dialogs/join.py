"""Say how a file of predictions lines up with the file of outcomes."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from foldwise_core.api.records import Table
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.widgets.basic import ComboBox


class JoinFiles(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        outcomes: Table,
        predictions: Table,
        join: Callable[[str | None, str], None],
    ) -> None:
        introduction = (
            f"Match the rows of {predictions.name} to those of {outcomes.name}. "
            "IDs that have no match, or that repeat, are listed under Checks."
        )
        super().__init__(parent, "Join two files", introduction, "Join")
        self._join = join
        shared = [name for name in outcomes.names if name in predictions]
        ids = [column.name for column in outcomes.columns if column.kind == "id"]
        by_row = len(shared) == len(outcomes.names) > 1 and not ids
        guess = (
            None
            if by_row
            else (*(n for n in ids if n in shared), *ids, *shared, outcomes.names[0])[0]
        )
        self.first, self.second = ComboBox("ID of the outcomes"), ComboBox("ID of the predictions")
        row_for_row: dict[str | None, str] = {None: "None: scores for several labels, row for row"}
        self.first.offer(row_for_row | {name: name for name in outcomes.names}, guess)
        self.second.offer(
            {name: name for name in predictions.names},
            guess if guess in shared else predictions.names[0],
        )
        self.first.currentIndexChanged.connect(self.form.refresh)
        self.form.add("ID of the outcomes", self.first)
        self.form.add("ID of the predictions", self.second, when=lambda: self.first.value)

    def apply(self) -> None:
        self._join(self.first.value, self.second.value)
