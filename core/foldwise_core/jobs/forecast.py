"""Forecast an amount over time, and test that from earlier dates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from foldwise_core.checks.catalogue import reading_findings
from foldwise_core.checks.series import check_series
from foldwise_core.data.table import Table
from foldwise_core.design.sentence import describe_test
from foldwise_core.execution.backtest import run_backtest
from foldwise_core.jobs.job import Description, Job, RunOutline
from foldwise_core.jobs.models import describe_models, name_targets
from foldwise_core.models.forecasting.catalogue import BLEND
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.questions.forecast.question import FORECAST_QUESTIONS
from foldwise_core.questions.promise.question import FORECAST_PROMISE
from foldwise_core.recipe import ForecastOptions, Recipe
from foldwise_core.scoring.format_scores import format_percent
from foldwise_core.study.series.guess import (
    MOST_COLUMNS,
    find_layout,
    guess_amount,
    is_plain_series,
    time_columns,
)
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words


def forecast_recipe(amount: str, options: ForecastOptions) -> Recipe:
    return Recipe(Task.REGRESSION, (amount,), forecast=options).with_scoring(metric="mae")


def _guess(table: Table) -> Recipe:
    if (amount := guess_amount(table)) is None or not time_columns(table):
        return Recipe()
    return forecast_recipe(amount, find_layout(table, [amount], ForecastOptions()).options)


def _recognises(table: Table) -> bool:
    if len(table.columns) > MOST_COLUMNS or not time_columns(table):
        return False
    amount = guess_amount(table)
    if amount is None or table.targets not in ((), (amount,)):
        return False
    layout = find_layout(table, [amount], ForecastOptions())
    return is_plain_series(table, amount, layout, table.ignored)


def _methods(run: ForecastAnalysis) -> Iterator[str]:
    shares = run.results[BLEND].settings.items()
    weights = (f"{run.title(name)} {format_percent(float(str(share)))}" for name, share in shares)
    yield (
        f"{run.results.method}; every model was fitted afresh at each (rolling-origin evaluation). "
        "The series were adjusted for their seasons, any inputs and outliers. Exponential "
        "smoothing with a damped trend and Theta were fitted to each by statsmodels, and one "
        "robust regression on lags to all. The rivals were the naive and seasonal naive forecasts."
    )
    yield f"The blend's weights came from earlier tests alone, and ended as {join_words(weights)}."
    yield (
        f"The forecast is that of {run.title(run.model)}. Its 90% ranges come from its errors in "
        "the tests. A percentage error is the total absolute error over the total amount (WAPE). "
        "Intervals allow for how much stretches of time differ."
    )


def _describe(run: ForecastAnalysis) -> Description:
    panel, target = run.study.panel, name_targets(run.study)
    assert panel is not None
    about = describe_models(run, f"What will {target} be?", ())
    return replace(
        about,
        title=f"Forecast report: {target}",
        methods=_methods(run),
        facts=about.facts | {"horizon": panel.horizon, "period": panel.timeline.unit.name},
        row_files={"predictions": map(run.tested_rows, run.tested)},
    )


FORECAST = Job(
    key="forecast",
    title="Forecast",
    holds=lambda recipe: recipe.forecast is not None and not recipe.given,
    guess=_guess,
    recognises=_recognises,
    check=lambda study: [*reading_findings(study), *check_series(study)],
    plan=lambda study, workers: RunOutline(describe_test(study)),
    run=lambda study, context: run_backtest(study, context.engine, context.stop, context.report),
    analyse=lambda results, checked, questions, _: ForecastAnalysis(results, checked, questions),
    questions=(*FORECAST_QUESTIONS, FORECAST_PROMISE),
    describe=_describe,
    no_model="This project is a forecast, which makes its own dates: export it to get "
    "forecast.csv. For later dates, run it again with the newer rows.",
)
