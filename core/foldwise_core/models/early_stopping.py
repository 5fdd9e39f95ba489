"""The rule that ends training once the validation loss stops falling."""

from __future__ import annotations

import numpy as np

_MOST_EXTRA_PATIENCE = 40
_NEARLY_PERFECT = 0.02  # of the first loss. Below it, a gain is weighed against this instead


class EarlyStopping:
    """Stops when the last steps have cut the best loss by less than the share `tolerance`.

    Patience grows with the steps taken, since late gains come slowly. A gain of under `least`,
    as a share of the first loss, never counts.
    """

    def __init__(self, patience: int, tolerance: float, least: float = 0) -> None:
        self._patience, self._tolerance, self._least = patience, tolerance, least
        self._lowest: list[float] = []  # up to each step
        self.best_step = 1

    @property
    def improved(self) -> bool:
        """Whether the latest step is the best."""
        return self.best_step == len(self._lowest)

    def should_stop(self, loss: float) -> bool:
        """Record one more step's loss."""
        lowest = self._lowest
        if not lowest or loss < lowest[-1]:
            self.best_step = len(lowest) + 1
        lowest.append(float(np.fmin(loss, lowest[-1])) if lowest else loss)
        patience = self._patience + min(len(lowest) // 10, _MOST_EXTRA_PATIENCE)
        if len(lowest) <= patience:
            return False
        scale = max(lowest[-1], _NEARLY_PERFECT * lowest[0])
        needed = max(self._tolerance * scale, self._least * lowest[0])
        return not lowest[-1 - patience] - lowest[-1] > needed
