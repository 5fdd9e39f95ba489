"""Every model of every task. Adding one is one record, and its key in `tasks`."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.errors import UserError
from foldwise_core.models import clusterers
from foldwise_core.models import predictors as p
from foldwise_core.models.spec import Hyperparameter, ModelSpec
from foldwise_core.recipe import BASELINE, ModelChoice
from foldwise_core.wording import quote, suggest_name

__all__ = ["CATALOGUE", "Hyperparameter", "ModelSpec", "get_model", "model_title"]

_EITHER = (p.TREE, p.NEIGHBOURS, p.FOREST, p.BOOSTING)
_CLASSIFIERS = (p.LOGISTIC, p.BAYES, *_EITHER, p.SVM, p.NETWORK)
_REGRESSORS = (p.LINEAR, p.RIDGE, p.LASSO, p.SVR, *_EITHER, p.NETWORK)
_LABELLERS = tuple(replace(m, settings=(*m.settings, p.CHAIN)) for m in _CLASSIFIERS)

# Their seconds cover the search for the number of clusters and the resamples too.
_CLUSTERERS = (
    ModelSpec(
        BASELINE,
        "Baseline",
        "Puts rows in groups at random. Real groups must beat it.",
        "dense",
        clusterers.fit_random_clusters,
        lambda n, s: 0.01 + 2e-8 * n.rows * n.width,
        counts_clusters=True,
    ),
    ModelSpec(
        "kmeans",
        "k-means",
        "Finds round groups of similar size around their centres. Quick at any size.",
        "dense",
        clusterers.fit_kmeans,
        lambda n, s: 0.1 + 3e-7 * s["starts"] * (n.rows + 15 * min(n.rows, 5e3)) * (n.width + 5),
        (
            Hyperparameter(
                "starts", "Starts", "Tries this many beginnings and keeps the best.", 5, 1, 100
            ),
        ),
        counts_clusters=True,
    ),
    ModelSpec(
        "spectral",
        "Spectral clustering",
        "Follows chains of close neighbours, so groups can have any shape.",
        "dense",
        clusterers.fit_spectral,
        lambda n, s: 0.3 + 4e-10 * min(n.rows, 2e3) ** 3 + 5e-6 * n.rows,
        (
            Hyperparameter(
                "neighbours", "Neighbours", "How many rows each row is linked to.", 15, 2, 200
            ),
        ),
        counts_clusters=True,
        sample=2_000,
    ),
    ModelSpec(
        "meanshift",
        "Mean shift",
        "Climbs to the most crowded places, and finds the number of groups itself.",
        "dense",
        clusterers.fit_mean_shift,
        lambda n, s: 3 + 1e-3 * min(n.rows, 3e3),
        (
            Hyperparameter(
                "reach",
                "Reach",
                "The share of all rows that count as nearby. Lower finds more groups.",
                *(0.2, 0.01, 1),
            ),
        ),
        threaded=False,
        sample=3_000,
    ),
    ModelSpec(
        "agglomerative",
        "Agglomerative clustering",
        "Joins the closest rows and groups, step by step.",
        "dense",
        clusterers.fit_agglomerative,
        lambda n, s: 0.1 + 3e-9 * min(n.rows, 5e3) ** 2 * (n.width + 40) + 1e-5 * n.rows,
        (
            Hyperparameter(
                "linkage",
                "Join by",
                "How the distance between two groups is measured.",
                "ward",
                choices={
                    "ward": "Least added spread (Ward)",
                    "average": "Average distance",
                    "complete": "Farthest rows",
                    "single": "Nearest rows",
                },
            ),
        ),
        counts_clusters=True,
        sample=5_000,
    ),
    ModelSpec(
        "hdbscan",
        "HDBSCAN",
        "Finds crowded regions of any shape, and leaves stray rows out as noise.",
        "dense",
        clusterers.fit_hdbscan,
        lambda n, s: 0.1 + 8e-9 * min(n.rows, 5e3) ** 2 * (n.width + 10) + 1e-5 * n.rows,
        (
            Hyperparameter(
                "smallest",
                "Smallest group",
                "As a share of the rows. Anything smaller is noise.",
                *(0.03, 0.001, 0.5),
            ),
        ),
        threaded=False,
        sample=5_000,
    ),
)

CATALOGUE = {
    task: {model.key: model for model in models}
    for task, models in {
        "classification": (p.AVERAGE, *_CLASSIFIERS),
        "multilabel": (p.AVERAGE, *_LABELLERS),
        "regression": (p.AVERAGE, *_REGRESSORS),
        "clustering": _CLUSTERERS,
    }.items()
}


def get_model(task_key: str, key: str) -> ModelSpec:
    models = CATALOGUE[task_key]
    if key not in models:
        others = [name for name in models if name != BASELINE]
        raise UserError(
            f"There is no model {quote(key)} for this task. {suggest_name(key, others)}"
        )
    return models[key]


def model_title(task_key: str, choice: ModelChoice) -> str:
    """'Random forest 2', 'Logistic regression (chain, tuned)'."""
    model = get_model(task_key, choice.key)
    number = choice.name.removeprefix(choice.key).strip("_")
    marks = {"chain": choice.settings.get("chain"), "tuned": choice.tune and model.tunable}
    said = ", ".join(mark for mark, applies in marks.items() if applies)
    return " ".join(filter(None, [model.title, number, said and f"({said})"]))
