"""The recipe that the options of the `score` command describe."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.external.guess import guess_models, guess_recipe
from foldwise_core.external.names import class_named, shared_name
from foldwise_core.external.recipe import (
    finish_recipe,
    group_score_columns,
    infer_prediction_task,
    known_classes,
)
from foldwise_core.recipe import PredictionColumns, Recipe, ScoringOptions
from foldwise_core.study.edits import with_fold_column
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

Scores = str | dict[str, str]  # one model's: a lone column, or a column for each class


def recipe_from_options(
    table: Table,
    actual: Sequence[str] = (),
    predicted: Sequence[str] = (),
    scores: Sequence[str] = (),
    task: Task | None = None,
    positive: str | None = None,
    count: str | None = None,
    fold_column: str | None = None,
) -> Recipe:
    """Columns that are not named are guessed, except for the count and the folds."""
    actual, predicted, scores = tuple(actual or ()), tuple(predicted or ()), tuple(scores or ())
    pairs = [_class_and_column(table, text) for text in scores]
    for name in (*actual, *predicted, *filter(None, (count, fold_column))):
        table[name]  # refuses, and suggests the nearest name
    if not actual and (task is None or task.needs_target):
        actual = guess_recipe(table).targets
        if not actual or set(actual) & {*predicted, *(column for _, column in pairs)}:
            raise UserError("Name the column of actual outcomes with --actual.")
    classes_meant = bool(scores or positive)
    task = task or infer_prediction_task(
        table, actual, predicted, classes_meant, counted=count is not None
    )
    if not predicted and not scores:
        given = guess_models(table, actual, task, unnamed=False)
    elif task == Task.MULTILABEL:
        given = _label_models(table, actual, predicted, pairs)
    else:
        classes = known_classes(table, actual, task)
        models = zip_longest([(name,) for name in predicted], _grouped(pairs, classes, predicted))
        given = [_model(names or (), model_scores) for names, model_scores in models]
    if not given:
        others = (quote(name) for name in table.names if name not in actual)
        raise UserError(
            "Name the predictions with --predicted or the scores with --score. "
            f"The other columns are {join_words(others, 12) or 'missing'}."
        )
    recipe = Recipe(
        task, actual, given=tuple(given), count=count, judging=ScoringOptions(positive=positive)
    )
    return finish_recipe(table, with_fold_column(recipe, fold_column))


def _class_and_column(table: Table, text: str) -> tuple[str | None, str]:
    """Either side of CLASS=COL may itself hold an equals sign, as in "<=50K"."""
    if text in table:
        return None, text
    cuts = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == "="]
    label, column = next((cut for cut in cuts if cut[1] in table), cuts[-1] if cuts else ("", text))
    return label, table[column].name


def _grouped(
    pairs: Sequence[tuple[str | None, str]], classes: Sequence[str], predicted: Sequence[str]
) -> list[Scores]:
    """One entry for each model. A class that comes round again starts the next model."""
    if len(predicted) <= 1 and all(label is None for label, _ in pairs):
        named = group_score_columns([column for _, column in pairs], classes)
        if len(named) == 1 and len(named[0]) == len(pairs) > 1:
            return [*named]
    models: list[Scores] = []
    for label, column in pairs:
        last = models[-1] if models else None
        if label is None:
            models.append(column)
        elif isinstance(last, dict) and label not in last:
            last[label] = column
        else:
            models.append({label: column})
    return models


def _model(predicted: tuple[str, ...], scores: Scores | None) -> PredictionColumns:
    if isinstance(scores, dict):
        name = shared_name(predicted or list(scores.values()))
        return PredictionColumns(name, predicted, class_scores=scores)
    return PredictionColumns(shared_name(predicted or [str(scores)]), predicted, scores)


def _label_models(
    table: Table,
    actual: tuple[str, ...],
    predicted: tuple[str, ...],
    pairs: list[tuple[str | None, str]],
) -> list[PredictionColumns]:
    """Each round of columns, one for every label, is a model."""
    classes = known_classes(table, actual, Task.MULTILABEL)
    tags = len(actual) == 1
    size = len(actual)
    if len(predicted) % size and len(predicted) > 1:
        raise UserError(
            f"There are {pluralise(size, 'actual label')} but "
            f"{pluralise(len(predicted), 'predicted column')}. Give one for each label, in order."
        )
    if tags and len(predicted) > 1 and set(predicted) & set(classes):
        size = len(predicted)
    rounds = [predicted[start : start + size] for start in range(0, len(predicted), size)]
    named = [label or class_named(column, classes) for label, column in pairs]
    unclear = None in named or len(set(named)) < min(len(named), len(classes))
    if unclear and all(label is None for label, _ in pairs) and not tags and not len(pairs) % size:
        named = [actual[index % size] for index in range(len(pairs))]
    if None in named:
        raise UserError(
            f"Nothing says which label {quote(pairs[named.index(None)][1])} is a score for. "
            "Give each score as --score LABEL=COLUMN."
        )
    labelled = [(label, column) for label, (_, column) in zip(named, pairs, strict=True)]
    models = zip_longest(rounds, _grouped(labelled, classes, predicted))
    return [_model(names or (), scores) for names, scores in models]
