"""See a file's first rows, and change how it is read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QWidget

from foldwise_core.api.loading import ENCODINGS, SEPARATORS, Preview, preview_file
from foldwise_core.api.records import ImportOptions
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.task_queue import TaskQueue
from foldwise_gui.widgets.form import NumberBox
from foldwise_gui.widgets.table_view import TableView

_MOST_COLUMNS = 60


class ImportPreview(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        options: ImportOptions,
        use: Callable[[ImportOptions], None],
    ) -> None:
        introduction = f"The first rows of {path.name}. The header is in bold."
        super().__init__(parent, "Import options", introduction, "Read it this way")
        self._path, self._use, self._chosen = path, use, options
        self._preview = Preview([], options)
        self._queue = TaskQueue(self)
        self.finished.connect(self._queue.close)
        self._choice("Sheet", "sheet", lambda: {name: name for name in self._preview.sheets})
        self.header_row = self.form.number(
            NumberBox("Header row", 0, 10_000),
            "The first row that holds column names. The rows above it are skipped.",
            lambda: self._value("header_row") or 0,
            lambda row: self._change(header_row=row),
            lambda: self._value("header_row") is not None,
        )
        self.header_row.setSpecialValueText("No header")
        self.header_rows = self.form.number(
            NumberBox("Rows in the header", 1, 20),
            "More than 1 if the names go on in the next rows, as in a survey export.",
            lambda: self._value("header_rows") or 1,
            lambda count: self._change(header_row=self._value("header_row"), header_rows=count),
            lambda: self._value("header_row"),
        )
        self._choice("Separator", "separator", lambda: SEPARATORS)
        self._choice("Decimal mark", "decimal", lambda: {".": "Point: 1.5", ",": "Comma: 1,5"})
        self._choice(
            "Dates", "day_first", lambda: {True: "Day first: 31/12", False: "Month first: 12/31"}
        )
        self._choice("Encoding", "encoding", lambda: ENCODINGS)
        self.keep_totals = self.form.tick(
            "Keep rows of totals and averages as data",
            "Foldwise leaves out a row that sums up other rows, since it is not a case.",
            lambda: self._chosen.keep_totals,
            lambda keep: self._change(keep_totals=keep),
            lambda: self._value("header_row") is not None,
        )
        self.cells, self._grid = QStandardItemModel(self), TableView("The file's first rows")
        self._grid.setModel(self.cells)
        self._grid.horizontalHeader().setMaximumSectionSize(220)
        self._grid.setEditTriggers(TableView.EditTrigger.NoEditTriggers)
        self.body.addWidget(self._grid)
        self.resize(820, 560)
        self._change()

    def apply(self) -> None:
        self._use(self._chosen)

    def _value(self, field: str) -> Any:
        chosen = getattr(self._chosen, field)
        return getattr(self._preview.options, field) if chosen is None else chosen

    def _choice(self, title: str, field: str, known: Callable[[], Mapping[Any, str]]) -> None:
        def choices() -> dict[Any, str]:
            value = self._value(field)
            return {value: "As each column suggests" if value is None else str(value), **known()}

        always = field in ("decimal", "day_first")
        self.form.choice(
            title,
            "",
            choices,
            lambda: self._value(field),
            lambda value: self._change(**{field: value}),
            lambda: always or self._value(field) is not None,
        )

    def _change(self, **changes: Any) -> None:
        if "sheet" in changes:  # each sheet has its own layout
            changes |= {"header_row": None, "header_rows": None}
        options = self._chosen = replace(self._chosen, **changes)
        self._queue.submit(
            lambda job: preview_file(self._path, options), self._show, self.complain, True
        )

    def _show(self, found: Preview) -> None:
        self._preview = found
        self.complain("")
        self.cells.clear()
        first = found.options.header_row or 0
        header = range(first, first + (found.options.header_rows or 1)) if first else ()
        for number, cells in enumerate(found.cells, 1):
            items = [QStandardItem(text) for text in cells[:_MOST_COLUMNS]]
            if number in header:
                bold = self.font()
                bold.setBold(True)
                for item in items:
                    item.setFont(bold)
            self.cells.appendRow(items)
        self._grid.resizeColumnsToContents()
        self.form.refresh()
