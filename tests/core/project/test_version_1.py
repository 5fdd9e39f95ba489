"""Projects that 51a990a saved, beside the scores and predictions that it gave for them."""

import json
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from made_up_files import exported

from foldwise_core.api.predicting import predict_rows
from foldwise_core.api.projects import open_saved, save, temporary_store
from foldwise_core.data.load import load_table
from foldwise_core.execution.engine import Engine
from foldwise_core.export.csv import write_csv
from foldwise_core.export.report_folder import write_report_folder
from foldwise_core.models.catalogue import get_model
from foldwise_core.project.store import ProjectStore

FIXTURES = Path(__file__).with_name("version-1")
PROJECTS = sorted(path.parent.name for path in FIXTURES.glob("*/project.foldwise"))
TRAINED = sorted(path.parent.name for path in FIXTURES.glob("*/predictions.csv"))
SCORE_KEY = ["model", "metric", "average", "class"]


def reopen(name, folder):
    opened = open_saved(FIXTURES / name / "project.foldwise", ProjectStore(folder / "store"))
    return opened.evaluation, opened.project.setup.recipe


@pytest.mark.parametrize("name", PROJECTS)
def test_it_keeps_its_scores_model_and_threshold(name, tmp_path):
    evaluation, recipe = reopen(name, tmp_path)
    write_report_folder(evaluation.analysis(recipe), tmp_path / "out")
    then = exported(FIXTURES / name, "scores.csv")
    now = then[SCORE_KEY].merge(exported(tmp_path / "out", "scores.csv"), how="left")
    fixed = (now["low"] == now["high"]) & (now["model"] == "baseline")  # once had an interval
    then.loc[fixed, "low"] = then.loc[fixed, "high"] = then["value"]
    pd.testing.assert_frame_equal(now[then.columns], then, atol=1e-5)
    summary = json.loads((tmp_path / "out" / "summary.json").read_text(encoding="utf-8"))
    wanted = json.loads((FIXTURES / name / "summary.json").read_text(encoding="utf-8"))
    assert {key: summary[key] for key in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize("name", TRAINED)
def test_each_of_its_models_predicts_what_it_did(name, tmp_path):
    evaluation, recipe = reopen(name, tmp_path)
    new_rows = load_table(FIXTURES / "new-rows.csv")
    with closing(Engine(1)) as engine:
        for model, then in exported(FIXTURES / name, "predictions.csv").groupby("model"):
            rows, _ = predict_rows(
                evaluation.analysis(recipe.with_scoring(model=model)), engine, new_rows
            )
            write_csv(rows, tmp_path / "now.csv")
            then = then.drop(columns="model").reset_index(drop=True)
            now = exported(tmp_path, "now.csv")[then.columns]
            if name == "clusters":  # which version 1 counted from 0
                now["predicted"] = (
                    now["predicted"].astype(str).replace("noise", "0").astype(int) - 1
                )
            pd.testing.assert_frame_equal(now, then, atol=1e-4, check_dtype=False, obj=model)


@pytest.mark.parametrize("name", TRAINED)
def test_no_setting_is_left_to_todays_defaults_even_after_saving_again(name, tmp_path):
    save(open_saved(FIXTURES / name / "project.foldwise", temporary_store()), tmp_path / "again")
    opened = open_saved(tmp_path / "again", temporary_store())
    recipe = opened.evaluation.results.recipe
    for choice in recipe.models:
        assert set(choice.settings) == {s.key for s in get_model(recipe.task, choice.key).settings}
    assert recipe.same_fits(opened.project.setup.recipe)
    assert opened.project.shown_run.scoring.model == opened.analysis.chosen
