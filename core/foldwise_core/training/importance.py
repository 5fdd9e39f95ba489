"""What a fitted model relies on: its columns, and a linear model's words."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.models.spec import FittedModel, ModelSpec
from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.primary_metric import higher_is_better, primary_score
from foldwise_core.splitting.stratify import SplitConstraints, assign_folds, subsample
from foldwise_core.training.fold import Fold

TOP_WORDS = 15  # for each class
SHUFFLED_ROWS = 3_000  # of each fold's test rows
_SHUFFLES = 3
_PARTS = 5
_CELLS_AT_ONCE = 2_000_000


def permutation_importance(
    fold: Fold, model: ModelSpec, fitted: FittedModel, scoring: ScoringOptions
) -> pd.DataFrame:
    """How much worse the test score gets when one column of the file is shuffled."""
    context = fold.context
    random = np.random.default_rng([context.options.seed, fold.split.fold])
    constraints = SplitConstraints(context.constraints.take(fold.test).strata)
    test = fold.test[subsample(constraints, len(fold.test), SHUFFLED_ROWS / len(fold.test), seed=0)]
    tests = {fold.split.fold: test}
    if context.design == "single" and len(test) >= 20 * _PARTS:  # its parts give the spread
        parts = assign_folds(
            context.constraints.take(test), len(test), np.full(_PARTS, 1 / _PARTS), random
        )
        tests = {int(part): test[parts == part] for part in np.unique(parts)}
    tables = [
        pd.DataFrame(
            {
                "column": context.inputs.names,
                "fold": number,
                "drop": _drops(fold, model, fitted, scoring, rows, random),
                "metric": scoring.metric,
            }
        )
        for number, rows in tests.items()
    ]
    return pd.concat(tables, ignore_index=True)


def _drops(
    fold: Fold,
    model: ModelSpec,
    fitted: FittedModel,
    scoring: ScoringOptions,
    rows: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    inputs, preprocessor = fold.context.inputs.take(rows), fold.preprocessor
    columns = len(inputs.names)

    def score(answers: np.ndarray) -> float:
        return primary_score(fold.predictions(answers, rows, design="single"), scoring)

    intact = fitted.predict(preprocessor.matrix(model.input_format, inputs))
    whole = score(intact)
    shuffles = _SHUFFLES if columns <= 100 else 1
    at_once = max(1, _CELLS_AT_ONCE // (len(rows) * max(columns, 50)))
    drops = np.zeros(columns)
    for _ in range(shuffles):
        order = random.permutation(len(rows))
        for start in range(0, columns, at_once):
            sources = np.arange(start, min(start + at_once, columns))
            answers = fitted.predict(
                preprocessor.matrix(model.input_format, inputs.shuffled(sources, order))
            )
            for source, piece in zip(sources, np.split(answers, len(sources)), strict=True):
                if not np.array_equal(piece, intact):
                    drops[source] += (whole - score(piece)) / shuffles
    return drops if higher_is_better(scoring) else -drops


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
