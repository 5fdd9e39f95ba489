"""A neural network, trained until rows that it is not shown stop improving."""

from __future__ import annotations

from copy import copy
from typing import Any

import numpy as np

from foldwise_core.models.spec import Fitted, Lesson
from foldwise_core.thread_limits import importing

_WATCH_FROM = 200  # rows; with fewer, none can be spared
_PATIENCE = 8
_LEAST_GAIN = 1e-3


def network(lesson: Lesson) -> Fitted:
    with importing():
        from sklearn.neural_network import MLPClassifier, MLPRegressor
    settings, rows = lesson.settings, len(lesson.y)
    order = np.random.default_rng(lesson.seed).permutation(rows)
    watched, shown = np.split(order, [min(rows // 8, 10_000) if rows >= _WATCH_FROM else 0])
    x, y = lesson.x[shown], lesson.y[shown]
    weight = None if lesson.weight is None else lesson.weight[shown].astype(np.float32)
    model = (MLPClassifier if lesson.classes else MLPRegressor)(
        hidden_layer_sizes=(settings["units"],) * settings["layers"],
        alpha=settings["penalty"],
        learning_rate_init=0.003,
        batch_size=min(len(y), int(np.clip(rows // 12, 32, 256))),
        # An integer would shuffle every epoch alike.
        random_state=np.random.RandomState(lesson.seed),
    )
    classes = {"classes": np.arange(lesson.classes)} if lesson.classes else {}

    def answers(stage: Any, new: np.ndarray) -> np.ndarray:
        return stage.predict_proba(new) if lesson.classes else stage.predict(new)

    def loss() -> float:
        if not len(watched):
            return float(model.loss_)
        said, truth = answers(model, lesson.x[watched]), lesson.y[watched]
        errors = (
            -np.log(said[np.arange(len(truth)), truth] + 1e-7)
            if lesson.classes
            else (said - truth) ** 2
        )
        return float(
            np.average(errors, weights=None if lesson.weight is None else lesson.weight[watched])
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
    return Fitted(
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
