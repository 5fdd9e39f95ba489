"""The cards of plain answers at the head of a page."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from foldwise_core.answer import LEVEL_WORDS, Answer
from foldwise_gui.widgets.basic import label, link
from foldwise_gui.widgets.choice_buttons import ChoiceButtons

_ROLES = {"good": "good", "caution": "warning", "bad": "serious", "unknown": "muted"}


class AnswerCard(QFrame):
    """The level as an icon and a word, the headline, the sentence, and any choices."""

    chosen = Signal(object)  # a Fix

    def __init__(self, with_question: bool) -> None:
        super().__init__()
        self.setProperty("card", True)
        self.answer: Answer | None = None
        self._icon, self.level = QLabel(), label(wrap=False)
        self._question = label(role="muted", wrap=False)
        self.headline, self.text = label(role="headline"), label()
        self._top = QHBoxLayout()
        self._top.setSpacing(5)
        for widget in (self._question, self._icon, self.level):
            self._top.addWidget(widget)
        self._question.setVisible(with_question)
        self._top.addStretch()
        self._top.addStrut(self.fontMetrics().height() + 8)  # as tall with a link as without
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 4, 8, 6)
        column.setSpacing(1)
        column.addLayout(self._top)
        for line in (self.headline, self.text):
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            column.addWidget(line)
        self._choices = ChoiceButtons(self.chosen.emit)
        self._choices.hide()
        column.addWidget(self._choices)
        column.addStretch()

    def add_button(self, button: QWidget) -> None:
        """Put a link at the card's top right."""
        self._top.addWidget(button)

    def show_answer(self, answer: Answer) -> None:
        if answer == self.answer:
            return
        if self.answer is None or answer.level != self.answer.level:
            mark = files("foldwise_resources") / "marks" / f"level-{answer.level}.svg"
            self._icon.setPixmap(QIcon(str(mark)).pixmap(14, 14))
            self.level.setText(LEVEL_WORDS[answer.level])
            self.level.setProperty("role", _ROLES[answer.level])
            self.level.style().polish(self.level)
        self.answer = answer
        self._question.setText(answer.question)
        self.headline.setText(f"{answer.headline}?" if answer.choices else answer.headline)
        self._choices.offer(answer.choices)
        self._choices.setVisible(bool(answer.choices))
        self.text.setText(" ".join((answer.text, *answer.assumptions)).strip())
        self.setAccessibleName(f"{answer.question} {LEVEL_WORDS[answer.level]}: {answer.full_text}")


class AnswerStrip(QWidget):
    """So many cards side by side. Any further answers are one click away."""

    chosen = Signal(object)  # a Fix

    def __init__(self, across: int, with_questions: bool = False) -> None:
        super().__init__()
        self._across, self._with_questions = across, with_questions
        self.answers: Sequence[Answer] = ()
        self._all = False
        self.cards: list[AnswerCard] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(5)
        # Room for a second line of text, so that fields below stay put as the answers change.
        self._grid.setRowMinimumHeight(0, 6 * self.fontMetrics().height() - 2)
        for _ in range(across):
            self._add_card()
        self._more = link("", self._toggle)
        self.cards[-1].add_button(self._more)
        self.hide()

    def show_answers(self, answers: Sequence[Answer]) -> None:
        self.answers, across = answers, self._across
        shown = answers if self._all else answers[:across]
        while len(self.cards) < len(shown):
            self._add_card()
        for index, card in enumerate(self.cards):
            if index < len(shown):
                card.show_answer(shown[index])
            card.setVisible(index < len(shown))
        for column in range(across):
            asks = column < len(shown) and bool(shown[column].choices)  # its buttons need room
            self._grid.setColumnStretch(column, int(column < len(shown)) + asks)
        self._more.setText("Fewer" if self._all else f"{len(answers) - across} more")
        self._more.setVisible(len(answers) > across)
        self.setVisible(bool(answers))

    def _add_card(self) -> None:
        card = AnswerCard(self._with_questions)
        self._grid.addWidget(card, *divmod(len(self.cards), self._across))
        card.chosen.connect(self.chosen)
        self.cards.append(card)

    def _toggle(self) -> None:
        self._all = not self._all
        self.show_answers(self.answers)
