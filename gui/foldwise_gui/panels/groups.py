"""By group and By period. Looking changes no answer: a view joins the report only on request."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import Qt

from foldwise_core.api import grouping
from foldwise_core.errors import UserError
from foldwise_core.figure import Figure
from foldwise_core.recipe import GroupBy
from foldwise_gui.dialogs.group_by import GroupByDialog
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import link


def groups_panel(session: Session, results_model: ResultsModel, view: FigureView) -> FigureView:
    def show(title: str) -> None:
        results_model.choose("groups", grouping.GROUP_BY, title)

    def ask() -> None:
        GroupByDialog(view.window(), session, _viewed(view).get(grouping.GROUP_BY, ""), show).open()

    view.add_control(link("Groups…", ask, "Set bands, a second column or the reference group."))
    return with_report_button(session, results_model, "groups", view)


def with_report_button(
    session: Session, results: ResultsModel, key: str, view: FigureView
) -> FigureView:
    def title() -> str:
        return next(iter(_viewed(view).values()), "")

    def period() -> str | None:
        saved = session.recipe.judging.period
        return results.options.get(key, {}).get(grouping.PERIOD, saved)

    def saved_by() -> GroupBy:
        return grouping.chosen_group_by(session.recipe, title()) or GroupBy(column=title())

    def viewed_by() -> GroupBy:
        against = _viewed(view).get(grouping.PERIOD_AGAINST)
        return saved_by() if against is None else replace(saved_by(), reference=against or None)

    def reported() -> bool:
        compared = results.summary.compared if results.summary else ()
        as_saved = period() == session.recipe.judging.period and viewed_by() == saved_by()
        return title() in compared and as_saved

    def toggle() -> None:
        recipe = session.recipe.with_scoring(period=period())
        try:
            session.use_recipe(
                grouping.without_group_by(recipe, title())
                if reported()
                else grouping.with_group_by(recipe, session.table, viewed_by())
            )
        except UserError as refusal:
            session.refused.emit(str(refusal))

    def follow(drawn: str, figure: Figure) -> None:
        if session.project and drawn == key:
            chosen = grouping.chosen_group_by(session.recipe, title()) is not None
            can_add = title() in session.table and not (reported() or figure.empty)
            report.setVisible(chosen or can_add)
            report.setText("Take out of report" if reported() else "Add to report")

    report = link("", toggle, "Only comparisons in the report can change its answers.")
    report.hide()
    view.add_control(report)
    # Queued, so that the view has the figure first.
    results.drawn.connect(follow, Qt.ConnectionType.QueuedConnection)
    return view


def _viewed(view: FigureView) -> dict[str, str]:
    """What is chosen above the chart. The column comes first."""
    return {each.key: each.chosen for each in view.figure.controls} if view.figure else {}
