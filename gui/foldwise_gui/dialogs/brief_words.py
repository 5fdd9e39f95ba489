"""The brief's title, the user's note in it, and the currency."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from foldwise_core.api.options import MOST_IN_CURRENCY, MOST_IN_NOTE, MOST_IN_TITLE
from foldwise_core.errors import UserError
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session


class BriefWords(FormDialog):
    def __init__(self, parent: QWidget, session: Session, export: Callable[[], None]) -> None:
        introduction = "These go into the one-page brief, and are saved with the project."
        super().__init__(parent, "Title and note", introduction, "Export")
        self._session, self._export, own = session, export, session.recipe.judging
        self._title = QLineEdit(own.title or "", maxLength=MOST_IN_TITLE)
        self._title.setPlaceholderText("Foldwise's own, if left blank")
        self._note = QPlainTextEdit(own.note or "", tabChangesFocus=True)
        self._note.setFixedHeight(6 * self.fontMetrics().height())
        self._currency = QLineEdit(own.currency or "", maxLength=MOST_IN_CURRENCY)
        self._currency.setPlaceholderText("such as € or CHF; if left blank, as in the file")
        fields = {"Title": self._title, "Note": self._note, "Currency": self._currency}
        for name, field in fields.items():
            field.setAccessibleName(name)
            self.form.add(name, field)
        self._title.setFocus()

    def apply(self) -> None:
        if len(note := self._note.toPlainText().strip()) > MOST_IN_NOTE:
            raise UserError(
                f"The note has {len(note):,} characters, and the page has room for {MOST_IN_NOTE}. "
                "Shorten it, or write the rest in brief.docx."
            )
        self._session.set_scoring(
            title=self._title.text().strip() or None,
            note=note or None,
            currency=self._currency.text().strip() or None,
        )
        self._export()
