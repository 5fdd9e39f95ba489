"""Use the chosen model on rows whose answers are not known yet."""

from __future__ import annotations

from itertools import count
from threading import Event

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.checks.new_rows import check_new_rows
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.findings import Finding
from foldwise_core.results import Predictions
from foldwise_core.scoring.threshold import apply_threshold
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.study.study import Study


def predict_rows(
    analysis: Analysis, engine: Engine, table: Table, stop: Event | None = None
) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
    """The table's own columns, then the predictions and scores."""
    study, model = analysis.results.study, analysis.chosen
    if study.recipe.given:
        raise UserError(
            "These predictions were made elsewhere, so there is no model here to apply. "
            "Train models on the data first."
        )
    if model is None:
        raise UserError("No model has a result, so there is none to apply. Press Run first.")
    predictions, findings = predict_table(study, model, table, engine, stop)
    predictions = apply_threshold(predictions, analysis.scoring.positive, analysis.threshold(model))
    answers = _prediction_columns(predictions)
    columns: dict[str, object] = {}
    for column in table.columns:
        # A file that was predicted before keeps its old answers, under another name.
        names = (column.name + " (earlier)" * n for n in count())
        name = next(name for name in names if name not in answers and name not in columns)
        columns[name] = column.values if column.written is None else column.written
    doubts = [
        finding
        for finding in analysis.findings
        if finding.level == "serious" or finding.code == "no_better_than_baseline"
    ]
    return pd.DataFrame(columns | answers), (*doubts, *table.findings, *findings)


def predict_table(
    study: Study, model: str, table: Table, engine: Engine, stop: Event | None = None
) -> tuple[Predictions, tuple[Finding, ...]]:
    """Refit on every row with a known outcome, predict `table`, and check it against those rows."""
    longer, split = with_new_rows(study, table)
    return engine.predict(longer, model, split, stop), check_new_rows(longer, split)


def _prediction_columns(predictions: Predictions) -> dict[str, object]:
    predicted, classes = predictions.predicted, np.array(predictions.classes, dtype=object)
    assert predicted is not None
    answers: dict[str, object] = {"predicted": predicted}
    if predicted.ndim == 2:
        answers["predicted"] = ["; ".join(classes[row]) for row in predicted]
    elif predictions.scores is not None:
        answers["predicted"] = classes[predicted]
    if predictions.scores is not None:
        answers |= {f"score: {name}": predictions.scores[:, i] for i, name in enumerate(classes)}
    return answers
