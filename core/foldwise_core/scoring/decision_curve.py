"""Decision curve analysis: net benefit at each risk from which one might act (Vickers, 2006)."""

from __future__ import annotations

import numpy as np

from foldwise_core.scoring.ranking import BinaryRanking

_POINTS = 100


def decision_thresholds(share: float) -> np.ndarray:
    """Round risks up to several times the class's share: none far above it would be chosen."""
    top = next((top for top in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if top >= 5 * share), 1.0)
    return np.arange(1, _POINTS) * top / _POINTS


def net_benefit(
    recall: np.ndarray | float, alarm_rate: np.ndarray | float, share: float, threshold: np.ndarray
) -> np.ndarray:
    """(TP - FP * t / (1 - t)) / n, where that share of rows has the class."""
    return recall * share - alarm_rate * (1 - share) * threshold / (1 - threshold)


def decision_curve(
    c: BinaryRanking, thresholds: np.ndarray, share: float, passes: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The net benefit, and the standard error of its lead over the better of all and none.

    `passes` is how many rows tell as much as one case: the repeats times the design effect.
    """
    positive, negative = c.sides()
    recall, alarm_rate = (side.reaching(thresholds) / side.total for side in (positive, negative))
    harm = (1 - share) * thresholds / (1 - thresholds)
    # A rate of 0 or 1 in a few rows is not certain, so each side gets a hit and a miss more.
    variances = (
        (rate * n + 1) * ((1 - rate) * n + 1) / (n + 2) ** 3
        for rate, n in ((recall, positive.total / passes), (alarm_rate, negative.total / passes))
    )
    error = np.sqrt(sum(w**2 * v for w, v in zip((share, harm), variances, strict=True)))
    return net_benefit(recall, alarm_rate, share, thresholds), error
