"""Changes to a recipe that touch several of its fields at once."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.recipe import COX, Recipe


def with_group(recipe: Recipe, column: str | None) -> Recipe:
    return replace(recipe, group=column, group_stem=False)


def with_time(recipe: Recipe, column: str | None) -> Recipe:
    split = "time" if column else "kfold" if recipe.split == "time" else recipe.split
    return replace(recipe, time=column, split=split)


def with_fold_column(recipe: Recipe, column: str | None) -> Recipe:
    split = "column" if column else "kfold" if recipe.split == "column" else recipe.split
    return replace(recipe, fold_column=column, split=split)


def without_follow_up(recipe: Recipe) -> Recipe:
    """Cox regression goes with it."""
    models = tuple(choice for choice in recipe.models if choice.key != COX)
    return replace(
        recipe, follow_up=None, start=None, horizon=None, event=None, competing=(), models=models
    )
