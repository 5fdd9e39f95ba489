"""How many groups to find, and any known grouping to compare them with."""

from __future__ import annotations

from foldwise_core.api.editing import with_targets
from foldwise_core.tasks import Task
from foldwise_gui.actions.actions import Actions
from foldwise_gui.widgets.form import Form, FormLine, NumberBox


def groups_form(actions: Actions) -> Form:
    session, form = actions.session, FormLine()

    def known_groupings() -> dict[str | None, str]:
        usable = (c.name for c in session.table.columns if c.kind in ("category", "number"))
        return {None: "nothing", **{name: name for name in usable}}

    def compare_with(name: str | None) -> None:
        targets = () if name is None else (name,)
        session.use_recipe(with_targets(session.recipe, session.table, targets, Task.CLUSTERING))

    form.number(
        NumberBox("How many", 1, 1000),
        "Automatic takes the number that separates the rows best, or that of the known groups.",
        lambda: session.recipe.clusters or 1,
        lambda count: session.edit(clusters=count if count > 1 else None),
    ).setSpecialValueText("Automatic")
    form.choice(
        "Compare with",
        "A grouping that you know already. It judges the groups, and has no part in finding them.",
        known_groupings,
        lambda: next(iter(session.recipe.targets), None),
        compare_with,
    )
    return form
