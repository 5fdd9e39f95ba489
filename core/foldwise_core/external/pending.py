"""Keep the predictions of rows that have no outcome yet, which can still be watched for drift."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.external.parsed import ParsedPredictions
from foldwise_core.scoring.pending import PENDING, pending_table
from foldwise_core.study.build import NO_TARGET, reshape_table
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task


def rows_without_outcome(study: Study) -> np.ndarray:
    """Whether each row meets the recipe's conditions and lacks only its outcome."""
    actual = study.actual
    if NO_TARGET not in study.left_out or study.task not in (Task.CLASSIFICATION, Task.REGRESSION):
        return np.zeros(len(study.table), dtype=bool)
    assert actual is not None
    waiting = actual < 0 if study.task.has_classes else np.isnan(actual)
    waiting &= reshape_table(study.data, study.recipe)[1]
    waiting[study.data.sealed] = False
    return waiting if study.weights is None else waiting & (study.weights > 0)


def pending_tables(waiting: np.ndarray, answer: ParsedPredictions) -> dict[str, pd.DataFrame]:
    rows = np.flatnonzero(waiting & answer.known)
    return {PENDING: pending_table(rows, answer.predicted, answer.scores)} if len(rows) else {}
