"""Classes that have an order: reading the order, and Cohen's kappa with quadratic weights."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt

import numpy as np

from foldwise_core.data.values.labels import match_label
from foldwise_core.errors import UserError
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import (
    RowStats,
    SparseStat,
    Totals,
    get_y_pred,
    get_y_true,
)
from foldwise_core.wording import join_words, quote

MOST_ORDERED = 101  # a scale from 0 to 100


def quadratic_kappa(matrix: np.ndarray) -> np.ndarray:
    """Weighted kappa of a confusion matrix, or of a stack of them, whose classes are in order.

    NaN where chance alone would never disagree.
    """
    steps = np.arange(matrix.shape[-1])
    penalty = np.subtract.outer(steps, steps) ** 2.0
    observed = (matrix * penalty).sum((-2, -1)) * matrix.sum((-2, -1))
    by_chance = np.vecdot(matrix.sum(-1) @ penalty, matrix.sum(-2))
    return 1 - observed / np.where(by_chance > 0, by_chance, np.nan)


def ordinal_stats(p: Predictions, scoring: ScoringOptions) -> RowStats:
    """Each row's cell of the confusion matrix, with the classes in order."""
    steps, size = np.array([scoring.order.index(name) for name in p.classes]), len(scoring.order)
    cell = steps[get_y_true(p)] * size + steps[get_y_pred(p)]
    return RowStats({"matrix": SparseStat(slice(None), cell, size**2)})


def kappa_from_totals(s: Totals) -> np.ndarray:
    size = isqrt(s["matrix"].shape[-1])
    return quadratic_kappa(s["matrix"].reshape(-1, size, size))


def match_order(typed: Sequence[str], classes: Sequence[str]) -> tuple[str, ...]:
    """The order as the data spells its classes. It may hold grades that no row has."""
    order = tuple(_spelled(name.strip(), classes) for name in typed if name.strip())
    if len(order) > MOST_ORDERED:
        raise UserError(
            f"An order can hold at most {MOST_ORDERED} classes. Predict it as a number instead."
        )
    if twice := [name for name in order if order.count(name) > 1]:
        raise UserError(f"The order names {quote(twice[0])} twice. Name each class once.")
    if lacking := [name for name in classes if name not in order]:
        unknown = join_words(quote(name) for name in order if name not in classes)
        raise UserError(
            f"The order leaves out {join_words(map(quote, lacking))}"
            + (f", and no row has {unknown}" if unknown else "")
            + ". Name every class, lowest first, with commas between them."
        )
    return order


def _spelled(name: str, classes: Sequence[str]) -> str:
    name = match_label(name, classes)
    alike = [label for label in classes if label.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name
