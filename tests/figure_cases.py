"""Predictions whose figures can be checked by hand: each gives its analysis and its arrays."""

import numpy as np
from made_predictions import given
from scipy.special import expit

from foldwise_core.recipe import PredictionColumns, ScoringOptions


def risks(rows=3000, shift=0.0, slope=1.0, **scoring):
    """The probabilities are the true ones, unless their log-odds are shifted or stretched."""
    random = np.random.default_rng(0)
    odds = random.normal(-1, 1.6, rows)
    happens, score = random.random(rows) < expit(odds), expit(slope * odds + shift)
    columns = {"actual": np.where(happens, "yes", "no"), "score": score}
    return given(columns, scoring=ScoringOptions(**scoring)), happens, score


def labels(actual, predicted, task="classification"):
    model = PredictionColumns("vendor", predicted=("predicted",))
    return given({"actual": actual, "predicted": predicted}, model, task=task)
