"""Columns that should not be inputs: IDs, constants, folds, counts and predictions."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.design.context import (
    CheckContext,
    are_whole,
    beyond_chance,
    column_values,
    is_coded,
)
from foldwise_core.design.time_order import named_as_time
from foldwise_core.external.guess import (
    guess_recipe,
    looks_like_predictions,
    named_like_predictions,
)
from foldwise_core.external.names import (
    likely_count_column,
    likely_fold_column,
    split_name,
    word_set,
)
from foldwise_core.findings import Finding, Fix
from foldwise_core.wording import join_words, quote

ID_WORDS = word_set("id ids key code no nr num number ref reference index serial uid")
_FEWEST_ROWS = 20


def leave_out(names: list[str]) -> Fix:
    what = join_words(map(quote, names)) if len(names) <= 2 else f"these {len(names):,} columns"
    return Fix(f"Leave out {what}", ignore=tuple(names))


def id_columns(context: CheckContext) -> Iterator[Finding]:
    study = context.study
    aside = [
        column.name
        for column in study.table.columns
        if column.kind == "id"
        and column.name not in context.recipe.ignored
        and study.role(column.name) == "ignored"
    ]
    if aside:
        yield Finding(
            "id_column",
            "note",
            f"Foldwise leaves out {join_words(map(quote, aside))}, as "
            f"{'it looks like an ID' if len(aside) == 1 else 'they look like IDs'}.",
            "An ID tells rows apart but says nothing about new ones.",
            "If it is a measurement, change its kind.",
            aside[0],
            done=True,
        )
    if len(context.rows) < _FEWEST_ROWS:
        return
    for column in context.inputs:
        if column.name in context.recipe.known:
            continue
        if column.kind in ("number", "category") and _numbers_the_rows(context, column):
            context.explained.add(column.name)
            yield _id_as_input(context, column)


def _numbers_the_rows(context: CheckContext, column: Column) -> bool:
    few = column_values(column, context.glance)
    if not are_whole(few) or len(np.unique(few)) < 0.9 * len(few) or named_as_time(column.name):
        return False
    values = column_values(column, context.rows)
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) < 0.95 * len(context.rows):
        return False
    name = split_name(column.name)
    if is_coded(column) or (name and name[-1] in ID_WORDS):
        return True
    steps = np.diff(values)
    unbroken = np.ptp(distinct) < 1.25 * len(distinct)
    # Amounts can be sorted too, but they spread over a range that is wide beside their size.
    narrow = distinct[0] >= 1_000 and np.ptp(distinct) < 0.25 * distinct[0]
    return bool(unbroken or (narrow and (steps > 0).mean() > 0.98))


def _id_as_input(context: CheckContext, column: Column) -> Finding:
    telling = False
    if not is_coded(column):
        a, b = context.neighbours(column_values(column, context.rows))
        telling = beyond_chance(context.target_resemblance(a, b), len(a), 0.3)
    return Finding(
        "id_column",
        "serious" if telling else "warning",
        f"Column {quote(column.name)} looks like an ID: nearly every row has its own value.",
        "Rows with nearby values have like answers, so a model can score well by the order of "
        "the file, which new rows will not follow."
        if telling
        else "It says nothing about new rows.",
        "Leave it out, unless it is a measurement.",
        column.name,
        leave_out([column.name]),
    )


def constant_columns(context: CheckContext) -> Iterator[Finding]:
    def inputs_that_are(alike: Callable[[np.ndarray], np.ndarray]) -> list[str]:
        names = [
            column.name
            for column in context.inputs
            if all(alike(column_values(column, at)).all() for at in (context.glance, context.rows))
        ]
        context.explained.update(names)
        return names

    if len(context.rows) < 2:
        return
    if names := inputs_that_are(np.isnan):
        yield Finding(
            code="blank_column",
            level="warning",
            seen=f"Every row that the models learn from is blank in "
            f"{join_words(map(quote, names))}.",
            why="No model can use the values that other rows have there, such as those with no "
            "outcome.",
            advice="If those rows should have values too, check how the file was made.",
            column=names[0],
            fix=leave_out(names),
        )
    if names := inputs_that_are(lambda values: values == values[0]):
        yield Finding(
            "constant_column",
            "note",
            f"Every row has the same value in {join_words(map(quote, names))}.",
            "A model can learn nothing from that.",
            "If the values should differ, check how the file was made.",
            names[0],
            done=True,
        )


def fold_column(context: CheckContext) -> Iterator[Finding]:
    recipe, name = context.recipe, likely_fold_column(context.study.table, context.rows)
    if name is None or recipe.fold_column or name in (*recipe.targets, *recipe.ignored):
        return
    if name in (recipe.group, recipe.time, *recipe.known) or recipe.split == "test_file":
        return
    context.explained.add(name)
    yield Finding(
        "fold_column",
        "note",
        f"Column {quote(name)} looks like it gives each row's fold.",
        "All rows are judged as one test set, which can make the intervals too narrow."
        if recipe.given
        else "Other folds could part rows that belong together.",
        "If these are the folds to test on, use them.",
        name,
        Fix(f"Use {quote(name)} as the folds", settings={"fold_column": name, "split": "column"}),
    )


def count_column(context: CheckContext) -> Iterator[Finding]:
    recipe, name = context.recipe, likely_count_column(context.study.table, context.rows)
    used = {name for model in recipe.given for name in model.columns}
    # Where each row has an ID of its own, a count is something measured.
    has_ids = any(column.kind == "id" for column in context.study.table.columns)
    if (
        name is not None
        and not recipe.count
        and not has_ids
        and name not in {*used, *recipe.targets}
    ):
        yield Finding(
            "count_column",
            "warning",
            f"Column {quote(name)} looks like a count of cases.",
            "If a row stands for many cases and is judged as one, every score is wrong.",
            "If so, use it as the count.",
            name,
            Fix(f"Use {quote(name)} as the count", settings={"count": name}),
        )


def predictions_as_inputs(context: CheckContext) -> Iterator[Finding]:
    study = context.study
    if not named_like_predictions(study.table):
        return
    if not looks_like_predictions(table := context.table()):
        return
    given = {name for model in guess_recipe(table).given for name in model.columns}
    if names := [name for name in study.inputs if name in given]:
        alone = set(study.inputs) - given <= {likely_fold_column(table)}
        yield Finding(
            "predictions_as_inputs",
            "serious" if alone else "warning",
            f"A model's predictions seem to be in {join_words(map(quote, names), 3)}, and Run "
            "trains new models on them instead of judging them.",
            "The scores are then those of the new models.",
            "To judge them, choose the job Judge predictions, or use foldwise score.",
            names[0],
            None if alone else leave_out(names),
        )
