"""The new rows that were last predicted, kept in step with the threshold and the amounts."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from foldwise_core.api.predicting import ScoredRows
from foldwise_core.api.ranked_list import RankedList, ranked_list
from foldwise_core.api.records import Analysis
from foldwise_core.api.what_if import RowQuestion
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session


class NewRowsModel(QObject):
    """`ranked` is None before any rows are predicted, and while they are those of another model."""

    changed = Signal()
    row_asked = Signal(RowQuestion)

    def __init__(self, session: Session, results_model: ResultsModel) -> None:
        super().__init__(session)
        self._results_model = results_model
        self.path: Path | None = None
        self.ranked: RankedList | None = None
        self._scored: ScoredRows | None = None
        session.opened.connect(self._forget)
        results_model.summary_changed.connect(self._follow)

    def take(self, path: Path, scored: ScoredRows) -> None:
        self.path, self._scored = path, scored
        self._follow()

    def ask_about(self, index: int) -> None:
        """Have a row of the ranked list explained."""
        if self.ranked is not None and self._scored is not None:
            number = int(self.ranked.file_rows[index]) + 1
            self.row_asked.emit(RowQuestion(number=number, new_rows=self._scored.table))

    def list_for(self, analysis: Analysis) -> RankedList | None:
        """Slow, so for a job's thread."""
        scored = self._scored
        return ranked_list(analysis, scored) if scored and scored.holds_for(analysis) else None

    def _forget(self) -> None:
        self.path = self._scored = self.ranked = None
        self.changed.emit()

    def _follow(self) -> None:
        scored, summary = self._scored, self._results_model.summary
        if scored is None or summary is None or not summary.complete:
            return

        def show(ranked: RankedList | None) -> None:
            if scored is self._scored:
                self.ranked = ranked
                self.changed.emit()

        self._results_model.ask(self.list_for, show)
