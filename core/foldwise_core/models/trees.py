"""A decision tree, and a forest of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.libraries import importing
from foldwise_core.models.record import Fitted, Lesson

_PILOT_FROM = 3_000  # rows; below it a forest is quick anyway
_PILOT_ROWS = 4_000
_STILL_LEARNING = 0.85  # four times the rows cut a tree's error to less than this share
_MOST_NODES = 20_000_000  # times outputs, over a whole forest


def tree(lesson: Lesson) -> Fitted:
    leaf = min(lesson.settings["leaf"], max(1, len(lesson.y) // 10))
    grown = _Tree(
        lesson, None, lesson.seed, min_samples_leaf=leaf, max_depth=lesson.settings["depth"]
    )
    return Fitted(lambda x: _outputs(grown.answers(x), lesson), chosen={"leaf": leaf})


def forest(lesson: Lesson) -> Fitted:
    """scikit-learn's trees, each given only the rows that it drew.

    Its own forest checks and scans all rows again for every tree.
    """
    rows, width = lesson.x.shape
    random = np.random.default_rng(lesson.seed)
    count, leaf = lesson.settings["trees"], lesson.settings["leaf"]
    tried = max(1, int(np.sqrt(width)) if lesson.classes else round(width / 3))
    drawn = rows
    if (
        lesson.settings["rows"] == "auto"
        and rows > _PILOT_FROM
        and _is_noisy(lesson, tried, random)
    ):
        drawn = int(_PILOT_FROM * (rows / _PILOT_FROM) ** 0.5 / 2)
    leaves = max(64, _MOST_NODES // (count * max(lesson.classes, 8)))
    leaf = max(leaf, drawn // leaves // 2)
    trees = [
        _Tree(
            lesson,
            random.integers(rows, size=drawn),
            seed,
            min_samples_leaf=leaf,
            max_features=tried,
        )
        for seed in random.integers(2**31, size=count)
    ]

    def predict(x: Any) -> np.ndarray:
        total = trees[0].answers(x)
        for grown in trees[1:]:
            total += grown.answers(x)
        return _outputs(total / count, lesson)

    return Fitted(predict, chosen={"leaf": leaf})


def _is_noisy(lesson: Lesson, tried: int, random: np.random.Generator) -> bool:
    """Whether more rows hardly help one tree, so that small draws serve the forest as well."""
    if not isinstance(lesson.x, np.ndarray):  # rare words need every row
        return False
    order = random.permutation(len(lesson.y))
    if lesson.classes and np.bincount(lesson.y).min() < len(order) / 20:  # and so do rare classes
        return False
    held, rest = np.split(order, [min(_PILOT_ROWS, len(order) // 3)])
    x, y = lesson.x[held], lesson.y[held]

    def error(size: int, seed: int) -> float:
        said = _Tree(lesson, random.choice(rest, size), seed, max_features=tried).answers(x)
        wrong = 1 - said[np.arange(len(y)), y] if lesson.classes > 2 else (said - y) ** 2
        return float(wrong.mean())

    most = min(len(rest), _PILOT_ROWS)
    few, many = (sum(error(size, seed) for seed in range(3)) for size in (most // 4, most))
    return many > _STILL_LEARNING * few


class _Tree:
    """With two classes, squared error splits as Gini does and is quicker."""

    def __init__(self, lesson: Lesson, drawn: np.ndarray | None, seed: int, **settings: Any):
        with importing():
            from sklearn import config_context
            from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
        x, y, weight = lesson.x, lesson.y, lesson.weight
        if drawn is not None:
            rows, times = np.unique(drawn, return_counts=True)
            x, y, weight = x[rows], y[rows], times * (1.0 if weight is None else weight[rows])
        kind = DecisionTreeClassifier if lesson.classes > 2 else DecisionTreeRegressor
        model = kind(random_state=int(seed), **settings)
        with config_context(skip_parameter_validation=True):
            dense = isinstance(x, np.ndarray)
            model.fit(np.asfortranarray(x) if dense else x, y, weight, check_input=not dense)
        self._tree, self._values = model.tree_, model.tree_.value[:, 0]
        if lesson.classes <= 2:
            self._values = self._values[:, 0]
        elif len(model.classes_) < lesson.classes:
            self._values = np.zeros((len(self._values), lesson.classes))
            self._values[:, model.classes_] = model.tree_.value[:, 0]

    def answers(self, x: Any) -> np.ndarray:
        return self._values.take(self._tree.apply(x), axis=0)


def _outputs(answers: np.ndarray, lesson: Lesson) -> np.ndarray:
    return np.column_stack([1 - answers, answers]).clip(0, 1) if lesson.classes == 2 else answers
