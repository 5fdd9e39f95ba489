"""Work out which columns of a file are outcomes, predictions, scores, folds and counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.names import (
    ACTUAL,
    OUTCOME,
    PREDICTED,
    PROBABILITY,
    SCORE,
    class_named,
    likely_count_column,
    likely_fold_column,
    name_contains,
    shared_name,
    split_name,
    stem,
)
from foldwise_core.external.recipe import (
    finish_recipe,
    group_score_columns,
    infer_prediction_task,
    known_classes,
    make_names_unique,
)
from foldwise_core.external.spelling import match_classes
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.edits import with_fold_column
from foldwise_core.study.guess import guess_targets
from foldwise_core.study.targets import is_yes_no
from foldwise_core.tasks import Task

_MOST_MODELS = 12
_CLUSTER = frozenset({"cluster", "clusters"})
_TELLING = PREDICTED | SCORE | ACTUAL


def named_like_predictions(table: Table) -> bool:
    return len(table.columns) <= 3_000 and any(
        name_contains(name, _TELLING) for name in table.names
    )


def looks_like_predictions(table: Table) -> bool:
    """Only on strong signs, since ordinary data has columns called "score" and "outcome" too."""
    if not named_like_predictions(table):
        return False
    recipe = _guessed(table, unnamed=False)
    if not recipe.given or recipe.task == Task.CLUSTERING:
        return False
    scores = {c for m in recipe.given for c in (m.score, *m.class_scores.values()) if c}
    predicted = {name for model in recipe.given for name in model.predicted}
    spare = set(table.names) - {*recipe.targets, *scores, *predicted, recipe.fold_column}
    bare = all(table[name].kind == "id" for name in spare)
    return (
        any(name_contains(name, PREDICTED) for name in scores | predicted)
        or any(
            name_contains(name, PROBABILITY - {"p"}) and _within(table[name], 100)
            for name in scores
        )
        or all(name_contains(name, ACTUAL) and not stem(name) for name in recipe.targets)
        or (bare and bool(scores) and all(_within(table[name], 1) for name in scores))
    )


def guess_recipe(table: Table) -> Recipe:
    """`given` is empty where no column could be a prediction."""
    recipe = _guessed(table, unnamed=True)
    try:
        return finish_recipe(table, recipe)
    except UserError:  # the guess is shown for correction, and judging it will say what is wrong
        return recipe


def _guessed(table: Table, unnamed: bool) -> Recipe:
    count = likely_count_column(table)
    targets = _label_targets(table) or _actual(table)
    others = [name for name in table.names if name not in targets]
    predicted = [
        name for name in others if name_contains(name, PREDICTED) and not name_contains(name, SCORE)
    ]
    task = infer_prediction_task(table, targets, predicted, counted=count is not None)
    if not predicted and any(name_contains(name, _CLUSTER) for name in table.names):
        task = Task.CLUSTERING
        targets = tuple(name for name in targets if table[name].kind == "category")[:1]
    try:
        given = make_names_unique(guess_models(table, targets, task, unnamed))
    except UserError:
        given = ()
    recipe = Recipe(task, targets, given=given, count=count)
    return with_fold_column(recipe, likely_fold_column(table))


def _label_key(name: str) -> tuple[str, ...]:
    return tuple(word for word in split_name(name) if word not in _TELLING)


def _label_targets(table: Table) -> tuple[str, ...]:
    """Several yes/no columns that each have a prediction or a score named after them."""
    answered = {_label_key(name) for name in table.names if name_contains(name, PREDICTED | SCORE)}
    plain = [c for c in table.columns if not name_contains(c.name, PREDICTED | SCORE)]
    ticks = [c.name for c in plain if _label_key(c.name) in answered and is_yes_no(c)]
    if len(ticks) < 2 and len(table.columns) > 3 and all(map(is_yes_no, table.columns)):
        ticks = [c.name for c in plain] if not answered else []  # the scores are in another file
    return tuple(ticks) if len(ticks) > 1 else ()


def _actual(table: Table) -> tuple[str, ...]:
    aside = {likely_fold_column(table), likely_count_column(table)}
    usable = [c for c in table.columns if c.kind in ("number", "category", "text")]
    free = [
        c
        for c in usable
        if c.name not in aside and not name_contains(c.name, PREDICTED | SCORE | _CLUSTER)
    ]
    answered = {stem(name) for name in table.names if name_contains(name, PREDICTED | SCORE)} - {()}
    tests = (
        lambda name: name_contains(name, ACTUAL) and not stem(name),
        lambda name: stem(name) in answered and name_contains(name, ACTUAL),
        lambda name: stem(name) in answered,
        lambda name: name_contains(name, ACTUAL),
        lambda name: set(split_name(name)) <= OUTCOME and name_contains(name, OUTCOME),
    )
    for test in tests:
        if found := [column.name for column in free if test(column.name)]:
            return (found[0],)
    guess = next(
        (
            c
            for c in usable
            if name_contains(c.name, PREDICTED) and not name_contains(c.name, SCORE)
        ),
        None,
    )
    if guess is not None and free:
        best = max(free[:200], key=lambda column: _agreement(column, guess))
        if _agreement(best, guess) > 0:
            return (best.name,)
    classes = [c for c in free if c.kind == "category" or c.values.nunique() <= 2]
    scored = any(name_contains(name, SCORE) for name in table.names)
    columns = tuple(classes if scored and classes else free)
    return guess_targets(replace(table, columns=columns)) if columns else ()


def _agreement(actual: Column, guess: Column) -> float:
    """Above 0 where the guess is nearer to the actual column than chance would put it."""
    a, b = actual.values.iloc[:5_000], guess.values.iloc[:5_000]
    if a.dtype == float and b.dtype == float and max(a.nunique(), b.nunique()) > 2:
        spread = a.var() + b.var() + (a.mean() - b.mean()) ** 2
        return float(np.nan_to_num(1 - ((a - b) ** 2).mean() / spread)) if spread > 0 else 0.0
    if max(a.nunique(), b.nunique()) > 1_000:
        return 0.0
    a, b = (to_labels(replace(c, values=v, written=None)) for c, v in ((actual, a), (guess, b)))
    meant = match_classes(list(b.dropna().unique()), list(a.dropna().unique()))
    a, b = a.astype(object), b.astype(object).map(meant)
    chance = (a.value_counts() * b.value_counts()).sum() / max(len(a), 1) ** 2
    return float(((a == b).mean() - chance) / (1 - chance)) if chance < 1 else 0.0


def _within(column: Column, top: float) -> bool:
    values = column.values
    return values.dtype == float and bool(values.min() >= 0 and values.max() <= top + 1e-6)


def guess_models(
    table: Table, actual: Sequence[str], task: Task, unnamed: bool
) -> list[PredictionColumns]:
    """With `unnamed`, a file whose names say nothing is guessed from its values."""
    aside = {*actual, likely_fold_column(table), likely_count_column(table)}
    columns = [c for c in table.columns if c.name not in aside and c.kind not in ("empty", "date")]
    if not actual and task != Task.CLUSTERING:
        return []
    return _GUESSERS[task](table, actual, columns, unnamed)[:_MOST_MODELS]


def _classifiers(
    table: Table, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    outcome, classes = table[actual[0]], known_classes(table, actual, Task.CLASSIFICATION)
    few = [c for c in columns if c.kind != "id" and c.values.nunique() <= 2 * len(classes) + 2]
    spelt = [c for c in few if _holds_classes(c, classes)]
    predicted = [c.name for c in spelt if name_contains(c.name, PREDICTED)]
    # In a wide file, other yes/no columns are more likely to be facts than predictions.
    if not predicted or len(columns) <= 8:
        plainly = name_contains(outcome.name, ACTUAL) and not is_yes_no(outcome)
        alike = [c.name for c in spelt if plainly or _agreement(outcome, c) >= 0.2]
        predicted = [c.name for c in spelt if c.name in predicted or c.name in alike]
    classes = (*classes, *{x for name in predicted for x in to_labels(table[name]).cat.categories})
    classes = tuple(dict.fromkeys(classes))
    numeric = [c for c in columns if c.values.dtype == float and c.name not in predicted]
    scores = [
        c.name
        for c in numeric
        if name_contains(c.name, (SCORE | PREDICTED) - {"p"})
        or (_within(c, 1) and name_contains(c.name, PROBABILITY))
        or (_within(c, 100) and class_named(c.name, classes) and (c.values % 1 > 0).any())
    ]
    if likely := [
        name for name in scores if _within(table[name], 1) or name_contains(name, PROBABILITY)
    ]:
        scores = likely if len(columns) > 8 else scores
    if not scores and unnamed and len(classes) == 2:
        scores = _rising(outcome, numeric, only_probabilities=bool(predicted))
    return _paired(predicted, scores, classes)


def _holds_classes(column: Column, classes: Sequence[str]) -> bool:
    counts = to_labels(column).value_counts()
    meant = match_classes(list(counts.index), classes)
    share = counts[list(meant)].sum() / max(counts.sum(), 1)
    return bool(
        share >= (0.5 if name_contains(column.name, PREDICTED) and column.kind != "number" else 1)
    )


def _rising(outcome: Column, numeric: list[Column], only_probabilities: bool) -> list[str]:
    """Columns that could be scores: probabilities, else those that rise with the rarer class."""
    numeric = [c for c in numeric if c.kind == "number" and c.values.nunique() > 2]
    if (probabilities := [c.name for c in numeric if _within(c, 1)]) or only_probabilities:
        return probabilities
    answers = to_labels(outcome)
    rare = (answers == answers.value_counts().idxmin()).astype(float).where(answers.notna())
    rise = pd.Series({c.name: c.values.rank().corr(rare) for c in numeric[:200]}, dtype=float)
    return list(rise[rise > 0.1].sort_values(ascending=False).index[:4])


def _paired(
    predicted: list[str], scores: list[str], classes: Sequence[str]
) -> list[PredictionColumns]:
    """Scores go with the predicted column that shares their name, or with the only one."""
    named = group_score_columns(scores, classes)
    taken = {column for model in named for column in model.values()}
    sets = [PredictionColumns(shared_name(list(m.values())), class_scores=m) for m in named]
    sets += [PredictionColumns(name, score=name) for name in scores if name not in taken]

    def rest(model: PredictionColumns) -> tuple[str, ...]:
        label, column = next(iter(model.class_scores.items()), ("", str(model.score)))
        return stem(column, without=label)

    models = []
    for name in predicted:
        mine = [model for model in sets if rest(model) == stem(name)]
        if not mine and len(predicted) == len(sets) == 1:
            mine = sets
        models.append(
            replace(mine[0] if mine else PredictionColumns(name), name=name, predicted=(name,))
        )
        sets = [model for model in sets if not mine or model is not mine[0]]
    return models + sets


def _labellers(
    table: Table, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    classes = known_classes(table, actual, Task.MULTILABEL)
    label_of = {_label_key(label): label for label in classes}
    guesses, scores = {}, {}
    for column in columns:
        if (label := label_of.get(_label_key(column.name))) is None:
            continue
        if len(actual) > 1 and is_yes_no(column) and not name_contains(column.name, SCORE):
            guesses[label] = column.name
        elif column.values.dtype == float:
            scores[label] = column.name
    predicted = tuple(guesses[label] for label in classes) if len(guesses) == len(classes) else ()
    scores = scores if len(scores) == len(classes) else {}
    if len(actual) == 1:
        tags = [
            c.name for c in columns if name_contains(c.name, PREDICTED) and c.values.dtype != float
        ]
        if len(tags) > 1:
            return [PredictionColumns(name, (name,)) for name in tags]
        predicted = tuple(tags)
    if not predicted and not scores:
        return []
    return [
        PredictionColumns(shared_name(predicted or list(scores.values())), predicted, None, scores)
    ]


def _regressors(
    table: Table, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    numeric = [column for column in columns if column.kind == "number"]
    found = [column.name for column in numeric if name_contains(column.name, PREDICTED)]
    if not found and (unnamed or name_contains(actual[0], ACTUAL)):
        found = [c.name for c in numeric[:200] if _agreement(table[actual[0]], c) >= 0.4]
    return [PredictionColumns(name, (name,)) for name in found]


def _clusterings(
    table: Table, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    return [
        PredictionColumns(c.name, (c.name,))
        for c in columns
        if name_contains(c.name, _CLUSTER | PREDICTED)
    ]


_GUESSERS = {
    Task.CLASSIFICATION: _classifiers,
    Task.MULTILABEL: _labellers,
    Task.REGRESSION: _regressors,
    Task.CLUSTERING: _clusterings,
}
