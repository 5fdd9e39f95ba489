import subprocess
import sys

import numpy as np
import pytest
from engine_studies import awkward_frame, plain_frame, study_of

from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.models import trees
from foldwise_core.models.catalogue import (
    CATALOGUE,
    get_model,
    model_keys,
    model_title,
)
from foldwise_core.recipe import ModelChoice
from foldwise_core.scoring.primary_metric import primary_score, resolve_scoring
from foldwise_core.tasks import Task

EVERY_MODEL = [(task, key) for task in Task for key in model_keys(task)]
QUICK = {"trees": 10, "epochs": 25, "rounds": 20}


def run(frame, task, key, settings=(), **recipe):
    choice = ModelChoice(key, key, {**QUICK, **dict(settings)})
    return Engine(1).run(study_of(frame, task, [choice], **{"folds": 2, **recipe}))


def test_the_catalogue_holds_what_the_tasks_name():
    for task in Task:
        assert set(CATALOGUE[task]) == {"baseline", *model_keys(task, followed=True)}
        for model in CATALOGUE[task].values():
            assert model.explanation.endswith(".")
            for values in [{}, *model.candidates()]:
                assert values.items() <= model.resolve_settings(values).items()


def test_listing_models_and_making_an_engine_load_nothing_heavy():
    code = (
        "import sys; from foldwise_core.execution.engine import Engine; Engine();"
        "assert 'numpy' not in sys.modules; import foldwise_core.models.catalogue;"
        "assert not {'sklearn', 'scipy', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_titles():
    assert model_title("regression", ModelChoice("forest", "forest_2")) == "Random forest 2"
    chained = ModelChoice("bayes", "bayes", {"chain": True}, tune=True)
    assert model_title("multilabel", chained) == "Naive Bayes (chain, tuned)"


def test_unknown_models_and_impossible_settings_are_refused():
    with pytest.raises(UserError, match='Did you mean "forest"'):
        get_model("classification", "forrest")
    with pytest.raises(UserError, match=r"Trees .* between 1 and 5000"):
        get_model("classification", "forest").resolve_settings({"trees": 0})


@pytest.mark.parametrize(("task", "key"), EVERY_MODEL)
def test_every_model_answers_every_row_of_awkward_data(task, key):
    results = run(awkward_frame(), task, key)
    for model in results.models:
        assert model.error == ""
        assert sorted(model.test.row) == list(range(90))
        assert np.isfinite(model.test.predicted).all()
        if results.study.task.has_classes:
            assert model.test.scores.dtype == float
            assert model.test.scores.shape == (90, len(results.study.classes))
            assert ((model.test.scores >= 0) & (model.test.scores <= 1)).all()
        if task == "classification":
            np.testing.assert_allclose(model.test.scores.sum(axis=1), 1)


@pytest.mark.parametrize(("task", "key"), EVERY_MODEL)
def test_every_model_copes_with_a_handful_of_rows(task, key):
    results = run(plain_frame(6, seed=1), task, key, {"epochs": 3}, learning_curve=True)
    assert [model.error for model in results.models] == ["", ""]
    assert len(results[key].test) == 6


@pytest.mark.parametrize("key", model_keys(Task.CLASSIFICATION))
def test_classifiers_learn_with_class_weights_and_give_more_to_the_rare_class(key):
    frame = plain_frame(240)
    frame["class"] = np.where(frame["signal"] + frame["noise"].shift(1, fill_value=0) / 2 > 1, 1, 0)
    plain, weighted = (run(frame, "classification", key, class_weights=w) for w in (False, True))
    assert primary_score(weighted[key].test, resolve_scoring(weighted.study)) > 0.75
    assert weighted[key].test.scores[:, 1].mean() > plain[key].test.scores[:, 1].mean()
    assert weighted["baseline"].title == 'Always "0"'
    assert not weighted["baseline"].test.predicted.any()


@pytest.mark.parametrize("key", model_keys(Task.CLASSIFICATION))
def test_every_classifier_works_as_a_chain(key):
    test = run(awkward_frame(), "multilabel", key, {"chain": True})[key].test
    assert (test.predicted == test.actual)[:, 0].mean() > 0.65
    assert not test.predicted[:, 2].any()


def test_a_chain_shows_each_label_the_ones_before_it():
    frame = plain_frame(300).assign(b=lambda f: f["noise"] > -0.5)
    frame["a"] = frame["b"] & (frame["signal"] > -1)
    alone, chain = (run(frame, "multilabel", "bayes", {"chain": c})["bayes"].test for c in (0, 1))
    np.testing.assert_allclose(alone.scores[:, 1], chain.scores[:, 1])
    without_b = ~chain.predicted[:, 1]
    assert chain.scores[without_b, 0].mean() < alone.scores[without_b, 0].mean() / 2


@pytest.mark.parametrize("key", model_keys(Task.REGRESSION))
def test_regressors_do_as_well_at_any_scale(key):
    def r2(frame):
        test = run(frame, "regression", key)[key].test
        return 1 - np.mean((test.actual - test.predicted) ** 2) / test.actual.var()

    frame = plain_frame()
    large, tiny = r2(frame), r2(frame.assign(amount=(frame["amount"] - 5e9) * 1e-15))
    assert large > 0.6
    assert tiny == pytest.approx(large, abs=0.02)


@pytest.mark.parametrize("reduction", ["pca", "nmf"])
@pytest.mark.parametrize("frame", [plain_frame(), awkward_frame()], ids=["dense", "sparse"])
def test_reductions_serve_every_form_of_input(frame, reduction):
    study = study_of(frame, models=["logistic", "bayes", "tree", "knn"], reduction=reduction)
    for model in Engine(1).run(study).models[1:]:
        assert (model.test.actual == model.test.predicted).mean() > 0.62, model.name


def test_a_fit_that_does_not_converge_is_reported_and_its_fix_works():
    results = run(plain_frame(), "classification", "logistic", {"steps": 1})
    (finding,) = results.findings
    assert finding.code == "not_converged"
    fixed = study_of(plain_frame(), models=finding.fix.applied_to(results.recipe).models)
    assert Engine(1).run(fixed).findings == ()


@pytest.mark.parametrize("key", ["tree", "forest"])
def test_trees_get_larger_leaves_on_noisy_data_than_on_sharp_data(key):
    frame = plain_frame(8_000)
    rings = np.floor(3 * np.hypot(frame["signal"], frame["noise"])) % 2
    coin = np.where(plain_frame(8_000, seed=1)["signal"] > frame["signal"] / 3, 1, 0)
    sharp, noisy = (run(frame.assign(**{"class": y}), "classification", key) for y in (rings, coin))
    assert noisy[key].settings["Rows per leaf"] >= 3 * sharp[key].settings["Rows per leaf"]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_tree_grown_on_bins_is_as_good_as_an_exact_one(monkeypatch, task):
    exact = run(plain_frame(2_000), task, "tree")
    monkeypatch.setattr(trees, "_BINS_FROM", 0)
    binned = run(plain_frame(2_000), task, "tree")
    a, b = (primary_score(r["tree"].test, resolve_scoring(r.study)) for r in (exact, binned))
    assert a != b
    assert a == pytest.approx(b, rel=0.03)
