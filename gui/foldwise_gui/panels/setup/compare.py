"""Which columns hold the systems, the items and their results."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from PySide6.QtGui import QAction

from foldwise_core.api.systems import changed_layout, item_columns, result_values
from foldwise_core.recipe import GroupBy, SystemColumns
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.column_list import ColumnList
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import Form, FormLine


def _layout(session: Session) -> SystemColumns:
    return session.recipe.systems or SystemColumns()


def _change(session: Session, **changes: Any) -> None:
    session.edit(systems=changed_layout(session.table, _layout(session), **changes))


def _columns(session: Session, none: str = "") -> dict[str | None, str]:
    return {**({None: none} if none else {}), **{name: name for name in session.table.names}}


def systems_form(actions: Actions) -> Form:
    session, form = actions.session, FormLine()
    form.choice(
        "Systems",
        "The column that says which system each row's result is from.",
        lambda: _columns(session, "A column each"),
        lambda: _layout(session).system,
        lambda name: _change(session, system=name),
        shown_as="in",
    )
    form.choice(
        "Result",
        "The column that holds a pass or a fail, a mark, or the system's answer.",
        lambda: _columns(session),
        lambda: next(iter(_layout(session).results), None),
        lambda name: _change(session, results=(name,)),
        lambda: _layout(session).system,
        shown_as="by",
    ).setPlaceholderText("Choose a column")
    choose = button("Choose the columns…", actions.options_wanted.emit)
    form.add("", choose, when=lambda: not _layout(session).system)
    return form


def systems_options(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    def layout() -> SystemColumns:
        return _layout(session)

    def of_items(none: str, chosen: str | None) -> dict[str | None, str]:
        study = session.preflight.study if session.preflight else None
        names = [c.name for c in item_columns(study)] if study and study.systems else []
        return {None: none, **{name: name for name in filter(None, [*names, chosen])}}

    def category() -> str | None:
        return next((by.column for by in session.recipe.judging.by), None)

    ticks = ColumnList(
        session,
        "Systems' columns",
        lambda: layout().results,
        lambda c: c.kind != "empty",
        lambda names: _change(session, results=names),
    )
    form.add(
        "", label("Tick each system's column:", "muted", False), when=lambda: not layout().system
    )
    form.add("", ticks, show=ticks.refresh, when=lambda: not layout().system)
    form.choice(
        "Item",
        "The column that says what was asked. Rows of one item and system are averaged.",
        lambda: _columns(session, "" if layout().system else "Each row is one"),
        lambda: layout().item,
        lambda name: _change(session, item=name),
    ).setPlaceholderText("Choose a column")
    form.choice(
        "Expected answer",
        "If the results are answers: the column that they must equal to pass.",
        lambda: _columns(session, "None"),
        lambda: layout().expected,
        lambda name: _change(session, expected=name, passing=None),
    )
    form.choice(
        "A pass is",
        "If the results are words: the one that is a pass. All the others then fail.",
        lambda: {None: "Guessed", **{v: v for v in result_values(session.table, layout())}},
        lambda: layout().passing,
        lambda value: _change(session, passing=value),
        lambda: result_values(session.table, layout()),
    )
    form.tick(
        "Lower is better",
        "Tick it for errors and the like.",
        lambda: layout().lower_is_better,
        lambda ticked: _change(session, lower_is_better=ticked),
    )
    form.choice(
        "Category",
        "The column to break the results down by, in the answers and the report.",
        lambda: of_items("Guessed", category()),
        category,
        lambda name: session.set_scoring(by=(GroupBy(name),) if name else ()),
    )
    form.choice(
        "Sets",
        "Items that go together, such as the questions on one passage, are less evidence.",
        lambda: of_items("Guessed", session.recipe.group),
        lambda: session.recipe.group,
        lambda name: session.edit(group=name),
    )
    form.choice(
        "Cost or time",
        "A column to set the results against.",
        lambda: {
            None: "None",
            **{c.name: c.name for c in session.table.columns if c.kind == "number"},
        },
        lambda: next(iter(layout().costs), None),
        lambda name: _change(
            session, costs=tuple(dict.fromkeys((name, *layout().costs))) if name else ()
        ),
        lambda: layout().system,
    )
    return form
