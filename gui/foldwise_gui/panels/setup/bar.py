"""The set-up: the job, its columns, how it will be tested, and Run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QMenu, QPushButton, QVBoxLayout

from foldwise_core.api.catalogue import JOBS, job_of
from foldwise_core.api.design import overrulings
from foldwise_core.api.editing import reinstatements
from foldwise_core.api.records import Table
from foldwise_core.api.terms import guess_row_name
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.data import describe_data
from foldwise_gui.widgets.basic import (
    button,
    command_button,
    escape_mnemonic,
    follow_in_tab_order,
    label,
    set_accessible_name,
)
from foldwise_gui.widgets.form import Form, FormLine
from foldwise_gui.widgets.text import tooltip


class SetupBar(QFrame):
    """`forms` makes, for each job's key, the fields that follow its name."""

    testing_wanted = Signal()

    def __init__(
        self, actions: Actions, run: QAction, forms: Mapping[str, Callable[[Actions], Form]]
    ) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.setAccessibleName("Set-up")
        self._actions, self._session, self._makers = actions, actions.session, forms
        self._forms: dict[str, Form] = {}
        self._guessed: tuple[Table | None, str] = None, ""
        self._file, self._facts = label(role="heading", wrap=False), label(role="muted")
        self._file.setMaximumWidth(60 * self.fontMetrics().averageCharWidth())
        self._job = FormLine()
        self._job.choice(
            "Job",
            "What you came to do. It is guessed from the file.",
            lambda: {job: job.title for job in JOBS},
            lambda: job_of(self._session.recipe),
            actions.imports.choose_job,
            shown_as="I want to",
        )
        self._row_label = label("Each row is a", wrap=False)
        self.row_name = set_accessible_name(QLineEdit(maxLength=40), "Each row is a")
        self.row_name.setPlaceholderText("such as customer")
        self.row_name.setToolTip(tooltip("The answers and the reports use this word."))
        self.row_name.setFixedWidth(23 * self.fontMetrics().averageCharWidth())
        self.row_name.editingFinished.connect(self._name_rows)
        self.sentence = label()
        self.change = QPushButton("Change")
        self.change.setToolTip(tooltip("Overrule what Foldwise has decided about the test."))
        self.change.setMenu(QMenu(self.change))
        self.change.menu().aboutToShow.connect(self._list_changes)
        self.more = button("More options", lambda: None, "The data, the models and the test.")
        self.more.setCheckable(True)
        self.run = command_button("Run", run)
        self.run.setProperty("primary", True)

        top, self._middle, foot = QHBoxLayout(), QHBoxLayout(), QHBoxLayout()
        top.addWidget(self._file)
        top.addWidget(self._facts, 1)
        self._middle.addWidget(self._job)
        self._middle.addStretch()
        self._middle.addWidget(self._row_label)
        self._middle.addWidget(self.row_name)
        foot.addWidget(self.sentence, 1)
        for widget in (self.change, self.more, self.run):
            foot.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 6, 10, 6)
        column.setSpacing(5)
        for line in (top, self._middle, foot):
            line.setSpacing(8)
            column.addLayout(line)
        self._session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        if session.project is None:
            return
        self._file.setText(session.setup.data.table.name)
        self._facts.setText(describe_data(session))
        self._job.refresh()
        self._show_form(job_of(session.recipe).key)
        if not self.row_name.isModified():
            self.row_name.setText(self._row_name())
        preflight = session.preflight
        checked = preflight is not None and preflight.covers(session.setup)
        self.sentence.setText(preflight.plan.sentence if preflight and checked else "Checking…")
        self.change.setVisible(bool(self._changes()))

    def _changes(self) -> dict[str, Callable[[], object]]:
        session = self._session
        study = session.preflight.study if session.preflight else None
        if session.preflight and session.preflight.plan.study:
            study = session.preflight.plan.study
        fixes = (*(overrulings(study) if study else ()), *reinstatements(session.recipe))
        changes: dict[str, Callable[[], object]] = {
            fix.label: partial(self._actions.apply_fix, fix) for fix in fixes
        }
        if session.recipe.trains and session.recipe.task.has_folds:
            changes["Choose how to test…"] = self.testing_wanted.emit
        return changes

    def _list_changes(self) -> None:
        menu = self.change.menu()
        menu.clear()
        for text, act in self._changes().items():
            menu.addAction(escape_mnemonic(text), act)

    def _show_form(self, job: str) -> None:
        if job not in self._forms:
            form = self._forms[job] = self._makers[job](self._actions)
            self._middle.insertWidget(1, form)
            follow_in_tab_order(self._job, form)
        for key, form in self._forms.items():
            form.setVisible(key == job)
        self._forms[job].refresh()
        for widget in (self._row_label, self.row_name):
            widget.setVisible(job != "forecast")  # which speaks of periods, not of rows

    def _row_name(self) -> str:
        table, given = self._session.setup.data.table, self._session.recipe.judging.row_name
        if table is not self._guessed[0]:
            self._guessed = table, guess_row_name(table)
        return self._guessed[1] if given is None else given

    def _name_rows(self) -> None:
        if self.row_name.isModified():
            self.row_name.setModified(False)
            self._session.set_scoring(row_name=self.row_name.text().strip())
