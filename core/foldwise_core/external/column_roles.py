"""A recipe for existing predictions as a list of columns and what each holds, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from foldwise_core.data.table import Table
from foldwise_core.errors import Refusal
from foldwise_core.external.recipe import finished
from foldwise_core.recipe import GivenModel, Recipe
from foldwise_core.study.edits import with_fold_column
from foldwise_core.tasks import TASKS
from foldwise_core.wording import listed, quoted

Holds = Literal["other", "actual", "predicted", "score", "fold", "count", "group"]


@dataclass(frozen=True)
class Use:
    column: str
    holds: Holds = "other"
    label: str = ""  # the class that a score is for, or the label that a prediction is for
    model: str = ""  # columns with the same name here belong to one model


def uses_of(table: Table, recipe: Recipe) -> list[Use]:
    uses = [Use(name, "actual") for name in recipe.targets]
    for model in recipe.given:
        labels = recipe.targets if len(model.predicted) == len(recipe.targets) > 1 else ()
        for place, name in enumerate(model.predicted):
            uses.append(Use(name, "predicted", labels[place] if labels else "", model.name))
        scores = {"": model.score} if model.score else model.class_scores
        uses += [Use(name, "score", label, model.name) for label, name in scores.items()]
    others: dict[Holds, str | None] = {
        "fold": recipe.fold_column,
        "count": recipe.count,
        "group": recipe.group,
    }
    uses += [Use(name, holds) for holds, name in others.items() if name]
    known = {use.column: use for use in uses}
    return [known.get(name, Use(name)) for name in table.names]


def recipe_of(table: Table, task: str, uses: Sequence[Use]) -> Recipe:
    def only(holds: Holds) -> str | None:
        names = [use.column for use in uses if use.holds == holds]
        if len(names) > 1:
            raise Refusal(
                f"{listed(map(quoted, names))} have a part that only one column can have."
            )
        return names[0] if names else None

    targets = tuple(use.column for use in uses if use.holds == "actual")
    if not targets and TASKS[task].needs_target:
        raise Refusal("Say which column holds the actual outcome.")
    models: dict[str, list[Use]] = {}
    for use in uses:
        if use.holds in ("predicted", "score"):
            models.setdefault(use.model.strip() or use.column, []).append(use)
    if not models:
        raise Refusal("Say which column holds the predictions or the scores.")
    given = tuple(_model(name, parts, targets) for name, parts in models.items())
    recipe = Recipe(task, targets, given=given, count=only("count"), group=only("group"))
    return finished(table, with_fold_column(recipe, only("fold")))


def _model(name: str, uses: Sequence[Use], targets: tuple[str, ...]) -> GivenModel:
    predicted = [use for use in uses if use.holds == "predicted"]
    if len(predicted) > max(len(targets), 1):
        raise Refusal(f"Model {quoted(name)} has too many predictions. Give each its own model.")
    if all(use.label in targets for use in predicted):
        predicted.sort(key=lambda use: targets.index(use.label))
    scores = [use for use in uses if use.holds == "score"]
    by_class = {use.label: use.column for use in scores}
    if len(by_class) < len(scores) or ("" in by_class and len(scores) > 1):
        raise Refusal(f"Model {quoted(name)} has several scores. Say which class each one is for.")
    lone = by_class.pop("", None)
    return GivenModel(name, tuple(use.column for use in predicted), lone, by_class)
