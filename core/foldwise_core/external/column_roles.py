"""A recipe for existing predictions as a list of columns and what each holds, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.external.recipe import finish_recipe, with_cut_off
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.edits import with_fold_column
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

RoleName = Literal["other", "actual", "predicted", "score", "fold", "count", "group"]


@dataclass(frozen=True)
class ColumnRole:
    column: str
    holds: RoleName = "other"
    label: str = ""  # the class that a score is for, or the label that a prediction is for
    model: str = ""  # columns with the same name here belong to one model


def roles_from_recipe(table: Table, recipe: Recipe) -> list[ColumnRole]:
    uses = [ColumnRole(name, "actual") for name in recipe.targets]
    for model in recipe.given:
        labels = recipe.targets if len(model.predicted) == len(recipe.targets) > 1 else ()
        for index, name in enumerate(model.predicted):
            uses.append(ColumnRole(name, "predicted", labels[index] if labels else "", model.name))
        scores = {"": model.score} if model.score else model.class_scores
        uses += [ColumnRole(name, "score", label, model.name) for label, name in scores.items()]
    others: dict[RoleName, str | None] = {
        "fold": recipe.fold_column,
        "count": recipe.count,
        "group": recipe.group,
    }
    uses += [ColumnRole(name, holds) for holds, name in others.items() if name]
    known = {use.column: use for use in uses}
    return [known.get(name, ColumnRole(name)) for name in table.names]


def recipe_from_roles(table: Table, task: Task, uses: Sequence[ColumnRole]) -> Recipe:
    def only(holds: RoleName) -> str | None:
        names = [use.column for use in uses if use.holds == holds]
        if len(names) > 1:
            raise UserError(
                f"{join_words(map(quote, names))} have a part that only one column can have."
            )
        return names[0] if names else None

    targets = tuple(use.column for use in uses if use.holds == "actual")
    if not targets and task.needs_target:
        raise UserError("Say which column holds the actual outcome.")
    models: dict[str, list[ColumnRole]] = {}
    for use in uses:
        if use.holds in ("predicted", "score"):
            models.setdefault(use.model.strip() or use.column, []).append(use)
    if not models:
        raise UserError("Say which column holds the predictions or the scores.")
    given = tuple(_model(name, parts, targets) for name, parts in models.items())
    recipe = Recipe(task, targets, given=given, count=only("count"), group=only("group"))
    return with_cut_off(table, finish_recipe(table, with_fold_column(recipe, only("fold"))))


def _model(name: str, uses: Sequence[ColumnRole], targets: tuple[str, ...]) -> PredictionColumns:
    predicted = [use for use in uses if use.holds == "predicted"]
    if len(predicted) > max(len(targets), 1):
        raise UserError(f"Model {quote(name)} has too many predictions. Give each its own model.")
    if all(use.label in targets for use in predicted):
        predicted.sort(key=lambda use: targets.index(use.label))
    scores = [use for use in uses if use.holds == "score"]
    by_class = {use.label: use.column for use in scores}
    if len(by_class) < len(scores) or ("" in by_class and len(scores) > 1):
        raise UserError(f"Model {quote(name)} has several scores. Say which class each one is for.")
    lone = by_class.pop("", None)
    return PredictionColumns(name, tuple(use.column for use in predicted), lone, by_class)
