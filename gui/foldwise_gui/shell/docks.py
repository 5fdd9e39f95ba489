"""The docks of one page: where they start, which are open, and remembering both."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QByteArray, QPoint, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QTabBar, QTabWidget

from foldwise_gui.shell.dock import Dock
from foldwise_gui.shell.pages import ROWS, PageSpec
from foldwise_gui.shell.tab_dragging import TabDragging
from foldwise_gui.state.preferences import Preferences
from foldwise_gui.widgets.basic import laid_out_once

_SIDE = Qt.DockWidgetArea.LeftDockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_LAYOUT_VERSION = 1  # a layout of version 0 may hold a floating group: see TabDragging


class Docks(QMainWindow):
    """Up to four areas, each a row of tabs."""

    def __init__(self, page: PageSpec, preferences: Preferences) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self._tab_dragging = TabDragging(self)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setDocumentMode(True)
        self._preferences, self._page = preferences, page
        self.by_key: dict[str, Dock] = {}
        self._rare = {*page.more, ROWS}
        self._rows: list[list[list[Dock]]] = []
        self.available: set[str] = set()
        self._closed = set(self._rare)
        self.enlarged: str | None = None
        self._before_enlarging = QByteArray()
        self._shared_for: list[bool] = []  # the areas in use when the space was last shared out
        self._saved_for: object = None  # the areas that were in use when the layout was saved
        self._saved_shares: dict[str, list[float]] = {}  # of the page's width and height
        self._tidier = QTimer(self, singleShot=True)
        self._tidier.timeout.connect(self._tidy)

    def add(self, dock: Dock) -> None:
        self.by_key[dock.objectName()] = dock
        dock.setParent(self)
        dock.topLevelChanged.connect(self._tab_dragging.end)

    def lay_out(self) -> None:
        """Call it once, when every dock has been added."""
        docks = self.by_key
        areas = [[docks[key] for key in area] for area in self._page.areas]
        next(area for area in reversed(areas) if area).extend(
            d for key, d in docks.items() if key in self._rare
        )
        self._rows = [
            row for row in ([a for a in areas[:2] if a], [a for a in areas[2:] if a]) if row
        ]
        with laid_out_once(self):
            self._arrange()
        self._restore()
        for key, dock in docks.items():
            dock.closed.connect(partial(self._set_open, key, False))
            dock.listed.triggered.connect(partial(self._toggle, key))
            dock.enlarge.clicked.connect(partial(self._toggle_enlarged, key))
            for moved in (dock.topLevelChanged, dock.dockLocationChanged, dock.visibilityChanged):
                moved.connect(self._tidy_soon)
        self._apply()

    def offer(self, keys: Collection[str]) -> None:
        """Show these docks, except any that are closed."""
        if set(keys) == self.available:
            return
        self._shrink()
        arriving, self.available = set(keys) - self.available, set(keys)
        self._apply()
        for area in (area for row in self._rows for area in row):
            for dock in [dock for dock in area if not dock.isHidden()][:1]:
                if dock.objectName() in arriving:
                    dock.raise_()
        QTimer.singleShot(0, self, self._share_space)

    def bring_up(self, key: str) -> None:
        self._set_open(key, True)

    def reset(self) -> None:
        self._shrink()
        self._closed, self._shared_for, self._saved_for = set(self._rare), [], None
        self._arrange()
        available, self.available = self.available, set()
        self._apply()
        self.offer(available)

    def remember(self) -> None:
        self._shrink()
        if self._shared_for:
            shares = {
                dock.objectName(): [front.width() / self.width(), front.height() / self.height()]
                for front in self._fronts()
                for dock in (front, *self.tabifiedDockWidgets(front))
            }
            layout = {
                "docks": self._page.keys,
                "closed": sorted(self._closed | {ROWS}),
                "state": self.saveState(_LAYOUT_VERSION).toBase64().toStdString(),
                "in_use": self._areas_in_use(),
                "shares": shares,
            }
            self._preferences.set(f"page_{self._page.key}", layout)

    def createPopupMenu(self) -> QMenu:
        return QMenu(self)

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._share_space)

    def _restore(self) -> None:
        """A layout is used only if it was saved for just these docks."""
        layout = self._preferences.get(f"page_{self._page.key}")
        if isinstance(layout, dict) and layout.get("docks") == list(self._page.keys):
            self._closed = set(layout["closed"])
            self._saved_for, self._saved_shares = layout.get("in_use"), layout.get("shares", {})
            self.restoreState(QByteArray.fromBase64(layout["state"].encode()), _LAYOUT_VERSION)

    def _arrange(self) -> None:
        for dock in self.by_key.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        self.addDockWidget(_SIDE, self._rows[0][0][0])
        for upper, lower in pairwise(self._rows):
            self.splitDockWidget(upper[0][0], lower[0][0], _DOWN)
        for row in self._rows:
            for left, right in pairwise(row):
                self.splitDockWidget(left[0], right[0], _ACROSS)
            for earlier, later in (pair for area in row for pair in pairwise(area)):
                self.tabifyDockWidget(earlier, later)

    def _areas_in_use(self) -> list[bool]:
        return [any(not dock.isHidden() for dock in area) for row in self._rows for area in row]

    def _fronts(self) -> list[Dock]:
        """Qt moves a dock out of sight while another of its tabs is in front."""
        docked = (d for d in self.by_key.values() if not d.isHidden() and not d.isFloating())
        return [dock for dock in docked if dock.geometry().x() >= 0]

    def _share_space(self) -> None:
        """Whenever other areas come into use: as the user left these areas, or else evenly."""
        in_use = self._areas_in_use()
        if self.enlarged or not self.isVisible() or in_use == self._shared_for:
            return
        self._shared_for, fronts = in_use, self._fronts()
        saved = self._saved_shares if in_use == self._saved_for else {}
        shares = [saved.get(dock.objectName(), [0.5, 0.5]) for dock in fronts]
        self.resizeDocks(fronts, [round(self.height() * down) for _, down in shares], _DOWN)
        self.resizeDocks(fronts, [round(self.width() * across) for across, _ in shares], _ACROSS)

    def _toggle(self, key: str, *_: object) -> None:
        self._set_open(key, key in self._closed)

    def _set_open(self, key: str, wanted: bool) -> None:
        self._shrink()
        (self._closed.discard if wanted else self._closed.add)(key)
        self._apply()
        if wanted:
            self.by_key[key].raise_()
        QTimer.singleShot(0, self, self._share_space)

    def _toggle_enlarged(self, key: str, *_: object) -> None:
        if self.enlarged:
            self._shrink()
        elif self.by_key[key].isFloating():
            self.by_key[key].resize(self.size())
        else:
            self._before_enlarging, self.enlarged = self.saveState(), key
            self._apply()

    def _shrink(self) -> None:
        if self.enlarged:
            self.enlarged = None
            self._apply()
            self.restoreState(self._before_enlarging)

    def _apply(self) -> None:
        with laid_out_once(self):
            for key, dock in self.by_key.items():
                dock.listed.setVisible(key in self.available)
                dock.listed.setChecked(key not in self._closed)
                dock.enlarge.setText("Put back" if key == self.enlarged else "Enlarge")
                covered = self.enlarged not in (None, key) and not dock.isFloating()
                dock.setVisible(key in self.available - self._closed and not covered)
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
                bar.installEventFilter(self._tab_dragging)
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
