"""A decision tree, and a forest of them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise_core.models.booster import train_lightgbm
from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
)
from foldwise_core.models.tree_structure import lightgbm_splits, sklearn_splits
from foldwise_core.tasks import SUPERVISED
from foldwise_core.thread_limits import single_threaded_import

_PILOT_FROM = 3_000  # rows; below it a forest is quick anyway
_PILOT_ROWS = 3_000
_STILL_LEARNING = 0.85  # four times the rows cut a tree's error to less than this share
_MOST_NODES = 20_000_000  # times outputs, over a whole forest
_SMALL_LEAF = 5
_BINS_FROM = 20_000  # rows
_MOST_BINNED_LEAVES = 6_000


def fit_tree(data: FitData) -> FittedModel:
    leaf, depth = data.settings["leaf"] or _suitable_leaf(data), data.settings["depth"]
    if data.classes <= 2 and _BINS_FROM < len(data.y) < leaf * _MOST_BINNED_LEAVES:
        booster = _binned_tree(data, leaf, depth)
        # Rounded, so that two pure leaves tie instead of being ranked by their rounding errors.
        return FittedModel(
            lambda x: _outputs(booster.predict(x, num_threads=1).round(6), data),
            chosen={"leaf": leaf},
            splits=lambda: [lightgbm_splits(booster)],
        )
    grown = _Tree(data, None, data.seed, min_samples_leaf=leaf, max_depth=depth)
    return FittedModel(
        lambda x: _outputs(grown.answers(x), data),
        chosen={"leaf": leaf},
        splits=lambda: [sklearn_splits(grown.nodes)],
    )


def _binned_tree(data: FitData, leaf: int, depth: int) -> Any:
    """One whole step of boosting is a plain tree, grown without sorting the rows at each split."""
    parameters = {
        "objective": "l2",
        "learning_rate": 1.0,
        "num_leaves": max(2, len(data.y) // leaf),
        "min_data_in_leaf": leaf,
        "max_depth": depth,
        "histogram_pool_size": 128,  # megabytes
    }
    return train_lightgbm(data, parameters, 1)


def _suitable_leaf(data: FitData) -> int:
    """Small leaves follow a sharp pattern, and large ones average out noise. A pilot tries both."""
    rows = len(data.y)
    # Every class needs leaves of its own, so many classes make a table small.
    # Sizes grow by small steps, or the folds would test another tree than all of the rows give.
    small = int(np.clip(rows // (20 * max(data.classes, 2)), 1, _SMALL_LEAF))
    if small == 1 or not isinstance(data.x, np.ndarray):
        return small
    pilot = _Pilot(data)

    def large(size: int) -> int:
        return max(2 * small, round(size**0.5 * 0.6))

    drawn = pilot.rest[:_PILOT_ROWS]
    sharp, smooth = (
        pilot.error(drawn, min_samples_leaf=leaf) for leaf in (small, large(len(drawn)))
    )
    return small if sharp < smooth else large(rows)


def fit_forest(data: FitData) -> FittedModel:
    """scikit-learn's trees, each given only the rows that it drew.

    Its own forest checks and scans all rows again for every tree.
    """
    rows, width = data.x.shape
    random = np.random.default_rng(data.seed)
    count = data.settings["trees"]
    tried = max(1, int(np.sqrt(width)) if data.classes else round(width / 3))
    noisy = data.settings["rows"] == "auto" and rows > _PILOT_FROM and _is_noisy(data, tried)
    drawn = int(np.sqrt(rows * _PILOT_FROM) / 3) if noisy else rows
    affordable = drawn * count * max(data.classes, 8) // (8 * _MOST_NODES)
    leaf = data.settings["leaf"] or max(3 if noisy else 1, affordable)
    shape = {"min_samples_leaf": leaf, "max_features": tried}
    # A tree that ends in single rows is deaf to weights, so they decide which rows are drawn.
    chances = None if data.weight is None else data.weight / data.weight.sum()
    even = replace(data, weight=None)
    # A small draw need not repeat a row, and checking the repeats would take as long as the tree.
    repeats = not noisy or chances is not None
    trees, state = [], np.random.RandomState()
    for seed in random.integers(2**31, size=count):
        state.seed(seed)  # a new generator would cost a tenth of a small tree
        trees.append(_Tree(even, random.choice(rows, drawn, repeats, chances), state, **shape))

    def predict(x: Any) -> np.ndarray:
        total = trees[0].answers(x)
        for grown in trees[1:]:
            total += grown.answers(x)
        return _outputs(total / count, data)

    return FittedModel(predict, chosen={"leaf": leaf})


def _is_noisy(data: FitData, tried: int) -> bool:
    """Whether more rows hardly help one tree, so that small draws serve the forest as well."""
    if not isinstance(data.x, np.ndarray):  # rare words need every row
        return False
    if data.classes and np.bincount(data.y).min() < len(data.y) / 20:  # as do rare classes
        return False
    pilot, random = _Pilot(data), np.random.default_rng(data.seed)
    few, many = (
        sum(pilot.error(random.choice(pilot.rest, size), max_features=tried) for _ in range(3))
        for size in (_PILOT_ROWS // 4, _PILOT_ROWS)
    )
    return many > _STILL_LEARNING * few


class _Pilot:
    """Small trial trees, judged on training rows that they are not shown."""

    def __init__(self, data: FitData) -> None:
        order = np.random.default_rng(data.seed).permutation(len(data.y))
        held, self.rest = np.split(order, [min(2 * _PILOT_ROWS, len(order) // 3)])
        self._data, self._x, self._y = data, data.x[held], data.y[held]

    def error(self, drawn: np.ndarray, **shape: Any) -> float:
        said = _Tree(self._data, drawn, self._data.seed, **shape).answers(self._x)
        if self._data.classes <= 2:
            return float(np.mean((said - self._y) ** 2))
        said[np.arange(len(said)), self._y] -= 1
        return float(np.mean(said**2))


class _Tree:
    """With two classes, squared error splits as Gini does and is quicker."""

    def __init__(
        self,
        data: FitData,
        drawn: np.ndarray | None,
        seed: int | np.random.RandomState,
        **shape: Any,
    ):
        with single_threaded_import():
            from sklearn import config_context
            from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
        x, y, weight = data.x, data.y, data.weight
        dense = isinstance(x, np.ndarray)
        if drawn is not None:
            rows, times = _tally(drawn)
            x = x.take(rows, axis=0) if dense else x[rows]
            y, weight = y[rows], None if weight is None else weight[rows]
            if len(rows) < len(drawn):
                weight = times * (1.0 if weight is None else weight)
        kind = DecisionTreeRegressor
        if data.classes > 2:  # it lists the classes three times, which is quickest in a small type
            kind, y = DecisionTreeClassifier, y.astype(np.min_scalar_type(data.classes))
        model = kind(random_state=seed, **shape)
        with config_context(skip_parameter_validation=True):
            model.fit(np.asfortranarray(x) if dense else x, y, weight, check_input=not dense)
        self.nodes, self._values = model.tree_, model.tree_.value[:, 0]
        if data.classes <= 2:
            self._values = self._values[:, 0]
        elif len(model.classes_) < data.classes:
            self._values = np.zeros((len(self._values), data.classes))
            self._values[:, model.classes_] = model.tree_.value[:, 0]

    def answers(self, x: Any) -> np.ndarray:
        return self._values.take(self.nodes.apply(x), axis=0)


def _tally(drawn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows, and how often each was drawn. Counting beats sorting in a large draw."""
    if drawn.max() > 4 * len(drawn):
        return np.unique(drawn, return_counts=True)
    times = np.bincount(drawn)
    rows = np.flatnonzero(times)
    return rows, times[rows]


def _outputs(answers: np.ndarray, data: FitData) -> np.ndarray:
    return np.column_stack([1 - answers, answers]).clip(0, 1) if data.classes == 2 else answers


_LEAF = Hyperparameter(
    key="leaf",
    label="Rows per leaf",
    tip="The fewest training rows behind any answer; higher is simpler. 0 lets the data decide.",
    default=0,
    low=0,
    high=100_000,
)


TREE = ModelSpec(
    key="tree",
    title="Decision tree",
    explanation="A flowchart of yes/no questions. Easy to follow, but it changes with the data.",
    input_format="trees",
    fit=fit_tree,
    seconds=lambda n, s: 0.003 + 6e-8 * n.rows**1.15 * n.columns,
    settings=(
        _LEAF,
        Hyperparameter(
            key="depth",
            label="Most questions",
            tip="The longest chain of questions.",
            default=30,
            low=1,
            high=200,
        ),
    ),
    grid={"leaf": (50, 20, 10, 5, 1)},
    tasks=SUPERVISED,
    takes_weights=True,
    default_for=SUPERVISED,
    complexity=3,
    formula="rules",
)


FOREST = ModelSpec(
    key="forest",
    title="Random forest",
    explanation="The average of many different trees. Reliable with no tuning.",
    input_format="trees",
    fit=fit_forest,
    seconds=lambda n, s: (
        s["trees"] * (0.0015 + 2e-6 * n.rows**0.75 * n.columns**0.5 * n.outputs**0.3)
    ),
    settings=(
        Hyperparameter(
            key="trees",
            label="Trees",
            tip="More trees are steadier and slower.",
            default=100,
            low=1,
            high=5_000,
        ),
        _LEAF,
        Hyperparameter(
            key="rows",
            label="Rows per tree",
            tip="On a large, noisy table, trees that each draw fewer rows do as well and are "
            "quicker.",
            default="auto",
            choices={"auto": "Fewer if the data is noisy", "all": "As many as there are"},
        ),
    ),
    grid={"leaf": (20, 8, 3, 1)},
    tasks=SUPERVISED,
    takes_weights=True,
    complexity=5,
)
