"""Bring outcomes and predictions from two files into one table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.labels import to_labels
from foldwise_core.data.table import Column, Table
from foldwise_core.errors import UserError
from foldwise_core.external.recipe import known_classes
from foldwise_core.findings import Finding
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.rows import hash_rows
from foldwise_core.study.targets import is_yes_no
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote


def join_by_id(
    outcomes: Table, predictions: Table, id_column: str, other_id_column: str | None = None
) -> Table:
    """Every row of the outcomes, in its place, with the predictions that have its ID beside it."""
    other_id_column = other_id_column or id_column
    mine, theirs = _ids(outcomes[id_column]), _ids(predictions[other_id_column])
    findings = []
    plain_mine, plain_theirs = _plain(mine), _plain(theirs)
    distinct = plain_mine.nunique() == mine.nunique() and plain_theirs.nunique() == theirs.nunique()
    keys, other_keys = mine, theirs
    if distinct and _shared(plain_mine, plain_theirs) > _shared(mine, theirs):
        keys, other_keys = plain_mine, plain_theirs
        seen = "The files write some IDs differently, so they were matched without regard to "
        findings.append(Finding("unmatched_ids", "note", seen + "capitals and leading zeros."))
    if not _shared(keys, other_keys):
        raise UserError(
            f"No ID is in both files: {quote(id_column)} of {outcomes.name} holds {_some(mine)}, "
            f"and {quote(other_id_column)} of {predictions.name} holds {_some(theirs)}. "
            "Choose the columns that identify the same rows."
        )
    usable, repeats = _unambiguous(outcomes, mine, id_column)
    other_usable, other_repeats = _unambiguous(predictions, theirs, other_id_column)
    indices = pd.Index(other_keys[other_usable]).get_indexer(keys)
    source = np.where(usable, np.append(np.flatnonzero(other_usable), -1)[indices], -1)
    if (source < 0).all():
        raise UserError(
            f"Every ID that both files have is on several rows of {quote(id_column)}, so nothing "
            "says which prediction belongs to which outcome. Choose a column with one ID a row."
        )
    findings += _unmatched(outcomes, mine, keys.isin(other_keys.dropna()), predictions, id_column)
    findings += _unmatched(predictions, theirs, other_keys.isin(keys.dropna()), outcomes, "")
    columns = list(outcomes.columns)
    taken = set(outcomes.names)
    for column in predictions.columns:
        if column.name != other_id_column:
            name = column.name
            while name in taken:
                name += " (predicted)"
            taken.add(name)
            written = None if column.written is None else _rows(column.written, source)
            columns.append(Column(name, column.kind, _rows(column.values, source), written))
    return _together(outcomes, predictions, columns, [*findings, *repeats, *other_repeats])


def _ids(column: Column) -> pd.Series:
    return to_labels(column).astype("str")


def _plain(ids: pd.Series) -> pd.Series:
    """As a spreadsheet leaves them: it turns 007 into 7."""
    return ids.str.lower().str.replace(r"^0+(\d)", r"\1", regex=True)


def _shared(mine: pd.Series, theirs: pd.Series) -> int:
    return int(mine.dropna().isin(theirs).sum())


def _some(ids: pd.Series, most: int = 3) -> str:
    distinct = ids.dropna().unique()
    more = [f"{len(distinct) - most:,} more"] if len(distinct) > most else []
    return join_words([*map(quote, distinct[:most]), *more], most + 1) or "nothing"


def _rows(values: pd.Series, source: np.ndarray) -> pd.Series:
    return values.reindex(source).reset_index(drop=True)


def _unambiguous(table: Table, ids: pd.Series, column: str) -> tuple[np.ndarray, list[Finding]]:
    """The rows that can be matched: of exact copies the first, of rows that disagree none."""
    copy = pd.Series(hash_rows(table, table.names)).duplicated() & ids.notna()
    disputed = ids.isin(ids[~copy & ids.duplicated()].dropna())
    copy &= ~disputed
    findings = [
        Finding(
            "repeated_ids",
            "warning",
            f"{table.name} repeats {pluralise(ids[which].nunique(), 'ID')} on rows that {how}: "
            f"{_some(ids[which], 10)}.",
            why,
            "Keep one row for each ID.",
            column,
        )
        for which, how, why in (
            (disputed, "differ", "Nothing says which row is right, so these are not judged."),
            (copy, "are exact copies", "Each is judged once."),
        )
        if which.any()
    ]
    return (ids.notna() & ~copy & ~disputed).to_numpy(), findings


def _unmatched(
    table: Table, ids: pd.Series, found: pd.Series, other: Table, column: str
) -> list[Finding]:
    if found.all():
        return []
    blank = int(ids.isna().sum())
    which = [_some(ids[~found], 10)] if blank < (~found).sum() else []
    which += [f"{blank:,} with no ID"] if blank else []
    return [
        Finding(
            "unmatched_ids",
            "warning",
            f"{other.name} has no match for {pluralise((~found).sum(), 'row')} of {table.name}: "
            f"{'; '.join(which)}.",
            "They are not judged, which skews the score if they differ from the rest.",
            "Check that both files cover the same cases.",
            column,
        )
    ]


def _together(first: Table, second: Table, columns: list[Column], new: list[Finding]) -> Table:
    # Reading again with other options applies to the first file only.
    theirs = (replace(f, seen=f"{second.name}: {f.seen}", fix=None) for f in second.findings)
    return replace(first, columns=tuple(columns), findings=(*first.findings, *theirs, *new))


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
