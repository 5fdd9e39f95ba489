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
_LEAST_ROWS = 0.1  # a gain must be worth this much of one validation row's first loss


def train_lightgbm(data: FitData, parameters: dict[str, Any], rounds: int) -> Any:
    with single_threaded_import():
        import lightgbm
    parameters = parameters | _reproducible(data, parameters) | {"metric": "none"}
    return lightgbm.train(parameters, _binned(data, parameters), rounds, keep_training_booster=True)


def _binned(data: FitData, parameters: dict[str, Any]) -> Any:
    """The rows in LightGBM's bins, which are slow to make and so are left for the next fit."""
    with single_threaded_import():
        import lightgbm

    rules = data.seed, parameters.get("min_data_in_bin", 3)
    if latest := data.shared.get("binned"):
        x, y, weight, its_rules, dataset = latest
        same_outcomes = np.array_equal(y, data.y) and bool(np.all(weight == data.weight))
        if x is data.x and its_rules == rules and same_outcomes:
            return dataset
    binning = _reproducible(data, parameters) | {"min_data_in_bin": rules[1]}
    dataset = lightgbm.Dataset(
        data.x, data.y.astype(np.float32), weight=data.weight, params=binning
    ).construct()
    data.shared["binned"] = data.x, data.y, data.weight, rules, dataset
    return dataset


def train_until_no_gain(
    data: FitData, parameters: dict[str, Any], splits: Sequence[ValidationSplit]
) -> tuple[Any, int]:
    """Train a booster on each split, in step, until their pooled validation loss stops falling.

    Gives the first booster as it was at the best round, and that round.
    """
    with single_threaded_import():
        import lightgbm
    parameters = parameters | _reproducible(data, parameters)
    every_row = _binned(data, parameters)
    boosters = [
        lightgbm.Booster(parameters, every_row.subset(train.tolist())).add_valid(
            every_row.subset(validation.tolist()), "validation"
        )
        for train, validation in splits
    ]
    sizes = [len(validation) for _, validation in splits]
    # With many classes a round is a tree for each, so it has to earn more.
    tolerance = _TOLERANCE * max(1, data.classes / 3)
    patience = round(_PATIENCE / parameters["learning_rate"])
    stopping = EarlyStopping(patience, tolerance, least=_LEAST_ROWS / sum(sizes))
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


def continue_on_all_rows(data: FitData, booster: Any, rounds: int) -> Any:
    """A second booster that goes on, with every row, from one of `train_until_no_gain`.

    Giving the first one other rows would send each of them through all of its trees again.
    """
    with single_threaded_import():
        import lightgbm
    outputs = booster.num_model_per_iteration()
    margins = np.full((len(data.y), outputs), np.nan)

    def keep(predicted: np.ndarray, rows: Any) -> tuple[str, float, bool]:
        if data.classes:
            chances = predicted.clip(1e-300, 1 - 1e-16)
            predicted = np.log(chances / (1 - chances) if data.classes == 2 else chances)
        margins[rows.used_indices] = predicted.reshape(-1, outputs)
        return "kept", 0.0, False

    booster.eval_train(keep)
    booster.eval_valid(keep)
    if (rest := np.flatnonzero(np.isnan(margins[:, 0]))).size:
        raw = booster.predict(data.x[rest], raw_score=True, num_threads=1)
        margins[rest] = raw.reshape(-1, outputs)
    data.shared.pop("binned", None)  # with these margins, they would mislead another fit
    every_row = booster.train_set.reference.set_init_score(
        margins if outputs > 1 else margins[:, 0]
    )
    sequel = lightgbm.Booster(booster.params, every_row)
    for _ in range(rounds):
        sequel.update()
    return sequel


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
