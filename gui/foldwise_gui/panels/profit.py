"""The money form. The profit chart and the page's answers follow each key typed."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from foldwise_core.answer import Heading
from foldwise_core.api.deciding import Amounts, with_amounts
from foldwise_core.wording import Noun
from foldwise_gui.panels.amount_field import AmountField
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.panels.real_share import RealShareQuestion
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import label

_FIELDS = (
    (
        "action_cost",
        "Cost of acting on a row",
        "such as €20",
        "What one call, visit or check costs, whether or not it works.",
    ),
    (
        "success_value",
        "Value of a success",
        "such as 300",
        "What you gain when acting on a true case works, before the cost of acting.",
    ),
    (
        "success_rate",
        "How often it works",
        "100%",
        "Of the true cases that you act on, the share where it succeeds: 30%, or 3 in 10.",
    ),
    ("budget", "Most rows to act on", "no limit", "Your budget, as a number of rows."),
)


class ProfitPanel(QWidget):
    def __init__(self, session: Session, results_model: ResultsModel, view: FigureView) -> None:
        super().__init__()
        self._session, self._results_model, self._view = session, results_model, view
        self.fields = {about[0]: AmountField(*about) for about in _FIELDS}
        self._labels = {name: label(title) for name, title, *_ in _FIELDS}
        form = QGridLayout()
        form.setContentsMargins(8, 0, 4, 3)
        form.setVerticalSpacing(1)
        form.setHorizontalSpacing(8)
        for column, field in enumerate(self.fields.values()):
            form.addWidget(self._labels[field.name], 0, column, Qt.AlignmentFlag.AlignBottom)
            form.addWidget(field, 1, column)
            form.addWidget(field.message, 2, column, Qt.AlignmentFlag.AlignTop)
            form.setColumnStretch(column, 1)
            field.typed.connect(self._preview)
            field.given.connect(partial(self._give, field))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(form)
        layout.addWidget(RealShareQuestion(session, results_model))
        layout.addWidget(view, 1)
        session.opened.connect(lambda: self._refresh(anew=True))
        session.changed.connect(self._refresh)
        results_model.drawn.connect(self._keep_up)
        results_model.answered.connect(self._keep_up)
        results_model.summary_changed.connect(
            lambda: results_model.ask(lambda run: (run.noun, run.currency), self._relabel)
        )

    def _relabel(self, terms: tuple[Noun, str]) -> None:
        noun, currency = terms
        unit = f" ({currency})" if currency else ""
        self._labels["action_cost"].setText(f"Cost per {noun}{unit}")
        self._labels["success_value"].setText(f"Value of a success{unit}")
        self._labels["budget"].setText(f"Most {noun.many} to act on")

    def _amounts(self) -> Amounts:
        typed = {name: field.amount for name, field in self.fields.items()}
        return Amounts(**{name: amount for name, amount in typed.items() if amount is not None})  # type: ignore[arg-type]

    def _refresh(self, anew: bool = False) -> None:
        amounts = Amounts.of(self._session.recipe.judging)
        if anew or amounts != self._amounts():
            for name, field in self.fields.items():
                amount = getattr(amounts, name)
                field.show_amount(None if amount == getattr(Amounts, name) else amount, anew)

    def _give(self, field: AmountField) -> None:
        recipe = with_amounts(self._session.recipe, self._amounts())
        currency = field.currency or recipe.judging.currency
        self._session.use_recipe(recipe.with_scoring(currency=currency))

    def _preview(self) -> None:
        self._results_model.try_amounts(self._amounts(), self._view.show_figure)

    def _keep_up(self, key: str, _: object) -> None:
        """What follows from the amounts as last given must not undo what has been typed since."""
        typing = any(field.pending for field in self.fields.values())
        if typing and key in ("profit", Heading.ACTION):
            self._preview()
