"""The questions of a forecast that is made here, and of one that was made elsewhere."""

from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import AnswerSpec, CheckSpec, FigureSpec, Question, TableSpec
from foldwise_core.answer import Heading
from foldwise_core.questions.forecast import answers, figures
from foldwise_core.questions.forecast.backtest import backtest_of
from foldwise_core.questions.quality.last_value import no_better_than_last_value
from foldwise_core.questions.quality.question import QUALITY
from foldwise_core.tasks import NUMBERS


def _has_steps(run: Analysis) -> bool:
    return run.has_results and backtest_of(run).step.max() > backtest_of(run).step.min()


def _has_series(run: Analysis) -> bool:
    return run.has_results and len(backtest_of(run).names) > 1


_TESTS = (
    FigureSpec("past_tests", "Past forecasts", NUMBERS, figures.past_tests),
    FigureSpec("forecast_models", "Models and rivals", NUMBERS, figures.forecast_models),
)

FORECAST_FAILURE = Question(
    heading=Heading.FAILURE,
    answers=(
        AnswerSpec(answers.where_it_fails, NUMBERS),
        AnswerSpec(answers.does_it_lean, NUMBERS, in_verdict=True),
    ),
    figures=(
        FigureSpec("step_errors", "By how far ahead", NUMBERS, figures.step_errors, _has_steps),
        FigureSpec("series_errors", "By series", NUMBERS, figures.series_errors, _has_series),
    ),
)

FORECAST_QUESTIONS = (
    Question(
        heading=Heading.QUALITY,
        main=answers.whats_next,
        figures=(
            FigureSpec("forecast", "Forecast", NUMBERS, figures.forecast),
            FigureSpec("forecast_table", "The figures", NUMBERS, figures.forecast_table),
            *_TESTS,
        ),
        tables=(
            TableSpec("forecast", lambda run: run.table("forecast")),
            TableSpec("scores", lambda run: run.scores),
        ),
    ),
    Question(
        heading=Heading.TRUST,
        main=answers.can_forecast_be_trusted,
        checks=(CheckSpec(answers.narrow_ranges, NUMBERS),),
    ),
    Question(
        heading=Heading.MODEL,
        main=answers.which_forecaster,
        tables=(TableSpec("comparisons", lambda run: run.comparisons),),
    ),
    FORECAST_FAILURE,
)

# As for any predicted number, but the rivals are met within each series.
JUDGED_QUALITY = replace(
    QUALITY,
    main=answers.how_good_elsewhere,
    checks=(
        *(check for check in QUALITY.checks if check.make is not no_better_than_last_value),
        CheckSpec(answers.no_better_than_rivals, NUMBERS),
    ),
    figures=(*_TESTS, *(each for each in QUALITY.figures if each.key != "learning_curve")),
)
