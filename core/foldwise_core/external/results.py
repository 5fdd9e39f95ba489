"""Turn columns of existing predictions into Results, as a run does for trained models."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.errors import UserError
from foldwise_core.external import baselines
from foldwise_core.external.clusters import points, read_clusters
from foldwise_core.external.multiclass import read_classes
from foldwise_core.external.multilabel import read_labels
from foldwise_core.external.parsed import ParsedPredictions, ParsedTable
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE
from foldwise_core.results import ModelResult, Predictions, Results, row_fields
from foldwise_core.scoring.pending import PENDING, pending_table
from foldwise_core.scoring.recalibration import (
    can_recalibrate,
    cross_recalibrate,
    recalibrate_others,
)
from foldwise_core.scoring.stretches import with_stretches
from foldwise_core.study.magnitude import check_not_huge
from foldwise_core.study.pending import rows_without_outcome
from foldwise_core.study.rows import parse_numbers
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

# A key of Study.left_out.
NO_PREDICTION = "have no prediction"


def _read_amounts(study: Study) -> ParsedTable:
    columns = [study.table[model.columns[0]] for model in study.recipe.given]
    amounts = [parse_numbers(column, "predicted amounts") for column in columns]
    for column, values in zip(columns, amounts, strict=True):
        check_not_huge(column.name, values)
    return ParsedTable(
        study, tuple(ParsedPredictions(values, ~np.isnan(values)) for values in amounts)
    )


_READERS: dict[
    Task,
    tuple[Callable[[Study], ParsedTable], Callable[[ParsedTable], tuple[str, ParsedPredictions]]],
] = {
    Task.CLASSIFICATION: (read_classes, baselines.commonest_class),
    Task.MULTILABEL: (read_labels, baselines.commonest_labels),
    Task.REGRESSION: (_read_amounts, baselines.mean_amount),
    Task.CLUSTERING: (read_clusters, baselines.random_clusters),
}


def results_from_predictions(study: Study) -> Results:
    """Every model is judged on the same rows: those for which all of them have an answer."""
    _check_columns(study)
    read, know_nothing = _READERS[study.recipe.task]
    reading = read(study)
    study, missing = _answered(reading)
    reading = replace(reading, study=study)
    blank = _without_answers(study)
    waiting = rows_without_outcome(study)

    def result(name: str, title: str, answer: ParsedPredictions) -> ModelResult:
        predicted, scores = (_of_rows(study, part) for part in (answer.predicted, answer.scores))
        test = replace(
            blank, predicted=predicted, scores=scores, probabilities=answer.probabilities
        )
        if study.recipe.recalibrate and name != BASELINE and can_recalibrate(test):
            if waiting.any() and answer.scores is not None:
                scores, predicted = recalibrate_others(test, answer.scores, answer.predicted)
                answer = replace(answer, scores=scores, predicted=predicted)
            test, title = cross_recalibrate(test), f"{title} (recalibrated)"
        tables = {} if name == BASELINE else _pending_tables(waiting, answer)
        return ModelResult(name, title, test, tables=tables)

    models = [result(BASELINE, *know_nothing(reading))]
    for model, answer in zip(study.recipe.given, reading.answers, strict=True):
        title = "The model" if model.name == "model" else model.name
        models.append(result(model.name, title, answer))
    method = "Existing predictions, as one test set"
    if blank.scheme == "folds":
        folds = pluralise(blank.fold.max() + 1, "fold")
        method = f"Existing predictions, in the {folds} of {quote(study.recipe.fold_column)}"
    noticed = tuple(dict.fromkeys((*missing, *reading.findings)))
    return with_stretches(Results(study, tuple(models), method, findings=noticed))


def _pending_tables(waiting: np.ndarray, answer: ParsedPredictions) -> dict[str, pd.DataFrame]:
    rows = np.flatnonzero(waiting & answer.known)
    parts = (None if part is None else part[rows] for part in (answer.predicted, answer.scores))
    return {PENDING: pending_table(rows, *parts)} if len(rows) else {}


def _check_columns(study: Study) -> None:
    given = study.recipe.given
    if not given or not all(model.columns for model in given):
        raise UserError("Choose the column that holds the predictions or the scores to judge.")
    for name in (name for model in given for name in model.columns):
        if name in study.recipe.targets:
            raise UserError(
                f"Column {quote(name)} is both the actual outcome and the prediction, so it would "
                "always be right. Choose another column for one of them."
            )
    names = [BASELINE, *(model.name for model in given)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two models are called {quote(twice[0])}. Give one another name.")


def _narrowed(study: Study, wanted: np.ndarray, reason: str) -> tuple[Study, int]:
    rows = study.rows[wanted[study.rows]]
    lost = len(study.rows) - len(rows)
    left_out = {**study.left_out, reason: lost} if lost else study.left_out
    return replace(study, rows=rows, left_out=left_out), lost


def _answered(reading: ParsedTable) -> tuple[Study, list[Finding]]:
    study = reading.study
    gaps = {
        model.name: int((~answer.known[study.rows]).sum())
        for model, answer in zip(study.recipe.given, reading.answers, strict=True)
    }
    known = np.logical_and.reduce([answer.known for answer in reading.answers])
    narrowed, lost = _narrowed(study, known, NO_PREDICTION)
    if not lost:
        return study, []
    each = join_words(
        f"{quote(name)} in {pluralise(gap, 'row')}" for name, gap in gaps.items() if gap
    )
    if not len(narrowed.rows):
        raise UserError(
            f"No row has both an outcome and every prediction: there is none from {each}. "
            "Choose other columns, or fill them in."
        )
    where = join_words(
        f"{number:,}" for number in study.row_numbers(study.rows[~known[study.rows]])[:5]
    )
    same = ", for every model, so that all are compared on the same rows" if len(gaps) > 1 else ""
    finding = Finding(
        "missing_prediction",
        "warning",
        f"There is no prediction or score from {each}. That leaves out "
        f"{pluralise(lost, 'row')} ({'the first are ' if lost > 5 else 'row '}{where}){same}.",
        "If the model skipped the hard cases, the score is too good.",
        "Ask for the missing predictions.",
    )
    return narrowed, [finding]


def _of_rows(study: Study, values: np.ndarray | None) -> np.ndarray | None:
    return None if values is None else values[study.rows]


def _without_answers(study: Study) -> Predictions:
    """All that the models share."""
    fold = zeros = np.zeros(len(study.rows), dtype=np.int32)
    if study.design.folds is not None and study.task.has_folds:
        fold = np.unique(study.design.folds[study.rows], return_inverse=True)[1].astype(np.int32)
    return Predictions(
        study.recipe.task,
        study.classes,
        row=study.rows,
        repeat=zeros,
        fold=fold,
        actual=_of_rows(study, study.actual),
        predicted=None,
        design=replace(study.design, times=None, folds=None).take(study.rows),
        points=points(study),
        scheme="folds" if fold.any() else "single",
    )


def read_later_predictions(
    study: Study, name: str, tested: Predictions, start: int
) -> tuple[Predictions, np.ndarray]:
    """A model's answers for the rows from `start` on, and whether each has one.

    Scales and spellings are settled by the study's own rows, which `tested` holds.
    """
    place = [model.name for model in study.recipe.given].index(name)
    answer = _READERS[study.task][0](study).answers[place]
    predicted, scores, known = answer.predicted, answer.scores, answer.known[start:]
    if scores is not None and answer.probabilities:
        if (np.abs(scores[start:] - 0.5) > 0.5 + 1e-6).any():
            columns = join_words(map(quote, study.recipe.given[place].columns))
            raise UserError(
                f"The scores in {columns} were probabilities, and the later ones are on another "
                "scale. Give them on the scale that they had before."
            )
        if study.recipe.recalibrate and can_recalibrate(tested):
            own = None if predicted is None else predicted[tested.row]
            raw = replace(tested, predicted=own, scores=scores[tested.row])
            filled = np.where(answer.known[:, None], scores, raw.scores[0])  # type: ignore[index]
            scores, predicted = recalibrate_others(raw, filled, predicted)
    zeros = np.zeros(len(known), dtype=np.int32)
    predicted, scores = (None if part is None else part[start:] for part in (predicted, scores))
    rows = row_fields({"row": np.arange(len(known)), "repeat": zeros, "fold": zeros})
    return replace(replace(tested, **rows), predicted=predicted, scores=scores), known
