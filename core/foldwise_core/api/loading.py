"""Bring data in: read it, make its first set-up, read it again, or put other data in its place."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from foldwise_core.api.combining import (
    parts_of,
    read_as_project,
    read_parts_again,
    with_joins_again,
)
from foldwise_core.api.editing import first_recipe
from foldwise_core.api.raters import rater_recipe
from foldwise_core.data.combining.conventions import with_conventions
from foldwise_core.data.combining.parts import files_as_read
from foldwise_core.data.examples.catalogue import EXAMPLES
from foldwise_core.data.load import (
    ENCODINGS,
    FORMATS,
    SEPARATORS,
    Preview,
    load_pasted,
    load_table,
    preview_file,
)
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.external.guess import guess_recipe
from foldwise_core.external.join import join_by_id, join_by_position
from foldwise_core.external.matrix import matrix_table, parse_matrix, stated_orientation
from foldwise_core.external.options import recipe_from_options
from foldwise_core.jobs.catalogue import guess_job, job_of
from foldwise_core.jobs.job import Job
from foldwise_core.project.project import Setup
from foldwise_core.study.build import make_study

__all__ = [
    "ENCODINGS",
    "FORMATS",
    "SEPARATORS",
    "Preview",
    "first_setup",
    "join_predictions",
    "load_example",
    "load_pasted",
    "load_table",
    "matrix_table",
    "parse_matrix",
    "preview_file",
    "read_again",
    "stated_orientation",
    "with_new_data",
    "with_test_table",
]

TableReader = Callable[[Path, ImportOptions], Table]


def first_setup(table: Table, source: str = "", job: Job | None = None) -> Setup:
    """The set-up that a table starts with: for that job if it can be, else for the likely one."""
    recipe = (job or guess_job(table)).guess(table)
    if job is not None and not job.holds(recipe):
        recipe = first_recipe(table)
    return Setup.of(table, recipe, source)


def load_example(key: str) -> Setup:
    example = next(example for example in EXAMPLES if example.key == key)
    table = example.load()
    if example.parts:
        recipe = replace(first_recipe(table), steps=example.steps)
        return Setup.of(table, recipe, parts=example.parts())
    if example.has_raters:
        return Setup.of(table, rater_recipe(table))
    if example.score:
        recipe = recipe_from_options(table, actual=example.targets, scores=[example.score])
        return Setup.of(table, recipe)
    return Setup.of(table, first_recipe(table, table.targets, example.task))


def join_predictions(
    outcomes: Table, predictions: Table, first_id: str | None, second_id: str
) -> Setup:
    """Join two files by an ID in each or, with no `first_id`, row for row."""
    if first_id is None:
        return Setup.of(*join_by_position(outcomes, predictions))
    table = join_by_id(outcomes, predictions, first_id, second_id)
    return Setup.of(table, guess_recipe(table))


def read_again(setup: Setup, options: ImportOptions, read: TableReader = load_table) -> Setup:
    """The set-up with its file read in another way, keeping whatever still applies."""
    old = setup.data.table
    if not (setup.source and Path(setup.source).is_file()):
        raise UserError(
            f"{old.name} cannot be read in another way, because it is not one file on this "
            "computer. Open the file itself, and set its import options."
        )
    if setup.data.parts:
        return _with_test_rows_alike(read_parts_again(setup, options, read))
    table = read(Path(setup.source), options)
    if table.names != old.names:
        targets = setup.recipe.targets
        if not targets or any(name not in table for name in targets):
            return Setup.of(table, job_of(setup.recipe).guess(table), setup.source)
        ignored = tuple(name for name in setup.recipe.ignored if name in table)
        return Setup.of(table, replace(setup.recipe, ignored=ignored), setup.source)
    if table.options.sheet != old.options.sheet:
        return Setup.of(table, setup.recipe, setup.source)
    again = _with_test_rows_alike(setup.with_data(table=table))
    return again if len(table) == len(old) else again.unsealed()


def _with_test_rows_alike(setup: Setup) -> Setup:
    """A test file follows a change of the date order or the decimal mark."""
    if (table := setup.data.test_table) is None:
        return setup
    return setup.with_data(test_table=with_conventions(table, files_as_read(parts_of(setup))))


def with_new_data(setup: Setup, table: Table, source: str) -> Setup:
    """The same recipe for another file's rows: the same inputs of the same kinds, and no others."""
    old = setup.data.table
    table, parts = with_joins_again(setup, table, source)
    inputs = [name for name in make_study(setup.data, setup.recipe).inputs if name in old]
    kinds = {name: old[name].kind for name in inputs if table[name].kind != old[name].kind}
    ignored = [name for name in setup.recipe.ignored if name in table or name not in old]
    ignored += [name for name in table.names if name not in old]
    recipe = replace(setup.recipe, ignored=tuple(ignored), kinds=kinds | setup.recipe.kinds)
    # How the rows were sampled was said of the old file.
    recipe = recipe.with_scoring(prevalence=None, balancing=None, heed_real_share=True)
    new = Setup.of(table, recipe, source, parts).with_data(test_table=setup.data.test_table)
    make_study(new.data, recipe)  # refuses data that the recipe does not fit
    return new


def with_test_table(setup: Setup, table: Table) -> Setup:
    recipe = replace(setup.recipe, split="test_file", time=None, fold_column=None)
    table = read_as_project(setup.data, recipe, table)
    return replace(setup.with_data(test_table=table), recipe=recipe)
