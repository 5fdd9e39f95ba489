"""Tie a later file to the rows that were predicted before: outcomes by ID, and who was picked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.combining import read_as_project
from foldwise_core.data.combining.combine import named_like
from foldwise_core.data.combining.keys import (
    KeyCodes,
    encode_keys,
    find_repeats,
    list_ids,
    take_rows,
    unmatched_finding,
)
from foldwise_core.data.combining.likely_keys import likely_keys
from foldwise_core.data.table import Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.questions.action.new_rows import ACTION, HOLD_BACK, list_picks, row_actions
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.promise.later_rows import columns_to_apply, outcome_sources
from foldwise_core.recipe import ScoringOptions
from foldwise_core.study.pending import rows_without_outcome
from foldwise_core.study.rows import hash_rows
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote


def holds_only_outcomes(study: Study, table: Table) -> bool:
    """Whether it lacks at least half of the first file's columns that the predictions come from."""
    own = study.data.first_table.names
    needed = columns_to_apply(study) & set(own) or columns_to_apply(study)
    return len(needed & set(named_like(table, own).names)) <= len(needed) / 2


def with_inputs(run: Analysis, table: Table) -> tuple[Table, tuple[Finding, ...]]:
    """A file of IDs and outcomes becomes the predicted rows that it names, with those outcomes.

    Any other file stays as it is.
    """
    study = run.study
    table, sources = named_like(table, study.data.table.names), outcome_sources(study)
    if not holds_only_outcomes(study, table) or not sources:
        return table, ()
    found = [match for rows in _predicted_before(run) if (match := _match(rows, table, sources))]
    if not found:
        if len(table.columns) <= len(sources) + 2 and not columns_to_apply(study) & set(
            table.names
        ):
            raise UserError(
                f"{table.name} has none of the columns that the predictions come from, and its IDs "
                "match no list in this project. Predict those rows first and save the project, or "
                "give a file with every column."
            )
        return table, ()
    rows, on, keys = max(found, key=lambda match: match[2].left_found.sum())
    outcomes = [table[name] for name in sources if name in table]
    if not outcomes and len(sources) == len(table.columns) - len(on) == 1:
        other = replace(next(c for c in table.columns if c.name not in on), name=sources[0])
        outcomes = [
            *read_as_project(study.data, study.recipe, replace(table, columns=(other,))).columns
        ]
    if len(outcomes) < len(sources):
        raise UserError(
            f"{table.name} has the IDs of {rows.name}, but no column "
            f"{join_words(quote(name) for name in sources if name not in table)}. Give the "
            "outcomes that name."
        )
    copies, disputed = find_repeats(replace(table, columns=tuple(outcomes)), keys.right)
    if (disputed := disputed & keys.right_found).any():
        raise UserError(
            f"{table.name} has different outcomes for {list_ids(table, on, keys.right, disputed)}. "
            "Keep one row for each."
        )
    partners = keys.partners(np.flatnonzero(keys.right_found & ~copies))
    added = (take_rows(column, partners, column.name) for column in outcomes)
    own = (column for column in rows.columns if column.name not in sources)
    findings = [
        Finding(
            code="unmatched_ids",
            level="note",
            seen=f"The outcomes in {table.name} were matched by {join_words(map(quote, on))} to "
            f"{keys.left_found.sum():,} of the {pluralise(len(rows), 'row')} of {rows.name}.",
        )
    ]
    if not keys.right_found.all():
        lost = unmatched_finding(table, on, keys.right, keys.right_found, rows.name, 3)
        findings.append(replace(lost, level="warning"))
    joined = replace(rows, columns=(*own, *added), files=(*rows.files, *table.files))
    return joined, tuple(findings)


def _predicted_before(run: Analysis) -> Iterator[Table]:
    """The list, the earlier rechecks from the latest back, and the project's own open rows."""
    results, study = run.results, run.study
    if results.new_rows:
        yield results.new_rows.table
    yield from (later.table for later in reversed(results.rechecks))
    waiting = np.unique(study.as_read(np.flatnonzero(rows_without_outcome(study))))
    if len(waiting := waiting[waiting < len(study.data.table)]):
        yield study.data.table.take(waiting)


def _match(
    rows: Table, table: Table, sources: list[str]
) -> tuple[Table, list[str], KeyCodes] | None:
    rows = named_like(rows, (*sources, *table.names))
    mine, theirs = (
        replace(t, columns=tuple(c for c in t.columns if c.name not in sources))
        for t in (rows, table)
    )
    if not (
        mine.columns and theirs.columns and len(table) and (pairs := likely_keys(mine, theirs))
    ):
        return None
    keys = encode_keys([rows[name] for name, _ in pairs], [table[name] for _, name in pairs])
    named = keys.left[keys.left >= 0]
    if len(np.unique(named)) < 0.9 * len(named) or not keys.left_found.any():
        return None
    return rows, [name for _, name in pairs], keys


def list_actions(run: Analysis, table: Table) -> tuple[np.ndarray, ScoringOptions | None]:
    """What the list said to do with each row, and the options under which the saved list said it.

    A list that comes back with its own column of actions is taken at its word.
    """
    actions, scored = np.full(len(table), "", dtype=object), run.results.new_rows
    for name in (f"{ACTION} (predicted)", ACTION):
        if name in table and (said := to_labels(table[name])).isin([HOLD_BACK]).any():
            return said.astype(object).fillna("").to_numpy(), None
    if scored is None:
        return actions, None
    own = run.study.data.table.names
    listed, table = named_like(scored.table, own), named_like(table, own)
    wanted = columns_to_apply(run.study) | {c.name for c in listed.columns if c.kind == "id"}
    shared = [name for name in listed.names if name in wanted and name in table]
    before, now = (pd.Series(hash_rows(each, shared)) for each in (listed, table))
    # Rows that are alike pair off in turn.
    first, second = (pd.MultiIndex.from_arrays([h, h.groupby(h).cumcount()]) for h in (before, now))
    place = first.get_indexer(second)
    told_apart = before.nunique() >= 0.9 * len(before) or before.equals(now)
    if not told_apart or (place >= 0).sum() < min(len(listed), len(table)) / 2:
        return actions, None
    # The amounts may have changed since, but what was done has not.
    earlier = (r for r in run.results.rechecks if r.listed == scored.table.fingerprint)
    scoring = next((r.listed_under for r in earlier), None) or replace(
        run.scoring, model=scored.model
    )
    then = Analysis(run.results.with_scoring(scoring))
    if (picks := list_picks(then)) is None or not (then.two_classes or limits_rows(then)):
        return actions, None
    said = np.full(len(listed) + 1, "", dtype=object)
    said[picks.rows] = row_actions(picks.score, picks.picked, scoring.hold_back)
    return said[place], scoring
