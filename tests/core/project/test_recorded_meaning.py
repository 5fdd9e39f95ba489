"""A saved run keeps its settings and its chosen model when defaults change."""

from dataclasses import replace

import pandas as pd
from made_up_files import customers

import foldwise
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.api import projects
from foldwise_core.api.running import apply_fix
from foldwise_core.models.catalogue import CATALOGUE

QUICK = {"target": "left", "folds": 3, "no_learning_curve": True}


def test_later_defaults_do_not_change_what_it_predicts(tmp_path, monkeypatch):
    run = foldwise.evaluate(customers(), models="logistic,tree", **QUICK)
    run.save(tmp_path / "saved.foldwise")
    before = run.predict(customers())

    models = CATALOGUE["classification"]
    penalty, *others = models["logistic"].settings
    heavier = replace(models["logistic"], settings=(replace(penalty, default=5_000.0), *others))
    monkeypatch.setitem(models, "logistic", heavier)
    monkeypatch.setattr(Leaderboard, "recommended", "tree")
    pd.testing.assert_frame_equal(
        foldwise.load(tmp_path / "saved.foldwise").predict(customers()), before
    )


def test_a_saved_fix_that_changes_a_model_can_still_be_applied(tmp_path):
    short = foldwise.evaluate(customers(), models="logistic", set="logistic.steps=1", **QUICK)
    short.save(tmp_path / "saved.foldwise")
    opened = projects.open_saved(tmp_path / "saved.foldwise", projects.temporary_store())
    (fix,) = (f.fix for f in opened.analysis.findings if f.code == "not_converged")
    assert apply_fix(opened.project.setup, fix).recipe.models[0].settings["steps"] == 1_000
