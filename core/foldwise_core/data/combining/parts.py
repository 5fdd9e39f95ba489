"""The files that one table is made of: combine them, and do the same for other rows."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.data.combining.combine import match_names, named_like
from foldwise_core.data.combining.conform import conform_rows
from foldwise_core.data.combining.conventions import with_conventions, with_shared_conventions
from foldwise_core.data.combining.join import (
    JoinedColumn,
    join_tables,
    joined_columns,
    look_up,
    match_rows,
    qualified_name,
)
from foldwise_core.data.combining.stack import source_name, stack_tables, table_title
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells, strings
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.recipe import Append, Join
from foldwise_core.wording import join_words, quote


@dataclass(frozen=True, eq=False)
class Part:
    """One file or sheet as it was read. It gives columns if it has a `join`, and otherwise rows."""

    table: Table
    path: str = ""
    join: Join | None = None


def combine_parts(parts: Sequence[Part]) -> Table:
    """All the rows first, so that every join covers them all."""
    stacked = _stacked(parts)
    table = stack_tables(stacked) if len(stacked) > 1 else stacked[0]
    for part in parts:
        if part.join:
            table = join_tables(table, part.table, part.join)
    return table


def file_steps(parts: Sequence[Part]) -> tuple[Append | Join, ...]:
    """The steps of a recipe that say how the parts are combined."""
    added = tuple(map(table_title, _stacked(parts)[1:]))
    return (*([Append(files=added)] if added else []), *(part.join for part in parts if part.join))


def source_column(parts: Sequence[Part]) -> str | None:
    stacked = _stacked(parts)
    return source_name(stacked) if len(stacked) > 1 else None


def _stacked(parts: Sequence[Part]) -> list[Table]:
    return [part.table for part in parts if part.join is None]


def files_as_read(parts: Sequence[Part]) -> list[Table]:
    """Each file with the date order and the decimal mark that it has in the combined table."""
    return [*with_shared_conventions(_stacked(parts)), *(p.table for p in parts if p.join)]


def read_beside(part: Part, others: Sequence[Part]) -> Part:
    """A file to join, with the date order and the decimal mark of the others."""
    return replace(part, table=with_conventions(part.table, files_as_read(others)))


def line_up_rows(new: Table, known: Table, parts: Sequence[Part], wanted: Iterable[str]) -> Table:
    """Test rows or new rows with the names of `known`, their source, and any joined columns."""
    joined = named_like(replay_joins(new, known, parts, wanted), known.names)
    # A test file is of the project's own time, so the project's copies are not out of date for it.
    new = replace(joined, findings=tuple(f for f in joined.findings if f.code != "saved_join"))
    if (name := source_column(parts)) is None or name in new:
        return new
    title = strings([f"{len(_stacked(parts)) + 1}. {table_title(new)}"])
    source = Column(name, "category", TextCells(title, np.zeros(len(new), np.int8)).series())
    return replace(new, columns=(*new.columns, source))


def joins_needed(
    new: Table, known: Table, parts: Sequence[Part], wanted: Iterable[str]
) -> list[tuple[Part, list[JoinedColumn]]]:
    """The joins that supply wanted columns which the new rows lack, each with those columns."""
    present = set(match_names(new.names, known.names).values())
    lacking = set(wanted) - present
    own = {name for table in _stacked(parts) for name in table.names}
    needed = []
    for part in reversed(parts):
        if part.join is None:
            continue
        columns = []
        for column in joined_columns(part.table, part.join):
            qualified = qualified_name(column.name, part.join)
            name = qualified if qualified in known else column.name
            if name in lacking and name not in own:
                columns.append(replace(column, name=name))
        if columns:
            needed.append((part, columns))
            lacking -= {column.name for column in columns}
            lacking |= set(part.join.on) - present
    return needed[::-1]


def replay_joins(
    new: Table,
    known: Table,
    parts: Sequence[Part],
    wanted: Iterable[str],
    newer: Sequence[tuple[Part, Table]] = (),
) -> Table:
    """The new rows with the joined columns that they lack. `newer` replaces the files of joins."""
    for part, columns in joins_needed(new, known, parts, wanted):
        assert part.join is not None
        names = _names_in(new, part.join.on, part.join, known)
        step, other = replace(part.join, on=names), part.table
        fresh = next((table for old, table in newer if old is part), None)
        if fresh is not None:
            fresh = conform_rows(fresh, part.table)
            step, other = replace(step, file=table_title(fresh)), _like_part(fresh, part, columns)
        try:
            match = match_rows(new, other, step)
        except UserError as error:
            if fresh is not None:
                raise
            raise UserError(
                f"The model needs {join_words(quote(c.name) for c in columns)} from {step.file}, "
                f"and the project's copy of that file has none of the IDs of {new.name}. Give a "
                "file like it for these rows (--join), or add those columns to them."
            ) from error
        added, findings = look_up(new, other, step, match, columns)
        findings = [found for found in findings if found.column or found.level != "note"]
        if fresh is None:
            findings = [replace(found, level="warning") for found in findings]
            findings.append(_saved_copy(step, added))
        else:
            findings += (
                replace(found, seen=f"In {step.file}: {found.seen}", fix=None)
                for found in fresh.findings
                if found.level != "note"
            )
        new = replace(new, columns=(*new.columns, *added), findings=(*new.findings, *findings))
    return new


def _names_in(new: Table, keys: Collection[str], step: Join, known: Table) -> tuple[str, ...]:
    spelled = {theirs: name for name, theirs in match_names(new.names, known.names).items()}
    if lacking := [key for key in keys if key not in spelled]:
        raise UserError(
            f"{new.name} lacks {join_words(map(quote, lacking))}, by which the columns of "
            f"{step.file} are added. Use the same names as in {known.name}."
        )
    return tuple(spelled[key] for key in keys)


def _like_part(fresh: Table, part: Part, columns: Sequence[JoinedColumn]) -> Table:
    """A newer file of a join, with the names of the first and numbers where it had them."""
    assert part.join is not None
    fresh = named_like(fresh, part.table.names)
    for column in columns:
        summed = column.summary in ("sum", "mean")
        if summed and fresh[column.source].values.dtype != float:
            raise UserError(
                f"Column {quote(column.source)} holds numbers in {part.join.file}, but not in "
                f"{fresh.name}. Check that the two files have the same columns."
            )
    return fresh


def _saved_copy(step: Join, added: Sequence[Column]) -> Finding:
    return Finding(
        code="saved_join",
        level="warning" if step.summaries else "note",
        seen=f"The project's copy of {step.file} gave {join_words(quote(c.name) for c in added)}.",
        why="It holds nothing that has happened since it was added.",
        advice="If there is a newer file, give that with these rows.",
    )
