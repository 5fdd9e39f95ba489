"""The main window. It shows itself before the engine has been imported."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QCloseEvent, QFileOpenEvent

from foldwise_gui.shell.frame import WindowFrame
from foldwise_gui.state.task_queue import TaskHandle, TaskQueue

if TYPE_CHECKING:
    from foldwise_gui.shell.workspace import Workspace


class Window(WindowFrame):
    """The frame, and the workspace that is built into it once the engine has been imported."""

    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self._may_close = False
        self._loader = TaskQueue(self)
        self._builder = QTimer(self, singleShot=True)
        self._builder.timeout.connect(self._build_on)
        self._building: Iterator[None] = iter(())
        self._loading = self._load()
        QTimer.singleShot(30, self, self._load_on)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace is not None and self.workspace.session.unsaved and not self._may_close:
            event.ignore()
            self.workspace.actions.projects.after_keeping_work(
                self.close_without_asking, closing=True
            )
            return
        self.preferences.set("geometry", self.saveGeometry().toBase64().toStdString())
        self._loading = iter(())
        self._loader.close()
        self._waiting.clear()
        for _ in self._building:  # only a whole workspace can be shut down
            pass
        if self.workspace is not None:
            self.workspace.shut_down()
        event.accept()

    def close_without_asking(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)

    def _load_on(self) -> None:
        if next(self._loading, "done") is None:
            QTimer.singleShot(0, self, self._load_on)

    def _load(self) -> Iterator[None]:
        """PySide makes each class when it is first named, and can crash if two threads do so.

        pyqtgraph names them all as it is imported, so this thread does that first, in short steps.
        """
        self._loader.submit(lambda job: import_module("foldwise_core.api.running"))
        for module in (QtCore, QtGui, QtWidgets):
            for place, name in enumerate(dir(module)):
                getattr(module, name, None)
                if place % 40 == 0:
                    yield
        self._loader.submit(_import_workspace, self._ready)

    def _ready(self, workspace: type[Workspace]) -> None:
        gc.freeze()  # the imported modules never die, and walking them would stall the window
        self._building = self._build(workspace(self))
        self._builder.start(0)

    def _build_on(self) -> None:
        if next(self._building, "done") is None:
            self._builder.start(0)

    def _build(self, workspace: Workspace) -> Iterator[None]:
        yield from workspace.build()
        self.workspace = workspace
        self.start_acting(workspace.actions)


class FileOpener(QObject):
    """macOS hands over a double-clicked file as an event, not as an argument."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.open_path(Path(event.file()))
        return False


def _import_workspace(job: TaskHandle) -> type[Workspace]:
    from foldwise_gui.shell.workspace import Workspace

    return Workspace
