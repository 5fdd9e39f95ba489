"""Gradient boosting, by LightGBM."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate
from math import ceil
from typing import Any

import numpy as np

from foldwise_core.models.booster import (
    MOST_ROUNDS,
    continue_on_all_rows,
    train_lightgbm,
    train_until_no_gain,
)
from foldwise_core.models.naive_bayes import softmax
from foldwise_core.models.spec import DataSize, FitData, FittedModel, Hyperparameter, ModelSpec
from foldwise_core.models.survival import fit_stepwise_hazard
from foldwise_core.models.tree_structure import lightgbm_contributions
from foldwise_core.tasks import SUPERVISED, Task

_STAGES = 8
_FEW_ROWS = 3_000
_REFIT_BELOW = 10_000  # rows
_WANTED_VALIDATION_ROWS = 700
_MORE_ROUNDS = 1.25  # all rows bear more rounds than those that were left to learn from
_TREES_AT_ONCE = 200  # each row goes down all of them, so they should fit the processor's cache
_UNJUDGED_ROUNDS = 60  # where no row can be spared


def booster_parameters(
    data: FitData, rate: float, most_leaves: int, varied: bool
) -> dict[str, Any]:
    rows, classes = len(data.y), data.classes
    # A small table cannot fill large trees without learning its noise.
    leaves = max(4, int(np.sqrt(rows) / (5 if varied else 8)) * max(1, classes // 3))
    parameters = {
        "objective": {0: "l2", 2: "binary"}.get(classes, "multiclass"),
        "num_class": classes if classes > 2 else 1,
        "learning_rate": rate,
        "num_leaves": min(most_leaves, leaves),
        "min_data_in_leaf": int(np.clip(rows // 20, 1, 20)),
        "min_data_in_bin": 3 if rows > 200 else 1,
        "lambda_l2": 1.0,
    }
    if classes > 2 and rows > _FEW_ROWS:
        # Each class is a small share of the rows, so the same penalty would slow it far more.
        # A cap on each step keeps it steady instead.
        return parameters | {
            "lambda_l2": 0.01,
            "min_sum_hessian_in_leaf": 0.01,
            "max_delta_step": 3 if varied else 5,
            "feature_fraction": (0.5 if varied else 0.6) if data.x.shape[1] >= 10 else 1.0,
        }
    if varied:
        # Small leaves follow sharp patterns, and smoothing holds each near its parent's answer.
        parameters["min_data_in_leaf"] = int(np.clip(rows // 40, 1, 5))
        parameters["path_smooth"] = min(10, rows / 50)
        parameters["feature_fraction_bynode"] = 0.6 if isinstance(data.x, np.ndarray) else 1.0
    return parameters


def suitable_rate(rows: float, outputs: float) -> float:
    """Small steps are more accurate, and affordable where a round is cheap."""
    return round(float(np.clip(0.15 * (rows * outputs / 25_000) ** 0.25, 0.08, 0.25)), 2)


def fit_boosting(data: FitData) -> FittedModel:
    settings = data.settings
    rate = settings["rate"] or suitable_rate(len(data.y), data.classes if data.classes > 2 else 1)
    parameters = booster_parameters(data, rate, settings["leaves"], settings["splits"] == "varied")
    if rounds := settings["rounds"]:
        boosters = [train_lightgbm(data, parameters, rounds)]
        steps = np.unique(np.geomspace(1, rounds, _STAGES).round().astype(int)).tolist()
    else:
        boosters, rounds = _train_with_early_stopping(data, parameters)
        # The same in every fold. The last is the finished model, which may have stopped sooner.
        steps = [2**power for power in range((rounds - 1).bit_length() + 1)]

    def staged(x: Any) -> list[np.ndarray]:
        spans = zip([0, *steps], steps, strict=False)
        totals = accumulate(_raw(boosters, x, start, end) for start, end in spans)
        return [_link(total, data.classes) for total in totals]

    def contributions(x: Any) -> list[Any]:
        each = (lightgbm_contributions(booster, x, data.classes) for booster in boosters)
        return [sum(parts) for parts in zip(*each, strict=True)]

    return FittedModel(
        lambda x: predict_boosters(boosters, x, data.classes, rounds),
        converged=bool(settings["rounds"]) or rounds < MOST_ROUNDS,
        steps=tuple(steps),
        staged=staged,
        chosen={"leaves": parameters["num_leaves"], "rate": rate, "rounds": rounds},
        contributions=contributions,
    )


def _train_with_early_stopping(data: FitData, parameters: dict[str, Any]) -> tuple[list[Any], int]:
    """One or two boosters whose sum has learnt from every row, and their rounds in all."""
    rows = len(data.y)
    large = rows >= _REFIT_BELOW
    folds = 8 if large else 5
    # One small fold stops by luck, so the losses of several are pooled.
    telling = min(rows, 10 * np.bincount(data.y).min()) if data.classes == 2 else rows
    count = 1 if large else min(3, ceil(_WANTED_VALIDATION_ROWS * folds / telling))
    splits = data.validation_splits(folds, count)
    if not splits:
        return [train_lightgbm(data, parameters, _UNJUDGED_ROUNDS)], _UNJUDGED_ROUNDS
    booster, best = train_until_no_gain(data, parameters, splits)
    fewest = fewest_rounds(parameters["learning_rate"]) if data.timed else 0
    # The latest rows are the ones held out, so a booster that goes on owes them those rounds too.
    rounds = min(max(ceil(best * _MORE_ROUNDS), best * large + fewest), MOST_ROUNDS)
    if large:  # starting again would take as long as the search
        return [booster, continue_on_all_rows(data, booster, rounds - best)], rounds
    return [train_lightgbm(data, parameters, rounds)], rounds


def fewest_rounds(rate: float) -> int:
    """Under a time order, enough rounds to take in 99% of a plain pattern.

    A change of level among the validation rows can make it seem best to learn nothing at all.
    """
    return min(ceil(4.6 / rate), MOST_ROUNDS)


def predict_boosters(boosters: Sequence[Any], x: Any, classes: int, rounds: int) -> np.ndarray:
    return _link(_raw(boosters, x, 0, rounds), classes)


def _raw(boosters: Sequence[Any], x: Any, start: int, end: int) -> Any:
    """The sum of these rounds, counted on from one booster to the next; 0 past the last."""
    total = 0
    for booster in boosters:
        grown = booster.current_iteration()  # it ends early when nothing is left to split
        step = ceil(_TREES_AT_ONCE / booster.num_model_per_iteration())
        last = min(end, grown)
        for first in range(max(start, 0), last, step):
            count = min(step, last - first)
            total += booster.predict(x, first, count, raw_score=True, num_threads=1)
        start, end = start - grown, end - grown
    return total


def _link(raw: np.ndarray, classes: int) -> np.ndarray:
    if classes == 2:
        raw = np.column_stack([np.zeros(len(raw)), raw])
    return softmax(raw) if classes else raw


def round_seconds(size: DataSize) -> float:
    return size.outputs * (3e-4 + 5e-9 * size.rows * (size.columns + 10))


def _seconds(size: DataSize, settings: Mapping[str, Any]) -> float:
    rate = settings["rate"] or suitable_rate(size.rows, size.outputs)
    usual = min(30 / rate, MOST_ROUNDS) * (1 if size.rows >= _REFIT_BELOW else 1.5)
    return 0.005 + (settings["rounds"] or usual / size.outputs**0.2) * round_seconds(size)


BOOSTING = ModelSpec(
    key="boosting",
    title="Gradient boosting",
    explanation="Small trees, each correcting those before it. Often the most accurate on tables.",
    input_format="trees",
    fit=fit_boosting,
    fit_hazard=partial(fit_stepwise_hazard, fit_boosting),
    seconds=_seconds,
    settings=(
        Hyperparameter(
            key="rounds",
            label="Rounds",
            tip="How many trees are added, one after another. 0 goes on until it stops improving.",
            default=0,
            low=0,
            high=MOST_ROUNDS,
        ),
        Hyperparameter(
            key="rate",
            label="Learning rate",
            tip="How much of each correction is taken. 0 lets the size of the data decide.",
            default=0.0,
            low=0,
            high=1,
        ),
        Hyperparameter(
            key="leaves",
            label="Leaves per tree",
            tip="The most; a small table gets fewer.",
            default=31,
            low=2,
            high=1_024,
        ),
        Hyperparameter(
            key="splits",
            label="Trees",
            tip="Varied trees choose each question from some of the inputs, and smooth their "
            "answers. They are usually more accurate.",
            default="varied",
            choices={"varied": "Varied", "plain": "Plain"},
        ),
    ),
    grid={"rate": (0.04, 0.08, 0.15, 0.3), "leaves": (4, 31)},
    if_unconverged="Raise its learning rate.",
    tasks=SUPERVISED,
    takes_weights=True,
    default_for=(Task.CLASSIFICATION, Task.REGRESSION),
    complexity=6,
)
