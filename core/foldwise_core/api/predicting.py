"""Use the chosen model on rows whose answers are not known yet."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from threading import Event

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.cluster_naming import name_column
from foldwise_core.api.reasons import give_reasons
from foldwise_core.checks.new_rows import check_new_rows
from foldwise_core.data.table import Table
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import job_of
from foldwise_core.questions.action.new_rows import DecidedRows, decide_new_rows
from foldwise_core.questions.action.prediction_intervals import FEWEST_ROWS, prediction_interval
from foldwise_core.results import Predictions, ScoredRows
from foldwise_core.splitting.new_rows import unmet_conditions, with_new_rows
from foldwise_core.study.corrections import corrected_labels
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise

_MOST_INPUTS = 100  # by which a range may widen


def predict_rows(
    analysis: Analysis,
    engine: Engine,
    table: Table,
    stop: Event | None = None,
    top: int | None = None,
    reasons: int = 0,
) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
    """The table's own columns, then the answers. `top` flags that many rows, whatever the rule."""
    if top is not None and not analysis.study.task.has_classes:
        raise UserError(
            "--top flags the likeliest rows of a class, but this target has none. Leave it out."
        )
    scored = score_rows(analysis, engine, table, stop)
    scored = with_reasons(analysis, engine, scored, reasons, stop)
    decided = decide_rows(analysis, scored, top)
    return joined_columns(table, decided.answers), decided.findings


def check_has_model(analysis: Analysis) -> str:
    """The chosen model, where there is one that can be applied."""
    if reason := job_of(analysis.results.recipe).no_model:
        raise UserError(reason)
    if analysis.chosen is None:
        raise UserError("No model has a result, so there is none to apply. Press Run first.")
    return analysis.chosen


def score_rows(
    analysis: Analysis, engine: Engine, table: Table, stop: Event | None = None
) -> ScoredRows:
    """The long part: refit the chosen model on every row that has an answer, and apply it."""
    study, model = analysis.results.study, check_has_model(analysis)
    unmet, left_out = unmet_conditions(study, table)
    tested = analysis.results[model].test  # as the model gave them, like those of the new rows
    assert tested is not None
    predictions, findings = predict_table(study, model, table, engine, stop, tested, unmet == "")
    # The recipe's steps are replayed on new rows, so a finding that they fix no longer holds.
    unfixed = (
        found
        for found in table.findings
        if not (found.fix and found.fix.steps)
        or any(step not in study.recipe.steps for step in found.fix.steps)
    )
    findings = (*left_out, *unfixed, *findings)
    columns: dict[str, object] = {}
    if study.task == Task.REGRESSION:
        assert predictions.predicted is not None
        inputs, heed_skew = _inputs(analysis, tested, table), study.recipe.heed_skew
        ends = prediction_interval(tested, predictions.predicted, inputs, heed_skew)
        columns["low"], columns["high"] = ends or (np.nan, np.nan)
        if ends is None:
            seen = f"The predictions have no range, which needs {FEWEST_ROWS} tested rows."
            findings = (*findings, Finding(code="few_rows", level="warning", seen=seen))
    if stop is not None and stop.is_set():
        raise Cancelled
    return ScoredRows(
        table=table,
        model=model,
        positive=analysis.scoring.positive,
        predictions=predictions,
        columns=columns,
        findings=findings,
        unmet=unmet,
        corrected=tuple(sorted(corrected_labels(study))),
        odds_factor=analysis.odds_factor(model),
    )


def with_reasons(
    analysis: Analysis, engine: Engine, scored: ScoredRows, count: int, stop: Event | None = None
) -> ScoredRows:
    reasons = give_reasons(analysis, engine, scored.table, scored.predictions, count, stop)
    return replace(scored, columns=scored.columns | reasons)


def predict_table(
    study: Study,
    model: str,
    table: Table,
    engine: Engine,
    stop: Event | None = None,
    tested: Predictions | None = None,
    checked: np.ndarray | None = None,
) -> tuple[Predictions, tuple[Finding, ...]]:
    """Refit on every row with a known outcome, predict `table`, and check it against those rows.

    `checked` is a mask of the rows of `table` to check, where that is not all of them.
    """
    longer, split = with_new_rows(study, table)
    predictions = engine.predict(longer, model, split, stop)
    rows = np.arange(len(table)) if checked is None else np.flatnonzero(checked)
    if not len(rows):
        return predictions, ()
    split = replace(split, test=split.test[rows])
    return predictions, check_new_rows(longer, split, tested, predictions.take(rows))


def decide_rows(analysis: Analysis, scored: ScoredRows, top: int | None = None) -> DecidedRows:
    """The quick part: apply the threshold, the budget and the wanted accuracy."""
    kept = scored.unmet == ""
    predictions = scored.predictions.take(kept) if kept.any() else scored.predictions
    decided = decide_new_rows(analysis, scored.model, predictions, top)
    decided = replace(decided, answers=decided.answers | name_column(analysis, predictions))
    columns = scored.columns
    if not kept.all():
        decided = _with_rows_left_out(decided, scored.unmet)
        columns = {name: pd.Series(cells).where(kept) for name, cells in columns.items()}
    doubts = [
        finding
        for finding in analysis.findings
        if finding.level == "serious"
        or finding.question
        or finding.doubts_score
        or finding.code in ("no_better_than_baseline", "guessed_class")
    ]
    return replace(
        decided,
        answers=decided.answers | columns,
        findings=(*doubts, *scored.findings, *decided.findings),
    )


def _with_rows_left_out(decided: DecidedRows, unmet: np.ndarray) -> DecidedRows:
    """Every row of the file, with blank answers and the cause for those that were left out."""
    kept = unmet == ""
    if not kept.any():  # the rows were decided only for the names of the columns
        decided = DecidedRows(answers={name: [] for name in decided.answers}, summary="")

    def spread(cells: object, blank: object = np.nan) -> pd.Series:
        return pd.Series(cells, np.flatnonzero(kept)).reindex(range(len(kept)), fill_value=blank)

    left_out = f"Your conditions leave out {pluralise(int((~kept).sum()), 'row')}."
    subsets = {name: spread(rows, False).to_numpy(bool) for name, rows in decided.subsets.items()}
    return replace(
        decided,
        answers={"left out": pd.Series(unmet).mask(kept)}
        | {name: spread(cells) for name, cells in decided.answers.items()},
        summary=f"{decided.summary} {left_out}".strip(),
        subsets=subsets | {"Left out": ~kept},
    )


def answer_name(table: Table, name: str) -> str:
    """What an answer is called beside the table: a column of the user's own keeps its name.

    `predicted` and the scores always keep theirs, as does every answer in a file predicted before.
    """
    yields = "predicted" not in table.names and not name.startswith("score: ")
    while yields and name in table.names:
        name += " (predicted)"
    return name


def joined_columns(
    table: Table, answers: dict[str, object], as_written: bool = True
) -> pd.DataFrame:
    answers = {answer_name(table, name): values for name, values in answers.items()}
    columns: dict[str, object] = {}
    for column in table.columns:
        # A file that was predicted before keeps its old answers, under another name.
        names = (column.name + " (earlier)" * n for n in count())
        name = next(name for name in names if name not in answers and name not in columns)
        columns[name] = (
            column.written if as_written and column.written is not None else column.values
        )
    return pd.DataFrame(columns | answers)


def _inputs(
    analysis: Analysis, tested: Predictions, new: Table
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The inputs of the tested and of the new rows, with each category as a number."""
    study, split = with_new_rows(analysis.study, new)
    columns = [study.table[name] for name in study.inputs[:_MOST_INPUTS]]
    frame = pd.DataFrame(
        {c.name: c.values.cat.codes for c in columns if c.kind == "category"}
        | {c.name: c.values.where(np.isfinite(c.values)) for c in columns if c.kind == "number"},
        index=range(len(study.table)),
    )
    return frame.iloc[tested.row], frame.iloc[split.test]
