"""Predictions and results made from arrays, with no model behind them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.load import table_from_frame
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.recipe import PredictionColumns, Recipe, ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def predictions(task, classes, actual, predicted, scores=None, folds=1, **fields):
    rows = np.arange(len(predicted if actual is None else actual))
    scheme = "folds" if folds > 1 else "single"
    made = Predictions(
        task, tuple(classes), rows, rows * 0, rows % folds, actual, predicted, scores, scheme=scheme
    )
    return replace(made, **fields)


def classified(n=300, classes=2, skill=1.5, folds=1, seed=0, decimals=12, **fields):
    """The same `n` and `classes` give the same actual classes, whatever the seed."""
    shares = np.arange(classes, 0, -1)
    actual = np.random.default_rng(n).choice(classes, n, p=shares / shares.sum())
    noise = np.random.default_rng(seed).normal(size=(n, classes))
    odds = np.exp(skill * np.eye(classes)[actual] + noise).round(decimals) + 0.01
    scores = odds / odds.sum(axis=1, keepdims=True)
    names = "abcdefghij"[:classes]
    return predictions("classification", names, actual, scores.argmax(1), scores, folds, **fields)


def labelled(n=200, labels=5, seed=0):
    rng = np.random.default_rng(seed)
    actual = rng.random((n, labels)) < 0.3
    scores = np.clip(0.3 * actual + 0.7 * rng.random((n, labels)), 0, 1).round(1)
    return predictions("multilabel", "abcdefghij"[:labels], actual, scores >= 0.5, scores)


def given(columns, *models, task="classification", targets=("actual",), scoring=None, **recipe):
    """The analysis of columns of existing predictions; by default, of the column `score`."""
    models = models or (PredictionColumns("vendor", score="score"),)
    recipe = Recipe(task, targets, given=models, judging=scoring or ScoringOptions(), **recipe)
    table = table_from_frame(pd.DataFrame(columns), "made.csv")
    return analyse(results_from_predictions(make_study(Data(table), recipe)))


def loans(n=600, skill=1.5, seed=0):
    """Columns `actual` (a quarter are "bad") and `score`, the probability of "bad"."""
    rng = np.random.default_rng(seed)
    bad = rng.random(n) < 0.25
    evidence = skill * (bad - 0.5) + rng.normal(size=n)
    score = 1 / (1 + 3 * np.exp(-(skill or 1) * evidence))
    return {"actual": np.where(bad, "bad", "good"), "score": score}
