"""Judge a dated forecast that was made elsewhere, against repeating the past."""

from __future__ import annotations

from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import Question
from foldwise_core.data.table import Table
from foldwise_core.design.sentence import describe_test
from foldwise_core.external.forecasts import results_from_forecast
from foldwise_core.external.guess import guess_recipe, looks_like_predictions
from foldwise_core.external.names import PREDICTED, name_contains, stem
from foldwise_core.jobs.job import Description, RunOutline
from foldwise_core.jobs.judge import JUDGE, MORE_ROWS
from foldwise_core.jobs.model_methods import given_methods
from foldwise_core.jobs.models import describe_models, name_targets
from foldwise_core.questions.action.question import ACTION
from foldwise_core.questions.forecast.forecast_analysis import JudgedForecastAnalysis
from foldwise_core.questions.forecast.question import FORECAST_FAILURE, JUDGED_QUALITY
from foldwise_core.questions.quality.question import QUALITY
from foldwise_core.questions.rate.question import RATE
from foldwise_core.recipe import ForecastOptions, Recipe
from foldwise_core.study.series.guess import MOST_COLUMNS, find_judged_layout, guess_amount
from foldwise_core.study.series.times import read_times
from foldwise_core.tasks import Task

_FEWEST_PERIODS = 8
_RIVALS = (
    "The rivals were the naive and seasonal naive forecasts at the same horizon, and each series "
    "was judged against the one that did better in it. Where a rival had no earlier value, it was "
    "given the forecast's own. A percentage error is the total absolute error over the total "
    "amount (WAPE)."
)


def as_dated(table: Table, recipe: Recipe, given: ForecastOptions, asked: bool = False) -> Recipe:
    """Existing predictions as a forecast: if that is `asked`, or if they plainly form series."""
    if not recipe.given or not recipe.targets or recipe.task is not Task.REGRESSION:
        return recipe
    predicted = [name for model in recipe.given for name in model.columns]
    layout = find_judged_layout(table, recipe.targets[0], predicted, given)
    plain = layout.one_each and layout.periods >= _FEWEST_PERIODS
    if asked or (plain and not (recipe.count or recipe.weight or recipe.fold_column)):
        return replace(recipe, forecast=layout.options)
    return recipe


def _predictions(table: Table) -> Recipe:
    if (recipe := guess_recipe(table)).task is Task.REGRESSION and recipe.given:
        return recipe
    others = tuple(c for c in table.columns if not name_contains(c.name, PREDICTED))
    amount = guess_amount(replace(table, columns=others))
    unsure = not (recipe.given and recipe.targets)
    return guess_recipe(table, [amount]) if amount and unsure else recipe


def _guess(table: Table) -> Recipe:
    dated = as_dated(table, recipe := _predictions(table), ForecastOptions(), asked=True)
    return dated if dated.forecast and dated.forecast.time else recipe


def _recognises(table: Table) -> bool:
    """A column that is called just "forecast" is one, however poor it is."""
    if not any(read_times(table, name) for name in table.names[:MOST_COLUMNS]):
        return False
    named = any(name_contains(name, PREDICTED) and not stem(name) for name in table.names)
    if not (named or looks_like_predictions(table)):
        return False
    return as_dated(table, _predictions(table), ForecastOptions()).forecast is not None


def _for_series(question: Question) -> Question:
    """Advice on ranges and on gathering rows takes the rows for separate cases, so it goes."""
    return replace(question, answers=()) if question in (ACTION, MORE_ROWS) else question


def _describe(run: Analysis) -> Description:
    question = f"How good is this forecast of {name_targets(run.study)}?"
    return describe_models(run, question, (*given_methods(run.results), _RIVALS))


JUDGE_FORECAST = replace(
    JUDGE,
    key="judge_forecast",
    title="Judge a forecast",
    holds=lambda recipe: bool(recipe.given) and recipe.forecast is not None,
    guess=_guess,
    recognises=_recognises,
    plan=lambda study, _: RunOutline(describe_test(study), results_from_forecast(study).findings),
    run=lambda study, context: results_from_forecast(study),
    analyse=lambda results, checked, questions, history: JudgedForecastAnalysis(
        results, checked, questions, history.earlier, history.recorded_model
    ),
    questions=(
        JUDGED_QUALITY,
        FORECAST_FAILURE,
        *(_for_series(each) for each in JUDGE.questions if each not in (QUALITY, RATE)),
    ),
    describe=_describe,
)
