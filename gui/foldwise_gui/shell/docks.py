"""The docks of one page: where they start, which are open, and remembering both."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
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
SHORT_SCREEN = 640  # pixels high, under which there is room for one row of docks
_LEAST_SHARE = 0.15  # of the page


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
        self._areas = page.areas
        if len(page.areas) == 4 and self.screen().availableSize().height() < SHORT_SCREEN:
            self._areas = tuple(page.areas[side] + page.areas[side + 2] for side in (0, 1))
        self._rows: list[list[list[Dock]]] = []
        self.available: set[str] = set()
        self._chosen: dict[str, bool] = {}  # the docks that the user opened or closed
        self._leading: Sequence[str] = ()
        self._open: set[str] = set()
        self.enlarged: str | None = None
        self._before_enlarging = QByteArray()
        # For each set of areas in use, each dock's share of the page's width and height.
        self._shares: dict[str, dict[str, list[float]]] = {}
        self._sharing_due = True
        self._tidier = QTimer(self, singleShot=True)
        self._tidier.timeout.connect(self._tidy)

    def add(self, dock: Dock) -> None:
        self.by_key[dock.objectName()] = dock
        dock.setParent(self)
        dock.topLevelChanged.connect(self._tab_dragging.end)

    def lay_out(self) -> None:
        """Call it once, when every dock has been added."""
        docks = self.by_key
        areas = [[docks[key] for key in area] for area in self._areas]
        areas[-1] += [docks[key] for key in (*self._page.more, ROWS) if key in docks]
        self._rows = [[area for area in row if area] for row in (areas[:2], areas[2:]) if row]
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
        """These docks apply. The usual ones open, except as the user has chosen."""
        if set(keys) != self.available:
            with self._changing():
                self.available = set(keys)

    def lead_with(self, keys: Sequence[str]) -> None:
        """In each area, the first of these is the usual dock."""
        if keys != self._leading:
            with self._changing():
                self._leading = keys

    def bring_up(self, key: str) -> None:
        if key in self._open and not self.enlarged:
            self.by_key[key].raise_()
        else:
            self._set_open(key, True)

    def reset(self) -> None:
        with self._changing():
            self._chosen, self._shares, self._open = {}, {}, set()
            self._arrange()

    def remember(self) -> None:
        self._shrink()
        self._note_shares()
        if self._shares:
            layout = {
                "areas": self._areas,
                "chosen": self._chosen | {ROWS: False},
                "state": self.saveState(_LAYOUT_VERSION).toBase64().toStdString(),
                "shares": self._shares,
            }
            self._preferences.set(f"page_{self._page.key}", layout)

    def createPopupMenu(self) -> QMenu:
        return QMenu(self)

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._share_space)

    def _restore(self) -> None:
        """A layout is used only if it was saved for just these docks."""
        layout = self._preferences.get(f"page_{self._page.key}")
        if isinstance(layout, dict) and layout.get("areas") == list(map(list, self._areas)):
            self._chosen, self._shares = layout["chosen"], layout["shares"]
            self.restoreState(QByteArray.fromBase64(layout["state"].encode()), _LAYOUT_VERSION)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Around a change of which docks are open, for which Qt would give some no room."""
        self._shrink()
        self._note_shares()
        yield
        before, usual = self._open, self._usual()
        self._open = {key for key in self.available if self._chosen.get(key, key in usual)}
        self._apply()
        for area in self._areas:
            for key in [key for key in area if key in self._open][:1]:
                if key not in before:
                    self.by_key[key].raise_()
        self._sharing_due = True
        QTimer.singleShot(0, self, self._share_space)

    def _usual(self) -> set[str]:
        areas = ([key for key in area if key in self.available] for area in self._areas)
        if self._page.is_first:
            return {key for area in areas for key in area}
        return {next((k for k in self._leading if k in area), area[0]) for area in areas if area}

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

    def _areas_in_use(self) -> str:
        areas = (area for row in self._rows for area in row)
        return "".join("1" if any(not dock.isHidden() for dock in area) else "0" for area in areas)

    def _fronts(self) -> list[Dock]:
        """Qt moves a dock out of sight while another of its tabs is in front."""
        docked = (d for d in self.by_key.values() if not d.isHidden() and not d.isFloating())
        return [dock for dock in docked if dock.geometry().x() >= 0]

    def _note_shares(self) -> None:
        if not self._sharing_due and (fronts := self._fronts()):
            self._shares[self._areas_in_use()] = {
                dock.objectName(): [front.width() / self.width(), front.height() / self.height()]
                for front in fronts
                for dock in (front, *self.tabifiedDockWidgets(front))
            }

    def _share_space(self) -> None:
        """As the user last left these areas, or else evenly."""
        if self.enlarged or not (self._sharing_due and self.isVisible()):
            return
        self._sharing_due, fronts = False, self._fronts()
        saved = self._shares.get(self._areas_in_use(), {})
        shares = [saved.get(dock.objectName(), [0.5, 0.5]) for dock in fronts]
        for side, room, way in ((1, self.height(), _DOWN), (0, self.width(), _ACROSS)):
            sizes = [round(room * max(share[side], _LEAST_SHARE)) for share in shares]
            self.resizeDocks(fronts, sizes, way)

    def _toggle(self, key: str, *_: object) -> None:
        self._set_open(key, key not in self._open)

    def _set_open(self, key: str, wanted: bool) -> None:
        with self._changing():
            self._chosen[key] = wanted
        if wanted:
            self.by_key[key].raise_()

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
                dock.listed.setChecked(key in self._open)
                dock.enlarge.setText("Put back" if key == self.enlarged else "Enlarge")
                dock.enlarge.setVisible(len(self._open) > 1)
                covered = self.enlarged not in (None, key) and not dock.isFloating()
                dock.setVisible(key in self._open and not covered)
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
