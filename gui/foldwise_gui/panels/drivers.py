"""The chart of drivers: a click on one shows its effect, and a button measures them after Stop."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtGui import QAction

from foldwise_core.api.diagnostic_options import usable_inputs
from foldwise_core.figure import Figure
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import command_button
from foldwise_gui.widgets.form import FormLine


def drivers_panel(
    session: Session,
    view: FigureView,
    results: ResultsModel,
    command: QAction,
    bring_up: Callable[[str], None],
) -> FigureView:
    measure = command_button("Measure", command)
    view.add_control(_added_column_form(session, results))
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


def _added_column_form(session: Session, results: ResultsModel) -> FormLine:
    def columns() -> dict[str | None, str]:
        names = usable_inputs(session.evaluation.results.study) if session.evaluation else []
        return {None: "Choose a column", **{name: name for name in names}}

    form = FormLine()
    form.choice(
        "Does a column add anything?",
        "Tests whether it tells something about the outcome that the other inputs do not.",
        columns,
        lambda: session.recipe.judging.added_column,
        lambda name: session.set_scoring(added_column=name),
        lambda: results.summary and "odds_ratios" in results.summary.charts,
    )
    results.summary_changed.connect(form.refresh)
    return form
