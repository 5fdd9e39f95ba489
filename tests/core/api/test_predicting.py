from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from engine_studies import plain_frame
from made_up_files import customers

import foldwise
from foldwise_core.api import batch, projects

QUICK = {"folds": 3, "no_learning_curve": True, "workers": 1}
NEW = customers(200, seed=2).drop(columns="left")
VERSION_1 = Path(__file__).parents[1] / "project" / "version-1"


def trained(model="logistic", **options):
    return batch.evaluate(customers(600), {"target": "left", "models": model, **QUICK, **options})


def predicted(opened, rows=NEW, **options):
    frame, findings = batch.predict(opened, rows, options)
    return frame, {finding.code: finding.message for finding in findings}


@pytest.mark.parametrize("top", [0, 30, 500])
def test_the_top_rows_are_that_many_and_stay_in_the_files_order(top):
    rows, _ = predicted(trained(), top=top)
    assert rows.customer_id.tolist() == NEW.customer_id.tolist()
    assert (
        rows["rank"].tolist() == rows["score: Yes"].rank(ascending=False, method="first").tolist()
    )
    assert ((rows.predicted == "Yes") == (rows["rank"] <= top)).all()


def test_a_limit_inside_a_tie_is_kept_and_told_of():
    rows, said = predicted(trained("tree", set="tree.depth=1"), top=7)
    assert (rows.predicted == "Yes").sum() == 7
    assert "takes the first 7" in said["tied_rows"]


def test_a_saved_top_rows_rule_flags_that_many_new_rows(tmp_path):
    opened = trained()
    setup = opened.project.setup
    setup = replace(setup, recipe=setup.recipe.with_scoring(rule="top", level=90))
    projects.save(replace(opened, project=replace(opened.project, setup=setup)), tmp_path / "p")
    assert (foldwise.load(tmp_path / "p").predict(NEW).predicted == "Yes").sum() == 90


def test_a_version_1_project_keeps_its_threshold_and_says_so():
    path = VERSION_1 / "top-rows-final-test" / "project.foldwise"
    opened = projects.open_saved(path, projects.temporary_store())
    analysis = opened.analysis
    rows, said = predicted(opened, VERSION_1 / "new-rows.csv")
    flagged = rows[f"score: {analysis.scoring.positive}"] >= analysis.threshold(analysis.chosen)
    assert ((rows.predicted == analysis.scoring.positive) == flagged).all()
    assert f"flags {flagged.sum()} of these rows" in said["top_rows_threshold"]
    assert "top_rows_threshold" not in predicted(opened, VERSION_1 / "new-rows.csv", top=3)[1]


@pytest.mark.parametrize("budget", [25, 150])
def test_new_rows_are_flagged_while_they_pay_and_the_budget_lasts(budget):
    rows, _ = predicted(trained(action_cost=50, success_value=100, budget=budget))
    paying = (rows["score: Yes"] >= 0.5).sum()
    assert 25 < paying < 150
    assert ((rows.predicted == "Yes") == (rows["rank"] <= min(paying, budget))).all()


def test_the_sure_ones_of_many_classes_are_decided_at_the_wanted_accuracy():
    known, new = (
        frame[["signal", "noise"]].assign(
            size=pd.cut(frame.amount - 5e9, [-1e9, -5e6, 5e6, 1e9], labels=list("SML"))
        )
        for frame in (plain_frame(2000), plain_frame(4000, 1))
    )
    run = foldwise.evaluate(known, target="size", models="logistic", auto_accuracy=0.9, **QUICK)
    rows = run.predict(new)
    right = (rows.predicted == rows["size"]).groupby(rows["decided by"]).mean()
    assert 0.89 <= right["model"] <= 0.93 and right["person"] < 0.7


def test_numbers_get_a_range_and_have_no_top():
    known, new = (plain_frame(n, n)[["signal", "colour", "amount"]] for n in (700, 2000))
    run = foldwise.evaluate(known, target="amount", models="ridge", **QUICK)
    rows = run.predict(new)
    assert 0.85 <= rows.amount.between(rows.low, rows.high).mean() <= 0.95
    assert rows.predicted.between(rows.low, rows.high).all()
    with pytest.raises(foldwise.UserError, match="--top"):
        run.predict(new, top=5)


def test_the_top_rows_of_one_label_leave_the_other_labels_alone():
    known = plain_frame(300)[["signal", "noise", "a", "b"]]
    run = foldwise.evaluate(known, target=["a", "b"], positive="a", models="logistic", **QUICK)
    usual, top = (run.predict(known[["signal", "noise"]], **o).predicted for o in ({}, {"top": 9}))
    assert top.str.contains("a").sum() == 9
    assert np.array_equal(top.str.contains("b"), usual.str.contains("b"))
