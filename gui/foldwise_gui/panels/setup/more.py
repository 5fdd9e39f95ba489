"""The rarer options of training."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from PySide6.QtGui import QAction

from foldwise_core.tasks import Task
from foldwise_gui.actions.actions import Actions
from foldwise_gui.widgets.form import Form, NumberBox, When


def more_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    def bound(field: str, off: object = None) -> tuple[Any, Any]:
        """With `off`, the field is optional and that number stands for None."""
        return (
            lambda: (
                getattr(session.recipe, field) or off
                if off is not None
                else getattr(session.recipe, field)
            ),
            lambda value: session.edit(
                **{field: None if off is not None and value == off else value}
            ),
        )

    def tick(title: str, field: str, explanation: str, when: When = None) -> None:
        form.tick(title, explanation, *bound(field), when)

    def folds() -> bool:
        return session.recipe.task.has_folds

    def shuffled() -> bool:
        return folds() and session.recipe.split in ("kfold", "holdout")

    def classes() -> bool:
        return session.recipe.task.has_classes

    def text() -> bool:
        return any(column.kind == "text" for column in session.table.columns)

    form.number(
        NumberBox("Repeats", 1, 100),
        "Shuffle and test this many times, to even out the luck of one split.",
        *bound("repeats"),
        shuffled,
    )
    form.number(
        NumberBox("Seed", 0, 2**31 - 1), "The same seed gives the same shuffle.", *bound("seed")
    )
    tick(
        "Same class mix in each fold",
        "stratified",
        "Stratified folds. Without this, the rows are shuffled whatever their class.",
        lambda: classes() and shuffled(),
    )
    tick(
        "Weight the classes equally",
        "class_weights",
        "A rare class counts as much in training as a common one. More of it is found, at the "
        "price of more false alarms and of probabilities that are too high for it.",
        classes,
    )
    tick(
        "Recalibrate the probabilities",
        "recalibrate",
        "Correct them so that 70% means 70%, learning from the training rows of each fold. Takes "
        "about three times as long.",
        lambda: session.recipe.task == Task.CLASSIFICATION,
    )
    tick("Leave out copies of rows", "drop_duplicates", "Keep one of each set of identical rows.")
    tick(
        "Keep near copies together",
        "near_copies_together",
        "Rows that are nearly the same are tested together, and rows that were made up between "
        "two others are left out.",
        folds,
    )
    tick(
        "Draw the learning curve",
        "learning_curve",
        "Also train on fewer rows, to see whether more data would help. Takes longer.",
        folds,
    )
    form.number(
        NumberBox("Best inputs", 0, 50_000),
        "Keep only this many inputs, chosen from the training rows of each fold.",
        *bound("select", 0),
        folds,
    ).setSpecialValueText("Keep all")
    form.choice(
        "Compress",
        "Replace the inputs by a few combinations of them, found from the training rows of each "
        "fold. PCA keeps the most variation; NMF finds parts that add up.",
        lambda: {None: "No", "pca": "With PCA", "nmf": "With NMF"},
        *bound("reduction"),
    )
    form.number(
        NumberBox("Into", 1, 1000),
        "How many combinations of the inputs to keep.",
        *bound("components"),
        lambda: session.recipe.reduction,
    ).setSuffix(" parts")
    form.choice(
        "Words",
        "TF-IDF gives more weight to the words that few texts use.",
        lambda: {"tfidf": "Weighted (TF-IDF)", "counts": "Plain counts"},
        *bound("word_weights"),
        text,
    )
    form.number(
        NumberBox("Most words", 1, 1_000_000),
        "Only the commonest are kept.",
        *bound("max_words"),
        text,
    )
    form.number(
        NumberBox("Sample", 0, 10_000_000),
        "Use only this many rows, drawn at random. The report says so.",
        *bound("sample", 0),
    ).setSpecialValueText("All rows")
    form.choice(
        "In a tie",
        "Which model to recommend where the top scores are too close to call.",
        lambda: {"simplest": "The simplest model", "best": "The top score"},
        lambda: session.recipe.judging.recommend,
        lambda rule: session.set_scoring(recommend=rule),
    )
    form.number(
        NumberBox("F-beta's beta", 0.05, 20, 2),
        "How many times recall counts over precision in the F-beta score.",
        lambda: session.recipe.judging.beta,
        lambda beta: session.set_scoring(beta=beta),
        classes,
    )
    return form
