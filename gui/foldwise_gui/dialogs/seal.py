"""Set aside a final test set."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.widgets.form import NumberBox


class SealRows(FormDialog):
    def __init__(self, parent: QWidget, seal: Callable[[float], None]) -> None:
        introduction = (
            "The more you try, the more the best score flatters. So seal some rows now: no model, "
            "check or chart sees them until you press Final test, once, at the end.\n\n"
            "A subject's rows stay together. If you test on later rows, the latest are sealed."
        )
        super().__init__(parent, "Set aside a final test set", introduction, "Set aside")
        self._seal = seal
        self.share = NumberBox("Share of the rows", 5, 50)
        self.share.setSuffix("%")
        self.share.setValue(20)
        self.form.add("Share of the rows", self.share)

    def apply(self) -> None:
        self._seal(self.share.number / 100)
