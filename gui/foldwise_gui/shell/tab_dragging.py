"""Let a tab be dragged out of its row, but never let floating docks join."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QMainWindow

_OPTIONS = QMainWindow.DockOption.AllowNestedDocks | QMainWindow.DockOption.AllowTabbedDocks


class TabDragging(QObject):
    """An event filter for tab bars. GroupedDragging is on only from a press until the dock floats.

    Qt needs that option to drag a tab out. It also joins a dock that is dropped on a floating one
    into a window of Qt's own, and rearranging the docks of such a window crashes or hangs.
    """

    def __init__(self, docks: QMainWindow) -> None:
        super().__init__(docks)
        self._docks = docks
        self.end()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._docks.setDockOptions(_OPTIONS | QMainWindow.DockOption.GroupedDragging)
        elif event.type() in (QEvent.Type.MouseButtonRelease, QEvent.Type.ContextMenu):
            self.end()
        return False

    def end(self) -> None:
        self._docks.setDockOptions(_OPTIONS)
