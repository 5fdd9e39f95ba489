"""Changes to a recipe that touch several of its fields at once."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.recipe import Recipe


def with_group(recipe: Recipe, column: str | None) -> Recipe:
    return replace(recipe, group=column, group_stem=False)


def with_time(recipe: Recipe, column: str | None) -> Recipe:
    split = "time" if column else "kfold" if recipe.split == "time" else recipe.split
    return replace(recipe, time=column, split=split)


def with_fold_column(recipe: Recipe, column: str | None) -> Recipe:
    split = "column" if column else "kfold" if recipe.split == "column" else recipe.split
    return replace(recipe, fold_column=column, split=split)
