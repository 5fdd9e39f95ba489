from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from engine_studies import plain_frame, table_of

from foldwise_core.design.sentence import describe_test
from foldwise_core.execution.engine import Engine
from foldwise_core.export.methods import methods_paragraph
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.recipe import ModelChoice, Recipe
from foldwise_core.splitting.fold_count import fold_count
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def study_of(y, task="classification", **settings):
    row = np.arange(len(y))
    frame = pd.DataFrame({"x": row, "y": y, "who": row // 100, "w": np.where(row % 999, 1, 1e4)})
    return make_study(Data(table_of(frame)), Recipe(task, ("y",), **settings))


@pytest.mark.parametrize(
    ("rows", "one_in", "settings", "folds"),
    [
        (99_000, 2, {}, 10),
        (100_000, 2, {}, 5),
        (300_000, 2, {}, 3),
        (300_000, 50, {}, 10),
        (300_000, 2, {"folds": 10}, 10),
        (300_000, 2, {"group": "who"}, 10),
        (300_000, 2, {"weight": "w"}, 10),
        (300_000, 2, {"split": "time"}, 10),
        (300_000, 2, {"split": "blocks"}, 10),
    ],
)
def test_folds_are_fewer_only_where_the_evidence_is_plenty(rows, one_in, settings, folds):
    study = study_of(np.arange(rows) % one_in == 0, **settings)
    assert fold_count(study) == folds
    assert (f"uses {folds} rounds" in describe_test(study)) == (folds < 10)


def test_a_few_huge_amounts_keep_ten_folds():
    bell = np.random.default_rng(0).normal(size=200_000)
    assert [fold_count(study_of(y, "regression")) for y in (bell, np.exp(bell))] == [5, 10]


def test_a_large_run_tests_every_row_and_draws_its_curve_on_a_sample():
    models = ModelChoice("bayes", "bayes"), ModelChoice("boosting", "boosting", {"rounds": 2})
    table = table_of(plain_frame(140_000)[["signal", "class"]])
    study = make_study(Data(table), Recipe(targets=("class",), models=models))
    with Engine(1) as engine:
        results = engine.run(study)
        given = engine.run(replace(study, recipe=replace(study.recipe, folds=5, models=models[:1])))
    model, run = results["boosting"], analyse(results)
    assert np.array_equal(np.sort(model.test.row), study.rows)
    assert np.array_equal(results["bayes"].test.scores, given["bayes"].test.scores)
    steps = [piece for piece in (*model.curve, *model.rounds) if piece.part == "test"]
    assert len(steps) == 6 and len(steps[0]) < 140_000 / 5
    assert all(np.array_equal(piece.row, steps[0].row) for piece in steps)
    assert {len(piece) for piece in given["bayes"].curve if piece.part == "test"} == {28_000}
    seen, unseen = (run.stages("bayes", part) for part in ("training", "test"))
    assert all(abs(a.value - b.value) < 0.005 for a, b in zip(seen, unseen, strict=True))
    assert run.outlook("bayes") == "level"
    assert "5-fold" in methods_paragraph(run) and "lowered" in methods_paragraph(run)


@pytest.mark.parametrize(("split", "folds"), [("blocks", {1, 5, 7}), ("time", {7, 8, 9})])
def test_the_curve_of_ordered_folds_is_not_drawn_on_the_first_few(split, folds):
    frame = plain_frame(5_000)[["signal", "class"]]
    frame["note"] = [
        f"it went {'well' if x > 0 else 'badly'} on day {n}" for n, x in enumerate(frame["signal"])
    ]
    models = (ModelChoice("logistic", "logistic"),)
    recipe = Recipe(targets=("class",), models=models, split=split, kinds={"note": "text"})
    del frame["signal"]
    model = Engine(1).run(make_study(Data(table_of(frame)), recipe))["logistic"]
    assert {int(piece.fold[0]) for piece in model.curve} == folds
    assert "well" in set(model.words["word"])
