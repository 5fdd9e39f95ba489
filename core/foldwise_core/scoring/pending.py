"""Predictions for rows whose outcome is not in yet, which can still be watched for drift."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.results import Predictions, concat_predictions
from foldwise_core.scoring.scorecard import with_both_scores
from foldwise_core.scoring.scored_run import ScoredRun
from foldwise_core.scoring.threshold import apply_threshold

PENDING = "pending"  # its key in ModelResult.tables


def pending_table(
    rows: np.ndarray, predicted: np.ndarray | None, scores: np.ndarray | None
) -> pd.DataFrame:
    """The stored form of these rows' answers."""
    table = pd.DataFrame({"row": rows})
    for name, values in (("predicted", predicted), ("scores", scores)):
        if values is not None:
            table = table.join(pd.DataFrame(values).add_prefix(f"{name} "))
    return table


def with_pending(run: ScoredRun, model: str, tested: Predictions) -> Predictions:
    """The tested rows, then the pending ones under the run's threshold, all without outcomes."""
    table, study, original = run.results[model].tables.get(PENDING), run.study, run.tested[model]
    if table is None or table.empty:
        return tested

    def stored(name: str, like: np.ndarray | None) -> np.ndarray | None:
        if like is None:
            return None
        return table.filter(like=name).to_numpy().reshape(len(table), *like.shape[1:])

    rows = table["row"].to_numpy()
    pending = replace(
        original,
        row=rows,
        repeat=rows * 0,
        fold=rows * 0,
        actual=None,
        predicted=stored("predicted", original.predicted),
        scores=stored("scores", original.scores),
        design=replace(study.design, times=None, folds=None).take(rows),
    )
    pending = apply_threshold(pending, run.scoring.positive, run.threshold(model))
    return concat_predictions([replace(tested, actual=None), with_both_scores(pending)])
