"""Small widgets that show users' text as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QWidget,
)

from foldwise_core.wording import shorten_names
from foldwise_gui.widgets.text import tooltip

W = TypeVar("W", bound=QWidget)

_CHOICE_LETTERS = 64


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)  # or one long word would widen the dock
    return made


def set_accessible_name(widget: W, name: str) -> W:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def escape_mnemonic(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def button(text: str, act: Callable[[], object], explanation: str = "") -> QPushButton:
    made = QPushButton(escape_mnemonic(text))
    made.setAutoDefault(False)
    made.setToolTip(tooltip(explanation))
    made.clicked.connect(finish_typing)
    made.clicked.connect(lambda: act())
    return made


def link(text: str, act: Callable[[], object], explanation: str = "") -> QPushButton:
    """A button that looks like a link, and is no taller than a line of text."""
    made = button(text, act, explanation)
    made.setFlat(True)
    made.setProperty("link", True)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    return made


def command_button(text: str, command: QAction) -> QPushButton:
    """A button that can be used, and explains itself, exactly as a menu's command does."""
    made = button(text, command.trigger)

    def follow() -> None:
        made.setEnabled(command.isEnabled())
        made.setToolTip(command.toolTip())

    command.changed.connect(follow)
    follow()
    return made


def allow(widget: QWidget, why_not: str, explanation: str = "") -> None:
    """A disabled control says why."""
    widget.setEnabled(not why_not)
    widget.setToolTip(tooltip(why_not or explanation))


def small_button(sign: str, name: str, act: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setText(sign)
    made.setAutoRaise(True)
    made.setStyleSheet("padding: 0 3px")
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    made.clicked.connect(lambda: act())
    return made


def row(*widgets: QWidget) -> QWidget:
    """Side by side; the first takes the spare room."""
    made = QWidget()
    layout = QHBoxLayout(made)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for place, widget in enumerate(widgets):
        layout.addWidget(widget, 0 if place else 1)
    return made


@contextmanager
def laid_out_once(widget: QWidget) -> Iterator[None]:
    """Qt would otherwise lay the widget out anew for each child that appears."""
    layout = widget.layout()
    assert layout is not None
    was_enabled = layout.isEnabled()
    layout.setEnabled(False)
    try:
        yield
    finally:
        layout.setEnabled(was_enabled)
        layout.activate()


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)


def finish_typing() -> None:
    """A shortcut or a toolbar button leaves the focus where it is, with the number untaken."""
    if isinstance(field := QApplication.focusWidget(), QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()


def tab_stops(holder: QWidget) -> list[QWidget]:
    """The widgets inside it that Tab can reach, in the order in which they were made."""
    inside = (each for each in holder.findChildren(QWidget) if each.window() is holder.window())
    return [w for w in inside if w.focusPolicy() & Qt.FocusPolicy.TabFocus and not w.focusProxy()]


def follow_in_tab_order(*holders: QWidget) -> None:
    """Widgets that are made late would otherwise come last, wherever they stand."""
    for earlier, later in pairwise(stop for holder in holders for stop in tab_stops(holder)):
        QWidget.setTabOrder(earlier, later)


def fit_screen(window: QWidget) -> None:
    """Shrink a dialog that would not fit the screen with its title bar."""
    window.resize(window.size().boundedTo(window.screen().availableSize() - QSize(20, 50)))


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


class ComboBox(QComboBox):
    """A drop-down list of values, each with its wording. Only the user's choices are reported."""

    def __init__(self, name: str, chosen: Callable[[Any], object] | None = None) -> None:
        super().__init__()
        self._choices: dict[Any, str] = {}
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(20)
        if chosen is not None:
            self.activated.connect(lambda: chosen(self.value))

    @property
    def value(self) -> Any:
        return list(self._choices)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def fit_choices(self) -> None:
        """Be as wide as the longest choice, within limits, and narrower where room is short."""
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        letter = self.fontMetrics().averageCharWidth()
        self.setMinimumWidth(12 * letter)
        self.setMaximumWidth(32 * letter)

    def offer(self, choices: Mapping[Any, str], value: Any = None) -> None:
        if list(choices.items()) != list(self._choices.items()):
            self._choices = dict(choices)
            self.clear()
            short = shorten_names(choices.values(), _CHOICE_LETTERS)
            for place, text in enumerate(choices.values()):
                self.addItem(short[text])
                if short[text] != text:
                    self.setItemData(place, tooltip(text), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(list(choices).index(value) if value in choices else -1)

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """A choice too long for the box keeps both ends, where Qt would clip one."""
        super().initStyleOption(option)
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, field.width()
        )

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a list must not change the set-up
