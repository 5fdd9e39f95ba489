"""The head of the first page: how good, whether to trust it, and which model."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from foldwise_core.answer import Heading
from foldwise_gui.panels.answers import AnswerStrip
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.widgets.basic import label, link


class MainAnswers(QWidget):
    """Three cards that follow a run, with the technical verdict one click away."""

    def __init__(self, results: ResultsModel, show_checks: Callable[[], None]) -> None:
        super().__init__()
        self._results = results
        self.strip = AnswerStrip(3, with_questions=True)
        # Room for usual answers from the start, so that the charts do not jump during a run.
        self.strip.setMinimumHeight(round(6.2 * self.fontMetrics().lineSpacing()))
        self.quality, self.trust, self.model = self.strip.cards
        self.verdict = label(role="muted")
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.verdict.setContentsMargins(10, 0, 10, 0)
        self.verdict.hide()
        self.quality.add_button(
            link("Details", self._toggle, "The same result in technical terms.")
        )
        self._look = link("Look", show_checks, "Show what the checks found.")
        self.trust.add_button(self._look)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.strip)
        column.addWidget(self.verdict)
        results.summary_changed.connect(self._refresh)

    def _toggle(self) -> None:
        self.verdict.setVisible(self.verdict.isHidden())

    def _refresh(self) -> None:
        summary = self._results.summary
        self.strip.show_answers(summary.answers if summary else ())
        for card, answer in zip(self.strip.cards, self.strip.answers, strict=False):
            if answer.question == Heading.TRUST and self._look.parent() is not card:
                card.add_button(self._look)
        self.verdict.setText(" ".join(summary.verdict.details) if summary else "")
