"""Skewed amounts, such as claims: the sign that they all have, and their log scale."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.models.spec import FittedModel

_LEANING = 0.5  # the skewness from which amounts pile up against 0
_SKEWED = 2.0  # that of an exponential distribution
_FEWEST_FOR_LOG = 60


def _skewness(y: np.ndarray) -> float:
    """Away from 0, and 0 unless all the values lie on one side of it."""
    if y.min() < 0 < y.max() or not np.ptp(y):
        return 0.0
    centred = (np.abs(y) - np.abs(y).mean()) / np.ptp(y)
    squares = centred * centred
    return float(np.mean(squares * centred) / squares.mean() ** 1.5)


def suits_log_scale(y: np.ndarray) -> bool:
    return len(y) >= _FEWEST_FOR_LOG and _skewness(y) >= _SKEWED


def keep_sign(fitted: FittedModel, y: np.ndarray) -> FittedModel:
    """Stop its predictions at 0, where the outcomes pile up against it and none lies beyond."""
    if _skewness(y) < _LEANING:
        return fitted
    stop = np.maximum if y.max() > 0 else np.minimum
    return fitted.mapped(lambda predicted: stop(predicted, 0))


@dataclass(frozen=True)
class LogScale:
    """A rising map of amounts of one sign to their logarithm."""

    sign: int
    shift: float  # added to every size where some are 0
    largest: float

    @staticmethod
    def of(y: np.ndarray) -> LogScale:
        sizes = np.abs(y)
        shift = 0.0 if sizes.all() else float(np.quantile(sizes[sizes > 0], 0.1))
        return LogScale(sign=1 if y.max() > 0 else -1, shift=shift, largest=float(sizes.max()))

    def forward(self, y: np.ndarray) -> np.ndarray:
        return self.sign * np.log(np.abs(y) + self.shift)

    def back(self, logs: np.ndarray, smearing: float) -> np.ndarray:
        """Never past the largest amount, as one stray input would be raised to a power."""
        sizes = np.exp(np.minimum(self.sign * logs, np.log(self.largest + self.shift))) * smearing
        return self.sign * np.clip(sizes - self.shift, 0, self.largest)

    def smearing(self, held_out: list[tuple[np.ndarray, np.ndarray]]) -> float:
        """The factor that makes totals right, from each fold's outcomes and predicted logarithms.

        A fold's own mean error is taken out: it is drift or luck that the final fit lacks.
        """
        actual = expected = 0.0
        for y, logs in held_out:
            centred = logs + np.mean(self.forward(y) - logs)
            actual += np.sum(np.abs(y) + self.shift)
            expected += np.sum(np.abs(self.back(centred, 1)) + self.shift)
        return float(actual / expected)
