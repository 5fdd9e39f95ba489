"""The set-up's dock, which folds to a strip at the window's edge."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QPaintEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QPushButton,
    QStyle,
    QStyleOptionButton,
    QStylePainter,
    QToolBar,
    QWidget,
)

from foldwise_gui.widgets.basic import laid_out_once


class _UprightButton(QPushButton):
    def sizeHint(self) -> QSize:
        return super().sizeHint().transposed()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        option, painter = QStyleOptionButton(), QStylePainter(self)
        self.initStyleOption(option)
        option.rect = option.rect.transposed()
        painter.translate(0, self.height())
        painter.rotate(-90)
        painter.drawControl(QStyle.ControlElement.CE_PushButton, option)
        painter.end()


class SetupDock(QDockWidget):
    """Closing it folds it."""

    def __init__(self, window: QMainWindow, panel: QWidget) -> None:
        super().__init__("Set-up", window)
        self.setObjectName("setup")
        self.setWidget(panel)
        self._window, self._offered = window, False
        self.listed = QAction("&Set-up", self, checkable=True, checked=True)
        self.listed.setShortcut("Ctrl+B")
        self.listed.toggled.connect(self._apply)
        unfold = _UprightButton("Set-up")
        unfold.setToolTip("Change the data, the target, the models or the test")
        unfold.clicked.connect(lambda: self.set_folded(False))
        self.strip = QToolBar("Set-up", window, movable=False)
        self.strip.setStyleSheet("QToolBar { padding: 2px }")
        self.strip.addWidget(unfold)
        window.addToolBar(Qt.ToolBarArea.LeftToolBarArea, self.strip)
        self.put_back()

    def offer(self, offered: bool) -> None:
        self._offered = offered
        self._apply()

    def set_folded(self, folded: bool) -> None:
        self.listed.setChecked(not folded)

    def put_back(self) -> None:
        self.setFloating(False)
        self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self)
        self._apply()

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.set_folded(True)

    def _apply(self) -> None:
        with laid_out_once(self._window):
            self.setVisible(self._offered and self.listed.isChecked())
            self.strip.setVisible(self._offered and not self.listed.isChecked())
        self.listed.setEnabled(self._offered)
