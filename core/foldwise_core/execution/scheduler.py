"""Worker threads that take jobs in order, and stream their outcomes to the caller."""

from __future__ import annotations

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from itertools import groupby

from foldwise_core.errors import Cancelled
from foldwise_core.execution.executors import Lane
from foldwise_core.execution.worker_process import POLL
from foldwise_core.training.jobs import Job, Outcome

_GRACE = 0.2  # seconds for lanes to kill their fits; a small fit in a thread is left to run out


class _Queue:
    """A lane keeps to one fold, so that it is prepared once. At the end, lanes help each other."""

    def __init__(self, jobs: Sequence[Job], lanes: int) -> None:
        folds = groupby(jobs, key=lambda job: (job.split, job.share))
        self._waiting = deque(deque(fold) for _, fold in folds)
        self._taken: list[deque[Job]] = [deque() for _ in range(lanes)]
        self._failed: set[object] = set()
        self._lock = threading.Lock()

    def next_for(self, lane: int) -> Job | None:
        while job := self._pop(lane):
            if (job.model, job.settings, job.tune) not in self._failed:
                break
        return job

    def give_up_on(self, job: Job) -> None:
        self._failed.add((job.model, job.settings, job.tune))

    def _pop(self, lane: int) -> Job | None:
        with self._lock:
            if not self._taken[lane] and self._waiting:
                self._taken[lane] = self._waiting.popleft()
            if self._taken[lane]:
                return self._taken[lane].popleft()
            longest = max(self._taken, key=lambda fold: sum(job.seconds for job in fold))
            return longest.pop() if longest else None


def work_through(
    jobs: Sequence[Job],
    lanes: Sequence[Lane],
    stopped: Callable[[], bool],
    finished: Callable[[Job, Outcome], None],
) -> None:
    """`finished` is called on the caller's thread. Raises Cancelled, or whatever a lane raised."""
    waiting = _Queue(jobs, len(lanes))
    news: queue.SimpleQueue[tuple[Job, Outcome] | Exception | None] = queue.SimpleQueue()
    halt = threading.Event()

    def work(number: int) -> None:
        try:
            while not halt.is_set() and (job := waiting.next_for(number)):
                outcome = lanes[number](job, halt.is_set)
                if outcome.error and job.share == 1:
                    waiting.give_up_on(job)
                news.put((job, outcome))
            news.put(None)
        except Exception as error:
            news.put(error)

    threads = [
        threading.Thread(target=work, args=(number,), name="foldwise-lane", daemon=True)
        for number in range(len(lanes))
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
