"""A list of the table's columns to tick."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from foldwise_core.api.records import Column
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import set_accessible_name


class ColumnList(QListWidget):
    def __init__(
        self,
        session: Session,
        title: str,
        get: Callable[[], tuple[str, ...]],
        offers: Callable[[Column], bool],
        put: Callable[[tuple[str, ...]], object],
    ) -> None:
        super().__init__()
        set_accessible_name(self, title)
        self._session, self._get, self._offers, self._put = session, get, offers, put
        self._listed: tuple[Column, ...] = ()
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSpacing(2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.itemChanged.connect(self._ticked)

    def refresh(self) -> None:
        chosen = self._get()
        with QSignalBlocker(self):
            if (columns := self._session.table.columns) != self._listed:
                self._listed = columns
                self.clear()
                self.addItems([c.name for c in columns if c.name in chosen or self._offers(c)])
            for item in self._items():
                ticked = item.text() in chosen
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.setFixedHeight(min(max(self.count(), 2), 10) * (self.sizeHintForRow(0) + 4) + 6)

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(place) for place in range(self.count())]

    def _ticked(self) -> None:
        self._put(tuple(i.text() for i in self._items() if i.checkState() == Qt.CheckState.Checked))
