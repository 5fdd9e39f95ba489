"""The one row of choices above a chart."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSizePolicy, QWidget

from foldwise_core.figure import Control
from foldwise_gui.charts.painting import TextPainter, small_pixels
from foldwise_gui.widgets.text import one_line, tooltip


class ControlBox(QWidget):
    changed = Signal(str, str)

    def __init__(self, key: str) -> None:
        super().__init__()
        self._key = key
        self._choices: list[tuple[str, str]] = []
        self._text_painter = TextPainter(small_pixels())
        self._label = QLabel(textFormat=Qt.TextFormat.PlainText)
        self._label.setProperty("role", "muted")
        self.box = QComboBox()
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.box.setMinimumWidth(56)
        self.box.setMaximumWidth(220)
        self.box.setMaxVisibleItems(20)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for widget in (self._label, self.box):
            widget.setFont(self._text_painter.font)
            row.addWidget(widget)
        self.box.currentIndexChanged.connect(self._chosen)

    def offer(self, control: Control) -> None:
        """Touches only what changed, so that an open list stays open while folds arrive."""
        self._label.setText(control.label)
        self.box.setAccessibleName(control.label)
        self.box.setToolTip(tooltip(f"{control.label}: {control.choices.get(control.chosen, '')}"))
        self.box.blockSignals(True)
        if list(control.choices.items()) != self._choices:
            self._choices = list(control.choices.items())
            self.box.clear()
            for value, wording in self._choices:
                self.box.addItem(one_line(wording), value)
            widest = self._text_painter.widest(control.choices.values())
            self.box.view().setMinimumWidth(round(min(widest + 36, 480)))
        if self.box.currentData() != control.chosen:
            self.box.setCurrentIndex(self.box.findData(control.chosen))
        self.box.blockSignals(False)

    def _chosen(self) -> None:
        self.changed.emit(self._key, self.box.currentData())


class Controls(QWidget):
    changed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.choices: dict[str, ControlBox] = {}
        self._has_guests = False
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(6, 3, 6, 1)
        self._row.setSpacing(10)
        self._row.addStretch()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def offer(self, controls: tuple[Control, ...]) -> None:
        for place, control in enumerate(controls):
            if control.key not in self.choices:
                self.choices[control.key] = ControlBox(control.key)
                self.choices[control.key].changed.connect(self.changed)
                self._row.insertWidget(place, self.choices[control.key])
            self.choices[control.key].offer(control)
        offered = {control.key for control in controls}
        for key, choice in self.choices.items():
            choice.setVisible(key in offered)
        self.setVisible(bool(controls) or self._has_guests)

    def add(self, widget: QWidget) -> None:
        self._has_guests = True
        self._row.addWidget(widget)
        self.show()
