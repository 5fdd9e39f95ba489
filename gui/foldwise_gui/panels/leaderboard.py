"""The leaderboard, with the choice of the score that ranks it."""

from __future__ import annotations

from PySide6.QtWidgets import QSizePolicy

from foldwise_core.api.catalogue import METRICS
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, label, row
from foldwise_gui.widgets.text import tooltip

_AVERAGES = {
    "class": "The one looked for",
    "macro": "All equally (macro)",
    "weighted": "By size (weighted)",
    "micro": "All pooled (micro)",
}


def leaderboard_panel(session: Session, results: ResultsModel, view: FigureView) -> FigureView:
    rank_by = ComboBox("Rank by", lambda metric: session.set_scoring(metric=metric))
    average = ComboBox("Classes", lambda average: session.set_scoring(average=average))
    average.setToolTip(tooltip("How the classes count towards the score."))
    classes = row(label("Classes", "muted", wrap=False), average)
    for box, line in (
        (rank_by, row(label("Rank by", "muted", wrap=False), rank_by)),
        (average, classes),
    ):
        box.setMinimumContentsLength(20 if box is rank_by else 14)
        line.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        view.add_control(line)

    def refresh() -> None:
        if (summary := results.summary) is None or not summary.metrics:
            return
        scoring, metric = summary.scoring, METRICS[summary.scoring.metric or ""]
        rank_by.offer(summary.metrics, scoring.metric)
        rank_by.setToolTip(tooltip(f"{metric.title}: {metric.explanation}"))
        average.offer(_AVERAGES, scoring.average)
        classes.setVisible(
            metric.by_class and (len(summary.classes) > 2 or scoring.average != "class")
        )

    def choose_model(picked: list[int]) -> None:
        if view.figure is not None and results.summary and picked:
            name = str(view.figure.table[view.figure.by].iloc[picked[0]])
            if name in results.summary.models:
                session.set_scoring(model=name)

    results.summary_changed.connect(refresh)
    view.picked.connect(choose_model)
    return view
