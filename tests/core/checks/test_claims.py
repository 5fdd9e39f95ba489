"""Each sentence about probabilities, events, order, series and clusters, where it is false."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from checked_tables import found, ordinary, study_of
from made_predictions import given, loans
from scipy.special import expit

from foldwise_core.answer import Heading
from foldwise_core.api.questions import BALANCED, KNOWN, PICKED
from foldwise_core.checks.declared import top_inputs
from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse, check_data
from foldwise_core.questions.failure.breakdown import with_pending
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.recipe import ModelChoice, PredictionColumns, ScoringOptions
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.study.build import make_study
from foldwise_core.tasks import Task

OE = MetricKey("oe_ratio")


def run(study):
    with Engine(1) as engine:
        return analyse(engine.run(study), check_data(study))


def trained(frame, model="logistic", targets=("y",), task=None, **changes):
    models = (ModelChoice(model, model),)
    settings = {"models": models, "folds": 5, "learning_curve": False} | changes
    return run(study_of(frame, targets, task, **settings))


def finding(analysis, code):
    return next((each for each in analysis.findings if each.code == code), None)


def after_fix(analysis, code):
    recipe = finding(analysis, code).fix.applied_to(analysis.study.recipe)
    return run(make_study(analysis.study.data, recipe))


def rare(rows=3000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    return frame.assign(y=np.where(random.random(rows) < expit(1.5 * frame.a - 4.5), "yes", "no"))


def test_the_fix_for_a_rare_class_finds_more_and_leaves_the_probabilities_alone():
    before = trained(rare())
    after, recall = after_fix(before, "imbalance"), MetricKey("recall", label="yes")
    assert before.card("logistic").value(recall) < 0.1 < 0.6 < after.card("logistic").value(recall)
    np.testing.assert_array_equal(*(each.tested["logistic"].scores for each in (before, after)))
    # The window moves the threshold without checking the data again.
    assert not finding(analyse(after.results, check_data(before.study)), "imbalance")


def test_the_fix_for_a_rare_class_keeps_the_class_that_the_user_looks_for():
    study = study_of(rare(), judging=ScoringOptions(positive="no"))
    scoring = found(study, "imbalance")[0].fix.judging
    assert scoring["positive"] == "no" and scoring["level"] > 0.95


def test_class_weights_are_caught_and_recalibration_mends_them_without_reordering_rows():
    weighted = trained(rare(), class_weights=True)
    assert "too high" in finding(weighted, "miscalibrated").seen
    mended = after_fix(weighted, "miscalibrated")
    assert weighted.card("logistic").value(OE) < 0.2
    assert mended.card("logistic").value(OE) == pytest.approx(1, abs=0.1)
    assert mended.value("logistic") == pytest.approx(weighted.value("logistic"))
    assert not finding(mended, "miscalibrated") and finding(mended, "imbalance")


def test_recalibration_never_sees_the_outcomes_of_its_test_rows():
    frame, test = rare(600), rare(900)[600:]
    flipped = test.assign(y=np.where(test.y == "yes", "no", "yes"))
    first, second = (trained(frame, test=each, recalibrate=True) for each in (test, flipped))
    np.testing.assert_array_equal(first.tested["logistic"].scores, second.tested["logistic"].scores)


def test_existing_probabilities_can_be_recalibrated():
    columns = loans(2000)
    columns["score"] = columns["score"] ** 0.4
    assert finding(given(columns), "miscalibrated").fix.settings == {"recalibrate": True}
    mended = given(columns, recalibrate=True)
    assert mended.title("vendor") == "vendor (recalibrated)"
    assert not finding(mended, "miscalibrated")
    assert mended.value("vendor") == pytest.approx(given(columns).value("vendor"), abs=0.003)


def test_rows_with_no_outcome_yet_are_recalibrated_too():
    columns = loans(2000)
    true, columns["score"] = columns["score"], columns["score"] ** 0.4
    columns["actual"] = np.where(np.arange(2000) < 1500, columns["actual"], None)
    mended = given(columns, recalibrate=True)
    every = with_pending(mended, "vendor", mended.predictions("vendor"))
    stated = every.scores[every.row >= 1500, every.classes.index("bad")]
    assert np.abs(stated - true[1500:]).mean() < 0.04


def test_few_rows_do_not_prove_probabilities():
    assert "to tell whether" in make_figure(given(loans(80)), "calibration").caption


def test_the_decision_curve_claims_a_lead_only_for_a_model_that_has_one():
    good = make_figure(given(loans(2000)), "decision_curve")
    table = good.table.set_index(["model", good.table["threshold"].round(2)])["net benefit"]
    at_fifth = given(loans(2000), scoring=ScoringOptions(rule="fixed", level=0.2))
    assert table["vendor", 0.2] == pytest.approx(
        at_fifth.card("vendor").value(MetricKey("net_benefit"))
    )
    assert "clearly beats" in good.caption
    assert "At no threshold" in make_figure(given(loans(skill=0)), "decision_curve").caption


def test_a_real_share_leads_the_count_of_right_flags():
    analysis = given(loans(), scoring=ScoringOptions(prevalence=0.01))
    answer = analysis.main_answers[0]
    assert answer.numbers["precision_in_population"] < 0.1 and answer.level == "caution"
    assert "At the real share of 1%" in answer.text and "1% of rows" in answer.assumptions[0]
    assert "as you said" in analysis.verdict.text


def test_few_events_are_named_and_overfitting_is_not_denied():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 30))).add_prefix("x")
    analysis = trained(frame.assign(y=["yes"] * 12 + ["no"] * 188), folds=10)
    assert "about 300" in finding(analysis, "few_events").advice
    assert "it overfits" in analysis.verdict.text.lower()
    assert not found(study_of(ordinary()), "few_events")


def test_an_order_is_offered_and_changes_the_winner():
    grades, random = np.array(["none", "mild", "moderate", "severe"]), np.random.default_rng(0)
    actual = random.integers(4, size=400)
    near = np.clip(actual + random.choice([-1, 0, 1], 400), 0, 3)
    wild = np.where(random.random(400) < 0.7, actual, np.where(actual < 2, 3, 0))
    columns = {"actual": grades[actual], "near": grades[near], "wild": grades[wild]}
    models = [PredictionColumns(name, (name,)) for name in ("near", "wild")]
    plain = given(columns, *models)
    assert plain.best == "wild" and "Use wild" not in plain.verdict.text
    assert plain.main_answers[2].level == "unknown"
    scoring = replace(ScoringOptions(), **finding(plain, "ordered_classes").fix.judging)
    ordered = given(columns, *models, scoring=scoring)
    assert (ordered.best, ordered.scoring.metric) == ("near", "quadratic_kappa")
    assert "within one step for 100 of 100" in ordered.main_answers[0].text


def walk(foretold, rows=400):
    signal, noise = np.random.default_rng(0).normal(size=(2, rows))
    level = np.cumsum(foretold * signal + noise)
    day = pd.date_range("2024-01-01", periods=rows)
    return pd.DataFrame({"day": day, "y": level, "before": np.r_[0, level[:-1]], "signal": signal})


def forecast(frame, **changes):
    study = study_of(frame, models=(ModelChoice("linear", "linear"),), split="time", time="day")
    with Engine(1) as engine:
        recipe = replace(study.recipe, folds=5, learning_curve=False, **changes)
        return analyse(engine.run(make_study(study.data, recipe)))


def test_a_random_walk_is_judged_against_its_last_value():
    frame = walk(0).sample(frac=1, random_state=0)
    analysis = forecast(frame)
    last = analysis.tested["last_value"]
    assert last.predicted == pytest.approx(frame["before"].to_numpy()[last.row])
    assert finding(analysis, "no_better_than_last_value") and analysis.chosen == "linear"
    assert "beats guessing" not in analysis.verdict.text
    assert analysis.main_answers[0].level == "bad"
    assert make_figure(analysis, "over_time").table["when"].iloc[:300].is_monotonic_increasing
    assert "clearly beats repeating" in forecast(walk(2)).verdict.text


def test_the_last_value_stays_within_a_subject():
    frame = walk(0).assign(shop=np.arange(400) // 20)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.index - 10 * frame.shop, "D")
    last = forecast(frame, group="shop").tested["last_value"]
    later = last.row % 20 > 0
    assert last.predicted[later] == pytest.approx(frame["before"].to_numpy()[last.row[later]])


def test_slices_of_a_skewed_cloud_are_not_groups():
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(300, 3))).add_prefix("x")
    assert finding(trained(frame, "kmeans", (), Task.CLUSTERING), "no_structure")


def test_the_three_questions_are_reported_only_once_answered():
    analysis = trained(ordinary())
    assert top_inputs(analysis.study)[0] == "a"
    assert not any(
        asked in a.text for a in analysis.all_answers for asked in (KNOWN, BALANCED, PICKED)
    )

    def answered(**answers):
        return analyse(analysis.results.with_scoring(ScoringOptions(**answers)))

    fair = answered(known_inputs=top_inputs(analysis.study), balancing="no", inputs_picked=False)
    assert sum(answer.headline.startswith("You say") for answer in fair.all_answers) == 3
    assert not fair.serious
    unfair = answered(balancing="added", inputs_picked=True)
    assert len(unfair.serious) == 2 and unfair.main_answers[0].level == "bad"
    assert finding(answered(balancing="sampled"), "balanced_classes").level == "warning"
    assert not finding(answered(balancing="sampled", prevalence=0.1), "balanced_classes")


def test_a_range_is_not_promised_where_later_rows_left_it():
    def advice(frame):
        return forecast(frame).answers_to(Heading.ACTION)[0]

    assert "nine times in ten" in advice(walk(0)).text
    frame = walk(0)
    frame["y"] += np.exp(frame.index / 60) * np.random.default_rng(1).normal(size=len(frame))
    assert advice(frame).level == "caution" and "held only" in advice(frame).text


def test_the_table_of_gaps_agrees_with_the_verdict_on_the_last_value():
    for foretold, beaten in ((0, False), (2, True)):
        analysis = forecast(walk(foretold))
        table = make_figure(analysis, "comparisons").table
        ahead = table[table["Behind"] == analysis.title("last_value")]
        assert ahead["Verdict"].str.startswith("Clear").any() == beaten
        assert (table["p"] > 0).all()


def test_of_several_labels_the_least_reliable_is_named():
    frame = ordinary(600).drop(columns="y")
    coin = np.random.default_rng(1).random(600) < 0.6
    frame = frame.assign(clear=(frame.a + frame.b / 2 > 0).astype(int), vague=coin.astype(int))
    analysis = trained(frame, targets=("clear", "vague"), task=Task.MULTILABEL)
    (answer,) = analysis.answers_to(Heading.ACTION)
    assert answer.headline == 'Check "vague" first'
    assert answer.numbers["right"] / answer.numbers["given"] == pytest.approx(0.6, abs=0.05)
