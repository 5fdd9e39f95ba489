"""What each row stands for: a sampling weight, or a count of cases."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QAction

from foldwise_core.api.editing import with_role, without_inferred_role
from foldwise_gui.actions.actions import Actions
from foldwise_gui.widgets.form import Form

_FIELDS = {
    "weight": (
        "Sampling weight",
        "For a survey, or where some kinds of row were sampled more often: the column that says "
        "how much each row stands for.",
    ),
    "count": ("Count", "For a table of totals: the column that says how many cases each row is."),
}


def weights_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    def choices() -> dict[str | None, str]:
        numbers = (c.name for c in session.table.columns if c.values.dtype == float)
        return {None: "None"} | {n: n for n in numbers if n not in session.recipe.targets}

    def chosen(role: str) -> str | None:
        return getattr(session.recipe_in_use, role)

    def choose(role: Any, name: str | None) -> None:
        recipe, study = session.recipe, session.preflight and session.preflight.study
        if study and (before := chosen(role)) and before != name:
            recipe = without_inferred_role(recipe, study, before)
        recipe = replace(recipe, **{role: None})  # type: ignore[arg-type]
        session.use_recipe(with_role(recipe, session.table, name, role) if name else recipe)

    for role, (title, explanation) in _FIELDS.items():
        form.choice(title, explanation, choices, partial(chosen, role), partial(choose, role))
    return form
