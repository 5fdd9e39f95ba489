"""What runs on a Dask worker. The scheduler imports this too, so it loads nothing heavy."""

from __future__ import annotations

import multiprocessing
import pickle
import sys
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING

import foldwise_core
from foldwise_core.errors import UserError
from foldwise_core.execution.executors import LONG_FIT
from foldwise_core.execution.worker_process import WorkerProcess

if TYPE_CHECKING:
    from foldwise_core.training.job_runner import ForecastRunner, JobRunner
    from foldwise_core.training.jobs import FitResult


@cache
def versions() -> dict[str, str]:
    """Everything that could change a result."""
    libraries = ("scikit-learn", "LightGBM", "numpy", "scipy", "pandas")
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "Foldwise": foldwise_core.__version__,
        # Not by importing them: without OpenMP, LightGBM cannot be loaded.
        **{name: metadata.version(name) for name in libraries},
    }


class WorkerState:
    """A run's fit context on one Dask worker, with a job runner for each of its threads."""

    def __init__(self, context: bytes, wanted: dict[str, str]) -> None:
        self.context, self.wanted = pickle.loads(context), wanted
        self.job_runners: dict[int, JobRunner | ForecastRunner] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "job_runners": {}}


def run(state: WorkerState, slot: int, pickled_job: bytes) -> FitResult:
    from foldwise_core.training.job_runner import runner_for

    if versions() != state.wanted:
        raise UserError(
            "A worker with other library versions joined the cluster, so its results could differ. "
            "Install the same versions on every worker."
        )
    job = pickle.loads(pickled_job)
    if job.seconds > LONG_FIT:
        return _in_process(state, pickled_job)
    # Taken out while in use: after a worker is lost, two slots of one number can meet here.
    job_runner = state.job_runners.pop(slot, None) or runner_for(state.context)
    try:
        return job_runner.run(job)
    finally:
        state.job_runners[slot] = job_runner


def _in_process(state: WorkerState, pickled_job: bytes) -> FitResult:
    """Dask cannot interrupt a task, so a long fit runs where a cancelled task can kill it."""
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()

    def cancelled() -> bool:
        task = worker.state.tasks.get(key)
        return task is None or task.state == "cancelled"

    # Dask's workers are daemons, which may not have children. Ours end with their parent anyway.
    multiprocessing.current_process().daemon = False
    process = WorkerProcess()
    try:
        return process.run(state.context, pickle.loads(pickled_job), cancelled)
    finally:
        process.close()
