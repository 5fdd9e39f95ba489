import threading
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from engine_studies import assert_same_results, awkward_frame, plain_frame, study_of, table_of
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise_core.api.predicting import predict_table
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution import cache, estimate
from foldwise_core.execution.engine import Engine
from foldwise_core.models.catalogue import CATALOGUE, model_keys
from foldwise_core.recipe import ModelChoice, Rename, ScoringOptions
from foldwise_core.tasks import Task
from foldwise_core.training import fold, tuning


def run(study):
    return Engine(1).run(study)


def test_predictions_match_a_scikit_learn_pipeline():
    frame = plain_frame().drop(columns="colour")
    test = run(study_of(frame, models=["logistic"]))["logistic"].test
    x, y, held = frame[["signal", "noise"]], frame["class"], test.row[test.fold == 1]
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    expected = pipeline.fit(x.drop(held), y.drop(held)).predict_proba(x.loc[held])
    np.testing.assert_allclose(test.scores[test.fold == 1], expected, atol=0.005)


FITTED = [
    *(ModelChoice(key, key) for key in ("bayes", "knn", "boosting", "svm")),
    *(ModelChoice(key, key, tune=True) for key in ("logistic", "tree")),
    ModelChoice("forest", "forest", {"trees": 5}),
    ModelChoice("mlp", "mlp", {"epochs": 3}),
]


def scrambled(frame):
    """Other values and answers, with categories and words that sort before all the known ones."""
    other = awkward_frame(len(frame), seed=9).set_index(frame.index)
    return other.assign(
        signal=1e6, colour="amber", many="aaa", note="aardvark good good", **{"class": "no"}
    )


@pytest.mark.parametrize("steps", [{}, {"select": 4, "max_words": 3}, {"reduction": "pca"}])
def test_changing_test_rows_changes_nothing_that_is_fitted(steps):
    train, test = awkward_frame(), awkward_frame(30, seed=1)
    changed = pd.concat([test[:10], scrambled(test[10:])])
    first, second = (run(study_of(train, models=FITTED, test=t, **steps)) for t in (test, changed))
    for a, b in zip(first.models, second.models, strict=True):
        np.testing.assert_array_equal(a.training.scores, b.training.scores)
        np.testing.assert_allclose(a.test.scores[:10], b.test.scores[:10], atol=1e-6)
        assert a.settings == b.settings
    pd.testing.assert_frame_equal(first["tree"].tuning, second["tree"].tuning)
    assert not np.allclose(first["logistic"].test.scores, second["logistic"].test.scores)


def test_changing_sealed_rows_changes_no_result():
    frame = awkward_frame().assign(who=np.arange(90) // 2)
    changed = pd.concat(
        [frame[:1], scrambled(frame[1:20]).assign(who=range(44, 25, -1)), frame[20:]]
    )
    settings = {"sealed": range(1, 20), "group": "who", "learning_curve": True, "folds": 2}
    first, second = (run(study_of(f, models=FITTED[:3], **settings)) for f in (frame, changed))
    assert_same_results(first, second)
    assert not set(first["bayes"].test.row) & set(range(1, 20))


def test_the_final_test_scores_the_sealed_rows():
    engine = Engine(1)
    results = engine.run(study_of(plain_frame(), models=["logistic"], sealed=range(50)))
    final = engine.final_test(results, "logistic", look=2).final
    test = final.predictions
    assert (final.look, test.part, test.scheme, test.size) == (2, "sealed", "single", 150)
    assert test.row.tolist() == list(range(50))
    assert (test.actual == test.predicted).mean() > 0.8


def test_a_fit_is_never_repeated():
    engine, frame = Engine(1), plain_frame()
    first = engine.run(study_of(frame, models=["tree"]))
    assert engine.fits == 6
    assert_same_results(first, engine.run(study_of(frame, judging=ScoringOptions(metric="mcc"))))
    assert engine.fits == 6
    engine.run(study_of(frame, models=["tree", "bayes"]))
    assert engine.fits == 9
    engine.run(study_of(frame, models=[ModelChoice("tree", "tree", {"leaf": 2}), "bayes"]))
    assert engine.fits == 12
    engine.run(study_of(frame.assign(noise=frame["noise"] + (frame.index == 5))))
    assert engine.fits == 18


def test_a_tuned_model_is_refitted_for_another_metric_but_not_another_threshold():
    engine, models = Engine(1), [ModelChoice("bayes", "bayes", tune=True)]
    for scoring, fits in [
        (ScoringOptions(), 6),
        (ScoringOptions(rule="cost"), 6),
        (ScoringOptions(metric="mcc"), 9),
    ]:
        engine.run(study_of(plain_frame(), models=models, judging=scoring))
        assert engine.fits == fits


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(cache, "SPARE_BYTES", 200_000)
    engine, sizes = Engine(1), []
    for seed in range(12):
        engine.run(study_of(plain_frame(), models=["bayes"], seed=seed))
        sizes.append(engine._runner.cache.bytes)
    assert sizes[0] < max(sizes) <= sizes[0] + 200_000


def test_each_fold_is_prepared_once_and_every_model_shows_a_fold_early(monkeypatch):
    made, real, seen = [], fold.Preprocessor, []
    monkeypatch.setattr(fold, "Preprocessor", lambda *given: made.append(1) or real(*given))
    study = study_of(plain_frame(), models=["logistic", "bayes", "tree"])
    Engine(1).run(study, report=lambda p: seen.append((p.text, p.done, p.snapshot())))
    assert len(made) == 3
    text, _, snapshot = seen[3]
    assert (text, snapshot.state) == ("Fold 1 of 3", "running")
    assert [set(model.test.fold) for model in snapshot.models] == [{0}] * 4
    assert seen[-1][1] == pytest.approx(1)


def test_a_failing_model_is_marked_and_the_rest_go_on(monkeypatch):
    def fail(data):
        raise ValueError("no good")

    models = CATALOGUE["classification"]
    monkeypatch.setitem(models, "bayes", replace(models["bayes"], fit=fail))
    results = run(study_of(plain_frame(), models=["bayes", "tree"], learning_curve=True))
    assert results["bayes"].test is None and "no good" in results["bayes"].error
    assert len(results["tree"].test) == 200 and results.state == "complete"
    assert [finding.code for finding in results.findings] == ["model_failed"]


def test_the_learning_curve_grows_on_whole_subjects_and_ends_at_the_scored_fit():
    frame = plain_frame(300).assign(who=np.arange(300) // 3)
    model = run(study_of(frame, models=["boosting"], group="who", learning_curve=True))["boosting"]
    tests, trainings = (
        [piece for piece in model.curve if piece.fold[0] == 0 and piece.part == part]
        for part in ("test", "training")
    )
    assert [piece.step for piece in tests] == [0, 1, 2, 3, 4]
    assert [len(piece) for piece in trainings] == sorted({piece.size for piece in tests})
    assert all(set(np.unique(p.design.subjects, return_counts=True)[1]) == {3} for p in trainings)
    assert all(np.array_equal(piece.row, tests[0].row) for piece in tests)
    scored = model.test.scores[model.test.fold == 0]
    np.testing.assert_array_equal(tests[-1].scores, scored)
    rounds = [piece for piece in model.rounds if piece.fold[0] == 0 and piece.part == "test"]
    assert [piece.step for piece in rounds] == [2**power for power in range(len(rounds))]
    assert len(rounds) > 3
    np.testing.assert_allclose(rounds[-1].scores, scored)


def test_leave_one_out_has_a_curve_from_ordinary_folds():
    model = run(study_of(plain_frame(40), split="loo", learning_curve=True))["tree"]
    assert (model.test.scheme, len(set(model.test.fold)), model.test.size) == ("loo", 40, 39)
    assert {(p.scheme, len(p)) for p in model.curve if p.part == "test"} == {("folds", 8)}


@pytest.mark.parametrize("settings", [{"group": "who"}, {"split": "time", "time": "who"}])
def test_tuning_is_nested_and_respects_subjects_and_time(monkeypatch, settings):
    frame, inner, real = plain_frame().assign(who=np.arange(200) // 4), [], tuning.Fold
    monkeypatch.setattr(tuning, "Fold", lambda *given: inner.append(real(*given)) or inner[-1])
    models = [ModelChoice("ridge", "ridge", tune=True)]
    model = run(study_of(frame, "regression", models, **settings))["ridge"]
    assert len(inner) == 9
    for number, one in enumerate(inner):
        assert not {*one.train, *one.test} & set(model.test.row[model.test.fold == number // 3])
        assert not set(one.train // 4) & set(one.test // 4)
        assert "time" not in settings or one.train.max() < one.test.min()
    for _, tried in model.tuning.groupby("fold"):
        assert tried["score"][tried["chosen"]].tolist() == [tried["score"].min()]
    assert model.settings["Penalty"] <= 10


@pytest.mark.parametrize("task", ["classification", "multilabel", "regression"])
@pytest.mark.parametrize("split", ["kfold", "holdout"])
def test_importance_finds_the_planted_column(task, split):
    engine = Engine(1)
    results = engine.run(study_of(plain_frame(400), task, split=split, test_share=0.3))
    table = engine.importance(results, "tree")["tree"].importance
    drops = table.groupby("column")["drop"].mean()
    assert table["fold"].nunique() >= 3
    assert drops["signal"] > 8 * drops[["noise", "colour"]].abs().max()


def test_importance_finds_nothing_in_noise():
    frame = plain_frame(600).assign(**{"class": plain_frame(600, seed=5)["class"]})
    engine = Engine(1)
    table = engine.importance(engine.run(study_of(frame, folds=10)), "tree")["tree"].importance
    drops = table.groupby("column")["drop"]
    assert (drops.mean() < 2.26 * drops.std() * np.sqrt(1 / 10 + 1 / 9)).all()


def test_words_and_importance_point_to_the_text_that_tells():
    frame = plain_frame()
    frame["note"] = np.where(frame["class"] == "yes", "a lovely day", "a dreadful day")
    frame["note 2"] = frame["colour"] + " paint"
    engine = Engine(1)
    results = engine.run(study_of(frame.drop(columns="signal"), models=["logistic"]))
    first = results["logistic"].words.groupby("class").first()
    assert first["word"].to_dict() == {"no": "dreadful", "yes": "lovely"}
    table = engine.importance(results, "logistic")["logistic"].importance
    assert table[table["drop"] > 0.1]["column"].unique().tolist() == ["note"]


def blobs(rows=150):
    group = np.arange(rows) % 3
    points = np.random.default_rng(0).normal(size=(rows, 2)) + 12 * np.eye(3)[group][:, :2]
    return pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "class": group})


@pytest.mark.parametrize("key", model_keys(Task.CLUSTERING))
def test_clusterers_find_clear_groups_unaided(key):
    results = run(study_of(blobs().drop(columns="class"), "clustering", [key], targets=()))
    model, truth = results[key], blobs()["class"]
    assert adjusted_rand_score(truth, model.test.predicted) > 0.9
    assert model.test.points.shape == (150, 2) and model.test.actual is None
    assert abs(adjusted_rand_score(truth, results["baseline"].test.predicted)) < 0.1
    assert [len(piece) for piece in model.resamples] == [120] * 5
    if model.curve:
        assert [piece.step for piece in model.curve] == list(range(2, 11))
        assert model.settings["Clusters"] == 3


def test_a_sampled_clusterer_says_so_and_still_labels_every_row(monkeypatch):
    models = CATALOGUE["clustering"]
    monkeypatch.setitem(models, "spectral", replace(models["spectral"], sample=60))
    engine, study = Engine(1), study_of(blobs(), "clustering", ["spectral"])
    results = engine.run(study)
    test = results["spectral"].test
    assert adjusted_rand_score(test.actual, test.predicted) == 1
    assert "sample of 60 of the 150 rows" in results.findings[0].message
    new, _ = predict_table(study, "spectral", table_of(blobs()[["y", "x"]][:9]), engine)
    np.testing.assert_array_equal(new.predicted, test.predicted[:9])


def test_predict_refits_on_all_rows_and_applies_the_steps():
    frame = plain_frame().assign(**{"class": lambda f: np.where(f["colour"] == "red", "yes", "no")})
    study = study_of(frame, sealed=range(20), steps=(Rename("colour", {"rouge": "red"}),))
    new = frame[["colour", "noise", "signal"]].replace({"red": "rouge"})
    predictions, findings = predict_table(study, "tree", table_of(new), Engine(1))
    assert (predictions.size, predictions.actual) == (200, None)
    assert [finding.code for finding in findings] == ["known_rows"]
    np.testing.assert_array_equal(predictions.predicted, frame["colour"] == "red")


def test_predict_names_missing_columns_and_flags_what_is_new():
    engine, study, new = Engine(1), study_of(plain_frame()), plain_frame(seed=1)
    with pytest.raises(UserError, match='"signal" and "colour"'):
        predict_table(study, "tree", table_of(new[["noise"]]), engine)
    new.loc[:4, "colour"] = "mauve"
    _, findings = predict_table(study, "tree", table_of(new.assign(noise=new["noise"] + 2)), engine)
    assert [(f.code, f.column) for f in findings] == [
        ("drift", "noise"),
        ("unseen_categories", "colour"),
    ]
    assert '5 rows. It has "mauve"' in findings[1].message
    stop = threading.Event()
    stop.set()
    with pytest.raises(Cancelled):
        predict_table(study, "tree", table_of(new), engine, stop)


def test_estimates_warn_of_slow_models_and_of_runs_that_will_not_fit(monkeypatch):
    study = study_of(plain_frame(60_000), folds=10)
    roomy = estimate.estimate_cost(study, 2)
    assert set(roomy.seconds) == set(model_keys(study.task))
    assert roomy.seconds["svm"] > 60 > roomy.seconds["logistic"]
    for share, codes in [(0.9, []), (0.5, ["memory"])]:
        memory = SimpleNamespace(available=roomy.memory * share / 0.8)
        monkeypatch.setattr(estimate.psutil, "virtual_memory", lambda memory=memory: memory)
        tight = estimate.estimate_cost(study, 2)
        assert (tight.workers, [finding.code for finding in tight.findings]) == (1, codes)
    assert tight.findings[0].fix.applied_to(study.recipe).sample < 60_000
