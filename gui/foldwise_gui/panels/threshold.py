"""Where to draw the line between flagged and not."""

from __future__ import annotations

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QSlider, QVBoxLayout, QWidget

from foldwise_core.api.deciding import Amounts
from foldwise_core.figure import Figure
from foldwise_core.recipe import Rule
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, set_accessible_name
from foldwise_gui.widgets.form import NumberBox
from foldwise_gui.widgets.text import tooltip

_RULES: dict[Rule, str] = {
    "default": "The usual threshold",
    "fixed": "My own threshold",
    "cost": "The fewest mistakes",
    "youden": "Best balance (Youden)",
    "recall": "Recall (sensitivity) of at least",
    "specificity": "Specificity of at least",
    "fbeta": "The best F-beta",
    "top": "The top rows",
    "profit": "The most profit",
    "top_threshold": "Top rows, as once saved",
}
_SHARES: tuple[Rule, ...] = ("recall", "specificity")
_STEPS = 200


class ThresholdPanel(QWidget):
    def __init__(self, session: Session, results_model: ResultsModel, view: FigureView) -> None:
        super().__init__()
        self._session, self._results_model = session, results_model
        self._span, self._threshold = (0.0, 1.0), 0.5
        self.rule = ComboBox("How to set the threshold", self._choose_rule)
        self.rule.setToolTip(tooltip("A row is flagged when its score reaches the threshold."))
        self.levels: dict[Rule, NumberBox] = {
            "fixed": NumberBox("Threshold", -1e12, 1e12, 6),
            "recall": NumberBox("Share of the class to find", 1, 100, 1),
            "specificity": NumberBox("Share of the others to clear", 1, 100, 1),
            "fbeta": NumberBox("Beta: how many times recall counts over precision", 0.05, 20, 2),
            "top": NumberBox("Number of rows to flag", 1, 1e7),
        }
        for rule in _SHARES:
            self.levels[rule].setSuffix("%")
        self.levels["fbeta"].setPrefix("beta ")
        for box in self.levels.values():
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 11))
            box.setToolTip(tooltip(box.accessibleName()))
        for rule, box in self.levels.items():
            box.valueChanged.connect(lambda _, rule=rule: self._choose_rule(rule))
        self.slider = set_accessible_name(QSlider(Qt.Orientation.Horizontal), "Threshold")
        self.slider.setMaximum(_STEPS)
        self.slider.setTracking(False)
        self.slider.sliderMoved.connect(lambda step: results_model.drag(self._level(step)))
        self.slider.valueChanged.connect(
            lambda step: session.set_scoring(rule="fixed", level=self._level(step))
        )
        self.slider.setToolTip(tooltip("Drag to move the threshold."))
        self.rule.setMinimumContentsLength(21)
        choices = QHBoxLayout()
        for widget in (self.rule, *self.levels.values()):
            choices.addWidget(widget)
        choices.addWidget(self.slider, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        choices.setContentsMargins(4, 2, 4, 1)
        choices.setSpacing(6)
        layout.addLayout(choices)
        layout.addWidget(view, 1)
        session.changed.connect(self._refresh)
        results_model.drawn.connect(self._follow)

    def _refresh(self) -> None:
        scoring = self._session.recipe.judging
        absent = (
            {"top_threshold"} if Amounts.of(scoring).chooses_rows else {"top_threshold", "profit"}
        )
        offered = {rule: _RULES[rule] for rule in _RULES if rule not in absent - {scoring.rule}}
        if scoring.has_costs:
            offered["cost"] = "Lowest cost, as once saved"
        self.rule.offer(offered, scoring.rule)
        level = scoring.level * (100 if scoring.rule in _SHARES else 1)
        shown = scoring.beta if scoring.rule == "fbeta" else level
        for rule, box in self.levels.items():
            box.setVisible(rule == scoring.rule)
            if rule == scoring.rule:
                box.show_number(shown)

    def _choose_rule(self, rule: Rule) -> None:
        judge = self._session.set_scoring
        if rule != self._session.recipe.judging.rule:
            first = {"fixed": self._threshold, "recall": 0.9, "specificity": 0.9, "top": 200}
            if self._session.recipe.judging.rule == "top_threshold":
                first["top"] = self._session.recipe.judging.level
            judge(rule=rule, level=float(first.get(rule, 0.5)))
        elif rule == "fbeta":
            judge(beta=self.levels[rule].value())
        elif rule in self.levels:
            judge(level=self.levels[rule].value() / (100 if rule in _SHARES else 1))

    def _level(self, step: int) -> float:
        low, high = self._span
        return low + (high - low) * step / _STEPS

    def _follow(self, key: str, figure: Figure) -> None:
        if key != "threshold":
            return
        self.slider.setVisible(not figure.empty)
        if figure.empty or self.slider.isSliderDown():
            return
        scores = figure.table[figure.x.column]
        low, high = self._span = figure.x.limits or (float(scores.min()), float(scores.max()))
        self._threshold = (low + high) / 2 if figure.threshold is None else figure.threshold
        with QSignalBlocker(self.slider):
            share = (self._threshold - low) / ((high - low) or 1)
            self.slider.setValue(round(_STEPS * min(max(share, 0), 1)))
