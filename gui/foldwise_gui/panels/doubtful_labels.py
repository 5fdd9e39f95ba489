"""The doubtful labels, with buttons to accept a suggestion and to save the corrected table."""

from __future__ import annotations

from functools import partial

from foldwise_core.api.labels import accept_labels, save_corrected
from foldwise_core.figure import Figure
from foldwise_gui.charts.table import FrameView
from foldwise_gui.dialogs.files import ask_where_to_save, file_stem, show_in_desktop
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state import paths
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import allow, button
from foldwise_gui.widgets.notice import Notice

_FORMATS = {".xlsx": "Excel workbook", ".csv": "CSV table"}


def doubtful_labels_panel(
    session: Session, results: ResultsModel, view: FigureView, notice: Notice
) -> FigureView:
    def accept_selected() -> None:
        table = view.chart
        if not (isinstance(table, FrameView) and table.selectionModel().hasSelection()):
            notice.say("Select the rows whose suggested label is right, and press Accept again.")
            return
        numbers = table.chosen().iloc[:, 0].tolist()
        results.ask(
            lambda analysis: accept_labels(analysis, numbers),
            lambda corrections: session.set_scoring(corrections=corrections),
        )

    def save_table() -> None:
        opened, stem = session.open_project, f"{file_stem(session.title)} corrected"
        path = ask_where_to_save(
            view, "Save the corrected table", paths.documents() / stem, _FORMATS
        )
        if path is not None:
            offers = {"Open the folder": partial(show_in_desktop, path.parent)}
            session.start(
                f"Writing {path.name}",
                lambda job: save_corrected(opened.analysis, path, job.stop),
                lambda _: notice.say(f"The corrected table is in {path}", offers),
            )

    accept = button("Accept", accept_selected, "Give the selected rows their suggested label.")
    save = button("Save the corrected table…", save_table)

    def follow(key: str, figure: Figure) -> None:
        if key == "doubtful_labels":
            corrected = session.recipe.judging.corrections
            allow(save, "" if corrected else "Accept a label first.")
            for each in (accept, save):
                each.setVisible("Suggested" in figure.table)

    view.add_control(accept)
    view.add_control(save)
    results.drawn.connect(follow)
    return view
