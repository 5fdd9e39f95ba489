"""The question that money waits for, where two classes are of exactly one size."""

from __future__ import annotations

from PySide6.QtWidgets import QHBoxLayout, QWidget

from foldwise_core.api import questions
from foldwise_core.wording import quote
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import NumberBox


class RealShareQuestion(QWidget):
    """It shows only until it is answered. The answer can be changed under Only you know."""

    def __init__(self, session: Session, results_model: ResultsModel) -> None:
        super().__init__()
        self._question = label(wrap=False)
        self._share = NumberBox("Real share", 0, 99.999, 3)
        self._share.setSuffix("%")
        self._share.setSpecialValueText("Not given")
        self._share.valueChanged.connect(
            lambda percent: session.use_recipe(questions.with_real_share(session.recipe, percent))
        )
        half = button(
            "It really is half",
            lambda: session.use_recipe(questions.with_balancing(session.recipe, "no")),
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 0, 4, 3)
        for widget in (self._question, self._share, half):
            layout.addWidget(widget)
        layout.addStretch()
        self.hide()
        results_model.summary_changed.connect(
            lambda: results_model.ask(questions.awaited_share, self._ask)
        )

    def _ask(self, name: str | None) -> None:
        if name is not None and self.isHidden():
            self._share.show_number(0)
        self._question.setText(f"Real share of {quote(name, 20)}")
        self.setVisible(name is not None)
