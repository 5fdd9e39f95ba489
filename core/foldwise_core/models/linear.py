"""The baseline, and models that add up weighted inputs."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.spec import Fitted, Lesson
from foldwise_core.thread_limits import importing

_NEWTON_WIDTH = 400  # Newton's steps are few, but each costs the square of the width


def average(lesson: Lesson) -> Fitted:
    y = lesson.y
    answer = np.bincount(y) / len(y) if lesson.classes and y.ndim == 1 else y.mean(axis=0)
    return Fitted(lambda x: np.broadcast_to(answer, (x.shape[0], *answer.shape)))


def logistic(lesson: Lesson) -> Fitted:
    with importing():
        from sklearn.linear_model import LogisticRegression
    x, most = lesson.x, lesson.settings["steps"]
    newton = lesson.classes == 2 and isinstance(x, np.ndarray) and x.shape[1] <= _NEWTON_WIDTH
    model = LogisticRegression(
        C=1 / lesson.settings["penalty"],
        solver="newton-cholesky" if newton else "lbfgs",
        max_iter=most,
    ).fit(x, lesson.y, sample_weight=lesson.weight)
    weights = model.coef_ if lesson.classes > 2 else np.vstack([-model.coef_, model.coef_])
    return Fitted(
        lambda rows: model.predict_proba(rows.astype(float)),
        converged=model.n_iter_.max() < most,
        coefficients=weights,
    )


def least_squares(lesson: Lesson) -> Fitted:
    with importing():
        from sklearn.linear_model import LinearRegression
    return _line(LinearRegression(), lesson)


def ridge(lesson: Lesson) -> Fitted:
    with importing():
        from sklearn.linear_model import Ridge
    return _line(Ridge(alpha=lesson.settings["penalty"]), lesson)


def lasso(lesson: Lesson) -> Fitted:
    with importing():
        from sklearn.linear_model import Lasso
    rows, width = lesson.x.shape
    tall = isinstance(lesson.x, np.ndarray) and rows > width
    most = lesson.settings["steps"]
    model = Lasso(alpha=lesson.settings["penalty"], max_iter=most, precompute=tall)
    line = _line(model, lesson)
    return Fitted(line.predict, model.n_iter_ < most, coefficients=line.coefficients)


def _line(model: Any, lesson: Lesson) -> Fitted:
    # Category columns add up to a constant, which float32 cannot tell from nearly constant.
    model.fit(lesson.x.astype(float), lesson.y)
    return Fitted(model.predict, coefficients=model.coef_[None])
