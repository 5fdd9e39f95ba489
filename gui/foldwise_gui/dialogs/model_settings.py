"""A model's settings, drawn from its record in the catalogue."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from foldwise_core.api.catalogue import Hyperparameter, get_model, model_title
from foldwise_core.recipe import ModelChoice
from foldwise_gui.dialogs.base import FormDialog
from foldwise_gui.state.session import Session
from foldwise_gui.widgets.basic import button, label
from foldwise_gui.widgets.form import NumberBox


class ModelSettings(FormDialog):
    def __init__(self, parent: QWidget, session: Session, choice: ModelChoice) -> None:
        task = session.recipe.task
        self._model = model = get_model(task, choice.key)
        super().__init__(parent, model_title(task, choice), model.explanation, "Use these")
        self._session, self._choice, self._tune = session, choice, choice.tune
        self._values = model.resolve_settings(choice.settings)
        if model.tunable:
            self.form.tick(
                "Tune automatically",
                "Try several settings on the training rows of each fold, and use the best.",
                lambda: self._tune,
                self._set_tuning,
            )
        for setting in model.settings:
            self._field(setting)
        self.add_copy = button(
            "Add as a second model", self._add_copy, "Keep the first as it is, and compare the two."
        )
        self.buttons.addButton(self.add_copy, QDialogButtonBox.ButtonRole.ResetRole)

    def apply(self) -> None:
        self._use(self._choice)

    def _field(self, setting: Hyperparameter) -> None:
        def applies() -> bool:
            return not (self._tune and setting.key in self._model.grid)

        get = partial(self._values.__getitem__, setting.key)
        put = partial(self._values.__setitem__, setting.key)
        if setting.choices:
            self.form.choice(setting.label, "", lambda: setting.choices, get, put, applies)
        elif isinstance(setting.default, bool):
            self.form.tick(setting.label, "", lambda: bool(get()), put, applies)
        else:
            decimals = 6 * isinstance(setting.default, float)
            box = NumberBox(setting.label, setting.low, setting.high, decimals)
            self.form.number(box, "", get, put, applies)
        self.form.add("", label(setting.tip, "muted"), when=applies)

    def _set_tuning(self, tune: bool) -> None:
        self._tune = tune
        self.form.refresh()

    def _use(self, choice: ModelChoice, *also: ModelChoice) -> None:
        defaults = self._model.resolve_settings({})
        changed = {key: value for key, value in self._values.items() if value != defaults[key]}
        edited = replace(choice, settings=changed, tune=self._tune)
        models = {each.name: each for each in (*self._session.recipe_in_use.models, *also, edited)}
        self._session.edit(models=tuple(models.values()))

    def _add_copy(self) -> None:
        recipe = replace(
            self._session.recipe, models=(*self._session.recipe_in_use.models, self._choice)
        )
        self._use(recipe.with_model(self._choice.key).models[-1], self._choice)
        self.accept()
