"""A form whose outcome is worked out in the background and shown while it is filled in."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QWidget

from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.task_queue import TaskQueue
from foldwise_gui.widgets.basic import label
from foldwise_gui.widgets.table_view import TableView

T = TypeVar("T")

_MOST_COLUMNS = 40


class LivePreviewDialog(FormDialog):
    """It can be confirmed only once the preview of what the form says now is on display."""

    def __init__(self, parent: QWidget, title: str, introduction: str, confirm: str) -> None:
        super().__init__(parent, title, introduction, confirm)
        self.outcome = label(role="heading")
        self._queue = TaskQueue(self)
        self._latest: object = None
        self.finished.connect(self._queue.close)

    @property
    def busy(self) -> bool:
        return self._queue.busy

    def preview(self, work: Callable[[], T], show: Callable[[T | None], None]) -> None:
        """`show` gets None if the work is refused, and the reason is displayed."""
        self._latest = work
        self.confirm.setEnabled(False)

        def done(found: T) -> None:
            if self._latest is work:
                self.complain("")
                self.confirm.setEnabled(True)
                show(found)

        def refused(text: str) -> None:
            if self._latest is work:
                self.complain(text)
                self.outcome.clear()
                show(None)

        self._queue.submit(lambda job: work(), done, refused, replaceable=True)


class PreviewGrid(TableView):
    def __init__(self) -> None:
        super().__init__("The first rows")
        self.cells = QStandardItemModel(self)
        self.setModel(self.cells)
        self.setEditTriggers(TableView.EditTrigger.NoEditTriggers)
        self.horizontalHeader().setMaximumSectionSize(320)
        self.horizontalHeader().setMinimumSectionSize(110)

    def show_columns(self, columns: Mapping[str, Sequence[str]]) -> None:
        names = list(columns)[:_MOST_COLUMNS]
        self.cells.clear()
        for name in names:
            self.cells.appendColumn([QStandardItem(text) for text in columns[name]])
        self.cells.setHorizontalHeaderLabels(names)
        self.resizeColumnsToContents()
