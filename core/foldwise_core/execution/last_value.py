"""The persistence forecast: for a number tested on later rows, repeat the value before."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.recipe import LAST_VALUE
from foldwise_core.results import ModelResult
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred
from foldwise_core.splitting.splits import split_constraints
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task


def previous_values(study: Study) -> np.ndarray | None:
    """For each row of the table, the target at the moment before, within its subject.

    Rows of one moment are averaged. NaN for a first row; None where it is no rival.
    """
    times = split_constraints(study).times
    later_rows = study.recipe.split in ("time", "holdout") and times is not None
    if study.task != Task.REGRESSION or not later_rows:
        return None
    assert study.actual is not None and times is not None
    rows, span = study.rows, int(times.max()) + 1
    subject = 0 if study.design.subjects is None else study.design.subjects[rows].astype(np.int64)
    moments, moment = np.unique(subject * span + times[rows], return_inverse=True)
    means = np.bincount(moment, study.actual[rows]) / np.bincount(moment)
    before = np.r_[np.nan, np.where(np.diff(moments // span) == 0, means[:-1], np.nan)]
    previous = np.full(len(study.table), np.nan)
    previous[rows] = before[moment]
    return previous if np.isnan(previous[rows]).mean() <= 0.5 else None


def last_value_result(baseline: ModelResult, previous: np.ndarray) -> ModelResult:
    """On the rows that the baseline has been tested on. A first row gets the baseline's guess."""
    test = baseline.test
    if test is not None:
        known = previous[test.row]
        test = replace(test, predicted=np.where(np.isnan(known), get_y_pred(test), known))
    return ModelResult(LAST_VALUE, "Repeat the last value", test)
