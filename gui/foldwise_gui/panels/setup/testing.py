"""How the rows are split, and the final test."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtGui import QAction

from foldwise_core.api.editing import USUAL_FOLDS, with_fold_column, with_group, with_time
from foldwise_core.recipe import SplitMethod
from foldwise_core.wording import pluralise
from foldwise_gui.actions.actions import Actions
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import command_button, label, row, small_button
from foldwise_gui.widgets.form import Form, NumberBox

_UNSAID = "Let Foldwise choose"
_SPLITS: dict[SplitMethod | None, str] = {
    None: _UNSAID,
    "kfold": "In parts (cross-validation)",
    "holdout": "One share of rows (hold-out)",
    "loo": "One row at a time (leave-one-out)",
    "time": "On later rows (time order)",
    "blocks": "On stretches of the file",
    "column": "Folds given in a column",
    "test_file": "On a separate file…",
}


class _FoldsBox(NumberBox):
    """Its lowest value, 1, stands for Automatic, as do 0 and a blank."""

    def __init__(self) -> None:
        super().__init__("Folds", 1, 1000)
        self.setSpecialValueText("Automatic")
        self.setCorrectionMode(NumberBox.CorrectionMode.CorrectToNearestValue)

    def stepBy(self, steps: int) -> None:
        super().stepBy(USUAL_FOLDS - 1 if self.number == 1 and steps > 0 else steps)


def column_choices(session: Session, none: str = "") -> Callable[[], dict[str | None, str]]:
    def choices() -> dict[str | None, str]:
        first: dict[str | None, str] = {None: none} if none else {}
        return first | {n: n for n in session.table.names if n not in session.recipe.targets}

    return choices


def testing_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    session, form = actions.session, Form()

    def under(*splits: SplitMethod) -> Callable[[], bool]:
        return lambda: session.recipe.split in splits

    def chosen() -> SplitMethod | None:
        return None if session.recipe.chooses_split else session.recipe.split

    def choose(split: SplitMethod | None) -> None:
        if split == "test_file":
            actions.choose_test_file()
        elif split != chosen():
            session.edit(
                split=split or "kfold", split_given=bool(split), time=None, fold_column=None
            )

    form.choice(
        "How to test",
        "A model is only ever scored on rows that it did not learn from. With folds "
        "(cross-validation), the rows are cut into parts, and each part is tested in turn.",
        lambda: _SPLITS,
        chosen,
        choose,
        shown_as="",
    )
    form.number(
        _FoldsBox(),
        "How many parts the rows are cut into. Automatic is 10, or fewer for a very large table.",
        lambda: session.recipe.folds or 1,
        lambda folds: session.edit(folds=folds if folds > 1 else None),
        under("kfold", "time", "blocks"),
    )
    form.number(
        NumberBox("Test share", 1, 90),
        "The share of the rows that is tested on.",
        lambda: round(100 * session.recipe.test_share),
        lambda percent: session.edit(test_share=percent / 100),
        under("holdout"),
    ).setSuffix("%")
    form.choice(
        "Time",
        "The column that says which rows are later.",
        column_choices(session, "The file's own order"),
        lambda: session.recipe.time,
        lambda name: session.use_recipe(replace(with_time(session.recipe, name), split="time")),
        under("time"),
    )
    form.choice(
        "Fold column",
        "Rows with the same value are tested together.",
        column_choices(session),
        lambda: session.recipe.fold_column,
        lambda name: session.use_recipe(with_fold_column(session.recipe, name)),
        under("column"),
    )
    test_file = label(role="muted")

    def show_test_file() -> None:
        table = session.setup.data.test_table
        test_file.setText(f"{table.name}, {pluralise(len(table), 'row')}" if table else "")

    form.add("", test_file, show=show_test_file, when=under("test_file"))
    form.choice(
        "Subject",
        "Where several rows belong to one person or thing, the column that says which. "
        "A subject's rows are then never split between learning and testing.",
        column_choices(session, _UNSAID),
        lambda: session.recipe.group,
        lambda name: session.use_recipe(with_group(session.recipe, name)),
    )
    form.tick(
        "Only the stem of the code",
        "Treat S01_1 and S01_2 as the one subject S01.",
        lambda: session.recipe.group_stem,
        lambda ticked: session.edit(group_stem=ticked),
        lambda: session.recipe.group,
    )
    _sealing(form, session, actions, commands)
    return form


def _sealing(
    form: Form,
    session: Session,
    actions: Actions,
    commands: Mapping[str, QAction],
) -> None:
    def sealed() -> int:
        return len(session.setup.data.sealed)

    state = label(role="muted")

    def show() -> None:
        looks = session.project.looks if session.project else 0
        spent = f"Spent: looked at {pluralise(looks, 'time')}. A fair final test needs new data."
        state.setText(
            f"{pluralise(sealed(), 'row')} sealed. {spent if looks else 'Not looked at yet.'}"
        )

    seal = command_button("Set aside a final test set…", commands["seal"])
    form.add("", seal, when=lambda: not sealed())
    release = small_button("×", "Release the sealed rows", actions.release_sealed)
    form.add("", row(state, release), show=show, when=sealed)
    form.add("", command_button("Final test…", commands["final"]), when=sealed)
