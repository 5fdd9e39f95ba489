"""The real share (prevalence) of the class looked for: class weights, and the prior correction."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.study.design import Design


def class_weights(inside: np.ndarray, design: Design, real: float) -> tuple[float, float]:
    """Of the rows inside the class and of the others, so that the class has that share."""
    share = float(np.average(inside, weights=design.row_weights))
    return (real / share, (1 - real) / (1 - share)) if 0 < share < 1 else (1.0, 1.0)


def weigh_classes(p: Predictions, scoring: ScoringOptions) -> Predictions:
    """With sampling weights under which the class has its real share, unless it has them."""
    real = scoring.prevalence
    if real is None or p.class_weights or scoring.positive not in p.classes:
        return p
    inside = get_y_true(p) == p.classes.index(scoring.positive)
    weights = class_weights(inside, p.design, real)
    design = p.design.with_sampling(np.where(inside, *weights))
    return replace(p, design=design, class_weights=weights)


def as_sampled(p: Predictions, scoring: ScoringOptions) -> Predictions:
    """Without the weights of `weigh_classes`."""
    if p.class_weights is None or p.design.sampling is None:
        return p
    inside = get_y_true(p) == p.classes.index(str(scoring.positive))
    rest = p.design.sampling / np.where(inside, *p.class_weights)
    design = replace(p.design, sampling=None if np.ptp(rest) <= 1e-9 * rest.max() else rest)
    return replace(p, design=design, class_weights=None)


def odds_times(share: float, factor: float) -> float:
    return share if factor == 1 else share * factor / (share * factor + (1 - share))


def shift_odds(scores: np.ndarray, index: int, factor: float) -> np.ndarray:
    """Probabilities, a column for each class, with the odds of one class multiplied."""
    own = scores[:, index, None]
    shifted = scores * np.where(np.arange(scores.shape[1]) == index, factor, 1)
    return np.minimum(shifted / (own * factor + (1 - own)), 1)
