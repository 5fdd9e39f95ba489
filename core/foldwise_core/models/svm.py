"""Support vector machines."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
    penalty_setting,
)
from foldwise_core.tasks import WITH_CLASSES, Task
from foldwise_core.thread_limits import single_threaded_import

_CALIBRATION_FOLDS = 3


def fit_svm(data: FitData) -> FittedModel:
    with single_threaded_import():
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.model_selection import StratifiedKFold
        from sklearn.svm import SVC, SVR
    settings: dict[str, Any] = {
        "C": 1 / data.settings["penalty"],
        "kernel": data.settings["boundary"],
        "max_iter": max(1_000_000, 100 * len(data.y)),
    }
    if not data.classes:
        line = SVR(**settings).fit(data.x, data.y, sample_weight=data.weight)
        return FittedModel(line.predict, converged=not line.fit_status_)

    # An SVM gives distances. A curve fitted to those of held-out rows makes them probabilities.
    folds = StratifiedKFold(_CALIBRATION_FOLDS, shuffle=True, random_state=data.seed)
    if np.bincount(data.y).min() >= _CALIBRATION_FOLDS:
        model = CalibratedClassifierCV(SVC(**settings), cv=folds, ensemble=False)
    else:  # a class too small to hold any of it out
        everyone = np.arange(len(data.y))
        model = CalibratedClassifierCV(SVC(**settings), cv=[(everyone, everyone)], ensemble=True)
    model.fit(data.x, data.y, sample_weight=data.weight)
    machine = model.calibrated_classifiers_[0].estimator
    return FittedModel(model.predict_proba, converged=not machine.fit_status_)


SVM = ModelSpec(
    key="svm",
    title="Support vector machine",
    explanation="Draws the widest boundary between classes. Strong on small tables, very slow on "
    "large ones.",
    input_format="linear",
    fit=fit_svm,
    seconds=lambda n, s: 0.02 + 1.5e-9 * n.rows**2 * (n.width + 30),
    settings=(
        penalty_setting(1.0),
        Hyperparameter(
            key="boundary",
            label="Shape",
            tip="A curved shape can follow any pattern; a straight one is simpler.",
            default="rbf",
            choices={"rbf": "Curved", "linear": "Straight"},
        ),
    ),
    grid={"penalty": (10.0, 1.0, 0.1, 0.01)},
    tasks=WITH_CLASSES,
    takes_weights=True,
    complexity=7,
)


SVR = replace(
    SVM,
    key="svr",
    title="Support vector regression",
    explanation="A smooth curve that ignores small errors. Very slow on large tables.",
    tasks=(Task.REGRESSION,),
    takes_weights=True,
)
