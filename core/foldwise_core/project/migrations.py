"""Bring the JSON of an older project up to the present format, keeping what it meant."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

FORMAT_VERSION = 3

# Version 1 stored only the settings that the user changed. These are what the others stood for.
# A setting that a model has gained since is here with the value that gives the fit of that time.
_VERSION_1_SETTINGS: dict[str, Json] = {
    "logistic": {"penalty": 1.0, "steps": 1000},
    "bayes": {"smoothing": 1.0},
    "linear": {},
    "ridge": {"penalty": 1.0},
    "lasso": {"penalty": 0.005, "steps": 1000},
    "svr": {"penalty": 1.0, "boundary": "rbf"},
    "tree": {"leaf": 0, "depth": 30},
    "knn": {"neighbours": 15},
    "forest": {"trees": 100, "leaf": 0, "rows": "auto"},
    "boosting": {"rounds": 60, "rate": 0.15, "leaves": 31, "splits": "plain"},
    "svm": {"penalty": 1.0, "boundary": "rbf"},
    "mlp": {"units": 64, "layers": 1, "epochs": 200, "penalty": 0.01},
    "kmeans": {"starts": 5},
    "spectral": {"neighbours": 15},
    "meanshift": {"reach": 0.2},
    "agglomerative": {"linkage": "ward"},
    "hdbscan": {"smallest": 0.03},
}


def _recipe_from_version_1(recipe: Json) -> None:
    for model in recipe["models"]:
        chain = {"chain": False} if recipe["task"] == "multilabel" else {}
        model["settings"] = _VERSION_1_SETTINGS[model["key"]] | chain | model["settings"]
    recipe["judging"]["recommend"] = "best"  # with no model chosen, it used the top score
    if recipe["judging"]["rule"] == "top":
        recipe["judging"]["rule"] = "top_threshold"


def _recipe_from_version_2(recipe: Json) -> None:
    """Any other field that version 3 added has a default that means what its absence did."""
    if recipe["task"] == "regression":
        recipe["heed_skew"] = False
    if any(recipe["judging"].get(name) is not None for name in ("prevalence", "action_cost")):
        recipe["judging"]["heed_real_share"] = False


# By the version that each starts from.
_RECIPE_MIGRATIONS: dict[int, Callable[[Json], None]] = {
    1: _recipe_from_version_1,
    2: _recipe_from_version_2,
}


def migrate(manifest: Json, runs: list[Json]) -> None:
    """Change `project.json` and each `run.json` in place. Doing it twice does no harm."""
    for version in range(manifest["version"], FORMAT_VERSION):
        for holder in (manifest, *manifest["runs"], *runs):
            _RECIPE_MIGRATIONS[version](holder["recipe"])
    manifest["version"] = FORMAT_VERSION
