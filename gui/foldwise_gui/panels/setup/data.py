"""The file, what is left out of it, and the steps that reshape it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QVBoxLayout, QWidget

from foldwise_core.api.combining import without_file_step
from foldwise_core.api.editing import describe_step, without_step
from foldwise_core.recipe import Append, Derive, Join, Step
from foldwise_core.wording import join_words, pluralise, quote
from foldwise_gui.actions.actions import Actions
from foldwise_gui.actions.load_jobs import change_setup
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import clear, command_button, label, row, small_button
from foldwise_gui.widgets.form import Form
from foldwise_gui.widgets.text import tooltip


def data_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form, steps = actions.session, Form(), QWidget()
    lines = QVBoxLayout(steps)
    lines.setContentsMargins(0, 0, 0, 0)

    def remove(place: int) -> None:
        setup, step = session.setup, session.recipe.steps[place]
        if not isinstance(step, Append | Join):
            session.use_recipe(without_step(setup.recipe, session.table, place))
        elif session.activity is None:
            change_setup(session, "Removing the step", lambda job: without_file_step(setup, step))
        else:
            session.refused.emit("Wait for the present job, or press Stop. Then remove the step.")

    def show_steps() -> None:
        clear(lines)
        for place, step in enumerate(session.recipe.steps):
            undo = small_button("×", "Remove this step", partial(remove, place))
            text = label(_in_brief(step), "muted")
            text.setToolTip(tooltip(describe_step(step)))
            lines.addWidget(row(text, undo))

    form.add("", steps, show=show_steps, when=lambda: session.recipe.steps)
    reshape = QPushButton("Reshape")
    reshape.setMenu(QMenu(reshape))
    reshape.menu().setToolTipsVisible(True)
    for keys in (("add_rows", "add_sheets", "add_columns"), ("derive", "yes_no", "rename", "keep")):
        reshape.menu().addSeparator()
        reshape.menu().addActions([commands[key] for key in keys])
    form.add("", row(command_button("Import options…", commands["import"]), reshape))
    return form


def _in_brief(step: Step) -> str:
    if isinstance(step, Append):
        return f"Rows of {join_words(step.files, 2)}"
    if isinstance(step, Join):
        summary = f": {join_words(step.summaries)}" if step.summaries else ""
        return f"Columns of {step.file}{summary}"
    return f"New column {quote(step.name)}" if isinstance(step, Derive) else describe_step(step)


def describe_data(session: Session) -> str:
    table, study = session.setup.data.table, session.preflight and session.preflight.study
    parts = [f"{pluralise(len(table), 'row')}, {pluralise(len(session.table.columns), 'column')}"]
    if session.recipe.steps:
        parts[0] += f", after {pluralise(len(session.recipe.steps), 'step')}"
    if study:
        names = study.table.names if study.recipe.trains else ()
        left_out = [quote(name, 24) for name in names if study.role(name) == "ignored"]
        if study.left_out:
            left_out.insert(0, pluralise(sum(study.left_out.values()), "row"))
        if left_out:
            parts.append(f"Left out: {join_words(left_out, 3)}")
    return ". ".join(parts)
