"""The main commands, and the choices that hold in every panel."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.resources import files

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from foldwise_core.api.questions import with_positive
from foldwise_core.wording import shorten_names
from foldwise_gui.state.results_model import ResultsModel
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import ComboBox, label
from foldwise_gui.widgets.text import tooltip

_BUTTONS = ("open", "save", "run", "stop", "export")


class Toolbar(QToolBar):
    def __init__(
        self,
        session: Session,
        results_model: ResultsModel,
        commands: Mapping[str, QAction],
        setup: QAction,
    ) -> None:
        super().__init__("Commands")
        self._results_model = results_model
        self.setObjectName("toolbar")
        self.setMovable(False)
        self.setIconSize(QSize(15, 15))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for key in _BUTTONS:
            commands[key].setIcon(QIcon(str(files("foldwise_resources") / "marks" / f"{key}.svg")))
            commands[key].setIconText(key.capitalize())
            commands[key].setIconVisibleInMenu(False)
            self.addAction(commands[key])
        self.addSeparator()
        self.addAction(setup)
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._places: dict[ComboBox, tuple[QAction, QAction]] = {}
        self.model = self._choice(
            "Model", 15, "The model that the answers and the charts describe."
        )
        self.model.activated.connect(lambda: session.set_scoring(model=self.model.value))
        self.positive = self._choice("Look for", 10, "The class that you want to find.")
        self.positive.activated.connect(lambda: self._look_for(session))
        results_model.summary_changed.connect(self._refresh)
        self._refresh()

    def _look_for(self, session: Session) -> None:
        if summary := self._results_model.summary:
            before, classes = summary.scoring.positive, len(summary.classes)
            session.use_recipe(with_positive(session.recipe, before, self.positive.value, classes))

    def _choice(self, title: str, letters: int, explanation: str) -> ComboBox:
        box = ComboBox(title)
        box.setMinimumContentsLength(letters)
        box.setToolTip(tooltip(explanation))
        self._places[box] = (
            self.addWidget(label(f"  {title} ", "muted", False)),
            self.addWidget(box),
        )
        return box

    def _offer(self, box: ComboBox, choices: Mapping[str, str], value: str | None) -> None:
        box.offer(choices, value)
        for action in self._places[box]:
            action.setVisible(bool(choices))

    def _refresh(self) -> None:
        summary = self._results_model.summary
        if summary is None:
            for box in self._places:
                self._offer(box, {}, None)
            return
        self._offer(self.model, summary.models, summary.chosen)
        self._offer(self.positive, shorten_names(summary.classes, 22), summary.scoring.positive)
