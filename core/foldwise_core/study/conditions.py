"""The conditions for keeping rows, as they apply to new rows."""

from __future__ import annotations

from collections.abc import Collection

from foldwise_core.data.steps import columns_read
from foldwise_core.recipe import Derive, Keep, Recipe, YesNo
from foldwise_core.study.lineage import outcome_columns


def conditions(recipe: Recipe) -> list[Keep]:
    """Those on the outcome are not among them, since a new row has none yet."""
    unknown = outcome_columns(recipe)
    return [s for s in recipe.steps if isinstance(s, Keep) and s.column not in unknown]


def condition_columns(recipe: Recipe) -> set[str]:
    """The columns of the files that the conditions depend on."""
    return source_columns(recipe, [step.column for step in conditions(recipe)])


def source_columns(recipe: Recipe, names: Collection[str]) -> set[str]:
    """The names, with each new column replaced by those that it is made from."""
    sources = set(names)
    for step in reversed(recipe.steps):
        if isinstance(step, YesNo | Derive) and step.name in sources:
            sources = (sources - {step.name}) | set(columns_read(step))
    return sources - outcome_columns(recipe)
