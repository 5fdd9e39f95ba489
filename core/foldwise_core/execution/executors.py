"""Executors. Each offers worker slots, and a slot runs one fit job at a time."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Protocol

from foldwise_core.errors import Cancelled
from foldwise_core.execution.worker_process import WorkerProcess

if TYPE_CHECKING:
    from foldwise_core.training.jobs import Context, FitJob, FitResult

# Given a job and a way to ask whether to stop. Raises Cancelled, or UserError if it cannot go on.
WorkerSlot = Callable[["FitJob", Callable[[], bool]], "FitResult"]

LONG_FIT = 10.0  # seconds, as estimated: worth a process that can be killed
_WORTH_PROCESSES = 8.0  # seconds of fits that would queue for the interpreter
_MANY_FITS = 1_000
_KEPT_WARM = 4


class Executor(Protocol):
    def slots(
        self, context: Context, jobs: Sequence[FitJob], most: int, stopped: Callable[[], bool]
    ) -> list[WorkerSlot]: ...

    def warm(self) -> None: ...

    def rest(self) -> None:
        """A run has ended."""

    def close(self) -> None: ...


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 16)


class LocalExecutor:
    """Fits go to processes once it has been warmed, or where they are long. Else to threads.

    Threads share one copy of the libraries, which take longer to load than a small run to fit.
    """

    def __init__(self, workers: int) -> None:
        self.processes = [WorkerProcess() for _ in range(workers)]
        self._warm = False

    def slots(
        self, context: Context, jobs: Sequence[FitJob], most: int, stopped: Callable[[], bool]
    ) -> list[WorkerSlot]:
        from foldwise_core.models.catalogue import get_model
        from foldwise_core.training.forecast_fits import ForecastContext

        processes = self.processes[: min(most, len(jobs))]
        queued = sum(
            job.seconds
            for job in jobs
            if isinstance(context, ForecastContext)
            or not get_model(context.task, job.model).threaded
        )
        crowded = len(processes) > 1 and (queued > _WORTH_PROCESSES or len(jobs) > _MANY_FITS)
        if self._warm or crowded or max(job.seconds for job in jobs) > LONG_FIT:
            return [partial(process.run, context) for process in processes]
        return [_in_thread(context) for _ in processes]

    def warm(self) -> None:
        self._warm = True
        self.rest()

    def rest(self) -> None:
        """Replace any that Stop killed."""
        if self._warm:
            threading.Thread(target=self._start, name="foldwise-warm", daemon=True).start()

    def close(self) -> None:
        for process in self.processes:
            process.close()

    def _start(self) -> None:
        with suppress(Cancelled):  # closed meanwhile
            for process in self.processes[:_KEPT_WARM]:
                process.start()


def _in_thread(context: Context) -> WorkerSlot:
    from foldwise_core.training.job_runner import runner_for

    job_runner = runner_for(context)
    return lambda job, stopped: job_runner.run(job)
