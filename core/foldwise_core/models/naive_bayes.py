"""Naive Bayes for mixed columns: bell curves for numbers, shares for categories and words.

scikit-learn has a model for each kind, but none that joins them or skips a missing number.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
)
from foldwise_core.tasks import WITH_CLASSES

if TYPE_CHECKING:
    from foldwise_core.preprocessing.matrices import SplitMatrix

_WORD_SMOOTHING = 0.3  # of the setting: a vocabulary is so large that more would drown the counts
_LEAST_VARIANCE = 1e-3


def softmax(evidence: np.ndarray) -> np.ndarray:
    """Each row of logarithms as probabilities."""
    odds = np.exp(evidence - evidence.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fit_naive_bayes(data: FitData) -> FittedModel:
    x: SplitMatrix = data.x
    smoothing = data.settings["smoothing"]
    member = np.eye(data.classes, dtype=np.float32)[data.y]
    rows, sizes = np.bincount(data.y), np.bincount(data.y, data.weight)
    prior = np.log(sizes)
    if data.weight is not None:  # a class keeps the evidence of its rows, against the smoothing
        member = member * (data.weight * (rows / sizes)[data.y])[:, None]

    known, numbers = _known(x)
    seen = np.maximum(known.T @ member, 1)
    mean = numbers.T @ member / seen
    squares = np.maximum((numbers**2).T @ member - seen * mean**2, 0)
    # One more row with the variance of all classes keeps a tiny class from being a spike.
    pooled = squares.sum(axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True)
    variance = (squares + pooled) / (seen + 1) + _LEAST_VARIANCE

    values = np.log((x.values.T @ member + smoothing) / (rows + smoothing * x.choices[:, None]))
    words = (x.counts.T @ member).astype(float) + smoothing * _WORD_SMOOTHING
    words = np.log(words / words.sum(axis=0))

    def predict(new: SplitMatrix) -> np.ndarray:
        known, numbers = _known(new)
        distance = numbers**2 @ (1 / variance) - 2 * numbers @ (mean / variance)
        distance += known @ (mean**2 / variance + np.log(variance))
        return softmax(prior - distance / 2 + new.values @ values + new.counts @ words)

    return FittedModel(predict)


def _known(x: SplitMatrix) -> tuple[np.ndarray, np.ndarray]:
    known = ~np.isnan(x.numbers)
    return known.astype(float), np.where(known, x.numbers, 0).astype(float)


BAYES = ModelSpec(
    key="bayes",
    title="Naive Bayes",
    explanation="Weighs the evidence of each input on its own. Very quick, and good with text.",
    input_format="parts",
    fit=fit_naive_bayes,
    seconds=lambda n, s: 0.002 + 3e-8 * n.rows * (n.columns + n.outputs),
    settings=(
        Hyperparameter(
            key="smoothing",
            label="Smoothing",
            tip="Imagined rows added to every count, so that one rare value cannot decide alone.",
            default=1.0,
            low=0.001,
            high=1_000,
        ),
    ),
    grid={"smoothing": (10.0, 3.0, 1.0, 0.3, 0.1)},
    tasks=WITH_CLASSES,
    takes_weights=True,
    default_for=WITH_CLASSES,
    complexity=2,
)
