"""The chart of drivers: a click on one shows its effect, and a button measures them after Stop."""

from __future__ import annotations

from PySide6.QtGui import QAction

from foldwise_core.figure import Figure
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.widgets.basic import command_button


def with_measure_button(
    key: str, view: FigureView, results: ResultsModel, command: QAction
) -> FigureView:
    """The button shows only while the figure has nothing to draw."""
    measure = command_button("Measure", command)
    view.add_control(measure)

    def follow(drawn: str, figure: Figure) -> None:
        if drawn == key:
            measure.setVisible(bool(figure.empty))

    results.drawn.connect(follow)
    return view


def drivers_panel(view: FigureView, results: ResultsModel, command: QAction) -> FigureView:
    def show_effect(picked: list[int]) -> None:
        if view.figure is not None and picked:
            results.choose("effect", "effect_of", view.figure.table["column"].iloc[picked[0]])

    view.picked.connect(show_effect)
    return with_measure_button("main_drivers", view, results, command)
