"""What a fitted model relies on: its columns, and a linear model's words."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.models.spec import Fitted, Model
from foldwise_core.recipe import Judging
from foldwise_core.scoring.primary_metric import headline_value, higher_is_better
from foldwise_core.splitting.stratify import Ties, deal, subset
from foldwise_core.training.fold import Fold

TELLING_WORDS = 15  # for each class
SHUFFLED_ROWS = 3_000  # of each fold's test rows
_SHUFFLES = 3
_PARTS = 5
_CELLS_AT_ONCE = 2_000_000


def importance(fold: Fold, model: Model, fitted: Fitted, judging: Judging) -> pd.DataFrame:
    """How much worse the test score gets when one column of the file is shuffled."""
    problem = fold.problem
    random = np.random.default_rng([problem.options.seed, fold.split.fold])
    ties = Ties(problem.ties.take(fold.test).strata)
    test = fold.test[subset(ties, len(fold.test), SHUFFLED_ROWS / len(fold.test), seed=0)]
    tests = {fold.split.fold: test}
    if problem.design == "single" and len(test) >= 20 * _PARTS:  # its parts give the spread
        parts = deal(problem.ties.take(test), len(test), np.full(_PARTS, 1 / _PARTS), random)
        tests = {int(part): test[parts == part] for part in np.unique(parts)}
    tables = [
        pd.DataFrame(
            {
                "column": problem.inputs.names,
                "fold": number,
                "drop": _drops(fold, model, fitted, judging, rows, random),
                "metric": judging.metric,
            }
        )
        for number, rows in tests.items()
    ]
    return pd.concat(tables, ignore_index=True)


def _drops(
    fold: Fold,
    model: Model,
    fitted: Fitted,
    judging: Judging,
    rows: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    inputs, prepared = fold.problem.inputs.take(rows), fold.preparation
    columns = len(inputs.names)

    def score(answers: np.ndarray) -> float:
        return headline_value(fold.predictions(answers, rows, design="single"), judging)

    intact = fitted.predict(prepared.matrix(model.form, inputs))
    whole = score(intact)
    shuffles = _SHUFFLES if columns <= 100 else 1
    at_once = max(1, _CELLS_AT_ONCE // (len(rows) * max(columns, 50)))
    drops = np.zeros(columns)
    for _ in range(shuffles):
        order = random.permutation(len(rows))
        for start in range(0, columns, at_once):
            sources = np.arange(start, min(start + at_once, columns))
            answers = fitted.predict(prepared.matrix(model.form, inputs.shuffled(sources, order)))
            for source, piece in zip(sources, np.split(answers, len(sources)), strict=True):
                if not np.array_equal(piece, intact):
                    drops[source] += (whole - score(piece)) / shuffles
    return drops if higher_is_better(judging) else -drops


def telling_words(fold: Fold, fitted: Fitted) -> pd.DataFrame | None:
    """The words that most raise each class's score; for a number, also those that most lower it."""
    if fitted.coefficients is None or not len(fold.preparation.words):
        return None
    inputs, classes, kept = fold.problem.inputs, fold.problem.classes, fold.preparation.words
    found = []
    for name, weights in zip(classes or ("",), fitted.coefficients[:, -len(kept) :], strict=True):
        order = np.argsort(-weights, kind="stable")
        raising = [place for place in order[:TELLING_WORDS] if weights[place] > 0]
        lowering = [place for place in order[-TELLING_WORDS:] if weights[place] < 0 and not classes]
        found += [
            (name, inputs.names[inputs.word_source[kept[i]]], inputs.words[kept[i]], weights[i])
            for i in raising + lowering
        ]
    return pd.DataFrame(found, columns=["class", "column", "word", "weight"]) if found else None
