"""Which columns hold the raters' labels, and who is on trial."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction

from foldwise_core.api.raters import could_hold_labels, guess_long_layout
from foldwise_core.recipe import RaterColumns
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.column_list import ColumnList
from foldwise_gui.panels.setup.predict import add_order
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import Form, FormLine

_LONG_COLUMNS = {
    "item": ("Item", "The column that says which thing was rated."),
    "rater": ("Rater", "The column that says who rated it."),
    "label": ("Label", "The column that holds the label that they gave."),
}


def trial_form(actions: Actions) -> Form:
    session, form = actions.session, FormLine()

    def on_trial_choices() -> dict[str | None, str]:
        study = session.preflight.study if session.preflight else None
        raters = study.ratings.raters if study and study.ratings else ()
        return {None: "Nobody", **{name: name for name in raters}}

    form.add("", button("Choose the raters…", actions.options_wanted.emit))
    form.choice(
        "On trial",
        "A rater to judge against the others, such as an AI. Its vote is left out of the "
        "consensus.",
        on_trial_choices,
        lambda: name if (name := session.recipe.judging.on_trial) in on_trial_choices() else None,
        lambda name: session.set_scoring(on_trial=name),
    )
    return form


def raters_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    def layout() -> RaterColumns:
        return session.recipe.rating or RaterColumns()

    def choose_layout(is_long: bool) -> None:
        if is_long != layout().is_long:
            session.edit(rating=guess_long_layout(session.table) if is_long else RaterColumns())

    def choose_column(field: str, name: str) -> None:
        session.edit(rating=replace(layout(), **{field: name}))  # type: ignore[arg-type]

    form.choice(
        "Layout",
        "How the file holds the labels.",
        lambda: {False: "A column for each rater", True: "A row for each rating"},
        lambda: layout().is_long,
        choose_layout,
        shown_as="",
    )
    ticks = ColumnList(
        session,
        "Raters",
        lambda: layout().raters,
        could_hold_labels,
        lambda names: session.edit(rating=RaterColumns(raters=names)),
    )
    form.add(
        "", label("Tick each rater's column:", "muted", False), when=lambda: not layout().is_long
    )
    form.add(
        "", ticks, show=ticks.refresh, when=lambda: session.recipe.rating and not layout().is_long
    )
    for field, (title, explanation) in _LONG_COLUMNS.items():
        form.choice(
            title,
            explanation,
            lambda: {name: name for name in session.table.names},
            partial(lambda name: getattr(layout(), name), field),
            partial(choose_column, field),
            lambda: layout().is_long,
        ).setPlaceholderText("Choose a column")
    add_order(form, session, actions)
    return form
