"""The baseline, and models that add up weighted inputs."""

from __future__ import annotations

from typing import Any

import numpy as np

from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    Hyperparameter,
    ModelSpec,
    penalty_setting,
)
from foldwise_core.recipe import BASELINE
from foldwise_core.tasks import SUPERVISED, WITH_CLASSES, Task
from foldwise_core.thread_limits import single_threaded_import

_NEWTON_WIDTH = 400  # Newton's steps are few, but each costs the square of the width
_ROWS_AT_ONCE = 16_384  # so that no float64 copy of a large matrix is made


def fit_baseline(data: FitData) -> FittedModel:
    y = data.y
    if data.classes and y.ndim == 1:
        sizes = np.bincount(y, data.weight)
        answer = sizes / sizes.sum()
    else:
        answer = np.average(y, axis=0, weights=data.weight)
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

    def predict(rows: Any) -> np.ndarray:
        starts = range(0, rows.shape[0], _ROWS_AT_ONCE)
        blocks = (rows[start : start + _ROWS_AT_ONCE].astype(float) for start in starts)
        return np.vstack([model.predict_proba(block) for block in blocks])

    return FittedModel(
        predict,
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
    model.fit(data.x.astype(float), data.y, sample_weight=data.weight)
    return FittedModel(model.predict, coefficients=model.coef_[None])


_STEPS = Hyperparameter(
    key="steps",
    label="Most steps",
    tip="How long the fit may search before it gives up.",
    default=1_000,
    low=1,
    high=100_000,
)


DUMMY = ModelSpec(
    key=BASELINE,
    title="Baseline",
    explanation="Ignores the inputs and always gives the usual answer. A useful model must beat "
    "it.",
    input_format="none",
    fit=fit_baseline,
    seconds=lambda n, s: 0.001 + 5e-8 * n.rows,
    all_labels=True,
    tasks=SUPERVISED,
    takes_weights=True,
    complexity=0,
)


LOGISTIC = ModelSpec(
    key="logistic",
    title="Logistic regression",
    explanation="Adds up a weight for each input. Quick, steady and easy to explain.",
    input_format="linear",
    fit=fit_logistic,
    seconds=lambda n, s: 0.01 + 4e-8 * n.rows * (n.width + 20) * n.outputs,
    settings=(penalty_setting(1.0), _STEPS),
    grid={"penalty": (100.0, 10.0, 1.0, 0.1, 0.01)},
    tasks=WITH_CLASSES,
    takes_weights=True,
    default_for=WITH_CLASSES,
    complexity=1,
    formula="coefficients",
)


LINEAR = ModelSpec(
    key="linear",
    title="Linear regression",
    explanation="The straight-line formula that fits the training rows best.",
    input_format="linear",
    fit=fit_least_squares,
    seconds=lambda n, s: 0.005 + 1e-9 * n.rows * n.width * (n.width + 20),
    tasks=(Task.REGRESSION,),
    takes_weights=True,
    complexity=1,
    formula="coefficients",
)


RIDGE = ModelSpec(
    key="ridge",
    title="Ridge regression",
    explanation="A straight-line formula with its weights held back. Steady when inputs overlap.",
    input_format="linear",
    fit=fit_ridge,
    seconds=lambda n, s: 0.005 + 2e-8 * n.rows * n.width,
    settings=(penalty_setting(1.0),),
    grid={"penalty": (1000.0, 100.0, 10.0, 1.0, 0.1)},
    tasks=(Task.REGRESSION,),
    takes_weights=True,
    default_for=(Task.REGRESSION,),
    complexity=1,
    formula="coefficients",
)


LASSO = ModelSpec(
    key="lasso",
    title="Lasso regression",
    explanation="A straight-line formula that drops the inputs that add little.",
    input_format="linear",
    fit=fit_lasso,
    seconds=lambda n, s: 0.005 + 3e-8 * n.rows * n.width,
    settings=(penalty_setting(0.005), _STEPS),
    grid={"penalty": (0.1, 0.03, 0.01, 0.003, 0.001)},
    tasks=(Task.REGRESSION,),
    takes_weights=True,
    complexity=1,
    formula="coefficients",
)
