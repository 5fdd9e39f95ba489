"""The rows whose outcome is not in yet."""

from __future__ import annotations

import numpy as np

from foldwise_core.study.build import NO_TARGET, reshape_table
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task


def rows_without_outcome(study: Study) -> np.ndarray:
    """Whether each row meets the recipe's conditions and lacks only its outcome."""
    actual = study.actual
    if study.follow_up:  # it has rows that left too early in their place
        return np.zeros(len(study.table), dtype=bool)
    if NO_TARGET not in study.left_out or study.task not in (Task.CLASSIFICATION, Task.REGRESSION):
        return np.zeros(len(study.table), dtype=bool)
    assert actual is not None
    waiting = actual < 0 if study.task.has_classes else np.isnan(actual)
    read = study.as_read(np.arange(len(waiting)))
    waiting &= reshape_table(study.data, study.recipe)[1][read] & ~np.isin(read, study.data.sealed)
    return waiting if study.design.counts is None else waiting & (study.design.counts > 0)
