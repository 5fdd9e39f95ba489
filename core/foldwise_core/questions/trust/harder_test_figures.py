"""The evidence on whether a score will carry over: both readings, and population shift."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.checks.shift import LARGE, MODERATE, ColumnShift
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.questions.drawing import Undrawable, viewed_model
from foldwise_core.questions.trust.overfitting import overfitting_gap
from foldwise_core.questions.trust.readings import other_readings
from foldwise_core.questions.trust.test_file import shift_of_test_file
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.scorecard import Scorecard

_MOST_COLUMNS = 40


def both_readings(run: Analysis, view: View) -> Figure:
    """A model's reported score beside its score under each other reading."""
    model = other_readings(run)[0].model
    rows = [("reported", "As reported", run.value(model), *run.interval(model))]
    for other in (each for each in other_readings(run) if each.model == model):
        # So few folds have too erratic a spread to add anything to the interval.
        pooled = Scorecard(replace(other.card.predictions, scheme="single"), run.scoring)
        ends = confidence_interval(pooled, run.score)
        rows.append(("other", other.condition, other.card.value(run.score), *ends))
    way = "Higher" if METRICS[run.score.metric].higher_is_better else "Lower"
    return Figure(
        key="harder_tests",
        shape="ranges",
        title=f"{run.title(model)} under each reading of the table",
        table=pd.DataFrame(rows, columns=["kind", "test", run.score_title, "low", "high"]),
        caption=f"{way} is better. Only you can say which reading holds in use. Whiskers are 95% "
        "intervals.",
        x=Axis(run.score_title, run.score_title),
        y=Axis("test", "Test"),
        low="low",
        high="high",
        by="kind",
        series=(Series("reported", colour=run.colour(model)), Series("other", colour=NEUTRAL)),
        hover=("test", run.score_title, "low", "high"),
    )


def has_test_file(run: Analysis) -> bool:
    return bool(len(run.study.test_rows))


def population_shift(run: Analysis, view: View) -> Figure:
    """The PSI of the model's score and of each input, from the training rows to the test file."""
    model, _ = viewed_model(run, view)
    shift = shift_of_test_file(run, model)
    if shift is None:
        raise Undrawable("There is no test file to compare with the training rows.")
    rows = [
        (column.name, column.psi, describe_shift(column))
        for column in shift.columns[:_MOST_COLUMNS]
    ]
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


def describe_shift(column: ColumnShift) -> str:
    if column.far_rows:
        return "Values far outside training"
    if column.clear:
        return "Large move" if column.large else "Moderate move"
    return "Little change" if column.psi < MODERATE else "Could be chance"
