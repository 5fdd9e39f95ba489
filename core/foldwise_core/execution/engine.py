"""The way in to training and testing. Importing it, and `warm`, load nothing heavy."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from foldwise_core.errors import UserError
from foldwise_core.execution.dask_executor import DaskExecutor
from foldwise_core.execution.executors import Executor, LocalExecutor, default_workers
from foldwise_core.execution.progress import Progress

if TYPE_CHECKING:
    from foldwise_core.execution.plan import Plan
    from foldwise_core.execution.runner import Runner
    from foldwise_core.results import Predictions, Results
    from foldwise_core.splitting.splits import Split
    from foldwise_core.study.study import Study
    from foldwise_core.training.jobs import Context, FitJob, FitResult

__all__ = ["Engine", "Progress"]

Stop = threading.Event | None
OnProgress = Callable[[Progress], None] | None


class Engine:
    """Long-lived: it owns the workers and the cache of fits. Calls block, and take turns.

    After Stop, `run` returns what finished; the others have no partial result and raise Cancelled.
    """

    def __init__(self, workers: int | None = None, cluster: str | None = None) -> None:
        if workers is not None and workers < 1:
            raise UserError("The number of workers must be at least 1.")
        self.workers = workers or default_workers()
        self.executor: Executor = DaskExecutor(cluster) if cluster else LocalExecutor(self.workers)
        self._runner: Runner | None = None
        self._turn = threading.Lock()
        self._closed = False

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    @property
    def fits(self) -> int:
        """How many fits it has done, not counting those that the cache supplied."""
        return self._runner.fits if self._runner else 0

    def warm(self) -> None:
        """Start the worker processes, and from now on keep every fit out of this one."""
        self.executor.warm()

    def close(self) -> None:
        """Also stops a call that is under way."""
        self._closed = True
        self.executor.close()

    def run(self, study: Study, stop: Stop = None, report: OnProgress = None) -> Results:
        with self._serving() as runner:
            return runner.run(study, self._stopped(stop), report)

    def final_test(
        self, results: Results, model: str, look: int, stop: Stop = None, report: OnProgress = None
    ) -> Results:
        """Train on the development rows and predict the sealed ones."""
        with self._serving() as runner:
            return runner.final_test(results, model, look, self._stopped(stop), report)

    def importance(
        self, results: Results, model: str, stop: Stop = None, report: OnProgress = None
    ) -> Results:
        """Add a model's drivers, its permutation importance and its formula to the results."""
        with self._serving() as runner:
            return runner.importance(results, model, self._stopped(stop), report)

    def carry_out(self, plan: Plan, stop: Stop = None) -> list[FitResult]:
        """The result of each of the plan's jobs. Refuses if one of them fails."""
        with self._serving() as runner:
            return runner.carry_out(plan, self._stopped(stop))

    def fit_each(
        self,
        context: Context,
        jobs: Sequence[FitJob],
        stop: Stop,
        finished: Callable[[FitJob, FitResult], None],
    ) -> None:
        """For jobs that belong to no plan. Each result is handed over as it comes."""
        with self._serving() as runner:
            runner.fit_each(context, jobs, self.workers, self._stopped(stop), finished)

    def retest(
        self, study: Study, models: Sequence[str], stop: Stop = None
    ) -> dict[str, Predictions]:
        """Test models on a variant of the last run's study, keeping that run's fits cached.

        A model that fails is left out.
        """
        with self._serving() as runner:
            return runner.retest(study, models, self._stopped(stop))

    def predict(self, study: Study, model: str, split: Split, stop: Stop = None) -> Predictions:
        """Fit on the split's training rows, and predict its test rows, numbered from 0."""
        with self._serving() as runner:
            return runner.predict(study, model, split, self._stopped(stop))

    def _stopped(self, stop: Stop) -> Callable[[], bool]:
        return lambda: self._closed or (stop is not None and stop.is_set())

    @contextmanager
    def _serving(self) -> Iterator[Runner]:
        from foldwise_core.execution.runner import Runner

        with self._turn:
            self._runner = self._runner or Runner(self.executor, self.workers)
            yield self._runner
