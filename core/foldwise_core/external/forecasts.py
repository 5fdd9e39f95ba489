"""A dated forecast made elsewhere, as Results with the rivals that it must beat."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.errors import UserError
from foldwise_core.external.results import results_from_predictions
from foldwise_core.models.forecasting.history import naive_forecast
from foldwise_core.recipe import LAST_VALUE
from foldwise_core.results import ModelResult, Results
from foldwise_core.study.study import Study
from foldwise_core.wording import quote

_FEWEST_PERIODS = 4


def results_from_forecast(study: Study) -> Results:
    """A rival knows only what the forecast could. Where it knows nothing yet, the two tie."""
    results = results_from_predictions(study)
    study, (baseline, *given) = results.study, results.models
    panel, first = study.panel, given[0].test
    assert panel is not None and first is not None and first.predicted is not None
    series, period = panel.series[first.row], panel.period[first.row]
    steps = _steps(study, first.row)
    rivals = []
    for name, (title, season) in panel.rivals.items():
        made = naive_forecast(panel.values, series, period, steps, season)
        if len(np.unique(period[rivalled := ~np.isnan(made)])) < _FEWEST_PERIODS:
            raise UserError(
                f"The file covers {panel.timeline.unit.count(panel.periods)}, too few to "
                f"judge a forecast made {panel.timeline.unit.count(steps.max())} ahead. Add "
                "earlier rows with what really happened; they need no forecast."
            )
        tested = {
            "series": pd.Categorical.from_codes(series, panel.names),
            "date": np.where(rivalled, panel.timeline.dates(period), np.datetime64("NaT")),
            "step": steps,
        }
        test = replace(first, predicted=np.where(rivalled, made, first.predicted))
        tables = {"tested": pd.DataFrame(tested)} if name == LAST_VALUE else {}
        rivals.append(ModelResult(name, title, test, tables=tables))
    if taken := [model.name for model in given if model.name in panel.rivals]:
        raise UserError(f"{quote(taken[0])} is the name of a rival. Give that column another name.")
    return replace(results, models=(baseline, *rivals, *given))


def _steps(study: Study, rows: np.ndarray) -> np.ndarray:
    """How many periods before each row its forecast was made."""
    panel, options = study.panel, study.recipe.forecast
    assert panel is not None and options is not None
    if options.horizon or options.lead is None:
        return np.full(len(rows), panel.horizon)
    lead = study.table[options.lead].values.to_numpy()[rows]
    if lead.dtype.kind == "M":
        dates = panel.timeline.dates(np.arange(-panel.periods, panel.periods))
        lead = panel.period[rows] + panel.periods + 1 - np.searchsorted(dates, lead, side="right")
    return np.maximum(np.nan_to_num(lead), 1).astype(np.int64)
