"""Asks which of two classes matters, for as long as that is only a guess."""

from __future__ import annotations

from functools import partial

from foldwise_core.wording import quote
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.notice import Notice


class ClassQuestion(Notice):
    def __init__(self, session: Session, results_model: ResultsModel) -> None:
        super().__init__()
        self._session, self._results_model = session, results_model
        self.setAccessibleName("Which class matters")
        self.hide()
        results_model.summary_changed.connect(self._refresh)

    def _refresh(self) -> None:
        summary = self._results_model.summary
        asked = [f for f in summary.findings if f.code == "guessed_class"] if summary else []
        if summary is None or not asked:
            self.text = ""
            self.hide()
        elif asked[0].seen != self.text:  # so that it stays away once it is dismissed
            names = summary.classes if len(summary.classes) == 2 else (summary.scoring.positive,)
            choose = self._session.set_scoring
            self.say(
                asked[0].seen,
                {
                    f"Find {quote(name, 30, summary.classes)}": partial(
                        choose, positive=name, guessed_positive=None
                    )
                    for name in names
                },
            )
