"""What the window shows for each of the engine's jobs: its fields, its options and its pages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from foldwise_core.recipe import Recipe
from foldwise_gui.actions.actions import Actions
from foldwise_gui.dialogs.messages import show_error
from foldwise_gui.panels.setup.compare import systems_form, systems_options
from foldwise_gui.panels.setup.data import data_form
from foldwise_gui.panels.setup.forecast import dates_form, forecast_form, judged_form, periods_form
from foldwise_gui.panels.setup.groups import groups_form
from foldwise_gui.panels.setup.judge import given_form, given_options
from foldwise_gui.panels.setup.models import models_form
from foldwise_gui.panels.setup.more import more_form
from foldwise_gui.panels.setup.options import OptionSection
from foldwise_gui.panels.setup.predict import reading_form, target_form
from foldwise_gui.panels.setup.raters import raters_form, trial_form
from foldwise_gui.panels.setup.testing import testing_form
from foldwise_gui.panels.setup.weights import weights_form
from foldwise_gui.shell.pages import (
    ACTION_PAGE,
    AGREEMENT_PAGE,
    BY_WHEN_PAGE,
    CLUSTERS_PAGE,
    DATA_PAGE,
    FAILURE_PAGE,
    FORECAST_FAILURE_PAGE,
    FORECAST_PAGE,
    GRADES_PAGE,
    HISTORY_PAGE,
    ITEMS_PAGE,
    JUDGED_FORECAST_PAGE,
    LIST_PAGE,
    PROMISE_PAGE,
    REVIEW_PAGE,
    SCORES_PAGE,
    SYSTEMS_PAGE,
    TRUST_PAGE,
    WHY_PAGE,
    PageSpec,
)
from foldwise_gui.widgets.form import Form


def _needs(text: str) -> Callable[[Actions, Recipe], object]:
    return lambda actions, guess: show_error(actions.window, text)


_refuse = _needs("No column of this table suits that job.")


@dataclass(frozen=True)
class JobView:
    """Each part is made when a file first needs it."""

    fields: Callable[[Actions], Form]  # at most three, which follow "I want to" and the job
    options: tuple[OptionSection, ...]
    own_pages: tuple[PageSpec, ...]
    # What to do where the job's guess does not find the columns that it needs.
    ask_for_columns: Callable[[Actions, Recipe], object] = _refuse

    @property
    def pages(self) -> tuple[PageSpec, ...]:
        return (*self.own_pages, DATA_PAGE, HISTORY_PAGE)


_DATA = OptionSection("Data", data_form)
_READING = OptionSection("Classes and text", reading_form)
_WEIGHTS = OptionSection("What a row stands for", weights_form)
_MODELS = OptionSection("Models", models_form)
_RARER = OptionSection("Rarely needed", more_form)
_DATES = OptionSection("Dates and series", dates_form)
TESTING = OptionSection("How to test", testing_form)

# By the key of the engine's job. The first is made ready at the start.
JOB_VIEWS = {
    "predict": JobView(
        fields=target_form,
        options=(_DATA, _READING, _MODELS, TESTING, _WEIGHTS, _RARER),
        own_pages=(
            SCORES_PAGE,
            BY_WHEN_PAGE,
            TRUST_PAGE,
            WHY_PAGE,
            ACTION_PAGE,
            LIST_PAGE,
            FAILURE_PAGE,
            PROMISE_PAGE,
        ),
    ),
    "groups": JobView(
        fields=groups_form,
        options=(_DATA, _READING, _MODELS, _RARER),
        own_pages=(CLUSTERS_PAGE, TRUST_PAGE, WHY_PAGE),
    ),
    "judge": JobView(
        fields=given_form,
        options=(OptionSection("Predictions", given_options), _DATA, _WEIGHTS),
        own_pages=(
            SCORES_PAGE,
            BY_WHEN_PAGE,
            GRADES_PAGE,
            TRUST_PAGE,
            ACTION_PAGE,
            FAILURE_PAGE,
            PROMISE_PAGE,
        ),
        ask_for_columns=lambda actions, guess: actions.imports.choose_given(guess),
    ),
    "forecast": JobView(
        fields=forecast_form,
        options=(_DATES, OptionSection("Periods", periods_form), _DATA),
        own_pages=(FORECAST_PAGE, TRUST_PAGE, FORECAST_FAILURE_PAGE, PROMISE_PAGE),
        ask_for_columns=_needs("A forecast needs a column of dates and a column of amounts."),
    ),
    "judge_forecast": JobView(
        fields=judged_form,
        options=(_DATES, OptionSection("Predictions", given_options), _DATA),
        own_pages=(JUDGED_FORECAST_PAGE, TRUST_PAGE, FORECAST_FAILURE_PAGE, PROMISE_PAGE),
        ask_for_columns=_needs(
            "That needs three columns: the dates, the forecast amounts and what really happened."
        ),
    ),
    "raters": JobView(
        fields=trial_form,
        options=(OptionSection("Raters", raters_form), _DATA),
        own_pages=(AGREEMENT_PAGE, TRUST_PAGE, REVIEW_PAGE),
    ),
    "compare": JobView(
        fields=systems_form,
        options=(OptionSection("Results", systems_options), _DATA),
        own_pages=(SYSTEMS_PAGE, TRUST_PAGE, ITEMS_PAGE),
    ),
}
