"""A run's recipe in one line."""

from foldwise_core.data.steps import describe_step
from foldwise_core.models.catalogue import changed_settings, model_title
from foldwise_core.project.project import RunRecord
from foldwise_core.wording import join_words, pluralise, quote


def describe_recipe(run: RunRecord) -> str:
    recipe = run.recipe
    models = [model.name for model in recipe.given] or [
        model_title(recipe.task, choice)
        + "".join(
            f", {name.lower()} {value}"
            for name, value in changed_settings(recipe.task, choice).items()
        )
        for choice in recipe.models
    ]
    target = join_words(map(quote, recipe.targets), 3)
    parts = [
        f"{target} in {run.data_name}" if target else run.data_name,
        run.method,
        join_words(models, 10),
        recipe.ignored and f"without {join_words(map(quote, recipe.ignored), 3)}",
        *map(describe_step, recipe.steps),
        recipe.drop_duplicates and "without copies",
        recipe.follow_up and f"followed up by {quote(recipe.follow_up)}",
        recipe.horizon and f"horizon {recipe.horizon:g}",
        recipe.weight and f"weighted by {quote(recipe.weight)}",
        recipe.class_weights and "class weights",
        recipe.recalibrate and "recalibrated",
        recipe.select and f"the {pluralise(recipe.select, 'best input')}",
        recipe.reduction and f"{recipe.reduction.upper()} to {recipe.components}",
        recipe.sample and f"a sample of {pluralise(recipe.sample, 'row')}",
    ]
    return "; ".join(str(part) for part in parts if part)
