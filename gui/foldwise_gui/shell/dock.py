"""One movable panel."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QDockWidget, QVBoxLayout, QWidget

from foldwise_gui.panels.figure_view import FigureView, foot_button


class Dock(QDockWidget):
    closed = Signal()

    def __init__(self, key: str, title: str, panel: QWidget) -> None:
        super().__init__(title)
        self.setObjectName(key)
        self.panel = panel
        panel.setAccessibleName(title)
        self.enlarge = foot_button("Enlarge", "Give this panel the whole page, or put it back")
        self.setWidget(self._with_enlarge(panel))
        self._no_title = QWidget(self)
        self._no_title.hide()
        self.listed = QAction(title, self, checkable=True)  # its line of the View menu

    def show_title(self, shown: bool) -> None:
        if shown != (self.titleBarWidget() is None):
            self.setTitleBarWidget(None if shown else self._no_title)  # type: ignore[arg-type]

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.closed.emit()

    def _with_enlarge(self, panel: QWidget) -> QWidget:
        views = [panel] if isinstance(panel, FigureView) else panel.findChildren(FigureView)
        if views:
            views[-1].add_button(self.enlarge)
            return panel
        holder = QWidget()
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 0, 3, 0)
        column.setSpacing(0)
        column.addWidget(panel, 1)
        column.addWidget(self.enlarge, alignment=Qt.AlignmentFlag.AlignRight)
        return holder
