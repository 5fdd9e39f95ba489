"""The run's list of new rows, kept in step with the threshold and the amounts."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from foldwise_core.api.ranked_list import RankedList, current_list
from foldwise_core.api.records import Table
from foldwise_core.api.what_if import RowQuestion
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session


class NewRowsModel(QObject):
    """`ranked` is None before any rows are predicted, and while they are those of another model."""

    changed = Signal()
    row_asked = Signal(RowQuestion)

    def __init__(self, session: Session, results_model: ResultsModel) -> None:
        super().__init__(session)
        self._session, self._results_model = session, results_model
        self.ranked: RankedList | None = None
        self._last: tuple[str, Table] | None = None  # the data's origin, and the rows predicted
        session.opened.connect(self._forget)
        results_model.summary_changed.connect(self._follow)

    @property
    def table(self) -> Table | None:
        """The rows that were last predicted from the open data, by whichever run."""
        project, last = self._session.project, self._last
        return last[1] if project and last and last[0] == project.setup.origin else None

    def ask_about(self, index: int) -> None:
        """Have a row of the ranked list explained."""
        if self.ranked is not None:
            number = int(self.ranked.file_rows[index]) + 1
            self.row_asked.emit(RowQuestion(number=number, new_rows=self.table))

    def _forget(self) -> None:
        self._last = self.ranked = None
        self.changed.emit()

    def _follow(self) -> None:
        session, summary = self._session, self._results_model.summary
        run, evaluation = session.project and session.project.shown_run, session.evaluation
        if not (run and evaluation and summary and summary.complete):
            return
        if scored := evaluation.results.new_rows:
            self._last = run.origin, scored.table

        def show(ranked: RankedList | None) -> None:
            if evaluation is session.evaluation:
                self.ranked = ranked
                self.changed.emit()

        if self._last:
            self._results_model.ask(current_list, show)
