"""New rows as a ranked table, to sort, filter and save."""

from __future__ import annotations

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QStackedLayout, QVBoxLayout, QWidget

from foldwise_core.api.ranked_list import copied_text, filter_rows
from foldwise_core.errors import UserError
from foldwise_core.figure import Figure
from foldwise_core.tasks import CLASSES
from foldwise_core.wording import pluralise
from foldwise_gui.actions.predict_actions import PredictActions
from foldwise_gui.charts.table import FrameView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, button, command_button, label, link
from foldwise_gui.widgets.text import tooltip

_TIPS = {
    "rank": "1 is the row likeliest to be of the class that you look for.",
    "row": "The row's place in the file, from 1.",
    "left out": "Why a row has no answer: the model did not learn from rows like it.",
    "action": "A random few of the picks can be kept off the list and left alone. A recheck then "
    "measures how often acting works.",
    "low": "The low end of the range that should hold 9 actual values in 10.",
    "high": "The high end of the range that should hold 9 actual values in 10.",
    "decided by": "The model decides the rows that it is sure of. The rest need a person.",
    "reason 1": "What moves the model's prediction most. It need not be a cause.",
    "reason 2": "What else moves it, with preference for what others of a like score lack.",
}


class NewRowsPanel(QWidget):
    def __init__(
        self,
        session: Session,
        actions: PredictActions,
        results_model: ResultsModel,
        predict: QAction,
    ) -> None:
        super().__init__()
        self._actions, self._new_rows, self._results_model = (
            actions,
            actions.new_rows,
            results_model,
        )
        self._session, self._stack = session, QStackedLayout(self)
        self._stack.addWidget(self._invitation(predict))
        self._stack.addWidget(self._list(predict))
        self._new_rows.changed.connect(self._refresh)
        self._refresh()

    def _invitation(self, predict: QAction) -> QWidget:
        page, buttons = QWidget(), QHBoxLayout()
        self._why_empty = label(role="muted")
        self._why_empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._again = button("Predict them again", self._actions.again)
        predict.enabledChanged.connect(self._again.setEnabled)
        buttons.addStretch()
        buttons.addWidget(self._again)
        buttons.addWidget(command_button("Predict new rows…", predict))
        buttons.addStretch()
        column = QVBoxLayout(page)
        column.addStretch()
        column.addWidget(self._why_empty)
        column.addLayout(buttons)
        column.addStretch()
        return page

    def _list(self, predict: QAction) -> QWidget:
        self.summary, self.count = label(), label(role="muted", wrap=False)
        self.subset = ComboBox("Rows to show", lambda _: self._filter())
        self.column = ComboBox("Column to filter by", lambda _: self._filter())
        for box in (self.subset, self.column):
            box.setMinimumContentsLength(14)
        self.text = QLineEdit(placeholderText="Filter", clearButtonEnabled=True)
        self.text.setAccessibleName("Filter")
        self.text.setToolTip(tooltip("Words to find, or for a column of numbers a test like > 50."))
        self.text.textChanged.connect(self._filter)
        self.table = FrameView()
        self.table.setAccessibleName("New rows")
        self._first_warning, self.warnings = (
            label(role="warning"),
            link("", self._actions.show_findings),
        )
        save = button("Save the list…", self._save, "Save the rows shown, as Excel or CSV.")
        top, doubts, tools = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        self.hold_back = ComboBox(
            "Keep off the list", lambda share: self._session.set_scoring(hold_back=share)
        )
        self.hold_back.setMinimumContentsLength(20)
        self.hold_back.setToolTip(tooltip(_TIPS["action"]))
        top.addWidget(self.summary, 1)
        top.addWidget(self.hold_back)
        doubts.addWidget(self._first_warning, 1)
        doubts.addWidget(self.warnings)
        for widget in (self.subset, self.column, self.text, self.count):
            tools.addWidget(widget)
        tools.addStretch()
        tools.addWidget(
            button(
                "What if…",
                self._what_if,
                "See all of the selected row's reasons, and change its values.",
            )
        )
        tools.addWidget(command_button("Another file…", predict))
        tools.addWidget(save)
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for line in (top, doubts, tools):
            line.setContentsMargins(8, 2, 4, 2)
            line.setSpacing(6)
            column.addLayout(line)
        column.addWidget(self.table, 1)
        return page

    def _refresh(self) -> None:
        ranked, table = self._new_rows.ranked, self._new_rows.table
        self._stack.setCurrentIndex(int(ranked is not None))
        self._again.setVisible(table is not None)
        self._why_empty.setText(
            "Open a file of rows whose outcome is not known yet, to list what the model says of "
            "each."
            if table is None
            else f"The model, its class or a label has changed since {table.name} was predicted."
        )
        if ranked is None or table is None:
            self.text.clear()
            return
        self.summary.setText(f"{table.name}: {ranked.summary}")
        self.warnings.setText(f"{pluralise(len(ranked.findings), 'thing')} to check")
        self._first_warning.setText(
            ranked.findings[0].seen_with_examples if ranked.findings else ""
        )
        for widget in (self._first_warning, self.warnings):
            widget.setVisible(bool(ranked.findings))
        share = self._session.recipe.judging.hold_back
        shares = {each: f"Keep a random {each:.0%} off" for each in sorted({0.1, 0.2, share})}
        self.hold_back.offer({0.0: ""} | shares | {0.0: "Keep none off the list"}, share)
        self.hold_back.setVisible(bool(ranked.subsets) and self._session.recipe.task in CLASSES)
        self.subset.setVisible(bool(ranked.subsets))
        for box, first, names in (
            (self.subset, "All", ranked.subsets),
            (self.column, "Any column", ranked.values.columns),
        ):
            choices = {None: first} | {name: name for name in names}
            box.offer(choices, box.value if box.value in choices else None)
        self._filter()

    def _filter(self) -> None:
        if (ranked := self._new_rows.ranked) is not None:
            wanted = (ranked, self.subset.value, self.column.value, self.text.text())
            self._results_model.queue.submit(
                lambda job: filter_rows(*wanted),
                partial(self._show, len(ranked.values)),
                self.count.setText,
                replaceable=True,
            )

    def _show(self, rows: int, frame: pd.DataFrame) -> None:
        self.table.show_figure(Figure("new_rows", "table", "New rows", frame, tips=_TIPS))
        self.count.setText("" if len(frame) == rows else f"{len(frame):,} of {rows:,} shown")

    def _what_if(self) -> None:
        cells = self.table.cells
        if len(cells.order):
            shown = cells.order[max(self.table.currentIndex().row(), 0)]
            self._actions.what_if(int(cells.frame.index[shown]))

    def _save(self) -> None:
        cells = self.table.cells
        self._actions.save(cells.frame.index.to_numpy()[cells.order])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        try:
            QGuiApplication.clipboard().setText(copied_text(self.table.chosen()))
        except UserError as error:
            self.count.setText(str(error))
