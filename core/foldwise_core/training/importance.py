"""What a fitted model relies on: its columns, alone and in groups, and a linear model's words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise_core.models.spec import FittedModel, ModelSpec
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.mixing import mix_inputs
from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.primary_metric import higher_is_better, primary_score
from foldwise_core.splitting.stratify import SplitConstraints, assign_folds, subsample
from foldwise_core.tasks import Task
from foldwise_core.training.column_groups import group_columns
from foldwise_core.training.fold import Fold
from foldwise_core.training.partial_dependence import partial_dependence, pick_donors

TOP_WORDS = 15  # for each class
SHUFFLED_ROWS = 3_000  # of each fold's test rows
_SHUFFLES = 3
_PARTS = 5
_SHRINKAGE = 0.01
_CELLS_AT_ONCE = 2_000_000

Sources = tuple[int, ...]  # input columns that are shuffled together


def permutation_importance(
    fold: Fold, model: ModelSpec, fitted: FittedModel, scoring: ScoringOptions
) -> dict[str, pd.DataFrame]:
    """How much worse the test rows are predicted when columns are shuffled among them.

    "importance" holds each column's harm to the headline score. "driver_groups" holds its group and
    the error that it adds alone, and "driver_sums" each group's sufficient statistics.
    "adjusted" holds each column's partial dependence.
    """
    context = fold.context
    names, group_of = context.inputs.names, group_columns(context.inputs)
    groups = [tuple(np.flatnonzero(group_of == g).tolist()) for g in range(group_of.max() + 1)]
    singles = [(source,) for source in range(len(names))]
    random = np.random.default_rng([context.options.seed, fold.split.fold])
    drops, sums, alone = [], [], np.zeros(len(names))
    parts, donors = _test_parts(fold, random), pick_donors(context)
    for number, rows in parts.items():
        sets = list(dict.fromkeys(singles + groups))
        drop, harm = _shuffle(fold, model, fitted, scoring, rows, sets, random)
        part = {"column": names, "fold": number, "drop": drop, "metric": scoring.metric}
        drops.append(pd.DataFrame(part))
        alone += [harm[single] @ _weights(fold, rows) for single in singles]
        sums.append(_sums(fold, rows, [harm[group] for group in groups]).assign(fold=number))

    def predict(inputs: Inputs) -> np.ndarray:
        return fitted.predict(fold.preprocessor.matrix(model.input_format, inputs))

    adjusted = (
        partial_dependence(context, predict, rows, donors, random).assign(fold=n, rows=len(rows))
        for n, rows in parts.items()
    )
    return {
        "adjusted": pd.concat(adjusted, ignore_index=True),
        "importance": pd.concat(drops, ignore_index=True),
        "driver_groups": pd.DataFrame({"column": names, "group": group_of, "harm": alone}),
        "driver_sums": pd.concat(sums, ignore_index=True),
    }


def _test_parts(fold: Fold, random: np.random.Generator) -> dict[int, np.ndarray]:
    """The test rows by fold. A single test set is cut into parts, which give the spread."""
    context = fold.context
    constraints = SplitConstraints(context.constraints.take(fold.test).strata)
    test = fold.test[subsample(constraints, len(fold.test), SHUFFLED_ROWS / len(fold.test), seed=0)]
    if context.scheme != "single" or len(test) < 20 * _PARTS:
        return {fold.split.fold: test}
    shares = np.full(_PARTS, 1 / _PARTS)
    parts = assign_folds(context.constraints.take(test), len(test), shares, random)
    return {int(part): test[parts == part] for part in np.unique(parts)}


def _shuffle(
    fold: Fold,
    model: ModelSpec,
    fitted: FittedModel,
    scoring: ScoringOptions,
    rows: np.ndarray,
    sets: list[Sources],
    random: np.random.Generator,
) -> tuple[np.ndarray, dict[Sources, np.ndarray]]:
    """Each column's harm to the score, and the error that each set adds to each row."""
    inputs, preprocessor = fold.context.inputs.take(rows), fold.preprocessor
    columns, size = len(inputs.names), len(rows)

    def score(answers: np.ndarray) -> float:
        return primary_score(fold.predictions(answers, rows, scheme="single"), scoring)

    def shuffled(others: Inputs) -> Iterator[tuple[Sources, np.ndarray]]:
        at_once = max(1, _CELLS_AT_ONCE // (size * max(columns, 50)))
        for start in range(0, len(sets), at_once):
            batch = sets[start : start + at_once]
            taken = np.array([np.isin(np.arange(columns), sources) for sources in batch])
            copies = np.tile(np.arange(size), len(batch))
            own, donors = inputs.take(copies), others.take(copies)
            mixed = mix_inputs(own, donors, np.repeat(taken, size, axis=0))
            answers = fitted.predict(preprocessor.matrix(model.input_format, mixed))
            yield from zip(batch, np.split(answers, len(batch)), strict=True)

    intact = fitted.predict(preprocessor.matrix(model.input_format, inputs))
    average = _average_answer(fold)
    whole, errors = score(intact), _errors(fold, rows, intact, average)
    shuffles = _SHUFFLES if columns <= 100 else 1
    drops = np.zeros(columns)
    harm: dict[Sources, np.ndarray] = defaultdict(lambda: np.zeros(size))
    for _ in range(shuffles):
        for sources, answers in shuffled(fold.context.inputs.take(_donors(fold, rows, random))):
            if not np.array_equal(answers, intact):
                harm[sources] += (_errors(fold, rows, answers, average) - errors) / shuffles
                if len(sources) == 1:
                    drops[sources] += (whole - score(answers)) / shuffles
    return drops if higher_is_better(scoring) else -drops, harm


def _donors(fold: Fold, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The rows that lend their values. Within a stretch of time, a year may never vary."""
    if fold.context.constraints.times is None:
        if (weight := fold.context.weights(rows)) is not None:
            return random.choice(rows, len(rows), p=weight / weight.sum())
        return rows[random.permutation(len(rows))]
    return random.choice(np.r_[fold.train, fold.test], len(rows), replace=False)


def _average_answer(fold: Fold) -> np.ndarray:
    """Of the training rows: each class's or label's share, or the mean."""
    actual, classes = fold.context.actual, fold.context.classes
    assert actual is not None
    weight = fold.context.weights(fold.train)
    if fold.context.task is Task.CLASSIFICATION:
        return np.bincount(actual[fold.train], weight, len(classes)) / len(fold.train)
    return np.average(actual[fold.train], axis=0, weights=weight)


def _weights(fold: Fold, rows: np.ndarray) -> np.ndarray:
    weight = fold.context.weights(rows)
    return np.ones(len(rows)) if weight is None else weight


def _errors(fold: Fold, rows: np.ndarray, answers: np.ndarray, average: np.ndarray) -> np.ndarray:
    """Each row's log loss or, for a number, its absolute error."""
    assert fold.context.actual is not None
    actual = fold.context.actual[rows]
    if not fold.context.classes:
        return np.abs(answers - actual)
    # A little of the average keeps one sure mistake from outweighing all other rows.
    chances = np.clip(answers + _SHRINKAGE * (average - answers), 1e-6, 1 - 1e-6)
    if fold.context.task is Task.CLASSIFICATION:
        return -np.log(chances[np.arange(len(rows)), actual])
    return -np.log(np.where(actual, chances, 1 - chances)).sum(axis=1)


def _sums(fold: Fold, rows: np.ndarray, harms: list[np.ndarray]) -> pd.DataFrame:
    """For each group, the sums from which a mean and its cluster-robust variance follow."""
    subjects = fold.context.constraints.take(rows).subjects
    unit = np.arange(len(rows)) if subjects is None else subjects
    weight = _weights(fold, rows)
    sizes = np.bincount(unit, weight)
    average = _average_answer(fold)
    guesses = np.broadcast_to(average, (len(rows), *average.shape))
    totals = np.array([np.bincount(unit, weight * harm) for harm in harms])
    return pd.DataFrame(
        {
            "group": np.arange(len(harms)),
            "rows": len(rows),
            "units": np.count_nonzero(sizes),
            "guessing": _errors(fold, rows, guesses, average) @ weight,
            "harm": totals.sum(axis=1),
            "harm_harm": (totals**2).sum(axis=1),
            "harm_rows": totals @ sizes,
            "rows_rows": sizes @ sizes,
        }
    )


def top_words(fold: Fold, fitted: FittedModel) -> pd.DataFrame | None:
    """The words that most raise each class's score; for a number, also those that most lower it."""
    if fitted.coefficients is None or not len(fold.preprocessor.words):
        return None
    inputs, classes, kept = fold.context.inputs, fold.context.classes, fold.preprocessor.words
    found = []
    for name, weights in zip(classes or ("",), fitted.coefficients[:, -len(kept) :], strict=True):
        order = np.argsort(-weights, kind="stable")
        raising = [index for index in order[:TOP_WORDS] if weights[index] > 0]
        lowering = [index for index in order[-TOP_WORDS:] if weights[index] < 0 and not classes]
        found += [
            (name, inputs.names[inputs.word_source[kept[i]]], inputs.words[kept[i]], weights[i])
            for i in raising + lowering
        ]
    return pd.DataFrame(found, columns=["class", "column", "word", "weight"]) if found else None
