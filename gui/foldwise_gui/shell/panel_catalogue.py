"""The docks that are more than one figure: how each is made, and when it applies."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from foldwise_gui.actions.actions import Actions
from foldwise_gui.panels.checks import ChecksPanel
from foldwise_gui.panels.cluster_groups import ClusterGroupsPanel
from foldwise_gui.panels.columns import ColumnsPanel
from foldwise_gui.panels.cut_off import cut_off_panel
from foldwise_gui.panels.data_rows import DataRowsPanel
from foldwise_gui.panels.doubtful_labels import doubtful_labels_panel
from foldwise_gui.panels.drivers import drivers_panel
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.panels.groups import groups_panel, with_report_button
from foldwise_gui.panels.history import HistoryPanel
from foldwise_gui.panels.leaderboard import leaderboard_panel
from foldwise_gui.panels.new_rows import NewRowsPanel
from foldwise_gui.panels.profit import ProfitPanel
from foldwise_gui.panels.questions import QuestionsPanel
from foldwise_gui.panels.rechecks import rechecks_panel
from foldwise_gui.panels.row_reasons import RowReasonsPanel
from foldwise_gui.panels.split import SplitPanel
from foldwise_gui.panels.sure_rows import SureRowsPanel
from foldwise_gui.panels.threshold import ThresholdPanel
from foldwise_gui.state.results_model import ResultsModel, ResultSummary
from foldwise_gui.state.session import Session


@dataclass(frozen=True)
class PanelContext:
    """What a panel is made from."""

    session: Session
    results: ResultsModel
    actions: Actions
    commands: Mapping[str, QAction]
    view: Callable[[str], FigureView]  # a new view that follows a figure while the dock is in sight


@dataclass(frozen=True)
class PanelSpec:
    """With the key of a figure, its title and when it applies default to the figure's."""

    make: Callable[[PanelContext], QWidget]
    title: str = ""
    applies: Callable[[Session, ResultSummary | None], object] | None = None


def _always(session: Session, summary: ResultSummary | None) -> bool:
    return True


def _has_model(session: Session, summary: ResultSummary | None) -> bool:
    return summary is not None and bool({"main_drivers", "cluster_groups"} & summary.charts)


def _keeping_margin(session: Session, view: FigureView) -> FigureView:
    """The margin that the user picks is saved, and the answers follow it."""
    view.option_changed.connect(lambda _, margin: session.set_scoring(margin=float(margin)))
    return view


PANELS = {
    "leaderboard": PanelSpec(
        lambda c: leaderboard_panel(c.session, c.results, c.view("leaderboard"))
    ),
    "checks": PanelSpec(
        lambda c: ChecksPanel(c.session, c.results, c.actions.apply_fix), "Checks", _always
    ),
    "main_drivers": PanelSpec(
        lambda c: drivers_panel(
            c.session,
            c.view("main_drivers"),
            c.results,
            c.commands["importance"],
            c.actions.panel_wanted.emit,
        )
    ),
    "row_reasons": PanelSpec(
        lambda c: RowReasonsPanel(c.session, c.results, c.actions.predictions.new_rows.row_asked),
        "One row, and what if",
        _has_model,
    ),
    "cluster_groups": PanelSpec(lambda c: ClusterGroupsPanel(c.session, c.results)),
    "profit": PanelSpec(lambda c: ProfitPanel(c.session, c.results, c.view("profit"))),
    "sure_rows": PanelSpec(lambda c: SureRowsPanel(c.session, c.results, c.view("sure_rows"))),
    "new_rows": PanelSpec(
        lambda c: NewRowsPanel(c.session, c.actions.predictions, c.results, c.commands["predict"]),
        "New rows",
        lambda session, summary: summary,
    ),
    "rechecks": PanelSpec(
        lambda c: rechecks_panel(c.actions.rechecks, c.results, c.commands, c.view("rechecks"))
    ),
    "doubtful_labels": PanelSpec(
        lambda c: doubtful_labels_panel(
            c.session, c.results, c.view("doubtful_labels"), c.actions.notice
        )
    ),
    "cut_off": PanelSpec(lambda c: cut_off_panel(c.session, c.view("cut_off"))),
    "threshold": PanelSpec(lambda c: ThresholdPanel(c.session, c.results, c.view("threshold"))),
    "rows_needed": PanelSpec(lambda c: _keeping_margin(c.session, c.view("rows_needed"))),
    "questions": PanelSpec(
        lambda c: QuestionsPanel(c.session, c.results),
        "Only you know",
        lambda session, _: (
            session.recipe.task.needs_target and (session.recipe.trains or session.recipe.given)
        ),
    ),
    "groups": PanelSpec(lambda c: groups_panel(c.session, c.results, c.view("groups"))),
    "periods": PanelSpec(
        lambda c: with_report_button(c.session, c.results, "periods", c.view("periods"))
    ),
    "columns": PanelSpec(lambda c: ColumnsPanel(c.session), "Columns", _always),
    "data": PanelSpec(lambda c: DataRowsPanel(c.session), "Rows of the data", _always),
    "split": PanelSpec(
        lambda c: SplitPanel(c.session),
        "How the rows are split",
        lambda session, _: session.recipe.task.has_folds and session.recipe.trains,
    ),
    "history": PanelSpec(
        lambda c: HistoryPanel(c.session),
        "Runs",
        lambda session, _: session.project and session.project.runs,
    ),
}
