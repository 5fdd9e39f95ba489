"""The chart of drivers: a click on one shows its effect, and a button measures them after Stop."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QAction

from foldwise_core.figure import Figure
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.widgets.basic import command_button


def drivers_panel(
    view: FigureView, results: ResultsModel, command: QAction, bring_up: Callable[[str], None]
) -> FigureView:
    measure = command_button("Measure", command)
    view.add_control(measure)

    def offer_measuring(key: str, figure: Figure) -> None:
        if key == "main_drivers":
            measure.setVisible(bool(figure.empty))

    def show_effect(picked: list[int]) -> None:
        if view.figure is not None and picked:
            results.choose("effect", "effect_of", view.figure.table["column"].iloc[picked[0]])
            bring_up("effect")

    results.drawn.connect(offer_measuring)
    view.picked.connect(show_effect)
    return view
