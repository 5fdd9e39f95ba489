"""The evidence on whether a score will carry over: the harder tests, and population shift."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.checks.shift import LARGE, MODERATE, ColumnShift
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.questions.drawing import Undrawable, viewed_model
from foldwise_core.questions.trust.harder_tests import HarderTest, describe_condition, harder_test
from foldwise_core.questions.trust.overfitting import overfitting_gap
from foldwise_core.questions.trust.stored_signs import read_signs
from foldwise_core.questions.trust.test_file import shift_of_test_file
from foldwise_core.scoring.estimates import Bounds
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.scorecard import Scorecard

_MOST_COLUMNS = 40


def has_harder_tests(run: Analysis) -> bool:
    signs = read_signs(run.results)
    return any(harder_test(run, model, sign) for sign in signs for model in run.candidates)


def harder_tests(run: Analysis, view: View) -> Figure:
    """A model's usual score beside its score in each harder test."""
    viewed, _ = viewed_model(run, view)
    for model in (viewed, *run.ranked):  # where one model held up, only it was tested again
        tests = [t for sign in read_signs(run.results) if (t := harder_test(run, model, sign))]
        if tests:
            break
    else:
        raise Undrawable("No harder test was run.")
    rows = [("usual", "The usual test", run.value(model), *run.interval(model), "")]
    rows += [
        (
            "harder",
            describe_condition(test.sign),
            test.card.value(run.score),
            *_interval_over_rows(run, test),
            "Worse" if test.failed else "No large, clear fall",
        )
        for test in tests
    ]
    way = "Higher" if METRICS[run.score.metric].higher_is_better else "Lower"
    return Figure(
        "harder_tests",
        "ranges",
        f"{run.title(model)} in harder tests",
        pd.DataFrame(rows, columns=["kind", "test", run.score_title, "low", "high", "Result"]),
        caption=f"{way} is better. Each harder test takes away one way to score that new rows may "
        "not offer. Whiskers are 95% intervals, and for those allow only for the luck "
        "of the rows.",
        x=Axis(run.score_title, run.score_title),
        y=Axis("test", "Test"),
        low="low",
        high="high",
        by="kind",
        series=(
            Series("usual", colour=NEUTRAL),
            Series("harder", colour=run.colour(model)),
        ),
        extras=("Result",),
        hover=("test", run.score_title, "low", "high"),
    )


def _interval_over_rows(run: Analysis, test: HarderTest) -> Bounds:
    """As the test was judged. So few folds have too erratic a spread to add anything."""
    card = Scorecard(replace(test.card.predictions, scheme="single"), run.scoring)
    return confidence_interval(card, run.score)


def has_test_file(run: Analysis) -> bool:
    return bool(len(run.study.test_rows))


def population_shift(run: Analysis, view: View) -> Figure:
    """The PSI of the model's score and of each input, from the training rows to the test file."""
    model, _ = viewed_model(run, view)
    shift = shift_of_test_file(run, model)
    if shift is None:
        raise Undrawable("There is no test file to compare with the training rows.")
    rows = [(column.name, column.psi, _reading(column)) for column in shift.columns[:_MOST_COLUMNS]]
    # An overfitted model's scores for its training rows differ from those for any other rows.
    if shift.score and not run.running and not overfitting_gap(run, model):
        moved = "Has moved" if shift.score.clear else "No clear move"
        rows.insert(0, ("(the model's score)", shift.score.psi, moved))
    if not rows:
        raise Undrawable("Text and dates are not compared.")
    return Figure(
        "population_shift",
        "table",
        "How the test file differs from the training rows",
        pd.DataFrame(rows, columns=["Column", "Shift", "Reading"]),
        caption=f"0 is no change. By convention {MODERATE} is a moderate shift and {LARGE} a "
        "large one, but a few rows can reach that by chance.",
        tips={"Shift": "Population stability index (PSI), over the deciles of the training rows."},
    )


def _reading(column: ColumnShift) -> str:
    if column.far_rows:
        return "Values far outside training"
    if column.clear:
        return "Large move" if column.large else "Moderate move"
    return "Little change" if column.psi < MODERATE else "Could be chance"
