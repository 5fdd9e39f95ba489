"""Fit any model to a task's answers: one class, several labels or a number."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise_core.models.linear import average
from foldwise_core.models.spec import Fitted, Lesson, Model
from foldwise_core.preprocessing.matrices import with_ticks


def fit_classes(model: Model, lesson: Lesson, balanced: bool) -> Fitted:
    """A class that the training rows lack gets a probability of 0."""
    rows = np.bincount(lesson.y, minlength=lesson.classes)
    present = np.flatnonzero(rows)
    y = (np.cumsum(rows > 0) - 1)[lesson.y]
    weight = (len(y) / len(present) / rows[present])[y] if balanced else None
    learn = model.learn if len(present) > 1 and lesson.x.shape[1] else average
    fitted = learn(replace(lesson, y=y, classes=len(present), weight=weight))

    def widened(scores: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(scores), lesson.classes))
        wide[:, present] = scores
        return wide

    weights = None if fitted.coefficients is None else widened(fitted.coefficients.T).T
    return _then(fitted, lambda p: widened(p / p.sum(axis=1, keepdims=True, dtype=float)), weights)


def fit_number(model: Model, lesson: Lesson, balanced: bool) -> Fitted:
    """Models learn a standard score, so that their penalties suit a target of any scale."""
    centre, spread = lesson.y.mean(), lesson.y.std()
    if not spread or not lesson.x.shape[1]:
        return average(lesson)
    fitted = model.learn(replace(lesson, y=(lesson.y - centre) / spread))
    weights = None if fitted.coefficients is None else fitted.coefficients * spread
    return _then(fitted, lambda scores: scores.astype(float) * spread + centre, weights)


def fit_labels(model: Model, lesson: Lesson, balanced: bool) -> Fitted:
    """One model for each label. In a chain, each also sees the commoner labels before it."""
    y, chain = lesson.y, bool(lesson.settings.get("chain"))
    if not lesson.x.shape[1]:
        return average(lesson)
    if model.all_labels and not chain and not balanced:
        return model.learn(lesson)
    order = np.argsort(-y.sum(axis=0), kind="stable") if chain else np.arange(y.shape[1])

    def seen_by(place: int, x: Any, ticks: np.ndarray) -> Any:
        return with_ticks(x, ticks[:, order[:place]]) if chain and place else x

    links = {}
    for place, label in enumerate(order):
        one = replace(lesson, x=seen_by(place, lesson.x, y), y=y[:, label].astype(int), classes=2)
        links[label] = fit_classes(model, one, balanced)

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
            weights = np.zeros((len(order), lesson.x.shape[1])) if weights is None else weights
            weights[label] = link.coefficients[1, : weights.shape[1]]
    converged = all(link.converged for link in links.values())
    return Fitted(predict, converged, steps, staged, weights, links[order[0]].chosen)


def _then(
    fitted: Fitted, change: Callable[[np.ndarray], np.ndarray], weights: np.ndarray | None
) -> Fitted:
    return replace(
        fitted,
        predict=lambda x: change(fitted.predict(x)),
        staged=lambda x: [change(stage) for stage in fitted.staged(x)],
        coefficients=weights,
    )


@dataclass(frozen=True)
class Answering:
    fit: Callable[[Model, Lesson, bool], Fitted]
    read: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray | None]]  # predicted and scores


ANSWERING = {
    "classification": Answering(fit_classes, lambda p: (p.argmax(axis=1).astype(np.int32), p)),
    "multilabel": Answering(fit_labels, lambda p: (p >= 0.5, p)),
    "regression": Answering(fit_number, lambda numbers: (numbers, None)),
}
