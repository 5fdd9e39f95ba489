"""The main reasons for each of many new rows."""

from __future__ import annotations

from threading import Event

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.execution.explaining import plan_reasons
from foldwise_core.preprocessing.inputs import read_inputs
from foldwise_core.questions.why.explanation import explanation_of
from foldwise_core.questions.why.row_reasons import cluster_evidence, reason_columns, with_notes
from foldwise_core.results import Predictions
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.training.column_groups import group_columns
from foldwise_core.training.requests import ReasonsRequest

MOST_REASONS = 50


def explained_output(analysis: Analysis, model: str) -> int | None:
    """The class looked for. Among many classes it is None, for each row's likeliest."""
    many = analysis.study.task.has_classes and not analysis.two_classes
    return None if many else explanation_of(analysis, model).looked_for


def real_odds(analysis: Analysis, model: str) -> tuple[int, float] | None:
    """So that reasons add up to the probabilities that are shown."""
    factor = analysis.odds_factor(model)
    return None if factor == 1 else (explanation_of(analysis, model).looked_for, factor)


def give_reasons(
    analysis: Analysis,
    engine: Engine,
    table: Table,
    predictions: Predictions,
    count: int,
    stop: Event | None = None,
) -> dict[str, np.ndarray]:
    """The columns "reason 1"... for the new rows that the chosen model gave these predictions."""
    if count > MOST_REASONS:
        raise UserError(f"Ask for at most {MOST_REASONS} reasons for each row, not {count:,}.")
    model = analysis.chosen
    if not count or model is None:
        return {}
    study, split = with_new_rows(analysis.study, table)
    if study.task.has_folds:
        request = ReasonsRequest(
            count=count, output=explained_output(analysis, model), odds=real_odds(analysis, model)
        )
        (fit,) = engine.carry_out(plan_reasons(study, model, split, request), stop)
        reasons = with_notes(study, fit.tables["reasons"])
    else:
        assert predictions.predicted is not None
        columns = [study.table[name] for name in study.inputs]
        known = analysis.predictions(model)
        reasons = cluster_evidence(columns, known, split.test, predictions.predicted)
        reasons = reasons[reasons["contribution"] > 0]
        reasons = reasons.sort_values("contribution", ascending=False, kind="stable")
        groups = group_columns(read_inputs(columns, known.row))
        reasons = reasons.assign(group=groups[reasons["source"]]).drop_duplicates(["row", "group"])
        reasons = reasons.assign(place=reasons.groupby("row").cumcount())
        reasons = reasons[reasons["place"] < count]
    return reason_columns(study, split.test, reasons, count)
