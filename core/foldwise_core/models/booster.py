"""Train a LightGBM booster reproducibly: for some rounds, or until it stops improving."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from foldwise_core.models.early_stopping import EarlyStopping
from foldwise_core.models.spec import FitData, ValidationSplit
from foldwise_core.thread_limits import single_threaded_import

MOST_ROUNDS = 10_000
_PATIENCE = 1.5  # rounds times the learning rate
_TOLERANCE = 0.002


def train_lightgbm(data: FitData, parameters: dict[str, Any], rounds: int) -> Any:
    with single_threaded_import():
        import lightgbm
    parameters = parameters | _reproducible(data, parameters) | {"metric": "none"}
    dataset = lightgbm.Dataset(data.x, data.y.astype(np.float32), weight=data.weight)
    return lightgbm.train(parameters, dataset, rounds, keep_training_booster=True)


def train_until_no_gain(
    data: FitData, parameters: dict[str, Any], splits: Sequence[ValidationSplit]
) -> tuple[Any, int]:
    """Train a booster on each split, in step, until their pooled validation loss stops falling.

    Gives the first booster as it was at the best round, and that round.
    """
    with single_threaded_import():
        import lightgbm
    parameters = parameters | _reproducible(data, parameters)
    every_row = lightgbm.Dataset(
        data.x, data.y.astype(np.float32), weight=data.weight, params=parameters
    ).construct()
    boosters = [
        lightgbm.Booster(parameters, every_row.subset(train.tolist())).add_valid(
            every_row.subset(validation.tolist()), "validation"
        )
        for train, validation in splits
    ]
    sizes = [len(validation) for _, validation in splits]
    # With many classes a round is a tree for each, so it has to earn more.
    tolerance = _TOLERANCE * max(1, data.classes / 3)
    stopping = EarlyStopping(round(_PATIENCE / parameters["learning_rate"]), tolerance)
    for _ in range(MOST_ROUNDS):
        loss = 0.0
        for booster, size in zip(boosters, sizes, strict=True):
            booster.update()
            loss += size * booster.eval_valid()[0][2]
        if stopping.should_stop(loss):
            break
    while boosters[0].current_iteration() > stopping.best_step:
        boosters[0].rollback_one_iter()
    return boosters[0], stopping.best_step


def continue_on_all_rows(booster: Any, rounds: int) -> Any:
    """Add rounds to a booster of `train_until_no_gain`, with its validation rows put back."""
    # LightGBM reads the old rows while it changes over, and crashes if they have been freed.
    old_rows = booster.train_set
    for _ in range(rounds):
        booster.update(old_rows.reference)
    return booster


def _reproducible(data: FitData, parameters: dict[str, Any]) -> dict[str, Any]:
    return {
        "seed": data.seed,
        "num_threads": 1,
        # Left to itself, LightGBM picks a layout by timing both, and the numbers follow.
        # Rows would be laid out anew for each tree that sees only some of the columns.
        "force_col_wise" if parameters.get("feature_fraction", 1) < 1 else "force_row_wise": True,
        "deterministic": True,
        "feature_pre_filter": False,
        "verbosity": -1,
    }
