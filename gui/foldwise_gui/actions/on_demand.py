"""Start a job when a widget comes into view, once for each model and class of a finished run."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session


class OnDemand(QObject):
    """`start` is told whether the data is new. A job that was stopped is not started again."""

    def __init__(
        self,
        widget: QWidget,
        session: Session,
        results_model: ResultsModel,
        start: Callable[[bool], None],
    ) -> None:
        super().__init__(widget)
        self._widget, self._session, self._results_model = widget, session, results_model
        self._start = start
        self._done: tuple[object, ...] = (None,)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._consider)
        widget.installEventFilter(self)
        session.opened.connect(self._forget)
        for signal in (session.activity_changed, results_model.queue.settled):
            signal.connect(lambda: self._timer.start(0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:  # a dock under another tab is shown but not painted
            self._timer.start(0)
        return False

    def mark_done(self) -> None:
        self._done = self._subject()

    def _forget(self) -> None:
        self._done = (None,)

    def _subject(self) -> tuple[object, ...]:
        project, summary = self._session.project, self._results_model.summary
        run = project.shown_run if project else None
        if run is None or summary is None:
            return (None,)
        data = run.origin, run.recipe.targets, run.recipe.steps, run.recipe.split
        scoring = summary.scoring
        return data, run.number, summary.chosen, scoring.positive, scoring.cluster_names

    def _consider(self) -> None:
        summary, subject = self._results_model.summary, self._subject()
        idle = self._session.activity is None and self._results_model.settled
        ready = summary is not None and summary.complete and summary.chosen is not None
        if idle and ready and subject != self._done and not self._widget.visibleRegion().isEmpty():
            other_data, self._done = subject[0] != self._done[0], subject
            self._start(other_data)
