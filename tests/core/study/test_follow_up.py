"""Time to an event, from its columns to its scores, models and answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from checked_tables import found, inferred, ordinary, study_of
from made_predictions import predictions
from made_up_files import patients

from foldwise_core.api import batch, exporting, projects
from foldwise_core.api.editing import with_step
from foldwise_core.errors import UserError
from foldwise_core.jobs.catalogue import prepare
from foldwise_core.models.spec import FitData
from foldwise_core.models.survival import fit_cox
from foldwise_core.recipe import ScoringOptions, YesNo
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task

QUICK = {"folds": 3, "no_learning_curve": True, "workers": 1}
DIED = ("died",)


def followed(rows=150, endings=3):
    """Times and scores with many ties, and whole counts."""
    random = np.random.default_rng(0)
    return Design(
        durations=random.integers(1, 12, rows) / 8,
        endings=random.integers(endings, size=rows),
        counts=random.integers(1, 4, rows) * 1.0,
    ), random.integers(1, 20, rows) / 20


@pytest.mark.parametrize("endings", [2, 3])
def test_the_weighted_share_is_aalen_johansens_and_c_counts_the_pairs(endings):
    design, risk = followed(endings=endings)
    time, ending, count, had = design.durations, design.endings, design.counts, design.had_event()
    free, incidence = 1.0, 0.0
    for t in np.unique(time[time <= 1]):
        at_risk, now = count[time >= t].sum(), count * (time == t)
        incidence += free * now[ending == 1].sum() / at_risk
        free *= 1 - now[ending > 0].sum() / at_risk
    scores = np.column_stack([1 - risk, risk])
    p = predictions(Task.CLASSIFICATION, ("a", "b"), had * 1, (risk > 0.5) * 1, scores)
    card = Scorecard(replace(p, design=design), ScoringOptions(positive="b"))
    assert card.totals["actual"][0, 1] / card.cases == pytest.approx(incidence)
    expected = np.average(risk, weights=count)
    assert card.value(MetricKey("oe_ratio")) == pytest.approx(incidence / expected)
    end = np.where(ending == 2, 1, np.minimum(time, 1))
    outlasts = (end > end[:, None]) | ((end == end[:, None]) & ~had)
    pairs = np.outer(count * had, count) * outlasts
    ordered = (np.sign(risk[:, None] - risk) + 1) / 2
    assert card.value(MetricKey("c_index")) == pytest.approx((pairs * ordered).sum() / pairs.sum())


def test_cox_has_the_coefficients_of_statsmodels_on_repeated_rows():
    reference = pytest.importorskip("statsmodels.duration.hazard_regression").PHReg
    design, _ = followed(endings=2)
    x = np.random.default_rng(1).normal(size=(150, 3)) - design.durations[:, None]
    weight, settings = design.at_horizon().row_weights, {"penalty": 1e-9}
    fitted = fit_cox(FitData(x, design.had_event() * 1, 2, weight, settings, 0, follow_up=design))
    rows = np.repeat(np.arange(150), design.counts.astype(int))
    expected = reference(design.durations[rows], x[rows], design.endings[rows]).fit().params
    assert fitted.coefficients[1] == pytest.approx(expected, abs=1e-3)


def test_models_give_the_true_risk_under_heavy_censoring_and_a_competing_outcome(tmp_path):
    frame = patients(2500, rival=0.03)
    options = {"target": "status", "positive": "relapse", "competing": "death", "horizon": 24}
    options |= {"models": "cox,boosting,bayes,logistic", "ignore": "died"}
    opened = batch.evaluate(frame, QUICK | options)
    run, hazard = opened.analysis, 0.03 * np.exp(frame.dose.to_numpy())
    truth = hazard / (hazard + 0.03) * -np.expm1(-24 * (hazard + 0.03))
    rows = exporting.predictions_table(run)
    for model in ("cox", "boosting", "bayes", "logistic"):
        risk = rows.loc[rows.model == model, "score: relapse"]
        assert np.abs(risk - truth).mean() < 0.06 and abs(np.mean(risk - truth)) < 0.03, model
    early = int(((frame.status == "censored") & (frame.months < 24)).sum())
    assert rows.loc[rows.model == "cox", "actual"].isna().sum() == early
    assert f"{early:,} rows left before 24 months" in run.verdict.text
    assert not run.found("miscalibrated")
    projects.save(opened, tmp_path / "kept.foldwise")
    again = projects.open_saved(tmp_path / "kept.foldwise", projects.temporary_store())
    assert again.analysis.verdict.text == run.verdict.text
    with pytest.raises(UserError, match="among those"):
        batch.recheck(again, frame, {})


@pytest.mark.parametrize(
    ("time", "event", "role"),
    [
        ("months", "died", "follow_up"),
        ("futime", "status", "follow_up"),
        ("os_months", "os_event", "follow_up"),
        ("tenure", "Churn", "input"),
        ("years", "approved", "input"),
        ("years_smoking", "died", "input"),
        ("months", "marital_status", "input"),
    ],
)
def test_follow_up_is_taken_only_where_the_names_say_so(time, event, role):
    frame = patients(45).drop(columns="status").rename(columns={"months": time, "died": event})
    study, _ = inferred(frame, (event,))
    assert study.role(time) == role
    assert (study.recipe.models[0].key == "cox") == (role == "follow_up")
    assert bool(found(study, "time_to_event")) == (time == "tenure")
    assert inferred(frame, (event,), known=(time,))[0].role(time) == "input"


def test_the_status_of_an_account_is_only_offered():
    frame = patients(45).assign(status=lambda f: np.where(f.pop("died"), "left", "stayed"))
    study, _ = inferred(frame, ("status",))
    assert study.role("months") == "input" and found(study, "time_to_event")[0].level == "note"


def test_of_several_outcomes_the_event_is_asked_for():
    study, _ = inferred(patients(45, rival=0.05).drop(columns="died"), ("status",))
    (asked,) = found(study, "time_to_event")
    assert [each.label for each in asked.choices[:2]] == ['"death"', '"relapse"']
    study, _ = prepare(study.data, asked.choices[1].applied_to(study.asked))
    assert study.classes == ("not relapse", "relapse")


@pytest.mark.parametrize("steps", [(), (YesNo("months", "<", "6", "early"),)])
def test_a_duration_as_the_target_offers_time_to_an_event(steps):
    frame = patients(300).drop(columns="status")
    study = study_of(frame, ("months",))
    if steps:
        recipe = with_step(study.recipe, study.table, steps[0])
        study, _ = prepare(study.data, recipe)
    (finding,) = found(study, "time_to_event")
    lost = (frame.died == 0) & (frame.months < (6 if steps else np.inf))
    assert finding.level == "serious" and f"In {lost.sum()} rows" in finding.seen
    study, _ = prepare(study.data, finding.fix.applied_to(study.asked))
    assert study.recipe.targets == DIED and study.inputs == ("dose", "noise")
    assert study.follow_up.horizon == 6 or not steps


@pytest.mark.parametrize("target", ["ended", "died"])
def test_follow_up_is_made_from_a_start_and_an_end_that_is_blank(target):
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(60) * 10, "D")
    ended = pd.Series(start + pd.Timedelta(days=7)).where(np.arange(60) % 3 == 0)
    frame = ordinary(60).assign(joined=start, ended=ended, died=ended.notna() * 1)
    study = study_of(frame, (target,), "classification", follow_up="ended", start="joined")
    assert list(study.follow_up.durations[[0, 1, 59]]) == [7, 580, 0]
    assert study.follow_up.until == "2021-08-13" and "joined" not in study.inputs
    (offer,) = found(study_of(frame, DIED), "time_to_event")
    assert offer.fix.settings["start"] == "joined"


def test_bad_times_and_horizons_are_named():
    frame = ordinary(60).assign(years=np.arange(60) / 10 + 0.123, died=np.arange(60) % 2)
    assert study_of(frame, DIED, follow_up="years").follow_up.by_when == "within 3 years"
    with pytest.raises(UserError, match=r"reached by 11 rows.*would do is 4\.12 years"):
        study_of(frame, DIED, follow_up="years", horizon=5)
    assert study_of(frame, DIED, follow_up="years", horizon=4.12)
    frame.loc[2, "years"] = np.nan
    (blank,) = found(study_of(frame, DIED, follow_up="years"), "rows_left_out")
    assert "1 row with no follow-up" in blank.seen
    frame.loc[3, "years"] = -1
    with pytest.raises(UserError, match="row 4: -1 is not a length of follow-up"):
        study_of(frame, DIED, follow_up="years")
    assert found(inferred(frame, DIED)[0], "follow_up")[0].level == "serious"
    for options in ({"models": "cox"}, {"competing": "no"}):
        with pytest.raises(UserError, match="follow-up"):
            batch.evaluate(ordinary(40), QUICK | options | {"target": "y"})


@pytest.mark.parametrize(("name", "horizon"), [("risk_1y", 12), ("risk", None)])
def test_existing_risks_take_their_horizon_from_their_name_or_say_that_it_is_a_guess(name, horizon):
    frame = patients(400)
    frame = frame[["months", "died"]].assign(**{name: -np.expm1(-0.36 * np.exp(frame.dose))})
    run = batch.score(frame, {"actual": "died", "score": name}).analysis
    assert run.study.recipe.horizon == horizon
    assert run.found("guessed_horizon").level == ("note" if horizon else "warning")


@pytest.mark.parametrize(
    ("rate", "raised"),
    [
        (lambda left: 0.4 * -np.expm1(-left / 120), True),
        (lambda left: 0.4 + 0 * left, False),
        (lambda left: 0.25 - 0.22 * np.cos(left / 365 * 2 * np.pi), False),  # seasons
        (lambda left: np.where(left < 300, 0.08, 0.4), False),  # a step
    ],
)
def test_rows_whose_outcomes_are_not_in_yet_are_left_out(rate, raised):
    random = np.random.default_rng(0)
    left = random.integers(730, size=3000)
    frame = ordinary(3000).drop(columns="y")
    frame["opened"] = pd.Timestamp("2024-12-31") - pd.to_timedelta(left, "D")
    frame["defaulted"] = (random.random(3000) < rate(left)) * 1
    study = study_of(frame, ("defaulted",))
    assert len(findings := found(study, "recent_outcomes")) == raised
    if raised:
        study, _ = prepare(study.data, study.recipe)
        assert left[study.rows].min() > 100 and "opened" not in study.inputs
        assert "not to be in yet" in findings[0].seen
