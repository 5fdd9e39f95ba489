"""How far a run has come, and how long the rest will take."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foldwise_core.results import Results
    from foldwise_core.training.jobs import FitJob, FitResult


@dataclass(frozen=True)
class Progress:
    done: float  # from 0 to 1
    text: str  # Fold 6 of 10
    seconds_left: float | None
    snapshot: Callable[[], Results]  # what has finished by the time it is called, on any thread


class ProgressEstimator:
    """Estimates are rough, so each model's is corrected by the time that its fits have taken."""

    def __init__(self, jobs: Sequence[FitJob]) -> None:
        self._left: dict[str, float] = defaultdict(float)
        for job in jobs:
            self._left[job.model] += job.seconds
        self._rates: dict[str, list[tuple[float, float]]] = {}
        self._worked = self.done = 0.0
        self._started = time.monotonic()
        self.seconds_left: float | None = None

    def tick(self, job: FitJob, result: FitResult) -> None:
        self._left[job.model] -= job.seconds
        if result.error:
            del self._left[job.model]
        self._worked += result.seconds
        rates = self._rates.setdefault(job.model, [])
        rates[:] = [*rates[-9:], (result.seconds, job.seconds)]  # the first also load libraries
        left = sum(max(seconds, 0) * self._rate(model) for model, seconds in self._left.items())
        self.done = max(self.done, self._worked / max(self._worked + left, 1e-9))
        elapsed = time.monotonic() - self._started
        if self._worked > 0.5:
            self.seconds_left = left * min(elapsed / self._worked, 1)

    def _rate(self, model: str) -> float:
        took, estimated = map(sum, zip((0.05, 0.05), *self._rates.get(model, ()), strict=True))
        return took / estimated
