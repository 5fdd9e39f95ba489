"""The last steps of a recipe for existing predictions, whether guessed or spelt out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.data.table import Table
from foldwise_core.external.multiclass import read_classes
from foldwise_core.external.names import class_named, stem
from foldwise_core.external.scores import for_class, read_scores, scored_class
from foldwise_core.recipe import BASELINE, PredictionColumns, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.guess import infer_task
from foldwise_core.study.study import Data
from foldwise_core.study.targets import TARGET_ENCODERS
from foldwise_core.tasks import Task


def infer_prediction_task(
    table: Table,
    actual: Sequence[str],
    predicted: Sequence[str],
    classes_meant: bool = False,
    counted: bool = False,
) -> Task:
    """As for training, but the predictions settle whether whole numbers are classes."""
    task = infer_task([table[name] for name in actual])
    if task not in (Task.CLASSIFICATION, Task.REGRESSION) or table[actual[0]].values.dtype != float:
        return task
    outcomes = table[actual[0]].values.dropna()
    guesses = [table[name].values for name in predicted if table[name].kind == "number"]
    if classes_meant and set(outcomes.unique()) == {0, 0.5, 1}:
        return Task.CLASSIFICATION
    if (outcomes % 1 > 0).any() or outcomes.nunique() <= 2:
        return task
    if any((values % 1 > 0).any() for values in guesses):
        return Task.REGRESSION
    # A table of counts has few rows for each class, which is no sign of an amount.
    return Task.CLASSIFICATION if (classes_meant or counted) and outcomes.nunique() <= 20 else task


def known_classes(table: Table, actual: Sequence[str], task: Task) -> tuple[str, ...]:
    if not task.has_classes:
        return ()
    return TARGET_ENCODERS[task](
        [table[name] for name in actual], np.ones(len(table), dtype=bool)
    ).classes


def group_score_columns(columns: Sequence[str], classes: Sequence[str]) -> list[dict[str, str]]:
    """The columns that name a class, gathered by the rest of their names: one entry a model."""
    models: dict[tuple[str, ...], dict[str, str]] = {}
    for column in columns:
        if (label := class_named(column, classes)) is not None:
            models.setdefault(stem(column, without=label), {}).setdefault(label, column)
    return list(models.values())


def make_names_unique(given: Sequence[PredictionColumns]) -> tuple[PredictionColumns, ...]:
    named: dict[str, PredictionColumns] = {}
    for model in given:
        names = (model.name if n == 1 else f"{model.name}_{n}" for n in range(1, len(given) + 3))
        name = next(name for name in names if name not in named and name != BASELINE)
        named[name] = replace(model, name=name)
    return tuple(named.values())


def finish_recipe(table: Table, recipe: Recipe) -> Recipe:
    """The recipe with unique model names, and each lone score tied to its class.

    Looking for another class afterwards then never turns a score round.
    """
    recipe = replace(recipe, given=make_names_unique(recipe.given))
    if recipe.task != Task.CLASSIFICATION or not recipe.given:
        return recipe
    study = read_classes(make_study(Data(table), recipe)).study
    given = []
    for model in recipe.given:
        label = scored_class(study, model.score) if model.score else None
        given.append(model if label is None else for_class(model, label, str(model.score)))
    lone = [next(iter(m.class_scores)) for m in given if len(m.class_scores) == 1]
    positive = study.recipe.judging.positive or next(iter(lone), None)
    if study.recipe.judging.positive is None:
        recipe = recipe.with_scoring(guessed_positive=positive)
    return replace(recipe, given=tuple(given)).with_scoring(positive=positive)


def with_cut_off(table: Table, recipe: Recipe) -> Recipe:
    """Scores in units of their own decide nothing until they are cut, so Youden's rule does."""
    if recipe.task != Task.CLASSIFICATION or any(model.predicted for model in recipe.given):
        return recipe
    rows = np.arange(len(table))
    own_units = (
        not read_scores([table[name] for name in model.columns], rows)[1] for model in recipe.given
    )
    two = recipe.given and table[recipe.targets[0]].values.nunique() == 2
    return recipe.with_scoring(rule="youden") if two and all(own_units) else recipe
