"""What every dialog with a form shares."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from foldwise_core.errors import UserError
from foldwise_gui.widgets.basic import finish_typing, fit_screen, label, tab_stops
from foldwise_gui.widgets.form import Form


class FormDialog(QDialog):
    """An introduction, a form, room for more, and two buttons. A refusal keeps it open."""

    def __init__(self, parent: QWidget, title: str, introduction: str, confirm: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.form, self.body, self.problem = Form(), QVBoxLayout(), label(role="serious")
        self.problem.hide()
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = self.buttons.addButton(confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm.setProperty("primary", True)
        # Cancel gets the focus while the other button is disabled, and must not take Enter too.
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        self.buttons.accepted.connect(self._confirmed)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addWidget(label(introduction))
        layout.addWidget(self.form)
        layout.addLayout(self.body, 1)
        layout.addWidget(self.problem)
        layout.addWidget(self.buttons)
        self.confirm.setDefault(True)  # only once it is in the dialog, or Enter cancels

    def open(self) -> None:
        self.form.refresh()
        fit_screen(self)
        self._focus_first_field()
        super().open()

    def _focus_first_field(self) -> None:
        """The buttons were made first, so Tab would otherwise start from them."""
        shown = [w for w in tab_stops(self) if w.isVisibleTo(self) and w.isEnabled()]
        if self.focusWidget() is None:
            next((w for w in shown if not self.buttons.isAncestorOf(w)), self.confirm).setFocus()

    def apply(self) -> None:
        raise NotImplementedError

    def complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _confirmed(self) -> None:
        finish_typing()
        try:
            self.apply()
        except UserError as error:
            self.complain(str(error))
        else:
            self.accept()
