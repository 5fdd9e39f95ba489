"""A worker process with a pipe of its own, so that killing it disturbs no other.

The process imports this module first, so it imports nothing heavy.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from types import ModuleType
from typing import TYPE_CHECKING, Any

from foldwise_core.errors import Cancelled

if TYPE_CHECKING:
    from foldwise_core.training.jobs import Context, FitJob, FitResult

POLL = 0.02  # seconds between looks at Stop
_IDLE = 2.0  # seconds without a job, after which a worker frees its prepared fold
_STARTING = threading.Lock()
_DIED = (
    "Its process ended without an answer, most likely for lack of memory. "
    "Run again, or use a sample of the rows."
)


class WorkerProcess:
    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None
        self._holds: str | None = None  # its context's key; None until it has said that it is ready
        self._closed = False
        self._state = threading.RLock()
        self._turn = threading.Lock()

    @property
    def pid(self) -> int | None:
        running = self._running
        return running[0].pid if running else None

    def start(self) -> Connection:
        """Also replaces a process that died while it waited."""
        with self._state:
            if self._closed:
                raise Cancelled
            if self._running and not self._running[0].is_alive():
                self._kill()
            if not self._running:
                context = multiprocessing.get_context("spawn")
                mine, its = context.Pipe()
                process = context.Process(target=_serve, args=(its,), daemon=True)
                with _main_module_hidden():
                    process.start()
                its.close()
                self._running, self._holds = (process, mine), None
            return self._running[1]

    def run(self, context: Context, job: FitJob, stopped: Callable[[], bool]) -> FitResult:
        """Raises Cancelled on Stop, having killed the fit."""
        from foldwise_core.training.jobs import FitResult

        with self._turn:
            pipe = self.start()
            try:
                if self._holds is None:
                    self._holds = _receive(pipe, stopped)
                if stopped():
                    raise Cancelled
                _send(pipe, (job, None if self._holds == context.key else context))
                self._holds = context.key
                try:
                    return _receive(pipe, stopped)
                except Cancelled:
                    self._kill()
                    raise
            except (EOFError, OSError):
                self._kill()
                if self._closed:
                    raise Cancelled from None
                return FitResult(error=_DIED)

    def close(self) -> None:
        with self._state:
            self._closed = True
            self._kill()

    def _kill(self) -> None:
        with self._state:
            if self._running:
                process, self._running = self._running[0], None
                process.kill()
                process.join()


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned process would import the user's script, and run it again if it has no guard."""
    with _STARTING:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _send(pipe: Connection, message: object) -> None:
    """Arrays go straight from their memory: copying a large table would stall the window."""
    buffers: list[pickle.PickleBuffer] = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < 2**20:
            return True
        buffers.append(buffer)
        return False

    body = pickle.dumps(message, protocol=5, buffer_callback=is_small)
    pipe.send((body, len(buffers)))
    for buffer in buffers:
        pipe.send_bytes(buffer.raw())


def _receive(pipe: Connection, stopped: Callable[[], bool] = bool) -> Any:
    while not pipe.poll(POLL):
        if stopped():
            raise Cancelled
    body, count = pipe.recv()
    return pickle.loads(body, buffers=[bytearray(pipe.recv_bytes()) for _ in range(count)])


def _serve(pipe: Connection) -> None:
    # A windowed app has no standard streams, and libraries that print would fail without them.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or sys.stdout
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _give_way()

    from foldwise_core.thread_limits import preload_libraries
    from foldwise_core.training.job_runner import runner_for

    preload_libraries()
    job_runner = None
    with suppress(EOFError, OSError):
        _send(pipe, "")
        while True:
            if job_runner and not pipe.poll(_IDLE):
                job_runner.clear()
            pipe.poll(None)
            job, context = _receive(pipe)
            job_runner = runner_for(context) if context else job_runner
            assert job_runner is not None
            _send(pipe, job_runner.run(job))


def _give_way() -> None:
    """The workers fill every core, and the window must not wait behind them."""
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _end_with_parent() -> None:
    """A parent that is killed cannot tidy up, and a fit could otherwise go on for hours."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
