"""Gradient boosting, by LightGBM."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.naive_bayes import softmax
from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
)
from foldwise_core.models.tree_structure import lightgbm_contributions
from foldwise_core.tasks import SUPERVISED, Task
from foldwise_core.thread_limits import single_threaded_import

_STAGES = 8
_FEW_ROWS = 3_000


def train_lightgbm(data: FitData, parameters: dict[str, Any], rounds: int) -> Any:
    with single_threaded_import():
        import lightgbm
    steady = {
        "metric": "none",
        "seed": data.seed,
        "num_threads": 1,
        # Left to itself, LightGBM picks a layout by timing both, and the numbers follow.
        # Rows would be laid out anew for each tree that sees only some of the columns.
        "force_col_wise" if parameters.get("feature_fraction", 1) < 1 else "force_row_wise": True,
        "deterministic": True,
        "feature_pre_filter": False,
        "verbosity": -1,
    }
    dataset = lightgbm.Dataset(data.x, data.y.astype(np.float32), weight=data.weight)
    return lightgbm.train(parameters | steady, dataset, rounds, keep_training_booster=True)


def fit_boosting(data: FitData) -> FittedModel:
    rows, settings = len(data.y), data.settings
    # A small table cannot fill large trees without learning its noise.
    leaves = min(settings["leaves"], max(4, int(np.sqrt(rows) / 8) * max(1, data.classes // 3)))
    parameters = {
        "objective": {0: "l2", 2: "binary"}.get(data.classes, "multiclass"),
        "num_class": data.classes if data.classes > 2 else 1,
        "learning_rate": settings["rate"],
        "num_leaves": leaves,
        "min_data_in_leaf": int(np.clip(rows // 20, 1, 20)),
        "min_data_in_bin": 3 if rows > 200 else 1,
        "lambda_l2": 1.0,
    }
    if data.classes > 2 and rows > _FEW_ROWS:
        # Each class is a small share of the rows, so the same penalty would slow it far more.
        # A cap on each step keeps it steady instead.
        parameters |= {"lambda_l2": 0.01, "min_sum_hessian_in_leaf": 0.01, "max_delta_step": 5}
        parameters["feature_fraction"] = 0.6 if data.x.shape[1] >= 10 else 1.0
    model = train_lightgbm(data, parameters, settings["rounds"])
    steps = np.unique(np.geomspace(1, settings["rounds"], _STAGES).round().astype(int)).tolist()

    def added(x: Any, start: int, end: int) -> np.ndarray:
        return np.asarray(model.predict(x, start, end - start, raw_score=True, num_threads=1))

    def answers(total: np.ndarray) -> np.ndarray:
        if data.classes == 2:
            total = np.column_stack([np.zeros(len(total)), total])
        return softmax(total) if data.classes else total

    def staged(x: Any) -> list[np.ndarray]:
        grown = model.current_iteration()  # it ends early when nothing is left to split
        spans = zip([0, *steps], steps, strict=False)
        parts = [added(x, start, end) for start, end in spans if start < max(grown, 1)]
        totals = np.cumsum(parts, axis=0)
        return [answers(totals[min(i, len(totals) - 1)]) for i in range(len(steps))]

    return FittedModel(
        lambda x: answers(added(x, 0, settings["rounds"])),
        steps=tuple(steps),
        staged=staged,
        chosen={"leaves": leaves},
        contributions=lambda x: lightgbm_contributions(model, x, data.classes, settings["rounds"]),
    )


BOOSTING = ModelSpec(
    key="boosting",
    title="Gradient boosting",
    explanation="Small trees, each correcting those before it. Often the most accurate on tables.",
    input_format="trees",
    fit=fit_boosting,
    seconds=lambda n, s: (
        0.005 + s["rounds"] * n.outputs * (0.0003 + 5e-9 * n.rows * (n.columns + 10))
    ),
    settings=(
        Hyperparameter(
            key="rounds",
            label="Rounds",
            tip="How many trees are added, one after another.",
            default=60,
            low=1,
            high=10_000,
        ),
        Hyperparameter(
            key="rate",
            label="Learning rate",
            tip="How much of each correction is taken.",
            default=0.15,
            low=0.001,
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
    ),
    grid={"rate": (0.04, 0.08, 0.15, 0.3), "leaves": (4, 31)},
    tasks=SUPERVISED,
    default_for=(Task.CLASSIFICATION, Task.REGRESSION),
    complexity=6,
)
