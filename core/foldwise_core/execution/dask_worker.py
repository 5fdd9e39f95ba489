"""What runs on a Dask worker. The scheduler imports this too, so it loads nothing heavy."""

from __future__ import annotations

import multiprocessing
import pickle
import sys
from functools import cache
from typing import TYPE_CHECKING

import foldwise_core
from foldwise_core.errors import Refusal
from foldwise_core.execution.executors import LONG_FIT
from foldwise_core.execution.worker_process import WorkerProcess

if TYPE_CHECKING:
    from foldwise_core.training.job_runner import Bench
    from foldwise_core.training.jobs import Outcome


@cache
def versions() -> dict[str, str]:
    """Everything that could change a result."""
    from foldwise_core.thread_limits import importing

    with importing():
        import lightgbm
        import numpy
        import pandas
        import scipy
        import sklearn
    libraries = {"scikit-learn": sklearn, "LightGBM": lightgbm, "numpy": numpy, "scipy": scipy}
    modules = {"Foldwise": foldwise_core, **libraries, "pandas": pandas}
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"Python": python, **{name: module.__version__ for name, module in modules.items()}}


class Site:
    """A problem on one worker, with a bench for each lane."""

    def __init__(self, problem: bytes, wanted: dict[str, str]) -> None:
        self.problem, self.wanted = pickle.loads(problem), wanted
        self.benches: dict[int, Bench] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "benches": {}}


def run(site: Site, lane: int, pickled_job: bytes) -> Outcome:
    from foldwise_core.training.job_runner import Bench

    if versions() != site.wanted:
        raise Refusal(
            "A worker with other library versions joined the cluster, so its results could differ. "
            "Install the same versions on every worker."
        )
    job = pickle.loads(pickled_job)
    if job.seconds > LONG_FIT:
        return _in_process(site, pickled_job)
    # Taken out while in use: after a worker is lost, two lanes of one number can meet here.
    bench = site.benches.pop(lane, None) or Bench(site.problem)
    try:
        return bench.run(job)
    finally:
        site.benches[lane] = bench


def _in_process(site: Site, pickled_job: bytes) -> Outcome:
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
        return process.run(site.problem, pickle.loads(pickled_job), cancelled)
    finally:
        process.close()
