"""Support vector machines."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.spec import Fitted, Lesson
from foldwise_core.thread_limits import importing

_CALIBRATION_FOLDS = 3


def support_vectors(lesson: Lesson) -> Fitted:
    with importing():
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.model_selection import StratifiedKFold
        from sklearn.svm import SVC, SVR
    settings: dict[str, Any] = {
        "C": 1 / lesson.settings["penalty"],
        "kernel": lesson.settings["boundary"],
        "max_iter": max(1_000_000, 100 * len(lesson.y)),
    }
    if not lesson.classes:
        line = SVR(**settings).fit(lesson.x, lesson.y)
        return Fitted(line.predict, converged=not line.fit_status_)

    # An SVM gives distances. A curve fitted to those of held-out rows makes them probabilities.
    folds = StratifiedKFold(_CALIBRATION_FOLDS, shuffle=True, random_state=lesson.seed)
    if np.bincount(lesson.y).min() >= _CALIBRATION_FOLDS:
        model = CalibratedClassifierCV(SVC(**settings), cv=folds, ensemble=False)
    else:  # a class too small to hold any of it out
        everyone = np.arange(len(lesson.y))
        model = CalibratedClassifierCV(SVC(**settings), cv=[(everyone, everyone)], ensemble=True)
    model.fit(lesson.x, lesson.y, sample_weight=lesson.weight)
    machine = model.calibrated_classifiers_[0].estimator
    return Fitted(model.predict_proba, converged=not machine.fit_status_)
