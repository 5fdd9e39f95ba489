"""The movable panels under the verdict, and remembering where they are."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QByteArray, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu, QTabBar, QTabWidget, QWidget

from foldwise_gui.state.preferences import Preferences
from foldwise_gui.widgets.basic import laid_out_once

_SIDE = Qt.DockWidgetArea.LeftDockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Dock(QDockWidget):
    closed = Signal()

    def __init__(self, key: str, title: str, panel: QWidget) -> None:
        super().__init__(title)
        self.setObjectName(key)
        self.setWidget(panel)
        panel.setAccessibleName(title)
        self._no_title = QWidget(self)
        self._no_title.hide()
        self.listed = QAction(title, self, checkable=True)  # its line of the View menu

    def show_title(self, shown: bool) -> None:
        if shown != (self.titleBarWidget() is None):
            self.setTitleBarWidget(None if shown else self._no_title)  # type: ignore[arg-type]

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit()


class Docks(QMainWindow):
    """The leaderboard on top of four areas, each a row of tabs."""

    def __init__(
        self, top: Dock, areas: Sequence[Sequence[Dock]], preferences: Preferences
    ) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(
            QMainWindow.DockOption.AllowNestedDocks
            | QMainWindow.DockOption.AllowTabbedDocks
            | QMainWindow.DockOption.GroupedDragging
        )
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setDocumentMode(True)
        self._top, self._areas, self._preferences = top, areas, preferences
        self.by_key = {dock.objectName(): dock for area in ([top], *areas) for dock in area}
        self._available: set[str] = set()
        self._closed: set[str] = set(preferences.get("closed_panels", []))
        self._sized = False
        self._tidier = QTimer(self, singleShot=True)
        self._tidier.timeout.connect(self._tidy)
        with laid_out_once(self):
            self._arrange()
        if layout := preferences.get("layout"):
            self._sized = self.restoreState(QByteArray.fromBase64(layout.encode()))
        for key, dock in self.by_key.items():
            dock.closed.connect(partial(self._set_open, key, False))
            dock.listed.triggered.connect(partial(self._set_open, key))
            for moved in (dock.topLevelChanged, dock.dockLocationChanged, dock.visibilityChanged):
                moved.connect(self._tidy_soon)
        self._apply()

    def offer(self, keys: Collection[str]) -> None:
        """Show these panels, except any that the user closed."""
        if set(keys) == self._available:
            return
        charts_arrive = self._top.objectName() in set(keys) - self._available
        self._available = set(keys)
        self._apply()
        if charts_arrive:
            self.raise_first_tabs()
        if not self._sized:
            self._sized = charts_arrive
            QTimer.singleShot(0, self, self._share_space)

    def raise_first_tabs(self) -> None:
        for area in self._areas:
            for dock in [dock for dock in area if not dock.isHidden()][:1]:
                dock.raise_()

    def bring_up(self, key: str) -> None:
        self._set_open(key, True)

    def reset(self) -> None:
        self._closed.clear()
        self._arrange()
        self._apply()
        self.raise_first_tabs()
        self._sized = not self._top.isHidden()
        QTimer.singleShot(0, self, self._share_space)

    def remember(self) -> None:
        self._preferences.set("closed_panels", sorted(self._closed))
        if self._sized:
            self._preferences.set("layout", self.saveState().toBase64().toStdString())

    def createPopupMenu(self) -> QMenu:
        return QMenu(self)

    def _arrange(self) -> None:
        for dock in self.by_key.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        first, second, third, fourth = (area[0] for area in self._areas)
        self.addDockWidget(_SIDE, self._top)
        self.splitDockWidget(self._top, first, _DOWN)
        self.splitDockWidget(first, third, _DOWN)
        self.splitDockWidget(first, second, _ACROSS)
        self.splitDockWidget(third, fourth, _ACROSS)
        for area in self._areas:
            for earlier, later in pairwise(area):
                self.tabifyDockWidget(earlier, later)

    def _share_space(self) -> None:
        fronts = [
            next((d for d in area if not d.isHidden() and d.geometry().x() >= 0), area[0])
            for area in self._areas
        ]
        height = self.height()
        top = 0 if self._top.isHidden() else round(height * 0.23)
        half = (height - top) // 2
        self.resizeDocks([self._top, *fronts], [top or 1, *[half] * 4], _DOWN)
        self.resizeDocks(fronts, [self.width() // 2] * 4, _ACROSS)

    def _set_open(self, key: str, wanted: bool) -> None:
        (self._closed.discard if wanted else self._closed.add)(key)
        self._apply()
        if wanted:
            self.by_key[key].raise_()

    def _apply(self) -> None:
        with laid_out_once(self):
            for key, dock in self.by_key.items():
                dock.listed.setVisible(key in self._available)
                dock.listed.setChecked(key not in self._closed)
                dock.setVisible(key in self._available - self._closed)
        self._tidy()

    def _tidy_soon(self) -> None:
        self._tidier.start(0)

    def _tidy(self) -> None:
        """A tab names its panel and drags it, so a tabbed panel needs no title bar as well."""
        with laid_out_once(self):
            for dock in (dock for dock in self.by_key.values() if not dock.isHidden()):
                tabbed = any(not other.isHidden() for other in self.tabifiedDockWidgets(dock))
                dock.show_title(dock.isFloating() or not tabbed)
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if bar.contextMenuPolicy() != Qt.ContextMenuPolicy.CustomContextMenu:
                bar.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
                bar.customContextMenuRequested.connect(partial(self._tab_menu, bar))
            bar.setExpanding(False)
            bar.setElideMode(Qt.TextElideMode.ElideNone)

    def _tab_menu(self, bar: QTabBar, point: QPoint) -> None:
        title = bar.tabText(bar.tabAt(point))
        for dock in self.by_key.values():
            if dock.windowTitle() == title and not dock.isHidden():
                menu = QMenu(self)
                menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
                menu.addAction("Open in its own window", partial(self._float, dock))
                menu.addAction("Close", dock.close)
                menu.popup(bar.mapToGlobal(point))

    def _float(self, dock: Dock) -> None:
        dock.show_title(True)
        dock.setFloating(True)
        dock.resize(self.size() * 0.8)
