"""The main window: menus and wiring. It shows itself before the engine has been imported."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from foldwise_gui.shell.menus import MENUS
from foldwise_gui.shell.welcome import Welcome
from foldwise_gui.state.preferences import Preferences
from foldwise_gui.state.task_queue import TaskHandle, TaskQueue
from foldwise_gui.widgets.basic import finish_typing
from foldwise_gui.widgets.theme import apply_theme

if TYPE_CHECKING:
    from foldwise_gui.actions.actions import Actions
    from foldwise_gui.shell.workspace import Workspace

_ROOMY = QSize(1600, 940)


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self.workspace: Workspace | None = None
        self._waiting: list[Callable[[Actions], object]] = []
        self._may_close = False
        self.restyle()
        self.setWindowTitle("Foldwise")
        self.setWindowIcon(QIcon(str(files("foldwise_resources") / "icon.svg")))
        self.setAcceptDrops(True)
        self.commands: dict[str, QAction] = {}
        self.menus = {title: self._menu(title) for title in MENUS}
        self.welcome = Welcome(self.preferences, self.commands, self.when_ready)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.resize(self.screen().availableSize().boundedTo(_ROOMY))
        if self.size() != _ROOMY:  # a small screen has no room to spare for the frame
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromBase64(self.preferences.get("geometry", "").encode()))
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self._loader = TaskQueue(self)
        self._building: Iterator[None] = iter(())
        self._builder = QTimer(self, singleShot=True)
        self._builder.timeout.connect(self._build_on)
        QTimer.singleShot(30, self, lambda: self._loader.submit(_import_workspace, self._ready))

    def when_ready(self, act: Callable[[Actions], object]) -> None:
        if self.workspace is None:
            self._waiting.append(act)
            self.statusBar().showMessage("Getting ready…")
        else:
            act(self.workspace.actions)

    def open_path(self, path: Path) -> None:
        self.when_ready(lambda actions: actions.imports.open_path(path))

    def restyle(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self.theme = apply_theme(app, self.preferences.get("theme", "system"))
        if self.workspace is not None:
            self.workspace.set_theme(self.theme)

    def createPopupMenu(self) -> QMenu:
        return QMenu(self)  # the View menu lists the panels

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.open_path(
            next(Path(u.toLocalFile()) for u in event.mimeData().urls() if u.isLocalFile())
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace is not None and self.workspace.session.unsaved and not self._may_close:
            event.ignore()
            self.workspace.actions.after_keeping_work(self.close_without_asking, closing=True)
            return
        self.preferences.set("geometry", self.saveGeometry().toBase64().toStdString())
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

    def _follow_system(self) -> None:
        if self.preferences.get("theme", "system") == "system":
            self.restyle()

    def _menu(self, title: str) -> QMenu:
        menu = self.menuBar().addMenu(title)
        menu.setToolTipsVisible(True)
        for command in MENUS[title]:
            if command is None:
                menu.addSeparator()
                continue
            action = self.commands[command.key] = menu.addAction(command.text)
            action.setShortcut(command.shortcut)
            action.triggered.connect(partial(self._act, command.key, command.act))
        return menu

    def _act(self, key: str, act: Callable[[Actions], object], *_: object) -> None:
        finish_typing()
        # A command chosen during start-up may turn out not to apply.
        self.when_ready(lambda actions: self.commands[key].isEnabled() and act(actions))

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
        self.statusBar().clearMessage()
        for act in self._waiting:
            self.when_ready(act)
        self._waiting.clear()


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
