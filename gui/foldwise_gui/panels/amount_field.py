"""A field for an amount, which says beside itself what is wrong with it."""

from __future__ import annotations

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from foldwise_core.api.deciding import amount_text, parse_amount
from foldwise_core.api.terms import currency_in
from foldwise_core.errors import UserError
from foldwise_gui.widgets.basic import label
from foldwise_gui.widgets.text import tooltip

_PAUSE_MS = 700  # without typing, after which the amount counts as given


class AmountField(QLineEdit):
    """`amount` is the last good one. The host lays out `message` next to the field."""

    typed = Signal()
    given = Signal()

    def __init__(self, name: str, title: str, blank: str, explanation: str) -> None:
        super().__init__(placeholderText=blank, maxLength=40)
        self.setAccessibleName(title)
        self.name, self._explanation = name, explanation
        self.amount: float | None = None
        self.currency = ""  # that was typed with the amount last given
        self._given: float | None = None  # what a bad amount falls back on
        self.pending = False  # typed, and not yet given
        self.message = label(role="serious")
        self.message.hide()
        self.setToolTip(tooltip(explanation))
        self.setAccessibleDescription(explanation)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._give)
        self.textEdited.connect(self._read)
        self.editingFinished.connect(self._finish)

    def show_amount(self, amount: float | None, anew: bool = False) -> None:
        """Leaves alone whatever is being typed, unless other work has been opened."""
        if anew or not (self.pending or amount == self.amount):
            self.amount, self._given, self.pending = amount, amount, False
            self.setText(amount_text(self.name, amount, self.locale().decimalPoint()))
            self._say("")

    def _parse(self) -> str:
        """Takes the amount, or returns what is wrong with it."""
        try:
            self.amount = parse_amount(self.name, self.text(), self.locale().decimalPoint())
        except UserError as error:
            return str(error)
        return ""

    def _read(self) -> None:
        self.pending = True
        self._pause.start()
        if not self._parse():  # half of "3 in 10" is no fault yet, so a complaint waits
            self._say("")
            self.typed.emit()

    def _give(self) -> None:
        self._pause.stop()
        if self.pending:
            self.pending = False
            self._say(problem := self._parse())
            if problem:
                self.amount = self._given
                self.typed.emit()
            else:
                self._given, self.currency = self.amount, currency_in([self.text().strip()])
                self.given.emit()

    def _finish(self) -> None:
        self._give()
        if not self.message.text():  # shows how it was understood: 0.3 becomes 30%
            self.show_amount(self.amount, anew=True)

    def _say(self, problem: str) -> None:
        self.message.setText(problem)
        self.message.setVisible(bool(problem))
        self.setAccessibleDescription(problem or self._explanation)
