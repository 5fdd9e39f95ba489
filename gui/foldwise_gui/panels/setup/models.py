"""Which models to try."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLabel, QVBoxLayout, QWidget

from foldwise_core.api.catalogue import changed_settings, get_model, model_keys, model_title
from foldwise_core.recipe import ModelChoice
from foldwise_core.tasks import Task
from foldwise_core.wording import format_duration
from foldwise_gui.actions.actions import Actions
from foldwise_gui.dialogs.model_settings import ModelSettings
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import allow, clear, label, row, small_button
from foldwise_gui.widgets.form import Form
from foldwise_gui.widgets.text import tooltip

SLOW_SECONDS = 30
_LINE = 29  # letters of a name and its note that fit side by side in the narrowest panel


def models_form(actions: Actions, commands: Mapping[str, QAction]) -> Form:
    form, models = Form(), ModelList(actions.session)
    form.add("", models, show=models.refresh)
    return form


class ModelList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lines = QVBoxLayout(self)
        self._lines.setContentsMargins(0, 0, 0, 0)
        self._lines.setSpacing(0)
        self._listed: object = None
        self.ticks: dict[str, QCheckBox] = {}
        self.notes: dict[str, QLabel] = {}

    def refresh(self) -> None:
        recipe, preflight = self._session.recipe_in_use, self._session.preflight
        chosen = {choice.name: choice for choice in recipe.models}
        choices = [
            choice
            for key in model_keys(recipe.task, bool(recipe.follow_up))
            for choice in (
                chosen.get(key, ModelChoice(key, key)),
                *(c for c in recipe.models if c.key == key != c.name),
            )
        ]
        listed = (recipe.task, [choice.name for choice in choices])
        if listed != self._listed:
            self._listed = listed
            self._build(recipe.task, choices)
        seconds = preflight.plan.estimate.seconds if preflight and preflight.plan.estimate else {}
        for choice in choices:
            self.ticks[choice.name].setChecked(choice.name in chosen)
            note, time = self.notes[choice.name], seconds.get(choice.key, 0)
            slow = time >= SLOW_SECONDS
            changed = (
                "tuned"
                if choice.tune
                else "edited"
                if changed_settings(recipe.task, choice)
                else ""
            )
            text = f"slow: {format_duration(time)}" if slow else changed
            tight = len(self.ticks[choice.name].text() + text) > _LINE
            note.setText(text.replace(": ", ":\n") if tight else text)
            note.setToolTip(
                tooltip(f"On this data it will take roughly {format_duration(time)}.")
                if slow
                else ""
            )

    def _build(self, task: Task, choices: list[ModelChoice]) -> None:
        clear(self._lines)
        self.ticks, self.notes = {}, {}
        baseline = QCheckBox("Baseline (guessing)")
        baseline.setChecked(True)
        allow(baseline, "The baseline always runs: it shows what guessing would score.")
        self._lines.addWidget(baseline)
        for choice in choices:
            title = model_title(task, choice)
            tick = self.ticks[choice.name] = QCheckBox(title)
            tick.setToolTip(tooltip(get_model(task, choice.key).explanation))
            tick.setMinimumWidth(1)
            tick.clicked.connect(partial(self._ticked, choice.key, choice.name))
            note = self.notes[choice.name] = label(role="muted", wrap=False)
            note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            settings = small_button("⚙", f"Settings of {title}", partial(self._edit, choice))
            self._lines.addWidget(row(tick, note, settings))

    def _ticked(self, key: str, name: str) -> None:
        wanted = self.ticks[name].isChecked()
        others = tuple(
            choice for choice in self._session.recipe_in_use.models if choice.name != name
        )
        self._session.edit(models=(*others, ModelChoice(key, name)) if wanted else others)

    def _edit(self, listed: ModelChoice) -> None:
        chosen = {choice.name: choice for choice in self._session.recipe_in_use.models}
        ModelSettings(
            self, self._session, chosen.get(listed.name, ModelChoice(listed.key, listed.name))
        ).open()
