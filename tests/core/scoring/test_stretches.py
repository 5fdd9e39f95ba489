from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_groups import found, monthly
from made_predictions import given, predictions
from pytest import approx
from scipy.signal import lfilter

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.data.load import table_from_frame
from foldwise_core.execution.engine import Engine
from foldwise_core.project.stored_results import read_results, write_results
from foldwise_core.questions.failure.breakdown import breakdowns
from foldwise_core.recipe import BASELINE, ModelChoice, PredictionColumns, Recipe
from foldwise_core.results import ModelResult, Results
from foldwise_core.scoring.estimates import design_effect
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.build import make_study
from foldwise_core.study.design import Design
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task

DAY = np.arange(730)


def daily(seed, memory=0.9, size=1.0, bias=0.0):
    """Errors whose RMSE is `size`. `bias` is added for women."""
    rng = np.random.default_rng(seed)
    error = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=830))[100:]
    actual, sex = rng.normal(100, 10, 730), rng.choice(["F", "M"], 730)
    predicted = actual + size * error + bias * (sex == "F")
    day = np.datetime64("2022-01-01") + DAY
    return pd.DataFrame({"day": day, "sex": sex, "actual": actual, "forecast": predicted})


def judged(frame, **recipe):
    return given(frame, PredictionColumns("vendor", ("forecast",)), task=Task.REGRESSION, **recipe)


def test_errors_that_follow_one_another_keep_their_interval_and_raise_no_decline():
    runs = [judged(daily(seed)) for seed in range(20)]
    assert {run.study.design.stretches_by for run in runs} == {"day"}
    assert sum(low <= 1 <= high for low, high in (run.interval("vendor") for run in runs)) >= 18
    assert sum(bool(run.found("score_decline", "weak_segment", "group_gap")) for run in runs) <= 2


def test_a_date_that_does_not_matter_changes_nothing():
    frame = daily(0, memory=0)
    run = judged(frame)
    assert run.study.design.independent and given(monthly()).study.design.independent
    assert run.interval("vendor") == judged(frame.drop(columns="day")).interval("vendor")


def test_the_user_can_say_that_the_rows_are_separate():
    assert judged(daily(0), overruled=("time_order",)).study.design.independent


def test_undated_and_shuffled_rows_stay_in():
    frame = daily(1).sample(frac=1, random_state=0)
    run = judged(frame.assign(day=frame["day"].mask(DAY % 5 == 0)))
    assert len(run.tested["vendor"]) == 730 and run.study.design.stretches_by == "day"
    blind = judged(frame.drop(columns="day"))
    assert np.ptp(run.interval("vendor")) > 2 * np.ptp(blind.interval("vendor"))


def test_a_month_takes_its_interval_from_how_the_other_stretches_differ():
    held = []
    for seed in range(4):
        (months,) = breakdowns(judged(daily(seed)), "vendor", by_period=True)
        for measure, truth in (("headline", 1), ("mean_error", 0)):
            seen = months.measures[measure]
            held += list((seen.low <= truth) & (truth <= seen.high))
    assert np.mean(held) > 0.9


def test_what_is_planted_still_shows_through_wandering_errors():
    assert found(judged(daily(0, bias=0.6)), "group_gap")
    assert found(judged(daily(0, size=1 + 2 * (DAY >= 365))), "score_decline")


def test_one_bad_month_does_not_excuse_itself():
    run = judged(daily(0, memory=0, size=1 + 2 * ((DAY >= 181) & (DAY < 212))))
    assert "2022-07" in run.found("weak_segment").seen and not run.found("score_decline")


def test_a_slide_is_told_from_a_step():
    (step,) = found(judged(daily(1, 0, size=1 + 1.0 * (DAY >= 365))), "score_decline")
    (slide,) = found(judged(daily(1, 0, size=1 + DAY / 300)), "score_decline")
    assert "since 2023-01" in step.seen and "one step" in step.seen
    assert "a slide, now at about 3." in slide.seen


@pytest.mark.parametrize("shared", ["subjects", "stretches"])
def test_with_subjects_and_stretches_the_one_that_matters_sets_the_interval(shared):
    rng = np.random.default_rng(0)
    units = {"subjects": np.arange(3000) % 30, "stretches": np.arange(3000) // 150}
    error = rng.normal(size=3000) * rng.lognormal(0, 0.4, 30)[units[shared]]
    both, one = Design(**units), Design(**{shared: units[shared]})
    assert design_effect(abs(error), both) == approx(design_effect(abs(error), one), rel=0.2)
    p = predictions(Task.REGRESSION, (), error * 0, error)
    two, single, none = (
        np.ptp(confidence_interval(Scorecard(replace(p, design=design)), MetricKey("mae")))
        for design in (both, one, Design())
    )
    assert two == approx(single, rel=0.2) and two > 3 * none


def test_a_stored_run_keeps_its_stretches_and_an_older_one_gains_none(tmp_path):
    results = judged(daily(0)).results
    bare = replace(results.study, design=Design())
    read = read_results(write_results(results, tmp_path), tmp_path, bare, whole=True)
    assert read.study.design.stretches_by == "day"
    assert np.array_equal(read.study.design.stretches, results.study.design.stretches)
    models = tuple(replace(m, test=replace(m.test, design=Design())) for m in results.models)
    about = write_results(replace(results, models=models), tmp_path)
    del about["stretches_by"]
    assert read_results(about, tmp_path, results.study, whole=True).study.design.independent


@pytest.mark.parametrize(("split", "time"), [("blocks", None), ("time", None), ("holdout", "day")])
def test_a_trained_model_gets_stretches_from_the_order_of_its_test(split, time):
    table = table_from_frame(daily(0).drop(columns=[] if time else "day"), "days")
    models = (ModelChoice(key="linear", name="linear"),)
    recipe = Recipe(
        Task.REGRESSION, ("actual",), models=models, split=split, time=time, learning_curve=False
    )
    with Engine(workers=1) as engine:
        results = engine.run(make_study(Data(table), recipe))
    assert results.study.design.stretches_by == time
    assert np.ptp(results["linear"].test.design.stretches) >= 7


def test_a_constant_has_no_interval_where_its_score_cannot_vary():
    run = given(monthly(600))
    assert run.interval(BASELINE) == (0.5, 0.5) and run.headline(BASELINE) == "ROC AUC 0.500"
    assert run.interval(BASELINE, MetricKey("kappa")) == approx((0, 0))
    assert np.ptp(run.interval(BASELINE, MetricKey("accuracy"))) > 0
    assert np.ptp(run.interval("vendor")) > 0


@pytest.mark.parametrize(("split", "wanted"), [("kfold", "linear"), ("blocks", "boosting")])
def test_stretches_that_differ_for_every_model_make_no_tie(split, wanted):
    rng, fold = np.random.default_rng(0), np.arange(5000) // 1000
    size = np.array([1, 3, 1, 2, 1.0])[fold]
    extra = np.array([1.0, 1.15, 1.3, 1.05, 1.3])[fold]
    error = size * rng.normal(size=5000)
    choices = tuple(ModelChoice(key=key, name=key) for key in ("linear", "boosting"))
    recipe = Recipe(Task.REGRESSION, ("y",), models=choices, split=split)
    y = rng.normal(0, 20, 5000)
    study = make_study(Data(table_from_frame(pd.DataFrame({"x": error, "y": y}), "t")), recipe)
    models = tuple(
        ModelResult(n, n, predictions(Task.REGRESSION, (), y, y + e, folds=5, fold=fold))
        for n, e in (("linear", error * extra), ("boosting", error))
    )
    assert Leaderboard(Results(study, models, "")).recommended == wanted
