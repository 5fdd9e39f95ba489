"""Keeps what the user picks above the By group and By period charts in the recipe."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from foldwise_core.api import grouping
from foldwise_core.errors import UserError
from foldwise_core.recipe import GroupBy
from foldwise_gui.dialogs.group_by import GroupByDialog
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import small_button


def groups_panel(
    session: Session, results_model: ResultsModel, view: FigureView, bring_up: Callable[[str], None]
) -> FigureView:
    def show(title: str) -> None:
        if title:
            results_model.choose("groups", grouping.GROUP_BY, title)
        else:
            results_model.options.pop("groups", None)

    def follow() -> None:
        summary = results_model.summary
        threshold.setVisible(summary is not None and "threshold" in summary.charts)

    def ask() -> None:
        controls = view.figure.controls if view.figure else ()
        GroupByDialog(view.window(), session, controls[0].chosen if controls else "", show).open()

    options = small_button("Groups…", "Groups: bands, a second column, the reference group", ask)
    view.add_control(options)
    threshold = small_button(
        "Threshold…", "Choose which rows are flagged", partial(bring_up, "threshold")
    )
    view.add_control(threshold)
    results_model.summary_changed.connect(follow)
    view.option_changed.connect(partial(_remember, session))
    return view


def periods_panel(session: Session, view: FigureView) -> FigureView:
    view.option_changed.connect(partial(_remember, session))
    return view


def _remember(session: Session, option: str, value: str) -> None:
    recipe, table = session.recipe, session.table
    if option == grouping.PERIOD:
        session.set_scoring(period=value)
    picks_column = option in (grouping.GROUP_BY, grouping.PERIOD_BY) and value in table
    if picks_column and grouping.chosen_group_by(recipe, value) is None:
        # A column that cannot be compared is not kept, and the chart says why.
        with suppress(UserError):
            session.use_recipe(grouping.with_group_by(recipe, table, GroupBy(column=value)))
