"""Contributions add up to the prediction, and agree with Shapley values found by enumeration."""

import numpy as np
import pandas as pd
import pytest
from engine_studies import awkward_frame, plain_frame, study_of
from scipy.special import logit
from shapley_reference import against_training_rows, first_fold_explainer, over_boosted_trees

from foldwise_core.preprocessing.mixing import mix_inputs
from foldwise_core.preprocessing.origins import feature_origins
from foldwise_core.recipe import ModelChoice
from foldwise_core.training.contributions import MOST_SAMPLED_COLUMNS

EXACT = ("logistic", "linear", "ridge", "lasso", "boosting")
MODELS = [
    *(("classification", key) for key in ("logistic", "bayes", "tree", "knn", "forest")),
    *(("classification", key) for key in ("boosting", "svm", "mlp")),
    *(("multilabel", key) for key in ("logistic", "boosting", "knn")),
    *(("regression", key) for key in ("ridge", "lasso", "boosting", "svr", "tree")),
]


def explainer_of(frame, task, key, settings=None, **recipe):
    choice = ModelChoice(key, key, settings or {})
    return first_fold_explainer(study_of(frame, task, [choice], **recipe))


def mixed_frame(rows=400):
    frame = plain_frame(rows)
    high = frame["class"] == "yes"
    return frame.assign(
        gappy=frame["signal"].where(frame.index % 4 > 0) + frame["noise"],
        note=np.where(high ^ (frame.index % 5 == 0), "a fine day", "a dull day"),
    )


@pytest.mark.parametrize(("task", "key"), MODELS)
def test_contributions_add_up_on_awkward_data(task, key):
    explainer, inputs = explainer_of(awkward_frame(), task, key)
    found, answers = explainer.explain(inputs, None), explainer.predict(inputs)
    assert explainer.exact == (key in EXACT)
    np.testing.assert_array_equal(found.predicted, answers.max(axis=1))
    total = found.typical + found.values.sum(axis=1)
    np.testing.assert_allclose(total, found.predicted, rtol=0, atol=1e-4 * np.ptp(answers))
    assert not found.values[:, inputs.names.index("constant")].any()


@pytest.mark.parametrize("input_format", ["linear", "trees"])
def test_each_feature_changes_only_with_the_column_of_its_origin(input_format):
    explainer, inputs = explainer_of(awkward_frame(), "classification", "tree")
    preprocessor, size = explainer.fold.preprocessor, len(inputs)
    sources = np.array([origin.source for origin in feature_origins(preprocessor, input_format)])
    intact, donors = preprocessor.matrix(input_format, inputs), inputs.take(np.arange(size) - 1)
    assert intact.shape[1] == len(sources)
    for source in range(len(inputs.names)):
        taken = np.tile(np.arange(len(inputs.names)) == source, (size, 1))
        mixed = preprocessor.matrix(input_format, mix_inputs(inputs, donors, taken))
        assert set(sources[(mixed != intact).nonzero()[1]]) <= {source}


@pytest.mark.parametrize(("task", "key"), [("classification", "logistic"), ("regression", "ridge")])
def test_a_linear_model_agrees_with_enumeration(task, key):
    explainer, inputs = explainer_of(mixed_frame(), task, key)
    raw = explainer.raw_contributions(inputs)
    for row in range(3):
        if task == "regression":
            found, wanted = raw[row, 0], against_training_rows(explainer, inputs, row)
        else:
            found = raw[row, 1] - raw[row, 0]
            wanted = against_training_rows(explainer, inputs, row, logit)
        np.testing.assert_allclose(found, wanted, atol=1e-4 * np.abs(wanted).max())


def test_boosting_agrees_with_enumeration_over_its_trees():
    study = study_of(mixed_frame().drop(columns="note"), models=["boosting"])
    found, wanted = over_boosted_trees(study, rows=3)
    assert np.abs(wanted).max() > 1
    np.testing.assert_allclose(found, wanted, atol=1e-6)


def test_two_classes_keep_the_proportions_of_the_log_odds():
    explainer, inputs = explainer_of(mixed_frame(), "classification", "logistic")
    ratios = explainer.explain(inputs, 1).values / explainer.raw_contributions(inputs)[:, 1]
    assert (ratios > 0).all()
    np.testing.assert_allclose(ratios, ratios[:, :1] * np.ones(ratios.shape), rtol=1e-3)


def test_sampling_comes_close_to_enumeration():
    explainer, inputs = explainer_of(mixed_frame(), "classification", "forest", {"trees": 20})
    found = explainer.explain(inputs, 1).values[:8]
    wanted = np.array([against_training_rows(explainer, inputs, row) for row in range(8)])
    assert np.abs(found - wanted).mean() < 0.02
    assert (np.abs(found).argmax(axis=1) == np.abs(wanted).argmax(axis=1)).mean() >= 0.75


def test_a_row_has_the_same_reasons_whatever_rows_come_with_it():
    explainer, inputs = explainer_of(mixed_frame(), "classification", "tree")
    alone = explainer.explain(inputs.take(np.array([7])), 1).values[0]
    np.testing.assert_array_equal(alone, explainer.explain(inputs, 1).values[7])


@pytest.mark.parametrize("recipe", [{"reduction": "pca", "components": 3}, {"select": 2}])
def test_reduced_and_selected_inputs_are_explained_in_the_users_columns(recipe):
    explainer, inputs = explainer_of(mixed_frame(), "classification", "logistic", **recipe)
    found = explainer.explain(inputs, 1)
    np.testing.assert_allclose(found.typical + found.values.sum(axis=1), found.predicted, atol=1e-5)
    assert inputs.names[np.abs(found.values).mean(axis=0).argmax()] == "signal"


def test_a_wide_table_tells_its_main_columns_apart_and_sums_the_rest():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 60))).add_prefix("x")
    explainer, inputs = explainer_of(noise.join(plain_frame()), "classification", "bayes")
    found = explainer.explain(inputs, 1)
    assert found.values.any(axis=0).sum() == MOST_SAMPLED_COLUMNS
    assert inputs.names[np.abs(found.values).mean(axis=0).argmax()] == "signal"
    total = found.typical + found.values.sum(axis=1) + found.others
    np.testing.assert_allclose(total, found.predicted, atol=1e-6)
