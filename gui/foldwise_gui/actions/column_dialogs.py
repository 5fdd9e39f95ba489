"""Open a dialog that lists the data's columns, once the recipe's steps have made them all."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QWidget

from foldwise_gui.state.session import Session

MakeDialog = Callable[[QWidget, Session], QDialog]


class ColumnDialogs(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._wanted: MakeDialog | None = None
        session.changed.connect(self._open_if_ready)
        session.opened.connect(self._forget)

    def open(self, make: MakeDialog) -> None:
        self._wanted = make
        self._open_if_ready()

    def _open_if_ready(self) -> None:
        session, make = self._session, self._wanted
        if make and session.preflight and session.preflight.covers(session.setup):
            self._forget()
            make(self._window, session).open()

    def _forget(self) -> None:
        self._wanted = None
