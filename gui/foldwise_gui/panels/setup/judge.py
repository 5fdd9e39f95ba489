"""Which columns hold existing predictions, and what really happened."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtGui import QAction

from foldwise_core.recipe import PredictionColumns
from foldwise_core.wording import join_words, pluralise, quote
from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.setup.follow_up import add_follow_up, add_horizon
from foldwise_gui.panels.setup.predict import add_order, chosen_of, one_or_several
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import Form, FormLine


def given_form(actions: Actions) -> Form:
    session, form = actions.session, FormLine()

    def columns() -> tuple[str, ...]:
        return tuple(name for model in session.recipe.given for name in model.columns)

    def choose(part: str, name: str | int) -> None:
        if isinstance(name, str):
            actions.imports.change_given(**{part: (name,)})
        else:
            actions.imports.choose_given()

    form.choice(
        "Predictions",
        "The column that holds what the model said: a class, a number or a score.",
        lambda: one_or_several(session, columns()),
        lambda: chosen_of(columns()),
        lambda name: choose("columns", name),
        shown_as="in",
    )
    form.choice(
        "Actual outcome",
        "The column that holds what really happened.",
        lambda: one_or_several(session, session.recipe.targets),
        lambda: chosen_of(session.recipe.targets),
        lambda name: choose("actual", name),
        shown_as="against",
    ).setPlaceholderText("Choose a column")
    add_horizon(form, session)
    return form


def given_options(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form, guess = actions.session, Form(), label(role="muted")
    form.add("", guess, show=lambda: guess.setText("\n".join(map(_columns, session.recipe.given))))
    form.add("", button("Change the columns…", actions.imports.choose_given))
    form.add("", button("Add a file of predictions…", actions.imports.add_file))
    add_follow_up(form, actions)
    add_order(form, session, actions)
    form.choice(
        "Grades",
        "Rating grades or risk bands to back-test. Choose the score itself for ten bands of it.",
        lambda: (
            {None: "Found by name", "": "None"}
            | {name: name for name in session.table.names if name not in session.recipe.targets}
        ),
        lambda: session.recipe.judging.grade,
        lambda name: session.set_scoring(grade=name),
        lambda: any(
            model.score or len(model.class_scores) in (1, 2) for model in session.recipe.given
        ),
    )
    form.tick(
        "Recalibrate the probabilities",
        "Untick it to judge the probabilities as they were given.",
        lambda: session.recipe.recalibrate,
        lambda ticked: session.edit(recalibrate=ticked),
        lambda: session.recipe.recalibrate,
    )
    return form


def _columns(model: PredictionColumns) -> str:
    lines = []
    if model.predicted:
        lines.append(f"Predicted: {join_words(map(quote, model.predicted), 3)}")
    if model.score:
        lines.append(f"Score: {quote(model.score)}")
    if len(model.class_scores) > 4:
        lines.append(f"Scores: {pluralise(len(model.class_scores), 'column')}")
    else:
        lines += [f"Score for {quote(c)}: {quote(name)}" for c, name in model.class_scores.items()]
    return "\n".join(lines)
