"""Contributions add up to the prediction, and agree with Shapley values found by enumeration."""

from itertools import combinations
from math import factorial

import lightgbm
import numpy as np
import pandas as pd
import pytest
from engine_studies import awkward_frame, plain_frame, study_of
from scipy.special import logit

from foldwise_core.models.catalogue import get_model
from foldwise_core.preprocessing.mixing import mix_inputs
from foldwise_core.preprocessing.origins import feature_origins
from foldwise_core.splitting.splits import make_splits
from foldwise_core.training.contributions import MOST_SAMPLED_COLUMNS, Explainer
from foldwise_core.training.fold import Fold
from foldwise_core.training.jobs import make_context

EXACT = ("logistic", "linear", "ridge", "lasso", "boosting")
MODELS = [
    *(("classification", key) for key in ("logistic", "bayes", "tree", "knn", "forest")),
    *(("classification", key) for key in ("boosting", "svm", "mlp")),
    *(("multilabel", key) for key in ("logistic", "boosting", "knn")),
    *(("regression", key) for key in ("ridge", "lasso", "boosting", "svr", "tree")),
]


def explainer_of(frame, task, key, settings=None, **recipe):
    study = study_of(frame, task, [key], **recipe)
    context = make_context(study, make_splits(study), "folds", "", bool)
    fold = Fold(context, context.splits[0], context.splits[0].train)
    model = get_model(study.task, key)
    fitted = fold.fit(model, model.resolve_settings(settings or {}))
    return Explainer(fold, model, fitted), context.inputs.take(fold.test)


def shapley(players, worth):
    """By the definition, from the worth of every subset."""
    worths = {s: worth(s) for n in range(players + 1) for s in combinations(range(players), n)}
    values = np.zeros(players)
    for subset, without in worths.items():
        for player in set(range(players)) - set(subset):
            weight = factorial(len(subset)) * factorial(players - len(subset) - 1)
            gain = worths[tuple(sorted((*subset, player)))] - without
            values[player] += weight / factorial(players) * gain
    return values


def against_all_training_rows(explainer, inputs, row, scale=lambda answers: answers):
    training = explainer.fold.preprocessor.training
    copies = inputs.take(np.full(len(training), row))

    def worth(subset):
        taken = np.tile(np.isin(np.arange(len(inputs.names)), subset), (len(training), 1))
        return scale(explainer.predict(mix_inputs(training, copies, taken))[:, -1]).mean()

    return shapley(len(inputs.names), worth)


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
            found, wanted = raw[row, 0], against_all_training_rows(explainer, inputs, row)
        else:
            found = raw[row, 1] - raw[row, 0]
            wanted = against_all_training_rows(explainer, inputs, row, logit)
        np.testing.assert_allclose(found, wanted, atol=1e-4 * np.abs(wanted).max())


def test_boosting_agrees_with_enumeration_over_its_trees(monkeypatch):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(
        lightgbm, "train", lambda *a, **k: boosters.append(train(*a, **k)) or boosters[-1]
    )
    explainer, inputs = explainer_of(
        mixed_frame().drop(columns="note"), "classification", "boosting"
    )
    trees = [tree["tree_structure"] for tree in boosters[-1].dump_model()["tree_info"]]
    preprocessor, input_format = explainer.fold.preprocessor, explainer.model.input_format
    x = preprocessor.matrix(input_format, inputs)

    def expected(node, row, known):
        if "leaf_value" in node:
            return node["leaf_value"]
        sides = node["left_child"], node["right_child"]
        if node["split_feature"] in known:
            return expected(
                sides[float(row[node["split_feature"]]) > node["threshold"]], row, known
            )
        rows = [side.get("internal_count", side.get("leaf_count")) for side in sides]
        return np.average([expected(side, row, known) for side in sides], weights=rows)

    sources = [origin.source for origin in feature_origins(preprocessor, input_format)]
    for row, raw in zip(x[:2], explainer.raw_contributions(inputs), strict=False):
        wanted = shapley(x.shape[1], lambda s, r=row: sum(expected(t, r, s) for t in trees))
        np.testing.assert_allclose(raw[1] - raw[0], np.bincount(sources, wanted), atol=1e-6)


def test_two_classes_keep_the_proportions_of_the_log_odds():
    explainer, inputs = explainer_of(mixed_frame(), "classification", "logistic")
    ratios = explainer.explain(inputs, 1).values / explainer.raw_contributions(inputs)[:, 1]
    assert (ratios > 0).all()
    np.testing.assert_allclose(ratios, ratios[:, :1] * np.ones(ratios.shape), rtol=1e-3)


def test_sampling_comes_close_to_enumeration():
    explainer, inputs = explainer_of(mixed_frame(), "classification", "forest", {"trees": 20})
    found = explainer.explain(inputs, 1).values[:8]
    wanted = np.array([against_all_training_rows(explainer, inputs, row) for row in range(8)])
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
