"""Edits of a recipe that change several of its fields at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from foldwise_core.data.steps import OPERATORS, apply_steps, describe_step
from foldwise_core.data.table import Table
from foldwise_core.design.follow_up import with_follow_up
from foldwise_core.design.rules import columns_of
from foldwise_core.errors import UserError
from foldwise_core.external.column_roles import ColumnRole, recipe_from_roles, roles_from_recipe
from foldwise_core.external.guess import guess_recipe
from foldwise_core.external.recipe import known_classes
from foldwise_core.findings import Fix
from foldwise_core.jobs.job import Job
from foldwise_core.jobs.training_recipe import first_recipe, with_targets
from foldwise_core.project.project import Setup
from foldwise_core.recipe import Derive, Recipe, Role, Step, YesNo
from foldwise_core.splitting.fold_count import USUAL_FOLDS
from foldwise_core.study.build import reshape_table
from foldwise_core.study.edits import with_fold_column, with_group, with_time
from foldwise_core.study.pruning import without_columns
from foldwise_core.study.study import Study
from foldwise_core.study.targets import MOST_CLASSES, is_yes_no
from foldwise_core.tasks import Task

__all__ = [
    "MOST_CLASSES",
    "OPERATORS",
    "USUAL_FOLDS",
    "ColumnRole",
    "describe_step",
    "is_yes_no",
    "known_classes",
    "recipe_from_roles",
    "reinstatements",
    "roles_from_recipe",
    "try_step",
    "with_fold_column",
    "with_given",
    "with_group",
    "with_job",
    "with_role",
    "with_step",
    "with_targets",
    "with_time",
    "without_inferred_role",
    "without_step",
]


def with_role(recipe: Recipe, table: Table, column: str, role: Role) -> Recipe:
    """A column has one role, so it gives up the one that it had."""
    holders: dict[str, tuple[str | None, Callable[[Recipe, str | None], Recipe]]] = {
        "group": (recipe.group, with_group),
        "time": (recipe.time, with_time),
        "fold": (recipe.fold_column, with_fold_column),
        "count": (recipe.count, lambda recipe, name: replace(recipe, count=name)),
        "weight": (recipe.weight, lambda recipe, name: replace(recipe, weight=name)),
    }
    if column in (recipe.follow_up, recipe.start):
        recipe = with_follow_up(recipe, None)
    for holder, assign in holders.values():
        if holder == column:
            recipe = assign(recipe, None)
    others = tuple(name for name in recipe.targets if name != column)
    recipe = replace(recipe, ignored=tuple(name for name in recipe.ignored if name != column))
    if role == "target":
        several = recipe.task == Task.MULTILABEL and len(others) > 1
        task = recipe.task if several or recipe.task == Task.CLUSTERING else None
        return with_targets(recipe, table, (*others, column) if several else (column,), task)
    recipe = replace(recipe, targets=others)
    if role == "ignored":
        return replace(recipe, ignored=(*recipe.ignored, column))
    if role in holders:
        return holders[role][1](recipe, column)
    if table[column].kind == "id":  # an ID is never an input, so it must become something else
        numeric = table[column].values.dtype == float
        return replace(recipe, kinds={**recipe.kinds, column: "number" if numeric else "category"})
    return recipe


def reinstatements(recipe: Recipe) -> tuple[Fix, ...]:
    """The choice that takes back every overruling, where there is one."""
    said = {name: () for name in ("overruled", "known", "as_written") if getattr(recipe, name)}
    return (Fix("Let Foldwise decide again", settings=said),) if said else ()


def without_inferred_role(recipe: Recipe, study: Study, column: str) -> Recipe:
    """Overrule whatever gave the column its role, or it would be given that role again."""
    for each in study.design.inferred:
        undo = each.overrule
        if undo and "as_written" not in undo.extend and column in columns_of(each.finding):
            known = replace(undo, extend={"known": (column,)})  # and not its fellow suspects
            recipe = (known if "known" in undo.extend else undo).applied_to(recipe)
    return recipe


def with_step(recipe: Recipe, table: Table, step: Step) -> Recipe:
    """A new yes/no column becomes the target, since that is what it is made for."""
    recipe = replace(recipe, steps=(*recipe.steps, step))
    if not isinstance(step, Derive):
        recipe = recipe.with_scoring(positive=None)
    if isinstance(step, YesNo) and recipe.trains:
        return with_targets(recipe, table, (step.name,), Task.CLASSIFICATION)
    return recipe


def without_step(recipe: Recipe, table: Table, index: int) -> Recipe:
    """What was made from a step's column goes with it. For files, see `without_file_step`."""
    gone = recipe.steps[index]
    steps = recipe.steps[:index] + recipe.steps[index + 1 :]
    rest = replace(recipe, steps=steps)
    if not isinstance(gone, Derive):
        rest = rest.with_scoring(positive=None)
    if not isinstance(gone, YesNo | Derive):
        return rest
    rest = without_columns(rest, [gone.name])
    if rest.targets == recipe.targets or rest.targets:
        return rest
    return with_targets(rest, table, (gone.column,))


def with_guessed_target(recipe: Recipe, table: Table) -> Recipe:
    """For a recipe whose target, or whose predictions, the table no longer has."""
    guess = first_recipe(table, recipe.targets)
    return with_targets(replace(recipe, given=()), table, guess.targets, guess.task)


def with_job(setup: Setup, job: Job) -> Recipe:
    """A fresh guess for that job. `job.holds` says whether it found the columns that it needs."""
    recipe, table = setup.recipe, reshape_table(setup.data, setup.recipe)[0]
    guess = job.guess(replace(table, targets=recipe.targets) if recipe.given else table)
    if guess.trains and recipe.trains:
        guess = replace(guess, ignored=tuple(n for n in recipe.ignored if n not in guess.targets))
    return _on_same_data(guess, recipe)


def with_given(setup: Setup, actual: Sequence[str] = (), columns: Sequence[str] = ()) -> Recipe:
    """Existing predictions with another outcome, or in other columns. The rest is guessed."""
    recipe, table = setup.recipe, reshape_table(setup.data, setup.recipe)[0]
    kept = [name for model in recipe.given for name in model.columns if name not in actual]
    outcome = actual or [name for name in recipe.targets if name not in columns]
    guess = guess_recipe(table, outcome, columns or (kept if recipe.targets else ()))
    if not guess.given and kept:
        guess = guess_recipe(table, outcome, kept)
    if not guess.given:
        raise UserError("The outcome and its predictions must be in different columns.")
    if guess.task is Task.REGRESSION:
        guess = replace(guess, forecast=recipe.forecast)
    return _on_same_data(guess, recipe)


def _on_same_data(guess: Recipe, before: Recipe) -> Recipe:
    judging = guess.judging.worded_as(before.judging)
    weight = before.weight if guess.task.has_folds and before.weight not in guess.targets else None
    return replace(guess, kinds=before.kinds, steps=before.steps, weight=weight, judging=judging)


def try_step(recipe: Recipe, table: Table, step: Step) -> Recipe:
    """The recipe with one more step. Refuses a step that cannot apply, or that leaves no row."""
    reshaped, kept = apply_steps(table, [step])
    if not kept.any():
        raise UserError("No row meets that condition.")
    return with_step(recipe, reshaped, step)
