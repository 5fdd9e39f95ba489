"""Set aside a final test set."""

from __future__ import annotations

from PySide6.QtWidgets import QWidget

from foldwise_gui.actions import run_jobs
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.form import NumberBox


class SealRows(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        introduction = (
            "The more you try, the more the best score flatters. So seal some rows now: no model, "
            "check or chart sees them until you press Final test, once, at the end.\n\n"
            "A subject's rows stay together. If you test on later rows, the latest are sealed."
        )
        super().__init__(parent, "Set aside a final test set", introduction, "Set aside")
        self._session = session
        self.share = NumberBox("Share of the rows", 5, 50)
        self.share.setSuffix("%")
        self.share.setValue(20)
        self.form.add("Share of the rows", self.share)

    def apply(self) -> None:
        run_jobs.seal(self._session, self.share.number / 100)
