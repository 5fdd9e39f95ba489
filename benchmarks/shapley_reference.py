"""Shapley values by enumerating every subset: the reference for each row's contributions."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from math import factorial
from typing import Any
from unittest.mock import patch

import lightgbm
import numpy as np

from foldwise_core.models.catalogue import get_model
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.mixing import mix_inputs
from foldwise_core.preprocessing.origins import feature_origins
from foldwise_core.splitting.splits import make_splits
from foldwise_core.study.study import Study
from foldwise_core.training.contributions import Explainer
from foldwise_core.training.fold import Fold
from foldwise_core.training.jobs import make_context

Subset = tuple[int, ...]


def first_fold_explainer(study: Study) -> tuple[Explainer, Inputs]:
    """For the study's first model, with the fold's test rows."""
    context = make_context(study, make_splits(study), "folds", "", bool)
    fold, choice = Fold(context, context.splits[0], context.splits[0].train), study.recipe.models[0]
    model = get_model(study.task, choice.key)
    fitted = fold.fit(model, model.resolve_settings(choice.settings))
    return Explainer(fold, model, fitted), context.inputs.take(fold.test)


def shapley_values(players: int, worth: Callable[[Subset], float]) -> np.ndarray:
    worths = {s: worth(s) for n in range(players + 1) for s in combinations(range(players), n)}
    values = np.zeros(players)
    for subset, without in worths.items():
        for player in set(range(players)) - set(subset):
            weight = factorial(len(subset)) * factorial(players - len(subset) - 1)
            gain = worths[tuple(sorted((*subset, player)))] - without
            values[player] += weight / factorial(players) * gain
    return values


def against_training_rows(
    explainer: Explainer, inputs: Inputs, row: int, scale: Callable[..., np.ndarray] = np.asarray
) -> np.ndarray:
    """From predictions alone, for the last output. Unknown columns take every training row's."""
    training, columns = explainer.fold.preprocessor.training, len(inputs.names)
    copies = inputs.take(np.full(len(training), row))

    def worth(subset: Subset) -> float:
        taken = np.tile(np.isin(np.arange(columns), subset), (len(training), 1))
        return scale(explainer.predict(mix_inputs(training, copies, taken))[:, -1]).mean()

    return shapley_values(columns, worth)


def over_boosted_trees(study: Study, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The log-odds contributions of two-class boosting: the product's, then by walking its trees.

    At a split on an unknown feature, both branches count by their training rows.
    """
    boosters, train = [], lightgbm.train

    def recorded(*arguments: Any, **options: Any) -> Any:
        boosters.append(train(*arguments, **options))
        return boosters[-1]

    with patch.object(lightgbm, "train", recorded):
        explainer, inputs = first_fold_explainer(study)
    inputs = inputs.take(np.arange(rows))
    trees = [tree["tree_structure"] for tree in boosters[-1].dump_model()["tree_info"]]
    preprocessor, input_format = explainer.fold.preprocessor, explainer.model.input_format
    sources = [origin.source for origin in feature_origins(preprocessor, input_format) or ()]

    def enumerated(row: list[float]) -> np.ndarray:
        values = shapley_values(len(row), lambda s: sum(_expected(tree, row, s) for tree in trees))
        return np.bincount(sources, values, len(inputs.names))

    raw = explainer.raw_contributions(inputs)
    x = preprocessor.matrix(input_format, inputs).tolist()
    return raw[:, 1] - raw[:, 0], np.array([enumerated(row) for row in x])


def _expected(node: dict[str, Any], row: list[float], known: Subset) -> float:
    if "leaf_value" in node:
        return node["leaf_value"]
    sides = node["left_child"], node["right_child"]
    if node["split_feature"] in known:
        return _expected(sides[row[node["split_feature"]] > node["threshold"]], row, known)
    sizes = [side.get("internal_count", side.get("leaf_count")) for side in sides]
    return sum(n * _expected(side, row, known) for n, side in zip(sizes, sides, strict=True)) / sum(
        sizes
    )
