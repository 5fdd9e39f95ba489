"""Make one table of several files: add rows, add columns, and do the same for new rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foldwise_core.api.editing import with_guessed_target
from foldwise_core.data.combining.combine import match_names
from foldwise_core.data.combining.conform import conform_rows
from foldwise_core.data.combining.conventions import with_conventions
from foldwise_core.data.combining.join import join_tables, match_rows
from foldwise_core.data.combining.likely_keys import likely_keys
from foldwise_core.data.combining.parts import (
    Part,
    combine_parts,
    file_steps,
    files_as_read,
    joins_needed,
    read_beside,
    replay_joins,
    source_column,
)
from foldwise_core.data.combining.stack import same_layout, stack_tables, table_title
from foldwise_core.data.limits import check_size
from foldwise_core.data.load import load_table
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.project.project import Setup
from foldwise_core.recipe import Append, Join, Recipe
from foldwise_core.splitting.new_rows import needed_columns
from foldwise_core.study.conditions import condition_columns
from foldwise_core.study.guess import guess_targets
from foldwise_core.study.pruning import without_columns
from foldwise_core.study.study import Data, Study
from foldwise_core.study.targets import natural_order
from foldwise_core.wording import pluralise, quote

__all__ = [
    "JoinPreview",
    "Part",
    "combine_parts",
    "describe_stack",
    "files_to_renew",
    "in_time_order",
    "likely_keys",
    "parts_of",
    "prepare_new_rows",
    "preview_join",
    "read_as_project",
    "read_beside",
    "read_like",
    "read_parts",
    "same_layout",
    "table_title",
    "unused_sheets",
    "with_parts",
    "without_file_step",
]

TableReader = Callable[[Path, ImportOptions], Table]

_MOSTLY = 0.9
_MONTHS = (
    *("jan(uary)?", "feb(ruary)?", "mar(ch)?", "apr(il)?", "may", "june?", "july?", "aug(ust)?"),
    *("sep(t|tember)?", "oct(ober)?", "nov(ember)?", "dec(ember)?"),
)


@dataclass(frozen=True, eq=False)
class JoinPreview:
    """What a join would give, to be seen before it is made."""

    matched: str  # the match count, in a sentence
    why_summarise: str = ""  # IDs have several different rows, or being listed may be the outcome
    table: Table | None = None
    added: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    target: str | None = None  # an added column that is likely the outcome
    problem: str = ""


def parts_of(setup: Setup) -> tuple[Part, ...]:
    return setup.data.parts or (Part(table=setup.data.table, path=setup.source),)


def read_parts(
    files: Sequence[tuple[Path, ImportOptions]],
    beside: Sequence[Part] = (),
    read: TableReader = load_table,
) -> list[Part]:
    """Read files that go together, and with those `beside` them stay within the limit of size."""
    paths = {*(path for path, _ in files), *(Path(part.path) for part in beside if part.path)}
    check_size("This set of files", sum(path.stat().st_size for path in paths if path.is_file()))
    return [Part(table=read(path, options), path=str(path.resolve())) for path, options in files]


def read_like(path: Path, asked: ImportOptions, read: TableReader = load_table) -> Table:
    """Read a file with the options chosen for another, and that one's sheet if it has it too."""
    table = read(path, replace(asked, sheet=None))
    other_sheet = asked.sheet in table.sheets and asked.sheet != table.options.sheet
    return read(path, asked) if other_sheet else table


def unused_sheets(setup: Setup, workbook: Table) -> list[str]:
    used = {p.table.options.sheet for p in parts_of(setup) if p.table.name == workbook.name}
    return [name for name in workbook.sheets if name not in used]


def in_time_order(paths: Sequence[Path]) -> list[Path]:
    """Sorted by name, where numbers count as numbers, and by year and month if all name one."""

    def month_of(path: Path) -> int | None:
        found = (re.search(rf"(?<![a-z]){month}(?![a-z])", path.stem.lower()) for month in _MONTHS)
        return next((number for number, match in enumerate(found) if match), None)

    ordered = sorted(paths, key=lambda path: natural_order(path.name))
    if any(month_of(path) is None for path in paths):
        return ordered
    return sorted(ordered, key=lambda p: (re.findall(r"\d{4}|\d\d", p.stem)[-1:], month_of(p)))


def with_parts(setup: Setup, parts: Sequence[Part], table: Table | None = None) -> Setup:
    """The set-up with these files as its data. `table` is their combination, if that is at hand.

    Other rows make it other data, so any sealed rows are released.
    """
    table, old = table or combine_parts(parts), setup.data.table
    recipe = without_columns(setup.recipe, (name for name in old.names if name not in table))
    if (source := source_column(parts)) and source not in old:
        recipe = replace(recipe, ignored=(*recipe.ignored, source))
    if recipe.targets != setup.recipe.targets or bool(recipe.given) != bool(setup.recipe.given):
        recipe = with_guessed_target(recipe, table)
    changed = setup.with_data(table=table, parts=tuple(parts) if len(parts) > 1 else ())
    if len(table) != len(old):
        changed = replace(changed.unsealed(), origin=table.fingerprint)
    return replace(changed, recipe=recipe, source=parts[0].path)


def without_file_step(setup: Setup, step: Append | Join) -> Setup:
    """Raises UserError if a later join needs a column of the step."""
    first, *others = parts_of(setup)
    gone = step if isinstance(step, Join) else None
    return with_parts(setup, [first, *(part for part in others if part.join != gone)])


def describe_stack(parts: Sequence[Part]) -> list[str]:
    """The size of the table that these files' rows would make, and how their columns differ."""
    table = stack_tables([part.table for part in parts if part.join is None])
    size = f"{pluralise(len(table), 'row')} and {pluralise(len(table.columns) - 1, 'column')}"
    differences = [found.seen for found in table.findings if found.code == "different_columns"]
    return [f"Together they have {size}.", *(differences or ["Their columns are the same."])]


def preview_join(setup: Setup, other: Table, step: Join) -> JoinPreview:
    """Raises UserError if no ID is in both tables."""
    table = setup.data.table
    match = match_rows(table, other, step)
    found = int(match.keys.left_found.sum())
    matched = f"{found:,} of {pluralise(len(table), 'row')} have a match in {step.file}."
    if respelled := match.keys.respelled:
        matched += f" {quote(respelled[0])} is taken to be {quote(respelled[1])}."
    why = ""
    if match.copies.any():
        why = f"Some rows of {step.file} repeat. To count each as an event, tick a summary."
    if found < _MOSTLY * len(table):
        why = (
            f"If {step.file} lists only the cases that had the outcome, tick Count, and predict "
            "that count."
        )
    if ids := len(np.unique(match.keys.right[match.disputed])):
        why = f"{step.file} has several different rows for {pluralise(ids, 'ID')}."
        if not step.summaries:
            problem = "A join never multiplies rows. Tick a summary, or match by one more column."
            return JoinPreview(matched=matched, why_summarise=why, problem=problem)
    try:
        joined = join_tables(table, other, step)
    except UserError as error:
        return JoinPreview(matched=matched, why_summarise=why, problem=str(error))
    added = joined.names[len(table.names) :]
    one_to_one = not step.summaries and found <= match.keys.right_found.sum()
    guess = guess_targets(joined) if setup.recipe.targets in ((), guess_targets(table)) else ()
    return JoinPreview(
        matched=matched,
        why_summarise=why,
        table=joined,
        added=added,
        notes=tuple(
            found.seen
            for found in joined.findings[len(table.findings) :]
            if found.code in ("repeated_ids", "renamed_columns")
        ),
        target=guess[0] if one_to_one and len(guess) == 1 and guess[0] in added else None,
    )


def files_to_renew(study: Study, new: Table) -> list[Part]:
    """The joined files from which these new rows would get inputs."""
    data = study.data
    return [part for part, _ in joins_needed(new, data.table, data.parts, needed_columns(study)[0])]


def stands_for(study: Study, new: Table, other: Table) -> Part | None:
    """The joined file of which `other` is a newer version, judging by its columns."""

    def shared(part: Part) -> int:
        assert part.join is not None
        names = set(match_names(other.names, part.table.names).values())
        if not names.issuperset(part.join.other_on):
            return 0
        beside_keys = set(part.table.names) - set(part.join.other_on)
        return len(names & beside_keys) if beside_keys else 1

    best = max(files_to_renew(study, new), key=shared, default=None)
    return best if best and shared(best) else None


def read_as_project(data: Data, recipe: Recipe, table: Table) -> Table:
    """New rows or test rows, with each column read as the project's own was."""
    return conform_rows(table, data.table, files_as_read(data.parts), recipe.kinds)


def prepare_new_rows(study: Study, new: Table, newer: Sequence[tuple[Part, Table]] = ()) -> Table:
    """A file's rows as the model takes them: read as the project was, and with its joins."""
    return with_project_joins(study, read_as_project(study.data, study.recipe, new), newer)


def with_project_joins(study: Study, new: Table, newer: Sequence[tuple[Part, Table]]) -> Table:
    """New rows with the columns that the study's joins give, from any newer files."""
    data, needed = study.data, needed_columns(study)[0]
    if filtered_by := condition_columns(study.recipe) - needed:
        with suppress(UserError):  # a condition that cannot be checked is told of later
            return replay_joins(new, data.table, data.parts, needed | filtered_by, newer)
    return replay_joins(new, data.table, data.parts, needed, newer)


def with_joins_again(setup: Setup, table: Table, source: str) -> tuple[Table, tuple[Part, ...]]:
    """Another file in place of the set-up's rows, with the joins whose columns it lacks."""
    old = setup.data
    table = with_conventions(table, files_as_read(parts_of(setup)))
    joins = [part for part, _ in joins_needed(table, old.table, old.parts, old.table.names)]
    parts = (Part(table=table, path=source), *joins)
    return combine_parts(parts), parts if file_steps(parts) else ()


def read_parts_again(setup: Setup, options: ImportOptions, read: TableReader) -> Setup:
    """Files of rows take the options that changed. Joined files take the date order and mark."""
    first, *others = setup.data.parts
    before = first.table.asked
    changed = {name: value for name, value in vars(options).items() if value != vars(before)[name]}
    parts = [replace(first, table=read(Path(setup.source), options))]
    for part in others:
        shared = ("day_first", "decimal") if part.join else changed.keys() - {"sheet"}
        theirs = {name: changed[name] for name in shared if name in changed}
        if theirs and Path(part.path).is_file():
            part = replace(part, table=read(Path(part.path), replace(part.table.asked, **theirs)))
            part = read_beside(part, parts) if part.join else part
        parts.append(part)
    return with_parts(setup, parts)
