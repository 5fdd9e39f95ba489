"""Apply the options that add rows, add columns and make new columns."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from foldwise_core.api.combining import (
    read_as_project,
    read_like,
    read_parts,
    stands_for,
)
from foldwise_core.api.deriving import derive_from_words
from foldwise_core.data.combining.combine import match_names
from foldwise_core.data.combining.join import join_tables, match_rows
from foldwise_core.data.combining.likely_keys import likely_keys
from foldwise_core.data.combining.parts import Part, combine_parts, read_beside
from foldwise_core.data.combining.stack import table_title
from foldwise_core.data.load import load_table
from foldwise_core.data.steps import apply_steps
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.recipe import Derive, Join
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, quote

SourceReader = Callable[[object], Table]  # of a second file or DataFrame


def combine_sources(
    first: Part, options: SimpleNamespace, read: SourceReader
) -> tuple[Table, tuple[Part, ...]]:
    """The combined table and its parts, of which there are none for a single file."""
    _check_join_options(options)
    parts = _row_parts(first, options, read)
    table = combine_parts(parts)
    others = _join_parts(first, options, read, len(parts))
    for part, keys in zip(others, _keys_by_file(others, options.on), strict=True):
        part = read_beside(part, parts)
        step = _join_step(table, part.table, keys, options)
        table = join_tables(table, part.table, step)
        parts.append(replace(part, join=step))
    return table, tuple(parts) if len(parts) > 1 else ()


def combine_new_rows(
    study: Study, first: Part, options: SimpleNamespace, read: SourceReader
) -> tuple[Table, list[tuple[Part, Table]]]:
    """The rows, and the newer files for the project's joins, which are yet to be made.

    A joined file that is like one of the project's takes its place, with its ID and summary.
    """
    _check_join_options(options)
    as_project = partial(read_as_project, study.data, study.recipe)
    parts = [replace(p, table=as_project(p.table)) for p in _row_parts(first, options, read)]
    table, newer = combine_parts(parts), []
    others = _join_parts(first, options, read, len(parts))
    for part, keys in zip(others, _keys_by_file(others, options.on), strict=True):
        if old := stands_for(study, table, part.table):
            newer.append((old, part.table))
        else:
            other = as_project(part.table)
            table = join_tables(table, other, _join_step(table, other, keys, options))
    return table, newer


def derive_steps(table: Table, options: SimpleNamespace) -> tuple[Table, tuple[Derive, ...]]:
    """The table with the new columns, and their steps. Each may use the ones before it."""
    steps = []
    for words in options.derive:
        steps.append(derive_from_words(table, words, getattr(options, "time", None)))
        table = apply_steps(table, steps[-1:])[0]
    return table, tuple(steps)


def _check_join_options(options: SimpleNamespace) -> None:
    for name in ("on", "summarise", "latest_by"):
        if getattr(options, name) and not (options.join or options.join_sheet):
            raise UserError(f"--{name.replace('_', '-')} needs --join, with the other file.")


def _row_parts(first: Part, options: SimpleNamespace, read: SourceReader) -> list[Part]:
    """Files of more rows are read with the first file's options, and its sheet if they have it."""
    if (options.append_sheet or options.join_sheet) and not first.path:
        raise UserError("A DataFrame has no sheets to add. Give the path of the workbook.")
    asked = first.table.asked
    paths = [Path(source) for source in options.append if isinstance(source, os.PathLike)]
    files = [(Path(first.path), asked)] if first.path else []
    files += [(Path(first.path), replace(asked, sheet=name)) for name in options.append_sheet]
    own = len(files)
    files += [(path, replace(asked, sheet=None)) for path in paths]

    def read_file(path: Path, reading: ImportOptions) -> Table:
        if (str(path), reading) == (first.path, asked):
            return first.table
        if reading.sheet is None:
            return read_like(path, replace(reading, sheet=asked.sheet))
        return load_table(path, reading)

    found = read_parts(files, read=read_file)
    parts, from_paths = found[:own] or [first], iter(found[own:])
    for source in options.append:
        is_path = isinstance(source, os.PathLike)
        parts.append(next(from_paths) if is_path else _part(source, read, len(parts) + 1))
    return parts


def _join_parts(
    first: Part, options: SimpleNamespace, read: SourceReader, before: int
) -> list[Part]:
    asked = first.table.asked
    reading = ImportOptions(decimal=asked.decimal, day_first=asked.day_first)
    sheets = [(Path(first.path), replace(reading, sheet=name)) for name in options.join_sheet]
    files = [_part(source, read, number) for number, source in enumerate(options.join, before + 1)]
    return files + read_parts(sheets)


def _part(source: object, read: SourceReader, number: int) -> Part:
    if isinstance(source, os.PathLike):
        return Part(table=read(source), path=str(Path(source).resolve()))
    return Part(table=replace(read(source), name=f"table {number}"))


def _keys_by_file(others: Sequence[Part], typed: Sequence[str]) -> list[Sequence[str]]:
    """Every file is joined by all the keys. If some file lacks one, they pair off in order."""
    if len(others) == len(typed) and not all(
        _spelled(part.table, key) in part.table
        or _spelled(part.table, key.partition("=")[2]) in part.table
        for part in others
        for key in typed
    ):
        return [[key] for key in typed]
    return [typed] * len(others)


def _spelled(table: Table, name: str) -> str:
    return name if name in table else match_names([name], table.names)[name]


def _join_step(table: Table, other: Table, keys: Sequence[str], options: SimpleNamespace) -> Join:
    if not keys:
        likely = [a if a == b else f"{a}={b}" for a, b in likely_keys(table, other)]
        hint = f" The likely choice is {join_words(map(quote, likely))}." if likely else ""
        raise UserError(f"Name the ID column that joins {other.name}, with --on.{hint}")
    pairs = [
        (key, key) if _spelled(table, key) in table or "=" not in key else key.split("=", 1)
        for key in keys
    ]
    step = Join(
        file=table_title(other),
        on=tuple(table[_spelled(table, mine)].name for mine, _ in pairs),
        other_on=tuple(other[_spelled(other, theirs)].name for _, theirs in pairs),
    )
    summaries = tuple(dict.fromkeys(options.summarise))
    if not summaries or (
        len(options.join + options.join_sheet) > 1
        and not match_rows(table, other, step).disputed.any()
    ):
        return step
    latest_by = None
    if "latest" in summaries:
        dates = [c.name for c in other.columns if c.kind == "date" and c.name not in step.other_on]
        if options.latest_by:
            latest_by = other[_spelled(other, options.latest_by)].name
        elif len(dates) == 1:
            latest_by = dates[0]
        else:
            raise UserError(
                f"Name the column of {other.name} that says which row is the latest, with "
                "--latest-by."
            )
    return replace(step, summaries=summaries, latest_by=latest_by, counts_copies=True)
