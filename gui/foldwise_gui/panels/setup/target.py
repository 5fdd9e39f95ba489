"""Step 2: what to predict, or which columns hold the existing predictions."""

from __future__ import annotations

from foldwise_core.api.editing import first_recipe, with_targets, with_task
from foldwise_core.api.questions import orderable_classes
from foldwise_core.api.raters import rater_recipe
from foldwise_core.api.text_models import DEFAULT_MODEL
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote
from foldwise_gui.actions.actions import Actions
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import Form

_SEVERAL, _NONE, _RATERS = 1, 2, 3  # never the name of a column


def target_form(session: Session, actions: Actions) -> Form:
    form = Form()

    def choices() -> dict[str | int, str]:
        recipe = session.recipe
        first: dict[str | int, str] = {}
        if not recipe.task.needs_target:
            first[_NONE] = "No known groups to compare with"
        several = len(recipe.targets) > 1
        first[_SEVERAL] = f"{len(recipe.targets)} label columns…" if several else "Several columns…"
        return (
            {name: name for name in session.table.names}
            | first
            | {_RATERS: "Nothing: compare raters"}
        )

    def target() -> str | int:
        targets = session.recipe.targets
        return _SEVERAL if len(targets) > 1 else targets[0] if targets else _NONE

    def choose(name: str | int) -> None:
        recipe = session.recipe
        if name == _SEVERAL:
            actions.choose_labels()
        elif name == _RATERS:
            session.use_recipe(rater_recipe(session.table, recipe))
        else:
            task = None if recipe.task.needs_target else recipe.task
            targets = (name,) if isinstance(name, str) else ()
            session.use_recipe(with_targets(recipe, session.table, targets, task))

    def choose_task(key: Task) -> None:
        recipe = with_task(session.recipe, session.table, key)
        if key == Task.MULTILABEL and recipe.task != key:
            actions.choose_labels()
        else:
            session.use_recipe(recipe)

    about = (
        "The column that holds the answer. When finding groups, a known grouping to compare with."
    )
    form.choice("Target", about, choices, target, choose, titled=False).setPlaceholderText(
        "Choose a column"
    )
    form.choice(
        "Kind of problem",
        "The kind of problem. It is worked out from the target.",
        lambda: {task: task.label for task in Task},
        lambda: session.recipe.task,
        choose_task,
        titled=False,
    )
    add_order(form, session, actions)
    _add_text_reading(form, session, actions)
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


def given_form(session: Session, actions: Actions) -> Form:
    form, guess = Form(), label()
    form.add("", guess, show=lambda: guess.setText(_guess(session.recipe)))
    form.add("", button("Change the columns…", actions.imports.choose_given))
    add_order(form, session, actions)
    form.tick(
        "Recalibrate the probabilities",
        "Untick it to judge the probabilities as they were given.",
        lambda: session.recipe.recalibrate,
        lambda ticked: session.edit(recalibrate=ticked),
        lambda: session.recipe.recalibrate,
    )
    form.add("", button("Add a file of predictions…", actions.imports.add_file))
    train = "Use this file to train and test models instead."
    form.add(
        "",
        button(
            "Train models instead", lambda: session.use_recipe(first_recipe(session.table)), train
        ),
    )
    return form


def _guess(recipe: Recipe) -> str:
    lines = [f"Actual outcome: {join_words(map(quote, recipe.targets), 3) or 'not known'}"]
    lines += map(_columns, recipe.given)
    others = {"Folds": recipe.fold_column, "Counts": recipe.count, "Subjects": recipe.group}
    lines += [f"{title}: {quote(name)}" for title, name in others.items() if name]
    return "\n\n".join(lines)


def _columns(model: PredictionColumns) -> str:
    lines = [f"Model {quote(model.name)}"]
    if model.predicted:
        lines.append(f"Predicted: {join_words(map(quote, model.predicted), 3)}")
    if model.score:
        lines.append(f"Score: {quote(model.score)}")
    if len(model.class_scores) > 4:
        lines.append(f"Scores: {pluralise(len(model.class_scores), 'column')}")
    else:
        lines += [f"Score for {quote(c)}: {quote(name)}" for c, name in model.class_scores.items()]
    return "\n".join(lines)
