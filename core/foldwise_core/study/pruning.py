"""Keep a recipe usable when columns go, as they do when a step or a file is removed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from foldwise_core.data.steps import columns_read
from foldwise_core.recipe import Derive, Recipe, YesNo
from foldwise_core.study.edits import with_fold_column, with_group, with_time, without_follow_up


def without_columns(recipe: Recipe, names: Iterable[str]) -> Recipe:
    """The recipe with no mention of these columns, nor of any that were made from them."""
    gone, steps = set(names), []
    for step in recipe.steps:
        if gone.isdisjoint(columns_read(step)):
            steps.append(step)
        elif isinstance(step, YesNo | Derive):
            gone.add(step.name)

    def kept(columns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in columns if name not in gone)

    for column, assign in (
        (recipe.group, with_group),
        (recipe.time, with_time),
        (recipe.fold_column, with_fold_column),
    ):
        if column in gone:
            recipe = assign(recipe, None)
    if not gone.isdisjoint((recipe.follow_up, recipe.start)):
        recipe = without_follow_up(recipe)
    scoring = recipe.judging
    return replace(
        recipe,
        steps=tuple(steps),
        targets=kept(recipe.targets),
        ignored=kept(recipe.ignored),
        kinds={name: kind for name, kind in recipe.kinds.items() if name not in gone},
        given=tuple(model for model in recipe.given if gone.isdisjoint(model.columns)),
        known=kept(recipe.known),
        as_written=kept(recipe.as_written),
        model_column=None if recipe.model_column in gone else recipe.model_column,
        count=None if recipe.count in gone else recipe.count,
        settled_by=None if recipe.settled_by in gone else recipe.settled_by,
        weight=None if recipe.weight in gone else recipe.weight,
    ).with_scoring(
        by=tuple(each for each in scoring.by if gone.isdisjoint(each.columns)),
        known_inputs=kept(scoring.known_inputs),
        late_inputs=kept(scoring.late_inputs),
    )
