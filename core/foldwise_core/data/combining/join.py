"""Add another table's columns by ID. Every row stays in its place, and none is multiplied."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from foldwise_core.data.combining.combine import name_key
from foldwise_core.data.combining.keys import (
    KeyCodes,
    encode_keys,
    find_repeats,
    list_ids,
    require_shared_id,
    take_rows,
    unmatched_finding,
)
from foldwise_core.data.limits import check_shape
from foldwise_core.data.table import Column, Table
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding, Level
from foldwise_core.recipe import Join, Summary
from foldwise_core.wording import join_words, pluralise, quote

SUMMARIES: dict[Summary, str] = {
    "count": "their count",
    "sum": "the sum of each number",
    "mean": "the mean of each number",
    "latest": "the latest row",
}


@dataclass(frozen=True, eq=False)
class RowMatch:
    """How the rows of a table and of the other file of a join go together."""

    keys: KeyCodes
    copies: np.ndarray  # the other file's exact copies of an earlier row
    disputed: np.ndarray  # its rows that are needed, and share their ID with a different row


@dataclass(frozen=True)
class JoinedColumn:
    """A column that a join adds, and the column of the other file that it is made from."""

    name: str
    source: str = ""
    summary: Summary | None = None


def describe_join(step: Join) -> str:
    keys = (
        quote(mine) if name_key(mine) == name_key(theirs) else f"{quote(mine)} = {quote(theirs)}"
        for mine, theirs in zip(step.on, step.other_on, strict=True)
    )
    text = f"Add the columns of {step.file}, matched by {join_words(keys)}"
    latest = f"the latest row by {quote(step.latest_by)}" if step.latest_by else "the last row"
    taken = [latest if each == "latest" else SUMMARIES[each] for each in step.summaries]
    return f"{text}; of the rows with one ID, take {join_words(taken)}" if taken else text


def match_rows(table: Table, other: Table, step: Join) -> RowMatch:
    """Raises UserError if no ID is in both tables."""
    keys = encode_keys([table[name] for name in step.on], [other[name] for name in step.other_on])
    require_shared_id(keys, table, step.on, other, step.other_on)
    copies, disputed = find_repeats(other, keys.right)
    needed = keys.right_found
    return RowMatch(keys=keys, copies=copies & needed, disputed=disputed & needed)


def joined_columns(other: Table, step: Join) -> list[JoinedColumn]:
    """What a join adds, under the names that it would have if none were taken."""
    columns = [column for column in other.columns if column.name not in step.other_on]
    if not step.summaries:
        return [JoinedColumn(name=c.name, source=c.name) for c in columns]
    added = []
    for summary in step.summaries:
        if summary == "count":
            added.append(JoinedColumn(name=f"rows in {_stem(step)}", summary=summary))
            continue
        added += [
            JoinedColumn(name=f"{summary} {c.name}", source=c.name, summary=summary)
            for c in columns
            if summary == "latest" or c.kind == "number"
        ]
    return added


def qualified_name(name: str, step: Join) -> str:
    """The name that a joined column gets where the table has one of its own name."""
    return f"{name} ({_stem(step)})"


def _stem(step: Join) -> str:
    return step.file if step.file.endswith(")") else PurePath(step.file).stem


def join_tables(table: Table, other: Table, step: Join) -> Table:
    """The table with the other's columns. A column that says the same in both is kept once."""
    wanted = joined_columns(other, step)
    if not wanted:
        raise UserError(
            f"{step.file} has no {'numbers' if step.summaries else 'columns'} beside the ID, so "
            "there is nothing to add. Its rows can still be counted, as a summary."
        )
    check_shape(f"{table.name} with {step.file}", len(table), len(table.columns) + len(wanted))
    match = match_rows(table, other, step)
    columns, findings = look_up(table, other, step, match, wanted)
    taken, added = {name_key(column.name): column for column in table.columns}, []
    for column in columns:
        own = taken.get(name_key(column.name))
        if own is not None and _adds_nothing(column, own):
            continue
        if own is not None:
            name = qualified_name(column.name, step)
            if name in table:
                raise UserError(f"The columns of {step.file} have been added already.")
            seen = f"Both files have {quote(own.name)}, so that of {step.file} is {quote(name)}."
            findings.append(Finding(code="renamed_columns", level="note", seen=seen, column=name))
            column = replace(column, name=name)
        added.append(column)
    if not added:
        raise UserError(f"{table.name} has every column of {step.file} already.")
    findings += _reading_findings(other, step, {column.name for column in added})
    return replace(table, columns=(*table.columns, *added), findings=(*table.findings, *findings))


def look_up(
    table: Table, other: Table, step: Join, match: RowMatch, wanted: list[JoinedColumn]
) -> tuple[list[Column], list[Finding]]:
    """The wanted columns with one cell for each row of `table`, and what was noticed."""
    keys = match.keys
    if match.disputed.any() and not step.summaries:
        raise UserError(
            f"{step.file} has different rows with the same {join_words(map(quote, step.other_on))}"
            f": {list_ids(other, step.other_on, keys.right, match.disputed)}. A join never "
            "multiplies rows or picks one. Match by one more column, or choose a summary of the "
            "rows: count, sum, mean or latest (--summarise)."
        )
    distinct = np.flatnonzero(keys.right_found & ~match.copies)
    rows = np.flatnonzero(keys.right_found) if step.counts_copies else distinct
    findings = list(_findings(table, other, step, match))
    if "latest" in step.summaries:
        latest, tied = _latest_rows(other, step, keys.right, distinct)
        findings += tied
    else:
        latest = distinct
    partners, columns = keys.partners(latest), []
    ids = pd.Categorical(keys.right[rows])  # grouped once, for every column
    places = ids.categories.get_indexer(keys.left)
    for each in wanted:
        if each.summary in (None, "latest"):
            taken = take_rows(other[each.source], partners, each.name)
            columns.append(taken.at(np.arange(len(table))))
            continue
        values = other[each.source].values.to_numpy()[rows] if each.source else np.ones(len(rows))
        totals = pd.Series(values).groupby(ids, observed=False)
        by_id = totals.mean() if each.summary == "mean" else totals.sum(min_count=1)
        cells = np.append(by_id, np.nan)[places]
        if each.summary != "mean":
            cells[(places < 0) & (keys.left >= 0)] = 0.0
        columns.append(Column(each.name, "number", pd.Series(cells)))
    return columns, findings


def _latest_rows(
    other: Table, step: Join, codes: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, list[Finding]]:
    if step.latest_by is None:
        return rows[~pd.Series(codes[rows]).duplicated(keep="last").to_numpy()], []
    times = other[step.latest_by].values
    if times.dtype == "category":
        raise UserError(
            f"Column {quote(step.latest_by)} of {step.file} holds words, so it cannot say which "
            "row is the latest. Choose a column of dates or numbers."
        )
    frame = pd.DataFrame({"id": codes[rows], "time": times.to_numpy()[rows]}, index=rows)
    frame = frame.sort_values("time", kind="stable", na_position="first")
    last = ~frame["id"].duplicated(keep="last")
    findings = []
    if tied := int((last & frame.duplicated(keep=False)).sum()):
        findings.append(
            Finding(
                code="repeated_ids",
                level="warning",
                seen=f"For {pluralise(tied, 'ID')} of {step.file}, several rows share the latest "
                f"{quote(step.latest_by)}. The last of them in the file was taken.",
                advice="Sort the file from early to late, or choose a column that tells them "
                "apart.",
            )
        )
    return frame.index[last].to_numpy(), findings


def _findings(table: Table, other: Table, step: Join, match: RowMatch) -> Iterator[Finding]:
    keys = match.keys
    if keys.respelled:
        mine, theirs = map(quote, keys.respelled)
        yield Finding(
            code="unmatched_ids",
            level="note",
            seen="The files write some IDs differently, so they were matched without regard to "
            "capitals and leading zeros.",
            examples=f"{table.name} writes {mine} where {step.file} writes {theirs}.",
        )
    if not (found := keys.left_found).all():
        counted = {"count", "sum"} & set(step.summaries)
        yield replace(
            unmatched_finding(table, step.on, keys.left, found, step.file, 3),
            level="note" if counted and found.mean() >= 0.5 else "warning",
            why="An ID with no match has a count or sum of 0, and blanks in the other added "
            "columns."
            if counted
            else "Their added columns are blank.",
            advice="Check that both files cover the same cases.",
            column=step.on[0],
        )
    if not (found := keys.right_found).all():
        named = replace(other, name=step.file)
        yield unmatched_finding(named, step.other_on, keys.right, found, table.name, 3)
    if copies := int(match.copies.sum()):
        summed = {"count", "sum", "mean"} & set(step.summaries)
        level: Level = "note"
        taken, advice = "Each row counts once.", ""
        if summed and step.counts_copies:
            taken = "They all count, as separate events."
            advice = "If they are there by mistake, take them out of the file."
        elif summed:
            level, advice = "warning", "If they are separate events, add the file's columns again."
        seen = f"{step.file} has {pluralise(copies, 'exact copy', 'exact copies')} of other rows."
        yield Finding(code="repeated_ids", level=level, seen=f"{seen} {taken}", advice=advice)
    if step.summaries:
        yield Finding(
            code="repeated_ids",
            level="note",
            seen=f"The summary of {step.file} covers all of an ID's rows, whatever their dates.",
            why="Rows from after the outcome would make the score too good.",
            advice="The file should hold only what is known when you predict.",
        )


def _adds_nothing(column: Column, own: Column) -> bool:
    keys = encode_keys([own], [column])
    return bool(((keys.right < 0) | (keys.left == keys.right)).all())


def _reading_findings(other: Table, step: Join, added: Collection[str]) -> Iterator[Finding]:
    for finding in other.findings:
        if finding.code == "na_kept" and finding.column in step.other_on:
            continue  # as an ID it is not kept
        # A fix acts on the joined table, so it needs its column there under the same name.
        usable = finding.fix and not finding.fix.reread and finding.column in added
        yield replace(
            finding,
            seen=f"In {step.file}: {finding.seen}",
            column=finding.column if finding.column in added else "",
            fix=finding.fix if usable else None,
        )
