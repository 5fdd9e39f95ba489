"""The one bridge from work on a thread to the window."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from foldwise_core.errors import Cancelled, UserError

T = TypeVar("T")


@dataclass(eq=False)
class TaskHandle:
    """What work on a task queue's thread is given."""

    send: Callable[[Callable[[], None]], None]
    replaceable: bool
    stop: threading.Event = field(default_factory=threading.Event)
    _news: deque[Callable[[], None]] = field(default_factory=lambda: deque(maxlen=1))

    def post(self, listener: Callable[..., None], *news: Any) -> None:
        """Call the listener on the window's thread."""
        self.send(partial(listener, *news))

    def post_latest(self, listener: Callable[..., None], *news: Any) -> None:
        """The same, but news that is overtaken before the window hears it is dropped."""
        self._news.append(partial(listener, *news))
        self.send(lambda: self._news.pop()() if self._news else None)


class TaskQueue(QObject):
    """Runs jobs one after another on its own thread, which lives only while there are jobs."""

    refused = Signal(str)
    settled = Signal()  # a job ended, in whatever way
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._inbox: deque[Callable[[], None]] = deque()
        self._next_turn = QTimer(self, singleShot=True)
        self._next_turn.timeout.connect(self._deliver)
        self._waiting: deque[tuple[TaskHandle, Callable[[], None]]] = deque()
        self._jobs: set[TaskHandle] = set()  # until the window has heard of their end
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._closed = False

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def submit(
        self,
        work: Callable[[TaskHandle], T],
        done: Callable[[T], None] | None = None,
        refused: Callable[[str], None] | None = None,
        replaceable: bool = False,
    ) -> None:
        """A replaceable job that has not started gives way to the next replaceable one."""
        if self._closed:
            return
        job = TaskHandle(self._post, replaceable)

        def perform() -> None:
            ending: Callable[[], object] | None = None
            try:
                outcome = work(job)
                ending = partial(done, outcome) if done else None
            except Cancelled:
                pass
            except UserError as error:
                ending = partial(refused or self.refused.emit, str(error))
            except Exception:
                job.post(sys.excepthook, *sys.exc_info())
            job.post(self._end, job, ending)

        with self._lock:
            if replaceable:
                for entry in [entry for entry in self._waiting if entry[0].replaceable]:
                    self._waiting.remove(entry)
                    self._jobs.discard(entry[0])
            self._waiting.append((job, perform))
            self._jobs.add(job)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="task-queue", daemon=True)
                self._thread.start()

    def stop(self) -> None:
        for job in self._jobs:
            job.stop.set()

    def close(self) -> None:
        """Stop, and wait for the thread. Nothing more is delivered."""
        self._closed = True
        self.stop()
        with self._lock:
            self._waiting.clear()
            thread = self._thread
        if thread is not None:
            thread.join(5)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._thread = None
                    return
                perform = self._waiting.popleft()[1]
            perform()

    def _post(self, call: Callable[[], None]) -> None:
        if not self._closed:
            self._posted.emit(call)

    def _receive(self, call: Callable[[], None]) -> None:
        self._inbox.append(call)
        self._next_turn.start(0)

    def _deliver(self) -> None:
        """One call at a time, so that the window paints and answers between them."""
        if self._inbox and not self._closed:
            call = self._inbox.popleft()
            if self._inbox:
                self._next_turn.start(0)
            call()

    def _end(self, job: TaskHandle, ending: Callable[[], object] | None) -> None:
        self._jobs.discard(job)
        try:
            if ending is not None:
                ending()
        finally:
            self.settled.emit()
