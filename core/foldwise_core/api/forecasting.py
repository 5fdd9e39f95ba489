"""Set up a forecast: from the options of a command, or by one edit in the window."""

from __future__ import annotations

from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import pandas as pd

from foldwise_core.data.table import Table
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.errors import UserError
from foldwise_core.jobs.forecast import forecast_recipe
from foldwise_core.jobs.judge_forecast import as_dated
from foldwise_core.recipe import ForecastOptions, Recipe
from foldwise_core.study.series.guess import MOST_COLUMNS, find_layout, is_plain_series
from foldwise_core.study.series.panel import Panel
from foldwise_core.study.series.timeline import UNITS
from foldwise_core.tasks import Task

__all__ = ["UNITS", "Panel", "with_forecast", "with_forecast_options", "with_judged_options"]

# Options that ask for rows to be predicted and tested as rows.
_FOR_ROWS = (
    "models set tune select split folds repeats test_share no_stratify keep_near_copies_together "
    "test_file new_rows sample explain group fold_column independent known known_later by bands "
    "metric count weight"
)


def with_forecast(recipe: Recipe, **changes: Any) -> Recipe:
    return replace(recipe, forecast=replace(recipe.forecast or ForecastOptions(), **changes))


def _given(options: SimpleNamespace) -> ForecastOptions:
    horizon = options.horizon
    if horizon is not None and not (1 <= horizon < 1e6 and horizon % 1 == 0):
        raise UserError(f"--horizon is a whole number of periods from 1 up, not {horizon:g}.")
    return ForecastOptions(series=tuple(options.series), horizon=horizon and int(horizon))


def _is_asked(options: SimpleNamespace) -> bool:
    return options.horizon is not None or bool(options.series)


def with_forecast_options(recipe: Recipe, table: Table, options: SimpleNamespace) -> Recipe:
    """`evaluate` forecasts where it is asked to, or where the table is plainly one of series."""
    values = ((name, getattr(options, name, None)) for name in _FOR_ROWS.split())
    for_rows = [name for name, value in values if isinstance(value, pd.DataFrame) or value]
    for_rows += ["task"] if options.task not in (None, Task.REGRESSION) else []
    asked, wide = _is_asked(options), len(table.columns) - len(recipe.ignored) > MOST_COLUMNS
    if not asked and (for_rows or options.time or wide or len(recipe.targets) != 1):
        return recipe
    if for_rows or len(recipe.targets) != 1:
        name = (for_rows or ["target twice"])[0].replace("_", "-")
        raise UserError(f"A forecast has its own models and tests, and takes no --{name}.")
    kinds, amount = recipe.kinds, recipe.targets[0]
    columns = (convert_kind(c, kinds.get(c.name, c.kind)) for c in table.columns)
    table = replace(table, columns=tuple(c for c in columns if c.name not in recipe.ignored))
    if not asked and table[amount].kind != "number":
        return recipe
    given = replace(_given(options), time=options.time, period=options.period)
    layout = find_layout(table, [amount], given)
    if not asked and not is_plain_series(table, amount, layout, recipe.ignored):
        return recipe
    made = forecast_recipe(amount, layout.options)
    return replace(made, kinds=kinds, ignored=recipe.ignored, steps=recipe.steps)


def with_judged_options(recipe: Recipe, table: Table, options: SimpleNamespace) -> Recipe:
    """`score` judges a forecast likewise."""
    asked = _is_asked(options)
    if asked and recipe.task is not Task.REGRESSION:
        raise UserError("--horizon and --series are for a forecast of an amount. Leave them out.")
    if options.independent and not asked:
        return recipe
    return as_dated(table, recipe, _given(options), asked)
