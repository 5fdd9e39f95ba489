"""The recipe that training starts from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from foldwise_core.data.table import Table
from foldwise_core.design.follow_up import with_follow_up
from foldwise_core.models.catalogue import default_models
from foldwise_core.recipe import Recipe, ScoringOptions
from foldwise_core.study.guess import guess_targets, infer_task
from foldwise_core.tasks import Task


def first_recipe(table: Table, targets: Sequence[str] = (), task: Task | None = None) -> Recipe:
    """The target and the task are guessed unless they are given."""
    targets = targets or table.targets
    if not targets and (task is None or task.needs_target):
        targets = guess_targets(table)
    ignored = tuple(name for name in table.ignored if name not in targets)
    return with_targets(Recipe(ignored=ignored), table, targets, task)


def with_targets(
    recipe: Recipe, table: Table, targets: Sequence[str], task: Task | None = None
) -> Recipe:
    """The recipe with another target or task, keeping whatever still applies."""
    task = task or infer_task([table[name] for name in targets])
    if (task, tuple(targets)) != (recipe.task, recipe.targets):
        recipe = replace(with_follow_up(recipe, None), settled_by=None)
    models = recipe.models
    if task != recipe.task or not models:
        models = default_models(task)
    return replace(
        recipe,
        task=task,
        targets=tuple(targets),
        ignored=tuple(name for name in recipe.ignored if name not in targets),
        models=models,
        count=None if recipe.count in targets else recipe.count,
        weight=None if recipe.weight in targets else recipe.weight,
        judging=ScoringOptions(row_name=recipe.judging.row_name),
    )
