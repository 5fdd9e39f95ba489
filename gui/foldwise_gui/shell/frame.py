"""The main window's frame: menus, theme, welcome page and drops. It needs no engine."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from foldwise_gui.shell.menus import MENUS
from foldwise_gui.shell.welcome import Welcome
from foldwise_gui.state.preferences import Preferences
from foldwise_gui.widgets.basic import finish_typing
from foldwise_gui.widgets.theme import apply_theme

if TYPE_CHECKING:
    from foldwise_gui.actions.actions import Actions

_ROOMY = QSize(1600, 940)


class WindowFrame(QMainWindow):
    """Commands that are given before the engine has been imported wait for `start_acting`."""

    theme_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self._actions: Actions | None = None
        self._waiting: list[Callable[[Actions], object]] = []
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

    def when_ready(self, act: Callable[[Actions], object]) -> None:
        if self._actions is None:
            self._waiting.append(act)
            self.statusBar().showMessage("Getting ready…")
        else:
            act(self._actions)

    def open_path(self, path: Path) -> None:
        self.when_ready(lambda actions: actions.imports.open_path(path))

    def restyle(self) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self.theme = apply_theme(app, self.preferences.get("theme", "system"))
        self.theme_changed.emit(self.theme)

    def createPopupMenu(self) -> QMenu:
        return QMenu(self)  # the View menu lists the panels

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.when_ready(lambda actions: actions.drop(paths))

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

    def start_acting(self, actions: Actions) -> None:
        self._actions = actions
        self.statusBar().clearMessage()
        while self._waiting:
            self._waiting.pop(0)(actions)
