"""What to predict, and how its classes and any text are read."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtGui import QAction

from foldwise_core.api.editing import with_targets
from foldwise_core.api.follow_up import untimed
from foldwise_core.api.questions import orderable_classes
from foldwise_core.api.text_models import DEFAULT_MODEL
from foldwise_core.tasks import Task
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.follow_up import add_horizon, ask_for_follow_up
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button
from foldwise_gui.widgets.form import Form, FormLine

SEVERAL = 1  # never the name of a column
_TIMED = "timed"
_KINDS: dict[Task | str, str] = {
    Task.CLASSIFICATION: "a category",
    _TIMED: "an event in time…",
    Task.REGRESSION: "a number",
    Task.MULTILABEL: "several labels",
}


def target_form(actions: Actions) -> Form:
    session, form = actions.session, FormLine()

    def choose(name: str | int) -> None:
        if isinstance(name, str):
            session.use_recipe(with_targets(session.recipe, session.table, (name,)))
        else:
            actions.choose_labels()

    def choose_kind(task: Task | str) -> None:
        recipe = session.recipe
        if not isinstance(task, Task):
            ask_for_follow_up(actions)
        elif task == Task.MULTILABEL:
            actions.choose_labels()
        elif task == recipe.task and session.recipe_in_use.follow_up:
            session.use_recipe(untimed(recipe, session.recipe_in_use))
        elif task != recipe.task:
            session.use_recipe(with_targets(recipe, session.table, recipe.targets[:1], task))

    form.choice(
        "Target",
        "The column that holds the answer.",
        lambda: one_or_several(session, session.recipe.targets),
        lambda: chosen_of(session.recipe.targets),
        choose,
        shown_as="",
    ).setPlaceholderText("Choose a column")
    form.choice(
        "Kind of problem",
        "It is worked out from the column's values.",
        lambda: _KINDS,
        lambda: _TIMED if session.recipe_in_use.follow_up else session.recipe.task,
        choose_kind,
        shown_as="as",
    )
    add_horizon(form, session)
    return form


def one_or_several(session: Session, chosen: tuple[str, ...]) -> dict[str | int, str]:
    several = f"{len(chosen)} columns…" if len(chosen) > 1 else "Several columns…"
    # Models that stand one under another get columns of their own, which no recipe can name.
    study = session.preflight.study if session.preflight else None
    table = session.setup.data.table if study and study.recipe.model_column else session.table
    return {**{name: name for name in table.names}, SEVERAL: several}


def chosen_of(columns: tuple[str, ...]) -> str | int | None:
    return SEVERAL if len(columns) > 1 else next(iter(columns), None)


def reading_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    form = Form()
    add_order(form, actions.session, actions)
    _add_text_reading(form, actions.session, actions)
    return form


def _add_text_reading(form: Form, session: Session, actions: Actions) -> None:
    def current() -> str:
        model = session.recipe.text_model
        return "words" if not model else "meaning" if model.name == DEFAULT_MODEL else "folder"

    def choices() -> dict[str, str]:
        model = session.recipe.text_model
        other = f"With {model.name}" if model and current() == "folder" else "With another model…"
        return {"words": "By its words", "meaning": "By meaning too", "folder": other}

    acts = {
        "words": lambda: session.edit(text_model=None),
        "meaning": actions.text.use_default_model,
        "folder": actions.text.choose_folder,
    }
    form.choice(
        "Read text",
        'By meaning, "my card is lost" is like "I cannot find my card". It takes longer, and '
        "needs a model that is downloaded once or chosen from a folder.",
        choices,
        current,
        lambda way: acts[way](),
        lambda: any(column.kind == "text" for column in session.table.columns),
    )


def add_order(form: Form, session: Session, actions: Actions) -> None:
    order = button("", actions.order_classes)
    form.add(
        "",
        order,
        "For grades such as mild, moderate and severe, so that a near miss counts for less.",
        lambda: order.setText(
            "Change the order of classes…" if session.recipe.judging.order else "Order the classes…"
        ),
        lambda: orderable_classes(session.preflight),
    )
