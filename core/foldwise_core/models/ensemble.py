"""The ensemble: its members, and the weights that blend them. `training.bagging` fits it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from foldwise_core import recipe
from foldwise_core.models import averaged_network, kernel_ridge
from foldwise_core.models.averaged_network import fit_piecewise_encoder, squash, train_network
from foldwise_core.models.booster import train_lightgbm, train_until_no_gain
from foldwise_core.models.boosting import (
    booster_parameters,
    fewest_rounds,
    predict_boosters,
    round_seconds,
    suitable_rate,
)
from foldwise_core.models.linear import LOGISTIC, RIDGE
from foldwise_core.models.spec import DataSize, FitData, FittedModel, ModelSpec
from foldwise_core.preprocessing.formats import InputFormat
from foldwise_core.tasks import SUPERVISED
from foldwise_core.thread_limits import single_threaded_import

# Learns from the first rows, and makes its choices on the second. Given no second rows, it takes
# its choices from the settings, under the keys that it reports as `chosen`.
Trainer = Callable[[FitData, FitData | None], FittedModel]

_PENALTIES = (30.0, 3.0, 0.3, 0.03)
_EXTRA_TREES, _MOST_TREE_ROWS, _MOST_TREE_CELLS = 50, 50_000, 400_000
_EVEN_PULL = 3  # rows' worth of evidence for equal weights


def inner_folds(rows: float) -> tuple[int, int]:
    """Into how many folds the training rows are cut, and on how many each member is fitted."""
    return (4, 4) if rows < 10_000 else (10, ceil(40_000 / rows))


def blend_weights(held_out: Sequence[np.ndarray], data: FitData) -> np.ndarray:
    """The shares of the members that give the least squared error on rows that none learnt from.

    A small ridge penalty pulls them towards equal shares, so that few rows cannot crown one member.
    """
    with single_threaded_import():
        from scipy.optimize import nnls
    count, targets = len(held_out), data.targets
    scale = 1.0 if data.weight is None else np.sqrt(data.weight)[:, None]
    errors = np.array([((p.reshape(targets.shape) - targets) * scale).ravel() for p in held_out])
    products = errors @ errors.T
    if not (least := products.diagonal().min()):
        perfect = products.diagonal() == 0
        return perfect / perfect.sum()
    root = np.linalg.cholesky(products / least + np.eye(count) * _EVEN_PULL / len(targets)).T
    # The last equation only sets the size of the solution, whose direction is then the best.
    weights = nnls(np.vstack([root, np.ones(count)]), np.r_[np.zeros(count), 1])[0]
    return weights / weights.sum()


def _fit_member(trainer: Trainer, data: FitData) -> FittedModel:
    """With the setting `refit`, it learns from all rows once its choices are made."""
    splits = data.validation_splits(1, 1)
    if not splits:
        return trainer(data, None)
    fitted = trainer(data.take(splits[0][0]), data.take(splits[0][1]))
    if data.settings["refit"]:
        return trainer(replace(data, settings={**data.settings, **fitted.chosen}), None)
    return fitted


def _train_linear(train: FitData, validation: FitData | None) -> FittedModel:
    def fit(penalty: float) -> FittedModel:
        model = LOGISTIC if train.classes else RIDGE
        fitted = model.fit(replace(train, settings={"penalty": penalty, "steps": 200}))
        return FittedModel(fitted.predict, chosen={"penalty": penalty})

    if validation is None:
        return fit(train.settings.get("penalty", 1.0))
    best, lowest = None, np.inf
    for fitted in map(fit, _PENALTIES):
        loss = validation.loss(fitted.predict(validation.x).reshape(len(validation.y), -1))
        if best and loss >= lowest:
            break
        best, lowest = fitted, loss
    assert best is not None
    return best


def _train_extra_trees(train: FitData, validation: FitData | None) -> FittedModel:
    """Squared error on class indicators splits as Gini does, and serves labels too."""
    with single_threaded_import():
        from sklearn.ensemble import ExtraTreesRegressor
    (rows, width), binary = train.x.shape, train.classes == 2 and train.y.ndim == 1
    targets = train.targets[:, 1:] if binary else train.targets
    share = 0.4 if train.classes else 0.6
    drawn = min(rows, _MOST_TREE_ROWS)
    forest = ExtraTreesRegressor(
        _EXTRA_TREES,
        max_features=int(np.clip(round(share * width), np.sqrt(width), 4 * np.sqrt(width))),
        min_samples_leaf=1 + max(drawn // 10_000, drawn * targets.shape[1] // _MOST_TREE_CELLS),
        bootstrap=drawn < rows,
        max_samples=drawn if drawn < rows else None,
        random_state=train.seed,
    ).fit(train.x, targets[:, 0] if targets.shape[1] == 1 else targets, train.weight)
    classes = train.classes

    def predict(x: Any) -> np.ndarray:
        answers = forest.predict(x)
        if binary:
            return np.column_stack([1 - answers, answers]).clip(0, 1)
        return answers.reshape(x.shape[0], -1) if classes else answers

    return FittedModel(predict)


def _slow_rate(rows: float, outputs: float) -> float:
    return 0.7 * suitable_rate(rows, outputs)


def _fit_slow_boosting(data: FitData) -> FittedModel:
    """It bins all rows once, so it parts them itself."""
    classes, rounds = data.classes, 100
    rate = _slow_rate(len(data.y), classes if classes > 2 else 1)
    parameters = booster_parameters(data, rate, most_leaves=31, varied=True)
    if len(data.y) > 100:
        parameters |= {"bagging_fraction": 0.8, "bagging_freq": 1}
    if splits := data.validation_splits(1, 1):
        booster, rounds = train_until_no_gain(data, parameters, splits)
    if not splits or data.settings["refit"]:
        rounds = max(rounds, fewest_rounds(rate))
        booster = train_lightgbm(data, parameters, rounds)
    return FittedModel(lambda x: predict_boosters([booster], x, classes, rounds))


def _network_seconds(size: DataSize, width: float) -> float:
    rows = min(size.rows, averaged_network.MOST_EPOCH_ROWS)
    return 25 * max(rows, 0.5 * min(rows, 800) + rows) * (4e-6 + 1.2e-8 * width) + 0.01


def _kernel_seconds(size: DataSize) -> float:
    rows = min(size.rows, kernel_ridge.MOST_ROWS)
    return 0.005 + rows**2 * (8e-8 + 2e-10 * size.width * size.outputs**0.5) + 4e-6 * size.rows


def _member(
    key: str,
    title: str,
    input_format: InputFormat,
    fit: Callable[[FitData], FittedModel],
    seconds: Callable[[DataSize], float],
    all_labels: bool = True,
) -> ModelSpec:
    """`seconds` is for one inner fold."""

    def bagged_seconds(size: DataSize, settings: Mapping[str, Any]) -> float:
        folds, count = inner_folds(size.rows)
        return count * seconds(replace(size, rows=size.rows * (1 - 1 / folds)))

    return ModelSpec(
        key=key,
        title=title,
        explanation="",
        input_format=input_format,
        fit=fit,
        seconds=bagged_seconds,
        tasks=SUPERVISED,
        takes_weights=True,
        all_labels=all_labels,
    )


MEMBERS = (
    _member(
        key="linear",
        title="a linear model",
        input_format="linear",
        fit=partial(_fit_member, _train_linear),
        seconds=lambda n: 3 * LOGISTIC.seconds(n, {}),
        all_labels=False,
    ),
    _member(
        key="extra_trees",
        title="extra trees",
        input_format="trees",
        fit=partial(_fit_member, _train_extra_trees),
        seconds=lambda n: 0.06 + 1.8e-5 * min(n.rows, _MOST_TREE_ROWS) * n.columns**0.5,
    ),
    _member(
        key="kernel",
        title="a kernel model",
        input_format="dense",
        fit=partial(_fit_member, kernel_ridge.train_kernel_ridge),
        seconds=_kernel_seconds,
    ),
    _member(
        key="network",
        title="a smooth network",
        input_format="dense",
        fit=partial(_fit_member, lambda train, rest: train_network(train, rest, squash)),
        seconds=lambda n: _network_seconds(n, n.width),
    ),
    _member(
        key="binned_network",
        title="a stepwise network",
        input_format="dense",
        fit=partial(
            _fit_member,
            lambda train, rest: train_network(train, rest, fit_piecewise_encoder(train.x)),
        ),
        seconds=lambda n: 0.6 * _network_seconds(n, n.width + min(8 * n.columns, 600)),
    ),
    _member(
        key="boosting",
        title="boosting",
        input_format="trees",
        fit=_fit_slow_boosting,
        seconds=lambda n: 25 / _slow_rate(n.rows, n.outputs) / n.outputs**0.2 * round_seconds(n),
        all_labels=False,
    ),
)

ENSEMBLE = ModelSpec(
    key=recipe.ENSEMBLE,
    title="Ensemble",
    explanation="A blend of six very different models. The strongest here, and slow.",
    input_format="raw",
    fit=blend_weights,
    seconds=lambda n, s: sum(member.seconds(n, s) for member in MEMBERS),
    tasks=SUPERVISED,
    takes_weights=True,
    complexity=9,
    threaded=False,
    members=MEMBERS,
)
