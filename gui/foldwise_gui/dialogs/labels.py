"""Choose the columns that hold several labels for each row."""

from __future__ import annotations

from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from foldwise_core.api.editing import is_yes_no, with_targets
from foldwise_core.errors import UserError
from foldwise_core.tasks import Task
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import set_accessible_name


class ChooseLabels(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = (
            "Select a yes/no column for each label, or one column that lists each row's tags, "
            'such as "red; round". Click to select or unselect, or drag over several.'
        )
        super().__init__(parent, "Predict several labels", introduction)
        self._session = session
        self.columns = set_accessible_name(QListWidget(), "Label columns")
        self.columns.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        for column in session.table.columns:
            if column.kind in ("category", "text") or is_yes_no(column):
                item = QListWidgetItem(column.name, self.columns)
                item.setSelected(column.name in session.recipe.targets)
        self.body.addWidget(self.columns)

    def apply(self) -> None:
        items = sorted(self.columns.selectedItems(), key=self.columns.row)
        if not items:
            raise UserError("Select at least one column.")
        session, names = self._session, [item.text() for item in items]
        session.use_recipe(with_targets(session.recipe, session.table, names, Task.MULTILABEL))
