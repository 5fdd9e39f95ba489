"""Evaluate a metric that is a plain function of actual values, predictions and weights."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.catalogue import Metric
from foldwise_core.scoring.metrics.ranking import MICRO
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, is_class


def evaluate_function(
    metric: Metric, p: Predictions, class_index: int | None, weightings: Iterable[np.ndarray]
) -> np.ndarray:
    """The metric under each weighting of the rows. Rows of weight 0 are not passed to it.

    `class_index` is the class to set against the rest, MICRO for all of them pooled, or None.
    """
    assert metric.function is not None
    y_true, y_pred = _arguments(metric, p, class_index)
    values = []
    for weight in weightings:
        rows = np.flatnonzero(weight)
        arguments = y_true[rows], y_pred[rows], weight[rows]
        if class_index == MICRO:
            arguments = (
                y_true[rows].ravel(),
                y_pred[rows].ravel(),
                weight[rows].repeat(len(p.classes)),
            )
        values.append(metric.function(*arguments) if len(rows) else np.nan)
    return np.array(values, dtype=float)


def _arguments(
    metric: Metric, p: Predictions, class_index: int | None
) -> tuple[np.ndarray, np.ndarray]:
    scores = p.scores if metric.needs in ("scores", "probabilities") else None
    if class_index is None:
        return get_y_true(p), get_y_pred(p) if scores is None else scores
    if class_index == MICRO:
        each = [_arguments(metric, p, index) for index in range(len(p.classes))]
        return np.column_stack([a for a, _ in each]), np.column_stack([b for _, b in each])
    y_pred = is_class(get_y_pred(p), class_index) if scores is None else scores[:, class_index]
    return is_class(get_y_true(p), class_index), y_pred
