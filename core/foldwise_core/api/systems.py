"""Set up a comparison of systems."""

from __future__ import annotations

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from foldwise_core.checks.systems import item_columns
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.external.guess_systems import (
    guess_costs,
    guess_systems,
    guess_wide,
    is_lower_better,
)
from foldwise_core.recipe import Recipe, SystemColumns
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data
from foldwise_core.wording import quote

__all__ = ["changed_layout", "check_categories", "item_columns", "result_values", "systems_recipe"]

_MOST_WORDS = 20


def changed_layout(table: Table, layout: SystemColumns, **changes: Any) -> SystemColumns:
    """With what follows from the changes: the other layout's columns, the direction, the costs."""
    if "system" in changes and bool(changes["system"]) != bool(layout.system):
        guess = guess_systems(table) if changes["system"] else guess_wide(table)
        layout = replace(guess, results=guess.results[: 1 if changes["system"] else None])
    elif "results" in changes:
        layout = replace(layout, passing=None, lower_is_better=is_lower_better(changes["results"]))
    layout = replace(layout, **changes)
    moved = changes.keys() & {"system", "results"}
    return replace(layout, costs=guess_costs(table, layout)) if moved else layout


def result_values(table: Table, layout: SystemColumns) -> list[str]:
    """The words that could be a pass, where the results are few words."""
    columns = [table[name] for name in layout.results if name in table]
    words = {
        v
        for c in columns
        if c.kind == "category"
        for v in c.values.cat.categories[: _MOST_WORDS + 1]
    }
    return sorted(words) if len(words) <= _MOST_WORDS and not layout.expected else []


def systems_recipe(table: Table, options: SimpleNamespace) -> Recipe:
    """What the options of `compare` describe. With no column named, all are guessed."""

    def column(typed: str | None) -> str | None:
        return table[table.match_name(typed)].name if typed else None

    results = tuple(str(column(name)) for name in options.result)
    layout = SystemColumns(results, column(options.model), column(options.item))
    if not layout.columns:
        layout = guess_systems(table)
    elif (layout.system and not (layout.item and len(results) == 1)) or (
        not layout.system and len(results) < 2
    ):
        raise UserError(
            "With a row for each result, give one --item, --model and --result. With a column for "
            "each system, give --result for each of them."
        )
    if options.expected and options.passing is not None:
        raise UserError("--expected and --passing both say what a pass is. Leave one out.")
    passing = None if options.passing is None else str(options.passing)
    layout = replace(
        layout,
        expected=None if passing else column(options.expected) or layout.expected,
        passing=passing,
        lower_is_better=options.better == "lower"
        if options.better
        else is_lower_better(layout.results),
    )
    costs = tuple(str(column(name)) for name in options.cost) or guess_costs(table, layout)
    return Recipe(systems=replace(layout, costs=costs), group=column(options.group))


def check_categories(data: Data, recipe: Recipe) -> None:
    """Refuses a grouping or a set that would put one item in two groups."""
    study = make_study(data, recipe)
    assert study.systems is not None
    for name in filter(None, (recipe.group, *(n for by in recipe.judging.by for n in by.columns))):
        if not study.systems.describes_items(study.table[name]):
            raise UserError(
                f"Column {quote(name)} differs between the rows of one item, so it cannot sort the "
                "items into groups. Choose a column that describes the item, such as its category."
            )
