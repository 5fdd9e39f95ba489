"""A neural network, trained until rows that it is not shown stop improving."""

from __future__ import annotations

from copy import copy
from typing import Any

import numpy as np

from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
    penalty_setting,
)
from foldwise_core.tasks import SUPERVISED
from foldwise_core.thread_limits import single_threaded_import

_WATCH_FROM = 200  # rows; with fewer, none can be spared
_PATIENCE = 8
_LEAST_GAIN = 1e-3


def fit_mlp(data: FitData) -> FittedModel:
    with single_threaded_import():
        from sklearn.neural_network import MLPClassifier, MLPRegressor
    settings, rows = data.settings, len(data.y)
    order = np.random.default_rng(data.seed).permutation(rows)
    watched, shown = np.split(order, [min(rows // 8, 10_000) if rows >= _WATCH_FROM else 0])
    x, y = data.x[shown], data.y[shown]
    weight = None if data.weight is None else data.weight[shown].astype(np.float32)
    model = (MLPClassifier if data.classes else MLPRegressor)(
        hidden_layer_sizes=(settings["units"],) * settings["layers"],
        alpha=settings["penalty"],
        learning_rate_init=0.003,
        batch_size=min(len(y), int(np.clip(rows // 12, 32, 256))),
        # An integer would shuffle every epoch alike.
        random_state=np.random.RandomState(data.seed),
    )
    classes = {"classes": np.arange(data.classes)} if data.classes else {}

    def answers(stage: Any, new: np.ndarray) -> np.ndarray:
        return stage.predict_proba(new) if data.classes else stage.predict(new)

    def loss() -> float:
        if not len(watched):
            return float(model.loss_)
        said, truth = answers(model, data.x[watched]), data.y[watched]
        errors = (
            -np.log(said[np.arange(len(truth)), truth] + 1e-7)
            if data.classes
            else (said - truth) ** 2
        )
        return float(
            np.average(errors, weights=None if data.weight is None else data.weight[watched])
        )

    stages, losses = {}, [np.inf]
    best, best_epoch, settled = None, 0, False
    for epoch in range(1, settings["epochs"] + 1):
        model.partial_fit(x, y, sample_weight=weight, **classes)
        losses.append(loss())
        if best is None or losses[epoch] < losses[best_epoch] - _LEAST_GAIN:
            best, best_epoch = _frozen(model), epoch
        if epoch.bit_count() == 1:
            stages[epoch] = _frozen(model)
        if settled := epoch - best_epoch >= _PATIENCE:
            break
    return FittedModel(
        lambda new: answers(best, new),
        converged=settled or losses[-1] > losses[max(-len(losses), -_PATIENCE)] - 10 * _LEAST_GAIN,
        steps=tuple(stages),
        staged=lambda new: [answers(stage, new) for stage in stages.values()],
    )


def _frozen(model: Any) -> Any:
    """Training changes the weights in place."""
    stage = copy(model)
    stage.coefs_ = [layer.copy() for layer in model.coefs_]
    stage.intercepts_ = [layer.copy() for layer in model.intercepts_]
    return stage


MLP = ModelSpec(
    key="mlp",
    title="Neural network",
    explanation="Layers of simple units that learn curved patterns. Needs many rows.",
    input_format="dense",
    fit=fit_mlp,
    seconds=lambda n, s: 0.2 + 1.5e-8 * n.rows * s["layers"] * s["units"] * (n.width + 100) ** 0.9,
    settings=(
        Hyperparameter(
            key="units",
            label="Units per layer",
            tip="More units can learn more, and overfit.",
            default=64,
            low=1,
            high=2_048,
        ),
        Hyperparameter(
            key="layers",
            label="Layers",
            tip="Hidden layers between inputs and answer.",
            default=1,
            low=1,
            high=5,
        ),
        Hyperparameter(
            key="epochs",
            label="Most epochs",
            tip="Passes over the training rows. It stops sooner once it no longer improves.",
            default=200,
            low=1,
            high=10_000,
        ),
        penalty_setting(0.01),
    ),
    grid={"penalty": (1.0, 0.01), "units": (16, 128)},
    threaded=False,
    tasks=SUPERVISED,
    takes_weights=True,
    complexity=8,
)
