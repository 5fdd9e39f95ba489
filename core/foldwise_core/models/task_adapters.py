"""Fit any model to a task's answers: one class, several labels or a number."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise_core.models.linear import fit_baseline
from foldwise_core.models.spec import (
    FitData,
    FittedModel,
    ModelSpec,
)
from foldwise_core.preprocessing.matrices import append_indicators
from foldwise_core.recipe import BASELINE
from foldwise_core.tasks import Task


def balance_classes(y: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """The weights under which every class counts alike, with a mean of 1."""
    sizes = np.bincount(y, weight)
    weight = np.ones(len(y)) if weight is None else weight
    return weight * len(y) / np.count_nonzero(sizes) / np.maximum(sizes[y], 1e-300)


def fit_classifier(model: ModelSpec, data: FitData, balanced: bool) -> FittedModel:
    """A class that the training rows lack gets a probability of 0."""
    known = np.arange(len(data.y)) if data.weight is None else np.flatnonzero(data.weight)
    if data.follow_up and model.fit_hazard and np.ptp(data.y[known]) and data.x.shape[1]:
        return model.fit_hazard(data)
    if len(known) < len(data.y):
        assert data.weight is not None
        data = replace(data.at(known), weight=data.weight[known] / data.weight[known].mean())
    rows = np.bincount(data.y, minlength=data.classes)
    present = np.flatnonzero(rows)
    y = (np.cumsum(rows > 0) - 1)[data.y]
    weight = balance_classes(y, data.weight) if balanced and model.key != BASELINE else data.weight
    learn = model.fit if len(present) > 1 and data.x.shape[1] else fit_baseline
    fitted = learn(replace(data, y=y, classes=len(present), weight=weight))

    def widened(scores: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(scores), data.classes))
        wide[:, present] = scores
        return wide

    weights = None if fitted.coefficients is None else widened(fitted.coefficients.T).T
    wide = _then(fitted, lambda p: widened(p / p.sum(axis=1, keepdims=True, dtype=float)), weights)
    if (explain := fitted.contributions) is None:
        return wide

    def contributions(x: Any) -> list[Any]:
        parts = dict(zip(present, explain(x), strict=True))
        return [parts.get(index, _no_contributions(x)) for index in range(data.classes)]

    return replace(wide, contributions=contributions)


def fit_regressor(model: ModelSpec, data: FitData, balanced: bool) -> FittedModel:
    """Models learn a standard score, so that their penalties suit a target of any scale."""
    centre = np.average(data.y, weights=data.weight)
    spread = np.sqrt(np.average((data.y - centre) ** 2, weights=data.weight))
    if not spread or not np.ptp(data.y) or not data.x.shape[1]:
        return fit_baseline(data)
    fitted = model.fit(replace(data, y=(data.y - centre) / spread))
    weights = None if fitted.coefficients is None else fitted.coefficients * spread
    scaled = _then(fitted, lambda scores: scores.astype(float) * spread + centre, weights)
    if (explain := fitted.contributions) is None:
        return scaled
    return replace(scaled, contributions=lambda x: [part * spread for part in explain(x)])


def fit_multilabel(model: ModelSpec, data: FitData, balanced: bool) -> FittedModel:
    """One model for each label. In a chain, each also sees the commoner labels before it."""
    y, chain = data.y, bool(data.settings.get("chain"))
    if not data.x.shape[1]:
        return fit_baseline(data)
    if model.all_labels and not chain and not balanced:
        return model.fit(data)
    order = np.argsort(-y.sum(axis=0), kind="stable") if chain else np.arange(y.shape[1])

    def seen_by(place: int, x: Any, ticks: np.ndarray) -> Any:
        return append_indicators(x, ticks[:, order[:place]]) if chain and place else x

    links = {}
    for place, label in enumerate(order):
        one = replace(data, x=seen_by(place, data.x, y), y=y[:, label].astype(int), classes=2)
        links[label] = fit_classifier(model, one, balanced)

    def predict(x: Any) -> np.ndarray:
        scores = np.zeros((x.shape[0], len(order)))
        for place, (label, link) in enumerate(links.items()):
            scores[:, label] = link.predict(seen_by(place, x, scores >= 0.5) if chain else x)[:, 1]
        return scores

    steps = () if chain else max((link.steps for link in links.values()), key=len)

    def staged(x: Any) -> list[np.ndarray]:
        """A label whose training ended earlier stays at its last stage."""
        each = [link.staged(x) or [link.predict(x)] for link in links.values()]
        return [
            np.column_stack([stages[min(i, len(stages) - 1)][:, 1] for stages in each])
            for i in range(len(steps))
        ]

    weights = None
    for label, link in links.items():
        if link.coefficients is not None:
            weights = np.zeros((len(order), data.x.shape[1])) if weights is None else weights
            weights[label] = link.coefficients[1, : weights.shape[1]]
    converged = all(link.converged for link in links.values())
    joined = FittedModel(predict, converged, steps, staged, weights, links[order[0]].chosen)
    return joined if chain else _with_structure(joined, list(links.values()))


def _with_structure(joined: FittedModel, links: list[FittedModel]) -> FittedModel:
    """Each label's contributions and splits. A label that never varies has none."""

    def contributions(x: Any) -> list[Any]:
        nothing = _no_contributions(x)
        return [link.contributions(x)[1] if link.contributions else nothing for link in links]

    if any(link.contributions for link in links):
        joined = replace(joined, contributions=contributions)
    if any(link.splits for link in links):
        joined = replace(joined, splits=lambda: [k.splits()[0] if k.splits else {} for k in links])
    return joined


def _no_contributions(x: Any) -> Any:
    from scipy import sparse  # here, so that listing the models loads nothing heavy

    return sparse.csr_matrix(x.shape)


def _then(
    fitted: FittedModel, change: Callable[[np.ndarray], np.ndarray], weights: np.ndarray | None
) -> FittedModel:
    return replace(
        fitted,
        predict=lambda x: change(fitted.predict(x)),
        staged=lambda x: [change(stage) for stage in fitted.staged(x)],
        coefficients=weights,
    )


@dataclass(frozen=True)
class TaskAdapter:
    fit: Callable[[ModelSpec, FitData, bool], FittedModel]
    read: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray | None]]  # predicted and scores


TASK_ADAPTERS = {
    Task.CLASSIFICATION: TaskAdapter(
        fit_classifier, lambda p: (p.argmax(axis=1).astype(np.int32), p)
    ),
    Task.MULTILABEL: TaskAdapter(fit_multilabel, lambda p: (p >= 0.5, p)),
    Task.REGRESSION: TaskAdapter(fit_regressor, lambda numbers: (numbers, None)),
}
