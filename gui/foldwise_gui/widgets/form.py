"""Labelled fields that show a value, report changes, and appear only where they apply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QHBoxLayout, QLabel, QWidget

from foldwise_gui.widgets.basic import ComboBox, escape_mnemonic, label
from foldwise_gui.widgets.text import tooltip

When = Callable[[], object] | None


class NumberBox(QDoubleSpinBox):
    def __init__(self, name: str, low: float, high: float, decimals: int = 0) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setDecimals(decimals)
        self.setRange(low, high)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if decimals:
            self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)

    @property
    def number(self) -> Any:
        return self.value() if self.decimals() else round(self.value())

    def show_number(self, value: float) -> None:
        if value != self.value():  # leave alone whatever is being typed
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        text = super().textFromValue(value)
        return text.rstrip("0").rstrip(self.locale().decimalPoint()) if self.decimals() else text

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._fields: list[tuple[QWidget, Callable[[], object], When]] = []
        self._lay_out()

    def _lay_out(self) -> None:
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setVerticalSpacing(4)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def _place(self, name: QLabel | None, widget: QWidget) -> None:
        if name is None:
            self._rows.addRow(widget)
        else:
            self._rows.addRow(name, widget)

    def _reveal(self, widget: QWidget, shown: bool) -> None:
        self._rows.setRowVisible(widget, shown)

    @property
    def has_fields(self) -> bool:
        """Whether any applied at the last refresh."""
        return any(not widget.isHidden() for widget, _, _ in self._fields)

    def refresh(self) -> None:
        for widget, show, when in self._fields:
            applies = when is None or bool(when())
            self._reveal(widget, applies)
            if applies:
                show()

    def add(
        self,
        title: str,
        widget: QWidget,
        explanation: str = "",
        show: Callable[[], object] = lambda: None,
        when: When = None,
    ) -> None:
        name = None
        if title:
            name = label(escape_mnemonic(title), wrap=False)  # a title may hold a column's name
            name.setBuddy(widget)
            name.setToolTip(tooltip(explanation))
        self._place(name, widget)
        if explanation:
            widget.setToolTip(tooltip(explanation))
            widget.setAccessibleDescription(explanation)
        self._fields.append((widget, show, when))

    def choice(
        self,
        title: str,
        explanation: str,
        choices: Callable[[], Mapping[Any, str]],
        get: Callable[[], Any],
        put: Callable[[Any], object],
        when: When = None,
        shown_as: str | None = None,
    ) -> ComboBox:
        """`shown_as` takes the place of the title on screen, but not for screen readers."""

        def chosen(value: Any) -> None:
            put(value)
            self.refresh()  # the choice may have been cancelled, or may change other fields

        box = ComboBox(title, chosen)
        words = title if shown_as is None else shown_as
        self.add(words, box, explanation, lambda: box.offer(choices(), get()), when)
        return box

    def number(
        self,
        box: NumberBox,
        explanation: str,
        get: Callable[[], float],
        put: Callable[[Any], object],
        when: When = None,
    ) -> NumberBox:
        box.valueChanged.connect(lambda: put(box.number))
        self.add(box.accessibleName(), box, explanation, lambda: box.show_number(get()), when)
        return box

    def tick(
        self,
        title: str,
        explanation: str,
        get: Callable[[], bool],
        put: Callable[[bool], object],
        when: When = None,
    ) -> QCheckBox:
        box = QCheckBox(escape_mnemonic(title))
        box.clicked.connect(lambda: put(box.isChecked()))
        self.add("", box, explanation, lambda: box.setChecked(get()), when)
        return box


class FormLine(Form):
    """The fields side by side, so that they read as a sentence."""

    def _lay_out(self) -> None:
        self._line = QHBoxLayout(self)
        self._line.setContentsMargins(0, 0, 0, 0)
        self._names: dict[QWidget, QLabel] = {}

    def _place(self, name: QLabel | None, widget: QWidget) -> None:
        if name is not None:
            self._names[widget] = name
            self._line.addWidget(name)
        if isinstance(widget, ComboBox):
            widget.fit_choices()
        self._line.addWidget(widget)

    def _reveal(self, widget: QWidget, shown: bool) -> None:
        for part in (widget, self._names.get(widget, widget)):
            part.setVisible(shown)
