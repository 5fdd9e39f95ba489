"""Counts equal repeated rows, and the scale of sampling weights changes nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from checked_tables import found, inferred, ordinary, study_of, table_of
from made_predictions import classified, labelled, predictions

from foldwise_core.api import batch
from foldwise_core.errors import UserError
from foldwise_core.execution.plan import plan_once
from foldwise_core.models.catalogue import CATALOGUE
from foldwise_core.questions.action.prediction_intervals import prediction_interval
from foldwise_core.recipe import ModelChoice, ScoringOptions
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.splitting.new_rows import with_new_rows
from foldwise_core.study import weights
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task
from foldwise_core.training.job_runner import JobRunner
from foldwise_core.training.jobs import make_context

QUICK = {"target": "y", "models": "logistic", "folds": 3, "no_learning_curve": True, "workers": 1}
MODELS = [(t, key) for t in (Task.CLASSIFICATION, Task.REGRESSION) for key in CATALOGUE[t]]
MODELS.remove((Task.CLASSIFICATION, "cox"))  # tested with its follow-up


def amounts(rows=200):
    actual, error = np.random.default_rng(0).normal(10, 2, (2, rows))
    return predictions(Task.REGRESSION, (), actual, actual + error - 10)


def predicted(frame, task, key, **changes):
    """The model's answers for some new rows, after learning from all of the frame."""
    study = study_of(frame, task=task, models=(ModelChoice(key, key),), **changes)
    longer, split = with_new_rows(study, table_of({"x": np.linspace(-1, 1, 40)}))
    plan = plan_once(longer, key, split)
    context = make_context(longer, plan.splits, plan.scheme, "", lambda: False)
    result = JobRunner(context).run(plan.jobs[0])
    assert not result.error
    return result.test.predicted if result.test.scores is None else result.test.scores[:, 1]


def oversampled(rows=3000):
    """All leavers and a fifth of the others, and further rows of the population."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(3), columns=["a", "b"])
    left = random.random(rows) < 1 / (1 + np.exp(2.5 - 1.5 * frame.a))
    frame = frame.assign(y=np.where(left, "yes", "no"), sample_weight=np.where(left, 1, 5))
    return frame[left | (random.random(rows) < 0.2)], frame[["a", "b"]], left.mean()


@pytest.mark.parametrize("p", [classified(), classified(classes=3), labelled(), amounts()])
def test_every_metric_takes_counts_and_weights_as_repeated_rows(p):
    counts = np.random.default_rng(1).integers(1, 5, len(p))
    scoring = ScoringOptions(positive=p.classes[-1] if p.classes else None)
    repeated = Scorecard(p.take(np.repeat(np.arange(len(p)), counts)), scoring)
    for design in (Design(counts=counts * 1.0), Design().with_sampling(counts * 37.5)):
        card = Scorecard(replace(p, design=design), scoring)
        for score in card.scores():
            expected = pytest.approx(repeated.value(score), abs=1e-4, nan_ok=True)
            assert card.value(score) == expected, score


@pytest.mark.parametrize(("task", "key"), MODELS)
def test_every_model_heeds_weights_at_any_scale_and_takes_counts_as_rows(task, key):
    assert CATALOGUE[task][key].takes_weights
    x, high = np.random.default_rng(0).normal(size=120).round(4), np.arange(120) % 2
    frame = pd.DataFrame({"x": x, "y": high, "w": np.where(high, 1, 4)})
    weighted = predicted(frame, task, key, weight="w")
    assert weighted.mean() < 0.35  # a fifth of the population, and half of the sample
    scaled = predicted(frame.assign(w=frame.w * 1000), task, key, weight="w")
    assert scaled == pytest.approx(weighted, abs=1e-6)
    if key != "ensemble":  # slow, and its rows are repeated before any model sees them
        repeated = frame.loc[frame.index.repeat(frame.w), ["x", "y"]]
        assert predicted(frame, task, key, count="w") == pytest.approx(
            predicted(repeated, task, key)
        )


def test_a_table_of_totals_is_tested_like_its_cases():
    totals = pd.DataFrame(
        {"plan": list("aabbcc"), "y": ["no", "yes"] * 3, "n": [300, 30, 200, 100, 50, 150]}
    )
    run = batch.evaluate(totals, QUICK | {"count": "n"}).analysis
    cases = totals.loc[totals.index.repeat(totals.n), ["plan", "y"]]
    plain = batch.evaluate(cases, QUICK | {"split": "kfold"}).analysis
    assert run.headline("logistic") == plain.headline("logistic")
    assert run.study.role("n") == "count" and run.study.row_numbers(run.study.rows).max() == 6


def test_very_many_cases_are_cut_into_counted_pieces():
    counts = np.array([10.0**9 + 1, 3, 0, np.nan])
    sources, pieces = weights.repeat_counted(counts, np.ones(4, dtype=bool))
    assert len(sources) <= 100_000
    np.testing.assert_array_equal(np.bincount(sources, pieces), counts)


def test_a_named_weight_gives_the_populations_risks_and_drivers_and_no_drift():
    sample, population, share = oversampled()
    opened = batch.evaluate(sample, QUICK | {"explain": True})
    run = opened.analysis
    assert run.study.role("sample_weight") == "weight" and not run.found("miscalibrated")
    assert "sample_weight" not in set(run.results["logistic"].importance["column"])
    adjusted = run.results["logistic"].tables["adjusted"].query("column == 'b'")["1"]
    assert adjusted.mean() == pytest.approx(share, abs=0.03)
    rows, findings = batch.predict(opened, population, {})
    assert rows["score: yes"].mean() == pytest.approx(share, abs=0.02)
    assert "drift" not in {finding.code for finding in findings}


def test_ranges_hold_for_the_population():
    wide = np.arange(2000) % 2 == 0  # a twentieth of the population
    error = np.random.default_rng(0).normal(size=2000) * np.where(wide, 10, 1)
    p = predictions(Task.REGRESSION, (), error, np.zeros(2000))
    p = replace(p, design=Design().with_sampling(np.where(wide, 1, 19)))
    low, high = prediction_interval(p, np.zeros(1))
    assert 3.2 < high[0] - low[0] < 4.4


@pytest.mark.parametrize(
    ("name", "role"),
    [("survey_weight", "weight"), ("SampleWgt", "weight"), ("pweight", "weight")]
    + [(name, "input") for name in ("weight", "birth_weight", "sample_weight_g", "final weight")],
)
def test_only_a_name_that_says_so_makes_a_weight(name, role):
    frame = ordinary(40).assign(**{name: np.random.default_rng(1).uniform(1, 90, 40).round(1)})
    assert inferred(frame)[0].role(name) == role
    assert inferred(frame, known=(name,))[0].role(name) == "input"


def test_a_plain_weight_beside_predictions_is_asked_about_only_if_it_has_few_values():
    sample = oversampled(600)[0].rename(columns={"sample_weight": "weight"})
    sample = sample.assign(risk=1 / (1 + np.exp(2.5 - 1.5 * sample.a)))
    options = {"actual": "y", "score": "risk"}
    assert batch.score(sample, options).analysis.found("weight_column").question
    assert not batch.score(sample.assign(weight=70 + sample.b), options).analysis.found(
        "weight_column"
    )


def test_bad_weights_are_named():
    frame = ordinary(40).assign(survey_weight=[2.0, np.nan, 0, *[3] * 37])
    study = study_of(frame, weight="survey_weight")
    assert len(study.rows) == 38
    assert "has no weight in 1 row" in found(study, "rows_left_out")[0].seen
    frame.loc[4, "survey_weight"] = -2
    with pytest.raises(UserError, match="row 5: -2 is not a sampling weight"):
        study_of(frame, weight="survey_weight")
    (finding,) = found(inferred(frame)[0], "weight_column")
    assert finding.level == "serious" and "row 5" in finding.message


def test_a_test_file_needs_no_weights():
    frame = ordinary(80)
    study = study_of(frame.assign(w=np.arange(80) % 3 + 1), test=frame[:20], weight="w")
    assert len(study.test_rows) == 20 and not np.ptp(study.design.sampling[study.test_rows])
