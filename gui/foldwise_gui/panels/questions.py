"""The three questions that only the user can answer."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from foldwise_core.api import questions
from foldwise_core.tasks import Task
from foldwise_core.wording import quote
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import clear, label, scrolling
from foldwise_gui.widgets.form import Form, NumberBox

_OPEN = "I cannot say"


class QuestionsPanel(QWidget):
    def __init__(self, session: Session, results_model: ResultsModel) -> None:
        super().__init__()
        self._session, self._results_model = session, results_model
        self._asked: object = None
        self._forms: list[Form] = []
        content = QWidget()
        self._column = QVBoxLayout(content)
        self._column.setContentsMargins(10, 6, 10, 6)
        self._column.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(scrolling(content))
        session.changed.connect(self._refresh)
        results_model.summary_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():  # building the forms would hold up the first chart
            return
        session, summary = self._session, self._results_model.summary
        columns = session.preflight.plan.top_inputs if session.preflight else ()
        positive = summary.scoring.positive if summary else None
        asked = (columns, session.recipe.task, positive)
        if asked != self._asked:
            self._asked = asked
            self._ask(columns, positive)
        for form in self._forms:
            form.refresh()

    def _ask(self, columns: tuple[str, ...], positive: str | None) -> None:
        clear(self._column)
        self._forms.clear()
        if columns:
            self._ask_known(columns)
        if self._session.recipe.task == Task.CLASSIFICATION:
            self._ask_balancing(positive)
        self._question(questions.PICKED).choice(
            "Inputs picked",
            "Such as keeping the 20 of 5,000 columns that best match the outcome.",
            lambda: {None: _OPEN, False: "No", True: "Yes, by how they match the outcome"},
            lambda: self._session.recipe.judging.inputs_picked,
            lambda picked: self._session.set_scoring(inputs_picked=picked),
            shown_as="",
        )
        note = "No table can show these things. Answers are optional, and go in the report."
        self._column.addWidget(label(note, "muted"))
        self._column.addStretch()

    def _question(self, text: str) -> Form:
        self._forms.append(Form())
        self._column.addWidget(label(text, "heading"))
        self._column.addWidget(self._forms[-1])
        self._column.addSpacing(4)
        return self._forms[-1]

    def _ask_known(self, columns: tuple[str, ...]) -> None:
        session, form = self._session, self._question(questions.KNOWN)

        def answer(column: str, known: bool | None) -> None:
            session.use_recipe(questions.with_known_input(session.recipe, column, known))

        for column in columns:
            form.choice(
                quote(column, 28),
                "One of the columns most closely tied to the outcome.",
                lambda: {None: _OPEN, True: "Yes, it is known in time", False: "No, only later"},
                lambda column=column: questions.is_known_input(session.recipe, column),  # type: ignore[misc]
                partial(answer, column),
            )

    def _ask_balancing(self, positive: str | None) -> None:
        session, form = self._session, self._question(questions.BALANCED)
        choices = {
            None: _OPEN,
            "no": "No, the mix is the real one",
            "sampled": "Yes, rows were sampled by class",
            "added": "Yes, rows were copied or made up",
        }
        form.choice(
            "Classes balanced",
            "Such as one control for each case, or extra rows of the rare class (SMOTE).",
            lambda: choices,
            lambda: session.recipe.judging.balancing,
            lambda how: session.use_recipe(questions.with_balancing(session.recipe, how)),
            shown_as="",
        )
        name = "the class looked for" if positive is None else quote(positive, 20)
        box = form.number(
            NumberBox(f"Real share of {name}", 0, 99.999, 3),
            "How common it is where the model will be used.",
            lambda: round(100 * (session.recipe.judging.prevalence or 0), 3),
            lambda percent: session.use_recipe(questions.with_real_share(session.recipe, percent)),
            lambda: session.recipe.judging.balancing != "no" or session.recipe.judging.prevalence,
        )
        box.setSuffix("%")
        box.setSpecialValueText("Not given")
