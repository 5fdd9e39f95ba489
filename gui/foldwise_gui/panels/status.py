"""Progress and time left, at the foot of the window."""

from __future__ import annotations

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from foldwise_core.wording import format_duration
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import label, set_accessible_name, small_button


class Status(QWidget):
    def __init__(self, session: Session, stop: QAction) -> None:
        super().__init__()
        self._session = session
        self.text = label(wrap=False)
        self.text.setMinimumWidth(1)
        self._bar = set_accessible_name(QProgressBar(textVisible=False), "Progress")
        self._bar.setFixedSize(220, 10)
        self._cancel = small_button("Cancel", "Stop the present job", stop.trigger)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 0, 0)
        for part in (self._bar, self.text, self._cancel):
            row.addWidget(part)
        row.addStretch()
        self.setFixedHeight(self.fontMetrics().height() + 4)
        session.activity_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        activity = self._session.activity
        for part in (self._bar, self.text, self._cancel):
            part.setVisible(activity is not None)
        if activity is not None:
            left = activity.seconds_left
            self.text.setText(
                activity.text + (f", about {format_duration(left)} left" if left else "…")
            )
            self._bar.setMaximum(0 if activity.done is None else 1000)
            self._bar.setValue(round(1000 * (activity.done or 0)))
