"""Bring outcomes and predictions from two files into one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.combining.keys import (
    encode_keys,
    find_repeats,
    list_ids,
    require_shared_id,
    take_rows,
    unmatched_finding,
)
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.external.recipe import known_classes
from foldwise_core.findings import Finding
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.targets import is_yes_no
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

_MOST_IDS = 10


def join_by_id(
    outcomes: Table, predictions: Table, id_column: str, other_id_column: str | None = None
) -> Table:
    """Every row of the outcomes, in its place, with the predictions that have its ID beside it."""
    other_id_column = other_id_column or id_column
    keys = encode_keys([outcomes[id_column]], [predictions[other_id_column]])
    require_shared_id(keys, outcomes, [id_column], predictions, [other_id_column])
    findings = []
    if keys.respelled:
        seen = "The files write some IDs differently, so they were matched without regard to "
        findings.append(Finding("unmatched_ids", "note", seen + "capitals and leading zeros."))
    usable, repeats = _unambiguous(outcomes, keys.left, id_column)
    other_usable, other_repeats = _unambiguous(predictions, keys.right, other_id_column)
    source = np.where(usable, keys.partners(np.flatnonzero(other_usable)), -1)
    if (source < 0).all():
        raise UserError(
            f"Every ID that both files have is on several rows of {quote(id_column)}, so nothing "
            "says which prediction belongs to which outcome. Choose a column with one ID a row."
        )
    findings += [
        replace(
            unmatched_finding(table, [key], codes, found, other.name, _MOST_IDS),
            level="warning",
            why="They are not judged, which skews the score if they differ from the rest.",
            advice="Check that both files cover the same cases.",
            column=shown,
        )
        for table, key, codes, found, other, shown in (
            (outcomes, id_column, keys.left, keys.left_found, predictions, id_column),
            (predictions, other_id_column, keys.right, keys.right_found, outcomes, ""),
        )
        if not found.all()
    ]
    columns = list(outcomes.columns)
    taken = set(outcomes.names)
    for column in predictions.columns:
        if column.name != other_id_column:
            name = column.name
            while name in taken:
                name += " (predicted)"
            taken.add(name)
            columns.append(take_rows(column, source, name))
    return _together(outcomes, predictions, columns, [*findings, *repeats, *other_repeats])


def _ids(column: Column) -> pd.Series:
    return to_labels(column).astype("str")


def _unambiguous(table: Table, codes: np.ndarray, column: str) -> tuple[np.ndarray, list[Finding]]:
    """The rows that can be matched: of exact copies the first, of rows that disagree none."""
    copy, disputed = find_repeats(table, codes)
    copy &= ~disputed
    findings = [
        Finding(
            code="repeated_ids",
            level="warning",
            seen=f"{table.name} repeats {pluralise(len(np.unique(codes[which])), 'ID')} on rows "
            f"that {how}.",
            examples=f"Repeated: {list_ids(table, [column], codes, which, _MOST_IDS)}.",
            why=why,
            advice="Keep one row for each ID.",
            column=column,
        )
        for which, how, why in (
            (disputed, "differ", "Nothing says which row is right, so these are not judged."),
            (copy, "are exact copies", "Each is judged once."),
        )
        if which.any()
    ]
    return (codes >= 0) & ~copy & ~disputed, findings


def _together(first: Table, second: Table, columns: list[Column], new: list[Finding]) -> Table:
    # Reading again with other options applies to the first file only.
    theirs = (replace(f, seen=f"{second.name}: {f.seen}", fix=None) for f in second.findings)
    findings, files = (*first.findings, *theirs, *new), (*first.files, *second.files)
    return replace(first, columns=tuple(columns), findings=findings, files=files)


def join_by_position(
    truth: Table, scores: Table, actual: Sequence[str] = ()
) -> tuple[Table, Recipe]:
    """Labels with their scores, which another file holds row for row under the same names."""
    if len(truth) != len(scores):
        raise UserError(
            f"{truth.name} has {pluralise(len(truth), 'row')} and {scores.name} has "
            f"{len(scores):,}, so they cannot be matched row for row. Use files with the same "
            "rows in the same order."
        )
    ticks = [column.name for column in truth.columns if is_yes_no(column)]
    targets = tuple(actual) or tuple(name for name in ticks if name in scores)
    if len(targets) < 2 and not actual:
        raise UserError(
            f"{scores.name} needs a column of scores for each label, under the same name as its "
            f"yes/no column in {truth.name}. Its columns are "
            f"{join_words(map(quote, scores.names))}."
        )
    for column in truth.columns:
        if column.kind == "id" and column.name in scores:
            differ = _ids(column).fillna("") != _ids(scores[column.name]).fillna("")
            if differ.any():
                raise UserError(
                    f"In row {differ.argmax() + 1:,}, {quote(column.name)} differs between "
                    f"{truth.name} and {scores.name}. Sort both alike, or join them by that ID."
                )
    classes = known_classes(truth, targets, Task.MULTILABEL)
    added = {label: replace(scores[label], name=f"score: {label}") for label in classes}
    names = {label: column.name for label, column in added.items()}
    kept = [column for column in truth.columns if column.name not in names.values()]
    findings = []
    if not actual and (unscored := [name for name in ticks if name not in scores]):
        seen = f"{scores.name} has no scores for {join_words(map(quote, unscored))}."
        advice = "If these are labels, check that both files spell them alike."
        findings.append(
            Finding("missing_prediction", "warning", seen, "They are not judged.", advice)
        )
    table = _together(truth, scores, [*kept, *added.values()], findings)
    return table, Recipe(
        Task.MULTILABEL, targets, given=(PredictionColumns("model", class_scores=names),)
    )
