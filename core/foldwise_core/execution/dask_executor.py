"""The executor that runs fits on a Dask cluster."""

from __future__ import annotations

import asyncio
import logging
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution import dask_worker
from foldwise_core.execution.executors import WorkerSlot
from foldwise_core.execution.worker_process import POLL
from foldwise_core.wording import join_words, quote

if TYPE_CHECKING:
    from foldwise_core.training.jobs import Context, FitJob, FitResult

TIMEOUT = 10.0  # seconds to reach the scheduler
WORKER_WAIT = 30.0  # seconds for a lost worker to come back when none is left
_CHECK_EVERY = 2.0


class DaskExecutor:
    def __init__(self, address: str) -> None:
        self._address = address.strip()
        self._client: Any = None
        self._sent: tuple[str, Any] | None = None  # a context's key, and its future

    def warm(self) -> None:
        """Nothing leaves the computer before the user runs something."""

    def rest(self) -> None:
        pass

    def close(self) -> None:
        client, self._client, self._sent = self._client, None, None
        if client is not None:
            with suppress(Exception):  # the scheduler may be gone already
                client.close(timeout=2)

    def slots(
        self, context: Context, jobs: Sequence[FitJob], most: int, stopped: Callable[[], bool]
    ) -> list[WorkerSlot]:
        """One for each thread of each worker."""
        threads = _stoppable(self._connect, stopped)
        client = self._client
        if self._sent is None or self._sent[0] != context.key or self._sent[1].status == "error":
            # As a task's argument the data stays on the scheduler, which can then give it to a
            # new worker. Scattered data would be lost with the last worker that held it.
            warnings.filterwarnings("ignore", "Sending large graph")
            with self._talking():
                state = client.submit(
                    dask_worker.WorkerState,
                    pickle.dumps(context, 5),
                    dask_worker.versions(),
                    key=_key("data"),
                )
            self._sent = context.key, state
        indices = [(worker, number) for worker, count in threads.items() for number in range(count)]
        indices.sort(key=lambda index: index[1])
        state = self._sent[1]
        return [partial(self._run, client, state, *index) for index in indices[: len(jobs)]]

    def _connect(self) -> dict[str, int]:
        try:
            from distributed import Client
        except ImportError:
            raise UserError(
                'Running on a cluster needs Dask. Install "foldwise[cluster]", or run on this '
                "computer."
            ) from None
        # Dask logs and warns, with tracebacks, what is told here in plain words.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", "Mismatched versions")
        if self._client is None or self._client.status != "running":
            self.close()
            try:
                check_scheduler(self._address, asyncio.run(_scheduler_packages(self._address)))
                self._client = Client(self._address, timeout=TIMEOUT, set_as_default=False)
            except UserError:
                raise
            except Exception as error:
                raise UserError(
                    f"No Dask scheduler could be reached at {quote(self._address)} "
                    f"({str(error).partition(chr(10))[0][:200]}). Check the address, its TLS "
                    'settings and that "dask scheduler" is running, or run on this computer.'
                ) from None
        with self._talking():
            threads = self._client.nthreads()
            found = self._client.run(dask_worker.versions, on_error="return") if threads else {}
        if not threads:
            raise UserError(
                f"The cluster at {quote(self._address)} has no workers. Start one with "
                '"dask worker ADDRESS", or run on this computer.'
            )
        for worker, versions in found.items():
            check_versions(worker, versions)
        return threads

    def _run(
        self,
        client: Any,
        state: Any,
        worker: str,
        slot: int,
        job: FitJob,
        stopped: Callable[[], bool],
    ) -> FitResult:
        from distributed import KilledWorker

        from foldwise_core.training.jobs import FitResult

        with self._talking():
            # Keeping to one worker lets it prepare each fold once.
            future = client.submit(
                dask_worker.run,
                state,
                slot,
                pickle.dumps(job),
                key=_key(job.model),
                workers=[worker],
                allow_other_workers=True,
            )
            try:
                self._await(client, future, stopped)
                return future.result(timeout=10 * TIMEOUT)
            except KilledWorker:
                return FitResult(
                    error="Every worker that tried it died, most likely for want of memory."
                )
            finally:
                future.release()  # which cancels it, if it has not finished

    def _await(self, client: Any, future: Any, stopped: Callable[[], bool]) -> None:
        checked = staffed = time.monotonic()
        while not future.done():
            if stopped():
                raise Cancelled
            if client.status != "running":
                raise OSError
            time.sleep(POLL / 4)
            if time.monotonic() - checked > _CHECK_EVERY:
                checked = time.monotonic()
                if client.sync(client.scheduler.ncores, callback_timeout=3 * TIMEOUT):
                    staffed = checked
                elif checked - staffed > WORKER_WAIT:
                    raise UserError(
                        f"The cluster at {quote(self._address)} has lost all its workers. "
                        "Start them and run again, or run on this computer."
                    )

    @contextmanager
    def _talking(self) -> Iterator[None]:
        client = self._client
        try:
            yield
        except (UserError, Cancelled):
            raise
        except Exception as error:
            lost = isinstance(error, OSError | CancelledError)
            if not lost and client is not None and client.status == "running":
                raise UserError(
                    f"The cluster at {quote(self._address)} could not do the work "
                    f"({quote(error, 200)}). Check that its scheduler and workers have this "
                    "version of Foldwise."
                ) from None
            self._sent = None
            raise UserError(
                f"The connection to the Dask scheduler at {quote(self._address)} was lost. "
                "Start it and run again, or run on this computer."
            ) from None


async def _scheduler_packages(address: str) -> dict[str, str]:
    """A plain request, which a scheduler answers even where a whole client could not connect."""
    from distributed import Security, rpc

    security = Security().get_connection_args("client")
    async with rpc(address, timeout=TIMEOUT, connection_args=security) as scheduler:
        return (await asyncio.wait_for(scheduler.versions(), 2 * TIMEOUT))["packages"]


def check_scheduler(address: str, packages: dict[str, str]) -> None:
    from distributed import __version__

    if packages["distributed"] != __version__:
        raise UserError(
            f"The scheduler at {quote(address)} has Dask {packages['distributed']}, and this "
            f"computer has {__version__}. Install the same version on the cluster, or run on this "
            "computer."
        )


def check_versions(worker: str, theirs: object) -> None:
    if not isinstance(theirs, dict):
        raise UserError(
            f"The Dask worker at {worker} cannot load Foldwise ({quote(theirs, 200)}). "
            "Install the same version of Foldwise on every worker."
        )
    mine = dask_worker.versions()
    odd = [f"{n} {theirs.get(n)} (here {v})" for n, v in mine.items() if theirs.get(n) != v]
    if odd:
        raise UserError(
            f"The Dask worker at {worker} has {join_words(odd)}, so its results could differ. "
            "Install the same versions on every worker, or run on this computer."
        )


def _key(name: str) -> str:
    return f"foldwise-{name}-{uuid.uuid4().hex}"


def _stoppable(call: Callable[[], Any], stopped: Callable[[], bool]) -> Any:
    """Reaching a scheduler can take seconds, and Stop must not wait for it."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(call)
    pool.shutdown(wait=False)
    while not wait([future], POLL).done:
        if stopped():
            raise Cancelled
    return future.result()
