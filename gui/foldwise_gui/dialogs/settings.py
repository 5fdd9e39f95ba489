"""The look of the window, and where models are trained."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from foldwise_core.api.running import default_workers
from foldwise_core.errors import UserError
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, label, set_accessible_name
from foldwise_gui.widgets.form import NumberBox


class Settings(FormDialog):
    def __init__(self, parent: QWidget, session: Session, restyle: Callable[[], None]) -> None:
        super().__init__(parent, "Settings", "These hold for all your work on this computer.")
        self._session, self._restyle = session, restyle
        stored = session.preferences
        self.theme, self.run_on = ComboBox("Colours"), ComboBox("Run on")
        themes = {"system": "As the system", "light": "Light", "dark": "Dark"}
        self.theme.offer(themes, stored.get("theme", "system"))
        self.run_on.offer(
            {False: "This computer", True: "A Dask cluster"}, bool(stored.get("cluster"))
        )
        self.run_on.currentIndexChanged.connect(self.form.refresh)
        self.cores = NumberBox("Cores to use", 0, default_workers())
        self.cores.setSpecialValueText("All")
        self.cores.setValue(stored.get("workers") or 0)
        self.address = set_accessible_name(
            QLineEdit(stored.get("cluster") or ""), "Scheduler's address"
        )
        self.address.setPlaceholderText("tcp://name:8786")
        warning = (
            "Your data leaves this computer and goes to the cluster. Use only one that you trust."
        )
        self.form.add("Colours", self.theme)
        self.form.add("Run on", self.run_on)
        self.form.add("Cores to use", self.cores, when=lambda: not self.run_on.value)
        self.form.add("Scheduler's address", self.address, when=lambda: self.run_on.value)
        self.form.add("", label(warning, "warning"), when=lambda: self.run_on.value)

    def apply(self) -> None:
        stored, address = self._session.preferences, self.address.text().strip()
        if self.run_on.value and not address:
            raise UserError("Type the address that the cluster's scheduler shows when it starts.")
        where = {
            "workers": self.cores.number or None,
            "cluster": address if self.run_on.value else None,
        }
        moved = any(stored.get(key) != value for key, value in where.items())
        for key, value in {**where, "theme": self.theme.value}.items():
            stored.set(key, value)
        if moved:
            self._session.renew_engine()
        self._restyle()
