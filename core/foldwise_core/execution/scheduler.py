"""Worker threads that take jobs in order, and stream their outcomes to the caller."""

from __future__ import annotations

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import groupby

from foldwise_core.errors import Cancelled
from foldwise_core.execution.executors import WorkerSlot
from foldwise_core.execution.worker_process import POLL
from foldwise_core.training.jobs import FitJob, FitResult

_GRACE = 0.2  # seconds for slots to kill their fits; a small fit in a thread is left to run out


class _Queue:
    """A slot keeps to one fold, so that it is prepared once. At the end, slots help each other."""

    def __init__(self, jobs: Sequence[FitJob], slots: int) -> None:
        folds = groupby(jobs, key=lambda job: (job.split, job.share))
        self._waiting = deque(deque(fold) for _, fold in folds)
        self._taken: list[deque[FitJob]] = [deque() for _ in range(slots)]
        self._failed: set[object] = set()
        self._lock = threading.Lock()

    def next_for(self, slot: int) -> FitJob | None:
        while job := self._pop(slot):
            if (job.model, job.settings, job.tune) not in self._failed:
                break
        return job

    def give_up_on(self, job: FitJob) -> None:
        self._failed.add((job.model, job.settings, job.tune))

    def _pop(self, slot: int) -> FitJob | None:
        with self._lock:
            if not self._taken[slot] and self._waiting:
                self._taken[slot] = self._waiting.popleft()
            if self._taken[slot]:
                return self._taken[slot].popleft()
            longest = max(self._taken, key=lambda fold: sum(job.seconds for job in fold))
            return longest.pop() if longest else None


def run_jobs(
    jobs: Sequence[FitJob],
    slots: Sequence[WorkerSlot],
    stopped: Callable[[], bool],
    finished: Callable[[FitJob, FitResult], None],
) -> None:
    """`finished` is called on the caller's thread. Raises Cancelled, or whatever a slot raised."""
    waiting = _Queue(jobs, len(slots))
    news: queue.SimpleQueue[tuple[FitJob, FitResult] | Exception | None] = queue.SimpleQueue()
    halt = threading.Event()

    def work(number: int) -> None:
        try:
            while not halt.is_set() and (job := waiting.next_for(number)):
                result = slots[number](job, halt.is_set)
                if result.error and job.share == 1:
                    waiting.give_up_on(job)
                news.put((job, result))
            news.put(None)
        except Exception as error:
            news.put(error)

    threads = [
        threading.Thread(target=work, args=(number,), name="foldwise-worker", daemon=True)
        for number in range(len(slots))
    ]
    busy = len(threads)
    try:
        for thread in threads:
            thread.start()
        while busy:
            if stopped():
                halt.set()
                if news.empty():
                    raise Cancelled
            try:
                item = news.get(timeout=POLL)
            except queue.Empty:
                continue
            if isinstance(item, Exception):
                raise item
            if item is None:
                busy -= 1
            else:
                finished(*item)
        if halt.is_set():
            raise Cancelled
    finally:
        halt.set()
        deadline = time.monotonic() + _GRACE
        for thread in threads:
            if thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))
