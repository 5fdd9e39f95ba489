"""Support vector machines."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.spec import FitData, FittedModel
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
        line = SVR(**settings).fit(data.x, data.y)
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
