"""A picture of how the set-up splits the rows."""

from __future__ import annotations

from foldwise_core.figure import Figure
from foldwise_gui.panels.figure_view import FigureView
from foldwise_gui.state.session import Session


class SplitPanel(FigureView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        preflight = self._session.preflight
        if preflight is None:
            self.show_message("Checking the data…")
        elif preflight.plan.split is not self.figure:
            self.show_figure(
                preflight.plan.split or Figure.blank("split", "Split", preflight.problem)
            )
