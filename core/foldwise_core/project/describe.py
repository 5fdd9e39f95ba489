"""A run's recipe in one line."""

from foldwise_core.data.steps import describe
from foldwise_core.models.catalogue import title_of
from foldwise_core.project.project import Run
from foldwise_core.wording import counted, listed, quoted


def recap(run: Run) -> str:
    recipe = run.recipe
    models = [model.name for model in recipe.given] or [
        title_of(recipe.task, choice)
        + "".join(f", {key} {value}" for key, value in choice.settings.items())
        + " (tuned)" * choice.tune
        for choice in recipe.models
    ]
    target = listed(map(quoted, recipe.targets), 3)
    parts = [
        f"{target} in {run.data_name}" if target else run.data_name,
        run.method,
        listed(models, 10),
        recipe.ignored and f"without {listed(map(quoted, recipe.ignored), 3)}",
        *map(describe, recipe.steps),
        recipe.drop_duplicates and "without copies",
        recipe.class_weights and "class weights",
        recipe.select and f"the {counted(recipe.select, 'best input')}",
        recipe.reduction and f"{recipe.reduction.upper()} to {recipe.components}",
        recipe.sample and f"a sample of {counted(recipe.sample, 'row')}",
    ]
    return "; ".join(str(part) for part in parts if part)
