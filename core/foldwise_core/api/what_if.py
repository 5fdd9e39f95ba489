"""One row's reasons, and what the model says when some of its values are changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Event

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.cluster_names import cluster_names, default_name
from foldwise_core.api.reasons import explained_output, real_odds
from foldwise_core.data.profile import format_cells
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.typed_values import with_typed_value
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.execution.explaining import plan_new_row, plan_row
from foldwise_core.format_values import format_amount
from foldwise_core.preprocessing.inputs import read_inputs
from foldwise_core.questions.why.explanation import explanation_of
from foldwise_core.questions.why.row_reasons import cluster_evidence, format_contribution
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.splitting.new_rows import unmet_conditions, with_new_rows
from foldwise_core.study.study import Study
from foldwise_core.study.targets import natural_order
from foldwise_core.tasks import Task
from foldwise_core.training.requests import RowRequest
from foldwise_core.wording import join_words, quote, shorten

_MOST_CHOICES = 300  # a column with more values is typed in


@dataclass(frozen=True)
class RowQuestion:
    number: int | None = None  # as the user counts; None for the row with the highest prediction
    edits: Mapping[str, str] = field(default_factory=dict)  # column: what was typed
    new_rows: Table | None = None  # the row is one of these, not of the run's data


@dataclass(frozen=True)
class ColumnReason:
    column: str
    value: str  # after any edit; empty where missing
    original: str
    choices: tuple[str, ...]  # of a category column
    contribution: float
    effect: str  # the contribution in words


@dataclass(frozen=True)
class RowExplanation:
    number: int
    last_number: int
    headline: str
    notes: tuple[str, ...]
    cautions: tuple[str, ...]  # about the edits
    reasons: tuple[ColumnReason, ...]  # by the size of the unedited row's contributions


def explain_row(
    analysis: Analysis, engine: Engine, question: RowQuestion, stop: Event | None = None
) -> RowExplanation:
    """A tested row is explained by the fit that was tested on it, so the two predictions agree."""
    study, model = analysis.study, analysis.chosen
    if model is None:
        raise UserError("No model has a result, so there is none to explain. Press Run first.")
    split = None
    if question.new_rows is not None:
        study, split = with_new_rows(study, question.new_rows)
    rows = _numbered_rows(study) if split is None else split.test
    row = _find_row(analysis, model, rows, question)
    if question.new_rows is not None:
        place = row - int(rows[0])
        if unmet := unmet_conditions(analysis.study, question.new_rows)[0][place]:
            raise UserError(f"Row {place + 1:,} has no answer, as it {unmet}. Choose another.")
    columns = [_with_edit(study.table[name], row, question.edits) for name in study.inputs]
    both = np.array([row, len(study.table)])  # as it is, and as it was edited
    inputs = read_inputs(columns, both, text_model=study.recipe.text_model)
    request = RowRequest(inputs, explained_output(analysis, model), real_odds(analysis, model))
    if split is None:
        plan, learnt = plan_row(study, model, row, request)
    else:
        plan, learnt = plan_new_row(study, model, split, request), False
    (fit,) = engine.carry_out(plan, stop)
    totals = fit.tables["totals"]
    cells = [format_cells(column, both) for column in columns]
    edited = [c for c, (before, after) in zip(columns, cells, strict=True) if before != after]
    if study.task.has_folds:
        reasons = fit.tables["reasons"]
        effects = [
            _effect(study, r.contribution, r.words, totals["exact"][0])
            for r in reasons.itertuples()
        ]
        reasons = reasons.assign(note=effects)
        headline = _headline(analysis, model, totals, bool(edited))
        notes = _notes(study, totals, row if split is None else None, learnt)
    else:
        clusters, names = totals["likeliest"].to_numpy(), cluster_names(analysis, model)
        reasons = cluster_evidence(columns, analysis.predictions(model), both, clusters)
        before, after = (names.get(cluster, default_name(cluster)) for cluster in clusters)
        headline = f"It is in {before}."
        if edited:
            headline = (
                f"It stays in {before}."
                if before == after
                else f"It moves from {before} to {after}."
            )
        notes = ("Each bar shows how much commoner the value is in its cluster than elsewhere.",)
    was, now = (reasons[reasons["row"] == place].set_index("source") for place in (0, 1))
    sizes = was["contribution"].abs() if study.task.has_folds else was["contribution"]
    return RowExplanation(
        number=int(row - rows[0] + 1),
        last_number=len(rows),
        headline=headline,
        notes=notes,
        cautions=_cautions(analysis, model, edited),
        reasons=tuple(
            ColumnReason(
                column=columns[source].name,
                value=cells[source][1],
                original=cells[source][0],
                choices=_choices(columns[source]),
                contribution=float(now["contribution"][source]),
                effect=now["note"][source],
            )
            for source in sizes.sort_values(ascending=False, kind="stable").index
        ),
    )


def _numbered_rows(study: Study) -> np.ndarray:
    """The rows that a row number counts through: with a test file, those of that file."""
    first = len(study.data.table) if len(study.test_rows) else 0
    return np.unique(study.as_read(np.arange(len(study.table))), return_index=True)[1][first:]


def _find_row(analysis: Analysis, model: str, rows: np.ndarray, question: RowQuestion) -> int:
    if question.number is None:
        if question.new_rows is not None:
            return int(rows[0])
        p = analysis.predictions(model)
        assert p.predicted is not None
        if p.scores is not None:
            return int(p.row[p.scores[:, explanation_of(analysis, model).looked_for].argmax()])
        return int(p.row[p.predicted.argmax() if analysis.study.task.has_folds else 0])
    if not 1 <= question.number <= len(rows):
        raise UserError(f"There is no row {question.number:,}. Choose one from 1 to {len(rows):,}.")
    row = int(rows[question.number - 1])
    if analysis.study.as_read(np.array(row)) in analysis.study.data.sealed:
        raise UserError(f"Row {question.number:,} is sealed for the final test. Choose another.")
    return row


def _with_edit(column: Column, row: int, edits: Mapping[str, str]) -> Column:
    """The column with the edited value as one more row, or else the row's own value again."""
    if column.name in edits:
        return with_typed_value(column, edits[column.name])
    values = pd.concat([column.values, column.values.iloc[[row]]], ignore_index=True)
    return Column(column.name, column.kind, values)


def _choices(column: Column) -> tuple[str, ...]:
    if column.kind != "category" or len(column.values.cat.categories) > _MOST_CHOICES:
        return ()
    return tuple(sorted(column.values.cat.categories, key=natural_order))


def _effect(study: Study, contribution: float, words: str, exact: bool) -> str:
    if not contribution:
        return "none"
    amount = format_contribution(contribution, study.task.has_classes)
    amount = amount if exact else f"about {amount}"
    return f"{amount}: {', '.join(map(quote, words.split()))}" if words else amount


def _shown(study: Study, value: float) -> str:
    if study.task is Task.REGRESSION:
        return format_amount(value, 4)
    return f"{value:.1%}" if 0.0005 <= value < 0.9995 else format_percent(value)


def _headline(analysis: Analysis, model: str, totals: pd.DataFrame, edited: bool) -> str:
    study, output = analysis.study, totals["output"].iloc[0]
    before, after = (_shown(study, value) for value in totals["predicted"])
    if study.task.has_classes:
        subject = f"The predicted chance of {analysis.quote_class(study.classes[output])}"
    else:
        subject = f"The predicted {analysis.target}"
    if not edited:
        return f"{subject} is {before}."
    change = f"stays at {before}" if before == after else f"goes from {before} to {after}"
    said = f"{subject} {change}."
    first, second = totals["likeliest"]
    if first != second and len(study.classes) > 2:
        said += f" {analysis.quote_class(study.classes[second])} is now the likeliest."
    return said


def _notes(study: Study, totals: pd.DataFrame, row: int | None, learnt: bool) -> tuple[str, ...]:
    edited = totals.iloc[1]
    notes = [f"The effects are added to a typical row's {_shown(study, edited['typical'])}."]
    if edited["others"]:
        amount = format_contribution(edited["others"], study.task.has_classes)
        notes.append(f'The columns marked "none" add {amount} together.')
    if row is not None and (row in study.rows or row in study.test_rows):
        assert study.actual is not None
        actual, names = study.actual[row], np.array(study.classes, dtype=object)
        if study.task.has_classes:
            said = join_words(quote(name, 30) for name in np.atleast_1d(names[actual]))
        else:
            said = format_amount(actual)
        notes.insert(0, f"Actual: {said or 'no label'}.")
    if learnt:
        notes.append("The model learnt from this row, so it may be too sure of it.")
    return tuple(notes)


def _cautions(analysis: Analysis, model: str, edited: list[Column]) -> tuple[str, ...]:
    if not edited:
        return ()
    cautions, names = [], {column.name for column in edited}
    groups = explanation_of(analysis, model).columns
    for column in edited:
        known, value = column.values.iloc[analysis.study.rows], column.values.iloc[-1]
        name = shorten(column.name, 30)
        if column.kind in ("number", "date") and (value < known.min() or value > known.max()):
            cautions.append(f"No row has such a value of {name}, so this is a guess.")
        elif pd.isna(value) and known.notna().all():
            cautions.append(f"No row lacks {name}, so this is a guess.")
        alike = groups[column.name].columns if column.name in groups else ()
        if others := [shorten(other, 30) for other in alike if other not in names]:
            cautions.append(f"In the data, {name} changes with {join_words(others, 2)}.")
    return (*cautions, "This is what the model would say, not what acting would bring about.")
