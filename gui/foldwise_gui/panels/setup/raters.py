"""Which columns hold the raters' labels, and who is on trial."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from foldwise_core.api.raters import could_hold_labels, guess_long_layout
from foldwise_core.api.records import Column
from foldwise_core.recipe import RaterColumns
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.predict import add_order
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label, set_accessible_name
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
    ticks = RaterList(session)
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


class RaterList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        set_accessible_name(self, "Raters")
        self._session = session
        self._listed: tuple[Column, ...] = ()
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSpacing(2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.itemChanged.connect(self._ticked)

    def refresh(self) -> None:
        chosen = (self._session.recipe.rating or RaterColumns()).raters
        with QSignalBlocker(self):
            if (columns := self._session.table.columns) != self._listed:
                self._listed = columns
                self.clear()
                self.addItems([c.name for c in columns if c.name in chosen or could_hold_labels(c)])
            for item in self._items():
                ticked = item.text() in chosen
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.setFixedHeight(min(max(self.count(), 2), 10) * (self.sizeHintForRow(0) + 4) + 6)

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(place) for place in range(self.count())]

    def _ticked(self) -> None:
        ticked = (i.text() for i in self._items() if i.checkState() == Qt.CheckState.Checked)
        self._session.edit(rating=RaterColumns(raters=tuple(ticked)))
