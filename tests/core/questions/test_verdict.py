from dataclasses import replace

import numpy as np
import pytest
from made_predictions import given, loans

from foldwise_core.analysis.previous_run import PreviousRun
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.figure_set import (
    make_figure,
)
from foldwise_core.recipe import PredictionColumns, ScoringOptions
from foldwise_core.results import FinalTest, ModelResult

LABELS = PredictionColumns("vendor", ("predicted",))


def codes(analysis):
    return {finding.code for finding in analysis.findings}


def rivals(*skills, n=600):
    rng, columns = np.random.default_rng(5), loans(n)
    for place, skill in enumerate(skills):
        evidence = skill * (columns["actual"] == "bad") + rng.normal(size=n)
        columns[f"m{place}"] = 1 / (1 + np.exp(1 - evidence))
    return given(columns, *(PredictionColumns(f"m{i}", score=f"m{i}") for i in range(len(skills))))


def test_it_is_the_answers_joined_and_then_their_details():
    columns = loans()
    bad, flagged = columns["actual"] == "bad", columns["score"] >= 0.5
    analysis = given(columns)
    plain = " ".join(answer.full_text for answer in analysis.main_answers)
    assert analysis.verdict.text == " ".join([plain, *analysis.verdict.details])
    assert f'{bad.sum()} rows where actual is "bad", it finds {(bad & flagged).sum()}' in plain
    assert f"{(~bad & flagged).sum()} false alarms" in plain and "AUC" not in plain
    assert "ROC AUC" in analysis.verdict.details[0]
    assert "clearly beats guessing" in analysis.verdict.details[0]


def test_a_model_that_never_flags_is_not_flattered_by_its_accuracy():
    analysis = given({"actual": ["bad"] * 7 + ["good"] * 700, "predicted": "good"}, LABELS)
    assert '7 rows where actual is "bad", it finds 0' in analysis.verdict.text
    assert analysis.verdict.text.startswith("Not clearly better than guessing")
    assert {"no_better_than_baseline", "never_predicted"} <= codes(analysis)


def test_it_names_the_model_to_use_and_those_too_close_to_call():
    text = rivals(2, 2, 0.3).verdict.text
    assert "Use m" in text
    assert "corrected for picking the best of 3" in text
    assert "is too close to call" in text
    assert "m2" not in text
    assert '% of the time it ranks a row that is "bad" above' in text


def test_a_worse_model_that_the_user_chose_is_said_to_be_worse():
    results = rivals(2, 0.7).results
    assert (
        "m0 scores clearly better"
        in analyse(results.with_scoring(ScoringOptions(model="m1"))).verdict.text
    )


def test_earlier_runs_count_towards_picking_the_best():
    now, before = rivals(1.5, 0.1).results, rivals(0.2, 0.3, 9).results
    reads = []
    earlier = [PreviousRun(lambda run=run: reads.append(run) or run) for run in (before, now)]
    assert analyse(now, earlier=earlier).picking[0] == 4
    assert analyse(now.with_scoring(ScoringOptions(rule="cost")), earlier=earlier).picking[0] == 4
    assert len(reads) == 2, "a threshold changes no AUC, so nothing is read again"
    assert analyse(now.with_scoring(ScoringOptions(metric="accuracy")), earlier=earlier).picking
    assert len(reads) == 4


def test_a_serious_finding_comes_before_any_score():
    leak, hint = Finding("leak", "serious", "It leaks."), Finding("hint", "note", "A hint.")
    analysis = analyse(rivals(2, 1).results, [hint, leak])
    assert analysis.verdict.text.startswith("Do not trust this score yet. It leaks.")
    assert "Use m0" not in analysis.verdict.text
    assert analysis.findings[0] == leak


def test_a_reversed_score_is_serious_and_its_fix_turns_it_round():
    wrong = given(loans(), scoring=ScoringOptions(positive="good"))
    finding = wrong.findings[0]
    assert (finding.code, finding.level) == ("reversed_score", "serious")
    recipe = finding.fix.applied_to(wrong.results.recipe)
    fixed = given(loans(), *recipe.given, scoring=recipe.judging)
    assert fixed.value("vendor") == pytest.approx(1 - wrong.value("vendor"))
    assert "reversed_score" not in codes(fixed) | codes(given(loans(skill=0)))


def test_the_threshold_and_its_cost_are_stated():
    analysis = given(loans(), scoring=ScoringOptions(rule="cost", miss_cost=5))
    p = analysis.predictions("vendor")
    cost = 5 * ((p.actual == 0) & (p.predicted == 1)).sum() + (p.predicted < p.actual).sum()
    assert f"At a threshold of {analysis.threshold('vendor'):.3f} (lowest" in analysis.verdict.text
    assert f"Its mistakes cost {cost}. That is against" in analysis.verdict.text


@pytest.mark.parametrize("look", [1, 2])
def test_the_final_test_and_its_looks(look):
    results = given(loans(), scoring=ScoringOptions(rule="recall", level=0.9)).results
    sealed = given(loans(n=100, seed=1)).results["vendor"].test
    analysis = analyse(replace(results, final=FinalTest("vendor", sealed, look)))
    assert "on 100 sealed rows" in analysis.verdict.details[0]
    assert "needs new data" in analysis.verdict.text
    assert bool(analysis.serious) == ("final_test_spent" in codes(analysis)) == (look == 2)
    flagged = analysis.final_predictions.predicted == 0
    assert (flagged == (sealed.scores[:, 0] >= analysis.threshold("vendor"))).all()


def test_a_model_that_is_clearly_worse_than_guessing_is_said_to_be():
    columns = {"actual": ["bad", "good"] * 100, "predicted": ["good", "bad"] * 80 + ["bad"] * 40}
    assert "Worse than guessing" in given(columns, LABELS).verdict.text


def test_a_threshold_that_costs_more_than_flagging_all_does_not_pay():
    costly = ScoringOptions(rule="fixed", level=0.9, miss_cost=10)
    assert "does not pay" in given(loans(), scoring=costly).verdict.text
    assert "does not pay" not in given(loans(), scoring=replace(costly, rule="cost")).verdict.text


def test_one_threshold_for_scores_on_different_scales_is_flagged():
    columns, fixed = loans(), ScoringOptions(rule="fixed", level=0.4)
    columns |= {"points": 900 * columns["score"] - 300, "other": columns["score"] ** 2}
    for rival, flagged in (("points", True), ("other", False)):
        models = (PredictionColumns(name, score=name) for name in ("score", rival))
        assert ("threshold_scales" in codes(given(columns, *models, scoring=fixed))) == flagged


def test_overfitting_is_a_wide_gap_to_the_training_rows():
    results = given(loans()).results
    baseline, vendor = results.models
    for skill, expected in ((6, True), (1.6, False)):
        training = given(loans(skill=skill, seed=1)).results["vendor"].test
        analysis = analyse(replace(results, models=(baseline, replace(vendor, training=training))))
        assert ("overfitting" in codes(analysis)) == expected
        assert ("It overfits" in analysis.verdict.text) == expected


def test_running_stopped_and_failed_runs():
    results = given(loans()).results
    assert analyse(replace(results, state="running")).verdict.text.startswith("So far: finds")
    assert "The run was stopped" in analyse(replace(results, state="stopped")).verdict.text
    failed = (results.models[0], ModelResult("vendor", "Vendor", error="Out of memory."))
    assert "failed: Out of memory." in analyse(replace(results, models=failed)).verdict.text


@pytest.mark.parametrize("outlier", [0, 900])
def test_a_number_is_judged_in_its_own_units(outlier):
    price = np.arange(100.0, 300)
    guess = price + np.resize([4, -4], 200) + np.r_[outlier, np.zeros(199)]
    columns = {"price": price, "predicted": guess}
    analysis = given(columns, LABELS, task="regression", targets=("price",))
    assert f"Off by {4 + outlier / 200:.2f} on average" in analysis.verdict.text
    assert ("heavy_tails" in codes(analysis)) == bool(outlier)


def test_labels_too_rare_to_judge_are_named():
    rows = np.arange(60)
    columns = {"common": rows % 2, "scarce": (rows < 3) * 1, "a": rows % 2, "b": (rows < 2) * 1}
    model = PredictionColumns("vendor", ("a", "b"))
    analysis = given(columns, model, task="multilabel", targets=("common", "scarce"))
    notes = make_figure(analysis, "label_scores").table.set_index("Label")["Note"]
    assert notes.to_dict() == {"common": "", "scarce": "Too rare to judge"}
    assert "1 label is too rare to judge" in analysis.verdict.text
    assert "Finds 32 of 33 true labels" in analysis.verdict.text


@pytest.mark.parametrize(("gap", "shapeless"), [(0, True), (6, False)])
def test_slices_of_one_cloud_are_not_called_groups(gap, shapeless):
    rng = np.random.default_rng(0)
    x, y = rng.random((2, 400)) * 4
    x += gap * (x > 2)
    columns = {"x": x, "y": y, "predicted": np.where(x > 2, "east", "west")}
    analysis = given(columns, LABELS, task="clustering", targets=())
    assert ("no_structure" in codes(analysis)) == shapeless
    assert ("No sign of real groups" in analysis.verdict.text) == shapeless
