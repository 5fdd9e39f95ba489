"""Every model, in the order in which they are offered. Each record is beside its fit function."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.errors import UserError
from foldwise_core.models import (
    boosting,
    clusterers,
    ensemble,
    linear,
    mlp,
    naive_bayes,
    neighbours,
    survival,
    svm,
    trees,
)
from foldwise_core.models.spec import Hyperparameter, ModelSpec
from foldwise_core.recipe import BASELINE, COX, ModelChoice, Recipe
from foldwise_core.tasks import Task
from foldwise_core.wording import quote, suggest_name

MODELS = (
    linear.DUMMY,
    survival.COX,
    linear.LOGISTIC,
    naive_bayes.BAYES,
    linear.LINEAR,
    linear.RIDGE,
    linear.LASSO,
    svm.SVR,
    trees.TREE,
    neighbours.KNN,
    trees.FOREST,
    boosting.BOOSTING,
    svm.SVM,
    mlp.MLP,
    ensemble.ENSEMBLE,
    clusterers.RANDOM_CLUSTERS,
    clusterers.KMEANS,
    clusterers.SPECTRAL,
    clusterers.MEAN_SHIFT,
    clusterers.AGGLOMERATIVE,
    clusterers.HDBSCAN,
)

CHAIN = Hyperparameter(
    key="chain",
    label="Chain the labels",
    tip="Each label's model also sees the labels before it, so it can learn which go together.",
    default=False,
)


def _adapt(model: ModelSpec, task: Task) -> ModelSpec:
    """Any classifier can be chained over several labels."""
    if task == Task.MULTILABEL and model.key != BASELINE:
        return replace(model, settings=(*model.settings, CHAIN))
    return model


CATALOGUE = {task: {m.key: _adapt(m, task) for m in MODELS if task in m.tasks} for task in Task}


def model_keys(task: Task, followed: bool = False) -> tuple[str, ...]:
    """The models that a user can choose. The baseline always runs, and is not among them."""
    return tuple(key for key in CATALOGUE[task] if key != BASELINE and (followed or key != COX))


def default_models(task: Task, followed: bool = False) -> tuple[ModelChoice, ...]:
    """The models of the quick run. With follow-up, those that learn from all of it."""
    return tuple(
        ModelChoice(key, key)
        for key, m in CATALOGUE[task].items()
        if (m.fit_hazard if followed else task in m.default_for)
    )


def get_model(task: Task, key: str) -> ModelSpec:
    if key not in CATALOGUE[task]:
        hint = suggest_name(key, model_keys(task))
        raise UserError(f"There is no model {quote(key)} for this task. {hint}")
    return CATALOGUE[task][key]


def with_resolved_settings(recipe: Recipe) -> Recipe:
    """The recipe with every default written out, so that a later default cannot change it."""

    def resolve(choice: ModelChoice) -> ModelChoice:
        defaults = get_model(recipe.task, choice.key).resolve_settings({})
        return replace(choice, settings=defaults | choice.settings)

    return replace(recipe, models=tuple(map(resolve, recipe.models)))


def changed_settings(task: Task, choice: ModelChoice) -> dict[str, object]:
    """The settings that differ from today's defaults, by their wording."""
    model = get_model(task, choice.key)
    defaults = model.resolve_settings({})
    return model.label_settings({k: v for k, v in choice.settings.items() if v != defaults.get(k)})


def model_title(task: Task, choice: ModelChoice) -> str:
    """'Random forest 2', 'Logistic regression (chain, tuned)'."""
    model = get_model(task, choice.key)
    number = choice.name.removeprefix(choice.key).strip("_")
    marks = {"chain": choice.settings.get("chain"), "tuned": choice.tune and model.tunable}
    said = ", ".join(mark for mark, applies in marks.items() if applies)
    return " ".join(filter(None, [model.title, number, said and f"({said})"]))
