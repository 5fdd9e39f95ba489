"""Each row's loss."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.tasks import Task

# For each task, the metric that is a mean over rows, and each row's loss under it.
ROW_LOSSES: dict[Task, tuple[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = {
    Task.CLASSIFICATION: ("accuracy", lambda actual, predicted: (actual != predicted) * 1.0),
    Task.MULTILABEL: ("hamming_loss", lambda actual, predicted: (actual != predicted).mean(axis=1)),
    Task.REGRESSION: ("mae", lambda actual, predicted: np.abs(predicted - actual)),
}


def row_losses(p: Predictions) -> np.ndarray:
    return ROW_LOSSES[p.task][1](get_y_true(p), get_y_pred(p))
