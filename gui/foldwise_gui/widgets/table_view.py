"""A table view that copies as a spreadsheet would, and cells that offer a list."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from foldwise_core.api.exporting import to_clipboard_text
from foldwise_gui.widgets.basic import ComboBox

Index = QModelIndex | QPersistentModelIndex

_MOST_COPIED = 200_000  # cells; more would hold up the window


class TableView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setResizeContentsPrecision(20)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        model, blocks = self.model(), self.selectionModel().selection()
        if blocks.isEmpty():
            return
        block = blocks.last()
        columns = range(block.left(), block.right() + 1)
        rows = range(block.top(), block.bottom() + 1)[: _MOST_COPIED // len(columns)]
        cells = [[model.index(row, column).data() or "" for column in columns] for row in rows]
        names = [model.headerData(column, Qt.Orientation.Horizontal) for column in columns]
        QApplication.clipboard().setText(to_clipboard_text(pd.DataFrame(cells, columns=names)))


class ChoiceCells(QStyledItemDelegate):
    """One click opens a cell's list. A cell for which there is none is edited as usual."""

    def __init__(
        self, grid: TableView, choices: Callable[[Index], Mapping[Any, str] | None]
    ) -> None:
        super().__init__(grid)
        self._choices = choices
        grid.setItemDelegate(self)
        grid.setEditTriggers(
            TableView.EditTrigger.EditKeyPressed | TableView.EditTrigger.AnyKeyPressed
        )
        grid.clicked.connect(
            lambda index: index.flags() & Qt.ItemFlag.ItemIsEditable and grid.edit(index)
        )

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        choices = self._choices(index)
        if choices is None:
            return super().createEditor(parent, option, index)
        box = ComboBox(index.model().headerData(index.column(), Qt.Orientation.Horizontal))
        box.setParent(parent)
        box.offer(choices, index.data(Qt.ItemDataRole.EditRole))
        box.activated.connect(partial(self._chosen, box))
        QTimer.singleShot(0, box, box.showPopup)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not isinstance(editor, ComboBox):  # a list is filled once, so no update moves its choice
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if not isinstance(editor, ComboBox):
            super().setModelData(editor, model, index)
        elif editor.value is not None:
            model.setData(index, editor.value)

    def _chosen(self, box: ComboBox, *_: object) -> None:
        self.commitData.emit(box)
        self.closeEditor.emit(box)
