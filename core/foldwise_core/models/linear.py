"""The baseline, and models that add up weighted inputs."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.spec import FitData, FittedModel
from foldwise_core.thread_limits import single_threaded_import

_NEWTON_WIDTH = 400  # Newton's steps are few, but each costs the square of the width


def fit_baseline(data: FitData) -> FittedModel:
    y = data.y
    answer = np.bincount(y) / len(y) if data.classes and y.ndim == 1 else y.mean(axis=0)
    return FittedModel(lambda x: np.broadcast_to(answer, (x.shape[0], *answer.shape)))


def fit_logistic(data: FitData) -> FittedModel:
    with single_threaded_import():
        from sklearn.linear_model import LogisticRegression
    x, most = data.x, data.settings["steps"]
    newton = data.classes == 2 and isinstance(x, np.ndarray) and x.shape[1] <= _NEWTON_WIDTH
    model = LogisticRegression(
        C=1 / data.settings["penalty"],
        solver="newton-cholesky" if newton else "lbfgs",
        max_iter=most,
    ).fit(x, data.y, sample_weight=data.weight)
    weights = model.coef_ if data.classes > 2 else np.vstack([-model.coef_, model.coef_])
    return FittedModel(
        lambda rows: model.predict_proba(rows.astype(float)),
        converged=model.n_iter_.max() < most,
        coefficients=weights,
    )


def fit_least_squares(data: FitData) -> FittedModel:
    with single_threaded_import():
        from sklearn.linear_model import LinearRegression
    return _line(LinearRegression(), data)


def fit_ridge(data: FitData) -> FittedModel:
    with single_threaded_import():
        from sklearn.linear_model import Ridge
    return _line(Ridge(alpha=data.settings["penalty"]), data)


def fit_lasso(data: FitData) -> FittedModel:
    with single_threaded_import():
        from sklearn.linear_model import Lasso
    rows, width = data.x.shape
    tall = isinstance(data.x, np.ndarray) and rows > width
    most = data.settings["steps"]
    model = Lasso(alpha=data.settings["penalty"], max_iter=most, precompute=tall)
    line = _line(model, data)
    return FittedModel(line.predict, model.n_iter_ < most, coefficients=line.coefficients)


def _line(model: Any, data: FitData) -> FittedModel:
    # Category columns add up to a constant, which float32 cannot tell from nearly constant.
    model.fit(data.x.astype(float), data.y)
    return FittedModel(model.predict, coefficients=model.coef_[None])
