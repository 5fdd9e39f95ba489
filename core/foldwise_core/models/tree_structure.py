"""What fitted trees can say about themselves: their first splits and their TreeSHAP values."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.spec import TreeSplits

FIRST_LEVELS = 3


def sklearn_splits(tree: Any, node: int = 0, path: tuple[bool, ...] = ()) -> TreeSplits:
    if tree.children_left[node] < 0 or len(path) == FIRST_LEVELS:
        return {}
    return {
        path: (int(tree.feature[node]), tree.threshold[node]),
        **sklearn_splits(tree, tree.children_left[node], (*path, False)),
        **sklearn_splits(tree, tree.children_right[node], (*path, True)),
    }


def lightgbm_splits(booster: Any) -> TreeSplits:
    """Of its first tree."""

    def below(node: dict[str, Any], path: tuple[bool, ...]) -> TreeSplits:
        if "split_feature" not in node or len(path) == FIRST_LEVELS:
            return {}
        return {
            path: (node["split_feature"], np.float64(node["threshold"])),
            **below(node["left_child"], (*path, False)),
            **below(node["right_child"], (*path, True)),
        }

    return below(booster.dump_model(num_iteration=1)["tree_info"][0]["tree_structure"], ())


def lightgbm_contributions(booster: Any, x: Any, classes: int) -> list[Any]:
    """A matrix like `x` for each class, or one for a number."""
    found = booster.predict(x, pred_contrib=True, num_threads=1)
    if not isinstance(found, list):  # only sparse rows of many classes come as a list
        found = np.split(found, classes, axis=1) if classes > 2 else [found]
    parts = [part[:, :-1] for part in found]  # the last column is the expected value
    return [parts[0] * 0, parts[0]] if classes == 2 else parts
