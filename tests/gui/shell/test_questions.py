import numpy as np
import pandas as pd
import pytest
from made_up_files import written
from PySide6.QtWidgets import QListWidget

from foldwise_core.api.projects import open_saved, temporary_store
from foldwise_gui.widgets.form import NumberBox


def judge(user, frame, tmp_path):
    user.drop(written(frame, tmp_path / "vendor.csv"))
    user.click("Run")


def test_answers_change_the_first_page_and_are_saved(user, tmp_path):
    random = np.random.default_rng(0)
    actual = np.arange(400) % 2 == 0
    score = 1 / (1 + np.exp(-2 * random.normal(2 * actual - 1.0)))
    frame = pd.DataFrame({"actual": np.where(actual, "ill", "well"), "prob_ill": score.round(4)})
    judge(user, frame, tmp_path)
    panel = user.look_at("questions")
    user.choose("Classes balanced", "Yes, rows were sampled", panel)
    assert "real share" in user.text(user.panel("checks"))
    user.type_into(user.field('Real share of "ill"', NumberBox, panel), "2")
    assert "At the real share of 2%" in user.turn_to("quality")[0].text
    user.choose("Look for", "well")
    user.session.save(tmp_path / "kept.foldwise", lambda: None)
    user.wait()
    scoring = open_saved(tmp_path / "kept.foldwise", temporary_store()).analysis.scoring
    assert (scoring.balancing, scoring.prevalence) == ("sampled", pytest.approx(0.98))


def test_classes_are_put_in_order_by_hand(user, tmp_path):
    names, steps = np.array(["ash", "cedar", "birch"]), np.arange(90) % 3
    frame = pd.DataFrame({"actual": names[steps], "predicted": names[np.minimum(steps, 1)]})
    judge(user, frame, tmp_path)
    user.click("Order the classes")
    user.field("Classes, lowest first", QListWidget).setCurrentRow(2)
    user.click("Move up")
    user.click("Use this order")
    assert "Quadratic kappa" in user.verdict
    shown = user.look_at("confusion").figure.table["actual"].unique()
    assert list(shown) == [*names, "Total"]


def test_money_is_shown_only_once_the_real_share_of_equal_classes_is_given(user, tmp_path):
    actual = np.arange(400) % 2 == 0
    score = 1 / (1 + np.exp(-2 * np.random.default_rng(0).normal(2 * actual - 1.0)))
    frame = pd.DataFrame({"actual": np.where(actual, "ill", "well"), "prob_ill": score.round(4)})
    judge(user, frame, tmp_path)
    user.session.set_scoring(action_cost=10, success_value=100, rule="profit")
    assert "really" in user.turn_to("action")[0].headline
    box = user.field("Real share", NumberBox, user.panel("profit"))
    user.type_into(box, "5")
    assert user.turn_to("action")[0].headline.startswith("Act on the top")
    assert user.session.recipe.judging.prevalence == 0.05 and not box.isVisible()
