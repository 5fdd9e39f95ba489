"""Work out which columns of a file are outcomes, predictions, scores, folds and counts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.matching import (
    LEAST_CONCORDANCE,
    LEAST_KAPPA,
    agreement,
    could_be_probability,
    has_fractions,
    is_within,
    match_values,
    some_rows,
)
from foldwise_core.external.named_columns import MACHINE, NamedColumns, named_columns
from foldwise_core.external.names import (
    ACTUAL,
    CLUSTER,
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
    word_set,
)
from foldwise_core.external.outcome import LikelyOutcome, NameSign, find_outcome
from foldwise_core.external.recipe import (
    finish_recipe,
    group_score_columns,
    infer_prediction_task,
    known_classes,
    make_names_unique,
    with_cut_off,
)
from foldwise_core.external.spelling import match_classes
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.edits import with_fold_column
from foldwise_core.study.targets import is_yes_no
from foldwise_core.tasks import Task

_MOST_MODELS = 12
_TELLING = PREDICTED | SCORE | ACTUAL
_BANDED = word_set("decile percentile")
_MOST_COLUMNS = 3_000
_FEW_COLUMNS = 8  # beside the outcome and the predictions


def named_like_predictions(table: Table) -> bool:
    """A quick test that every file of predictions passes."""
    if len(table.columns) <= 5:
        return True
    telling = _TELLING | MACHINE | {"pd", "chance", "expected", "correct"}
    return len(table.columns) <= _MOST_COLUMNS and any(
        name_contains(name, telling) or re.search("pred|prob|risk|score", name.casefold())
        for name in table.names
    )


def looks_like_predictions(table: Table) -> bool:
    """Only on strong signs, since ordinary data has columns called "score" and "outcome" too."""
    if not named_like_predictions(table):
        return False
    table = some_rows(table)
    named = named_columns(table)
    outcome = find_outcome(table, named)
    recipe = _guessed(table, named, _label_targets(table) or _found(outcome), not named.guesses)
    given = [name for model in recipe.given for name in model.columns]
    if not given or recipe.task == Task.CLUSTERING:
        return False
    if len(recipe.targets) > 1:
        return True
    if outcome.sign == NameSign.PLAIN and (named.guesses or outcome.match.holds):
        return True
    used = {*recipe.targets, *given, recipe.fold_column, recipe.count}
    spare = [c.name for c in table.columns if c.name not in used and c.kind not in ("id", "date")]
    if not named.guesses:  # then only a table with little else
        plain = outcome.sign == NameSign.PLAIN and len(spare) <= _FEW_COLUMNS
        bare = outcome.match.holds and len(spare) <= 1 and len(given) <= 2
        return bare or (plain and recipe.task != Task.MULTILABEL)
    other_target = any(set(named.words[name]) <= OUTCOME for name in spare)
    if other_target and outcome.sign not in (NameSign.OUTCOME, NameSign.ACTUAL):
        return False
    return any(_is_a_models(table[name], named, outcome, len(spare)) for name in given)


def _is_a_models(column: Column, named: NamedColumns, outcome: LikelyOutcome, spare: int) -> bool:
    """The less that a column's name says, the more its values must."""
    words, match = set(named.words[column.name]), outcome.match
    chance = could_be_probability(column)
    linked = outcome.name is not None and named.is_about(column.name, outcome.name)
    says_so = (
        column.name in named.predicted
        or bool(words & MACHINE)
        or (is_within(column, 100) and bool(words & (PROBABILITY | {"pd", "chance"}) - {"p"}))
    )
    ordinary = _TELLING | OUTCOME | MACHINE | _BANDED | {"pd", "chance"}
    # Of something else, as the "rain" of "rain_probability" or the "credit" of "credit_score".
    foreign = any(len(word) > 2 and word.isalpha() for word in words - ordinary) and not linked
    if says_so and not foreign:
        return match.clear or outcome.sign > NameSign.NONE or spare <= 1
    if says_so or linked:
        return match.holds or not spare or (linked and match.clear)
    if foreign:
        return chance and match.holds and spare <= 1
    is_score = is_within(column, 1) or chance or len(words & (SCORE | _BANDED)) > 1
    bare = not spare or (spare == 1 and outcome.sign > NameSign.NONE)
    return is_score and spare <= _FEW_COLUMNS and (match.clear or bare)


def guess_recipe(table: Table, actual: Sequence[str] = (), columns: Sequence[str] = ()) -> Recipe:
    """Guess the outcome and the predictions, unless `actual` or `columns` names them.

    `given` is empty where no column could be a prediction, and `targets` where none stands out
    as the outcome.
    """
    sample = some_rows(table)
    named = named_columns(sample)
    if columns:
        scores = tuple(name for name in columns if name in named.scores)
        predicted = tuple(name for name in columns if name not in scores)
        named = replace(named, predicted=predicted, scores=scores)
    if not actual:
        actual = _label_targets(sample) or _found(find_outcome(sample, named))
    recipe = _guessed(table, named, tuple(actual), unnamed=True)
    if columns:
        chosen = tuple(model for model in recipe.given if set(model.columns) & set(columns))
        recipe = replace(recipe, given=chosen or _as_named(table, named))
    try:
        return with_cut_off(table, finish_recipe(table, recipe))
    except UserError:  # the guess is shown for correction, and judging it will say what is wrong
        return recipe


def _found(outcome: LikelyOutcome) -> tuple[str, ...]:
    return () if outcome.name is None else (outcome.name,)


def _as_named(table: Table, named: NamedColumns) -> tuple[PredictionColumns, ...]:
    """One model for each column, where the outcome cannot say more."""
    return tuple(
        PredictionColumns(name, score=name)
        if name in named.scores or has_fractions(table[name])
        else PredictionColumns(name, (name,))
        for name in named.guesses[:_MOST_MODELS]
    )


def _guessed(table: Table, named: NamedColumns, targets: tuple[str, ...], unnamed: bool) -> Recipe:
    count = likely_count_column(table)
    predicted = [name for name in named.predicted if name not in (*targets, *named.scores)]
    task = infer_prediction_task(table, targets, predicted, counted=count is not None)
    if not predicted and any(name_contains(name, CLUSTER) for name in table.names):
        task = Task.CLUSTERING
        targets = tuple(name for name in targets if table[name].kind == "category")[:1]
    elif not targets:
        return Recipe(given=_as_named(table, named), count=count)
    try:
        given = make_names_unique(_models(table, named, targets, task, unnamed))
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


def guess_models(
    table: Table, actual: Sequence[str], task: Task, unnamed: bool
) -> list[PredictionColumns]:
    """With `unnamed`, a file whose names say nothing is guessed from its values."""
    return _models(table, named_columns(some_rows(table)), actual, task, unnamed)


def _models(
    table: Table, named: NamedColumns, actual: Sequence[str], task: Task, unnamed: bool
) -> list[PredictionColumns]:
    if not actual and task != Task.CLUSTERING:
        return []
    aside = {*actual, likely_fold_column(table), likely_count_column(table)}
    if len(actual) == 1 and any(named.is_about(guess, actual[0]) for guess in named.guesses):
        # Predictions of other columns are no models of this one.
        others = [name for name in table.names if name not in (*actual, *named.guesses)]
        for guess in (guess for guess in named.guesses if not named.is_about(guess, actual[0])):
            if about := [name for name in others if named.is_about(guess, name)]:
                aside |= {guess, *about}
    columns = [c for c in table.columns if c.name not in aside and c.kind not in ("empty", "date")]
    return _GUESSERS[task](table, named, actual, columns, unnamed)[:_MOST_MODELS]


def _classifiers(
    table: Table, named: NamedColumns, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    outcome, classes = table[actual[0]], known_classes(table, actual, Task.CLASSIFICATION)
    usable = (c for c in columns if c.kind != "id" or c.name in named.predicted)
    few = [c for c in usable if c.values.nunique() <= 2 * len(classes) + 2]
    spelt = [c for c in few if _holds_classes(c, classes, c.name in named.predicted)]
    predicted = [c.name for c in spelt if c.name in named.predicted]
    # In a wide file, other yes/no columns are more likely to be facts than predictions.
    if not predicted or len(columns) <= _FEW_COLUMNS:
        predicted = [
            c.name for c in spelt if c.name in predicted or _predicts(c, outcome, table, named)
        ]
    classes = (*classes, *{x for name in predicted for x in to_labels(table[name]).cat.categories})
    classes = tuple(dict.fromkeys(classes))
    numeric = [c for c in columns if c.values.dtype == float and c.name not in predicted]
    scores = [
        c.name
        for c in numeric
        if (c.name in named.guesses and (is_within(c, 1) or not _only_p(named.words[c.name])))
        or (is_within(c, 100) and class_named(c.name, classes) and has_fractions(c))
    ]
    if likely := [
        name for name in scores if is_within(table[name], 1) or name_contains(name, PROBABILITY)
    ]:
        scores = likely if len(columns) > _FEW_COLUMNS else scores
    if not scores and unnamed and len(classes) == 2:
        scores = _rising(outcome, numeric, only_probabilities=bool(predicted))
    return _paired(predicted, scores, classes)


def _only_p(words: list[str]) -> bool:
    return set(words) & (SCORE | PREDICTED) == {"p"}


def _predicts(column: Column, outcome: Column, table: Table, named: NamedColumns) -> bool:
    """Whether a column that holds the classes, and is not named as a prediction, is one."""
    plain = name_contains(outcome.name, ACTUAL)
    if column.name in named.scores or (plain and not is_yes_no(outcome)):
        return True
    scores = [name for name in named.guesses if table[name].values.nunique() > 2]
    if is_yes_no(column) and (scores or (named.guesses and not plain)):
        # A fact, such as "smoker", unless a score is named after it or decides it.
        matches = (match_values(column, table[name], as_labels=False) for name in scores)
        named_alike = any(named.is_about(name, column.name) for name in scores)
        if not named_alike and not any(match and match.lead > 0.99 for match in matches):
            return False
    return agreement(outcome, column) >= LEAST_KAPPA


def _holds_classes(column: Column, classes: Sequence[str], named: bool) -> bool:
    counts = to_labels(column).value_counts()
    meant = match_classes(list(counts.index), classes)
    share = counts[list(meant)].sum() / max(counts.sum(), 1)
    return bool(share >= (0.5 if named and column.kind != "number" else 1))


def _rising(outcome: Column, numeric: list[Column], only_probabilities: bool) -> list[str]:
    """Columns that could be scores: probabilities, else those that rise with the rarer class."""
    numeric = [c for c in numeric if c.kind == "number" and c.values.nunique() > 2]
    if (probabilities := [c.name for c in numeric if is_within(c, 1)]) or only_probabilities:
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
    table: Table, named: NamedColumns, actual: Sequence[str], columns: list[Column], unnamed: bool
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
    table: Table, named: NamedColumns, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    numeric = [column for column in columns if column.kind == "number"]
    found = [column.name for column in numeric if column.name in named.predicted]
    if not found and (unnamed or name_contains(actual[0], ACTUAL)):
        found = [
            c.name for c in numeric[:200] if agreement(table[actual[0]], c) >= LEAST_CONCORDANCE
        ]
    return [PredictionColumns(name, (name,)) for name in found]


def _clusterings(
    table: Table, named: NamedColumns, actual: Sequence[str], columns: list[Column], unnamed: bool
) -> list[PredictionColumns]:
    return [
        PredictionColumns(c.name, (c.name,))
        for c in columns
        if name_contains(c.name, CLUSTER | PREDICTED)
    ]


_GUESSERS = {
    Task.CLASSIFICATION: _classifiers,
    Task.MULTILABEL: _labellers,
    Task.REGRESSION: _regressors,
    Task.CLUSTERING: _clusterings,
}
