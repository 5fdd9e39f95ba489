"""The accuracy wanted of the rows that are decided automatically, above its chart."""

from __future__ import annotations

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from foldwise_gui.panels.amount_field import AmountField
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import label


class SureRowsPanel(QWidget):
    def __init__(self, session: Session, results_model: ResultsModel, view: FigureView) -> None:
        super().__init__()
        self.field = field = AmountField(
            "auto_accuracy",
            "Accuracy wanted",
            "95%",
            "The model decides only the rows that it is this sure of getting right, taken "
            "together. The rest go to a person.",
        )
        field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 13))
        line = QHBoxLayout()
        line.setContentsMargins(8, 2, 4, 1)
        line.setSpacing(6)
        line.addWidget(label(field.accessibleName(), wrap=False))
        line.addWidget(field)
        line.addWidget(field.message, 1)
        line.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(line)
        layout.addWidget(view, 1)

        def show_default() -> None:
            many = results_model.summary is not None and len(results_model.summary.classes) > 2
            field.setPlaceholderText("95%" if many else "such as 95%")

        field.given.connect(lambda: session.set_scoring(auto_accuracy=field.amount))
        session.opened.connect(
            lambda: field.show_amount(session.recipe.judging.auto_accuracy, True)
        )
        session.changed.connect(lambda: field.show_amount(session.recipe.judging.auto_accuracy))
        results_model.summary_changed.connect(show_default)
