"""The chart of rechecks, under the buttons for what comes next."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from foldwise_core.api.recheck import REMEDIES, offered_remedies
from foldwise_core.figure import Figure
from foldwise_gui.actions.recheck_actions import RecheckActions
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.widgets.basic import button, command_button

_TIPS = {
    "recalibrate": "Move the probabilities so that they fit the later rows.",
    "all_rows": "Add the later rows to the data, and run. History keeps this run and its rechecks.",
    "later_rows": "Run on the later rows alone. History keeps this run and its rechecks.",
}


def rechecks_panel(
    actions: RecheckActions,
    results: ResultsModel,
    commands: Mapping[str, QAction],
    view: FigureView,
) -> QWidget:
    panel, recheck = QWidget(), commands["recheck"]
    remedies = {
        key: button(text, partial(actions.take_remedy, key), _TIPS[key])
        for key, text in REMEDIES.items()
    }
    usual = command_button("Export this recheck", commands["export_recheck"])
    lines = [(usual, command_button("Recheck another file…", recheck)), tuple(remedies.values())]
    column = QVBoxLayout(panel)
    column.setContentsMargins(0, 2, 0, 0)
    column.setSpacing(3)
    for buttons in lines:
        line = QHBoxLayout()
        line.setContentsMargins(8, 0, 4, 0)
        for each in buttons:
            line.addWidget(each)
        line.addStretch()
        column.addLayout(line)
    column.addWidget(view, 1)

    def offer(keys: tuple[str, ...]) -> None:
        for key, each in remedies.items():
            each.setVisible(key in keys)

    def follow(key: str, figure: Figure) -> None:
        if key == "rechecks":
            results.ask(offered_remedies, offer)

    for each in remedies.values():
        recheck.enabledChanged.connect(each.setEnabled)
    results.drawn.connect(follow)
    offer(())
    return panel
