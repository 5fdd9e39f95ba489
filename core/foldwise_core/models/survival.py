"""Models of time to an event. Each gives the risk by the horizon, as two classes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise_core import recipe
from foldwise_core.models.linear import fit_baseline
from foldwise_core.models.naive_bayes import softmax
from foldwise_core.models.spec import FitData, FittedModel, ModelSpec, penalty_setting
from foldwise_core.tasks import CLASSES
from foldwise_core.thread_limits import single_threaded_import

STEPS = 3  # of time up to the horizon, each with a like share of the events
_LARGEST_LOG = 30.0


def fit_cox(data: FitData) -> FittedModel:
    """Weighted, ridge-penalised Breslow partial likelihood; with a competing outcome, Fine-Gray's.

    statsmodels' PHReg takes neither weights nor sparse inputs.
    """
    with single_threaded_import():
        from scipy.optimize import brentq, minimize
    design, x, penalty = data.follow_up, data.x.astype(float), data.settings["penalty"]
    assert design is not None and design.durations is not None
    weight = design.weights(len(data.y)) / design.weights(len(data.y)).mean()
    times, time = np.unique(design.durations, return_inverse=True)
    event, watched = weight * design.had_event(np.inf), design.still_watched(times)
    events = np.bincount(time, event)
    # After a competing outcome a row stays at risk, fading as it would have been censored.
    stays = design.had_competing / watched[time]

    def log_ratios(rows: Any, coefficients: np.ndarray) -> np.ndarray:
        return np.clip(rows @ coefficients, -_LARGEST_LOG, _LARGEST_LOG)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_ratios(x, coefficients)
        risk = weight * np.exp(logs)
        gone = np.bincount(time, risk * stays)
        at_risk = _tail_sums(np.bincount(time, risk)) + watched * (gone.cumsum() - gone)
        hazard = events / at_risk
        faded = _tail_sums(hazard * watched) - hazard * watched
        expected = risk * (hazard.cumsum()[time] + stays * faded[time])
        value = events @ np.log(at_risk) - event @ logs + penalty * coefficients @ coefficients / 2
        return value, x.T @ (expected - event) + penalty * coefficients

    found = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B")
    logs, observed = log_ratios(x, found.x), np.average(data.y, weights=data.weight)

    def risk(log_hazard: np.ndarray) -> np.ndarray:
        return -np.expm1(-np.exp(log_hazard))

    # Breslow's baseline runs low where times are tied, so it is set to match the observed risk.
    base = brentq(lambda b: np.average(risk(logs + b), weights=weight) - observed, -70, 70)

    def ratios(rows: Any) -> np.ndarray:
        return softmax(np.column_stack([np.zeros(rows.shape[0]), log_ratios(rows, found.x)]))

    linear = FittedModel(ratios, found.status != 1, coefficients=np.vstack([-found.x, found.x]))
    return linear.mapped(lambda p: _two_classes(risk(np.log(p[:, 1] / p[:, 0]) + base)))


def fit_stepwise_hazard(fit: Callable[[FitData], FittedModel], data: FitData) -> FittedModel:
    """A discrete-time hazard: any classifier, on a row for each step that a row was at risk in.

    Those that are censored within a step are made up for by that step's censoring weights.
    """
    design = data.follow_up
    assert design is not None and design.durations is not None
    shares = np.arange(1, STEPS) / STEPS
    ends = np.unique(np.r_[np.quantile(design.durations[data.y == 1], shares, method="lower"), 1])
    rows, outcomes, weights = [], [], []
    for start, end in zip([-1, *ends], ends, strict=False):
        weight = design.weights(len(data.y)) * design.censoring_weights(end)
        rows.append(np.flatnonzero(weight * ~design.had_event(start)))
        outcomes.append(design.had_event(end)[rows[-1]])
        weights.append(weight[rows[-1]] / weight[rows[-1]].mean())
    long = data.at(np.concatenate(rows))
    step = np.repeat(np.arange(len(ends)), list(map(len, rows)))
    y, weight = np.concatenate(outcomes).astype(np.int32), np.concatenate(weights)
    hazard = fit(replace(long, x=_in_step(long.x, step), y=y, weight=weight))

    def by_step(predict: Callable[[Any], Any], x: Any) -> list[Any]:
        return [predict(_in_step(x, np.full(x.shape[0], n))) for n in range(len(ends))]

    def risk(hazards: Any) -> np.ndarray:
        return _two_classes(1 - np.prod([each[:, 0] for each in hazards], axis=0))

    return replace(
        hazard,
        predict=lambda x: risk(by_step(hazard.predict, x)),
        staged=lambda x: [risk(stage) for stage in zip(*by_step(hazard.staged, x), strict=True)],
        contributions=None,
    )


def _in_step(x: Any, step: np.ndarray) -> Any:
    # Here, so that listing the models loads nothing heavy.
    from foldwise_core.preprocessing.matrices import hstack_blocks

    return hstack_blocks(x, step[:, None].astype(np.float32))


def _tail_sums(values: np.ndarray) -> np.ndarray:
    return values[::-1].cumsum()[::-1]


def _two_classes(risk: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - risk, risk])


COX = ModelSpec(
    key=recipe.COX,
    title="Cox regression",
    explanation="Each input multiplies the hazard: the chance of the event at any moment. Quick, "
    "steady and easy to explain.",
    input_format="linear",
    fit=fit_baseline,
    fit_hazard=fit_cox,
    seconds=lambda n, s: 0.01 + 5e-8 * n.rows * (n.width + 20),
    settings=(penalty_setting(1.0),),
    grid={"penalty": (100.0, 10.0, 1.0, 0.1)},
    tasks=CLASSES,
    takes_weights=True,
    complexity=1,
    formula="coefficients",
)
