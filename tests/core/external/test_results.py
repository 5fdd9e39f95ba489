from dataclasses import replace

import numpy as np
import pytest
from checked_tables import judged, said

from foldwise_core.errors import UserError
from foldwise_core.external.results import results_from_predictions
from foldwise_core.external.scores import other_class_fix
from foldwise_core.study.build import make_study
from foldwise_core.tasks import Task

LOANS = ["good", "bad", "good", "good", "bad"]
RISK = [0.1, 0.9, 0.5, 0.2, 0.4]


def words(test):
    return [test.classes[place] for place in test.predicted]


def scores(test, label):
    return test.scores[:, test.classes.index(label)]


@pytest.mark.parametrize(
    ("column", "positive", "scored", "looked_for"),
    [
        ("score", None, "bad", "bad"),
        ("score", "good", "good", "good"),
        ("p_good", None, "good", "good"),
        ("P(Good)", "bad", "good", "bad"),
        ("prob_not_good", None, "bad", "bad"),
    ],
)
def test_the_class_of_a_lone_score(column, positive, scored, looked_for):
    results = judged({"actual": LOANS, column: RISK}, scores=[column], positive=positive)
    test = results[column].test
    assert list(scores(test, scored)) == RISK
    assert np.allclose(test.scores.sum(axis=1), 1)
    assert [word == scored for word in words(test)] == [False, True, True, False, False]
    assert results.recipe.judging.positive == looked_for
    other = replace(results.study, recipe=results.recipe.with_scoring(positive="bad"))
    assert list(scores(results_from_predictions(other)[column].test, scored)) == RISK


def test_the_baseline_comes_first_and_knows_only_the_shares():
    baseline = judged({"actual": LOANS, "score": RISK}, scores=["score"]).models[0]
    assert (baseline.name, words(baseline.test)) == ("baseline", ["good"] * 5)
    assert np.allclose(scores(baseline.test, "bad"), 0.4)


def test_other_scores_are_kept_as_given_and_predict_nothing():
    test = judged({"actual": LOANS, "s": [3, 80, 7, 3, 9.5]}, scores=["s"])["s"].test
    assert (test.predicted, test.probabilities) == (None, False)
    assert list(scores(test, "bad")) == [3, 80, 7, 3, 9.5]
    assert list(scores(test, "good")) == [-3, -80, -7, -3, -9.5]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("risk", [f"{100 * p:g}%" for p in RISK]), ("probability", [100 * p for p in RISK])],
)
def test_percentages(name, cells):
    results = judged({"actual": LOANS, name: cells}, scores=[name])
    assert np.allclose(scores(results[name].test, "bad"), RISK)
    assert said(results, "percent_scores")


def test_confidence_in_the_predicted_class():
    columns = {"actual": LOANS, "guess": LOANS, "confidence": [0.9, 0.8, 0.6, 0.7, 0.65]}
    test = judged(columns, predicted=["guess"], scores=["confidence"])["guess"].test
    assert np.allclose(scores(test, "bad"), [0.1, 0.8, 0.4, 0.3, 0.65])


def test_a_score_can_be_turned_round():
    results = judged({"actual": LOANS, "score": RISK}, scores=["score"], positive="good")
    recipe = other_class_fix(results, "score").applied_to(results.recipe)
    assert (
        list(
            scores(
                results_from_predictions(make_study(results.study.data, recipe))["score"].test,
                "bad",
            )
        )
        == RISK
    )


@pytest.mark.parametrize("flags", [["low=p_low", "<=9=x", "high=p_high"], ["p_low", "p_high"]])
def test_class_scores_go_by_name(flags):
    columns = {"actual": ["low", "high", "low"], "p_low": [0.7, 0.1, 0.2], "x": [0.0] * 3}
    results = judged(columns | {"p_high": [0.3, 0.9, 0.8]}, scores=flags)
    (model,) = results.models[1:]
    assert words(model.test) == ["low", "high", "high"]
    assert ('"<=9"' in said(results, "scored_class_absent")) == (len(flags) == 3)


@pytest.mark.parametrize(
    ("actual", "predicted"),
    [
        (["1", "0"], ["1.0", "0.0"]),
        (["TRUE", "FALSE"], ["true", "false"]),
        (["Yes", "No"], ["yes", "NO"]),
        (["Yes", "No"], ["1", "0"]),
        (["1", "0"], ["True", "False"]),
    ],
)
def test_predictions_take_the_spelling_of_the_outcomes(actual, predicted):
    test = judged({"actual": actual * 3, "p": predicted * 3}, predicted=["p"])["p"].test
    assert list(test.predicted) == list(test.actual)
    assert len(test.classes) == 2


def test_a_label_that_is_only_predicted():
    results = judged({"actual": LOANS, "p": ["awful", *LOANS[1:]]}, predicted=["p"])
    test = results["p"].test
    assert [test.classes[place] for place in test.actual] == LOANS
    assert words(test)[0] == "awful"
    assert '"awful"' in said(results, "only_predicted")


def test_a_score_for_a_class_that_never_happened():
    results = judged({"actual": [0, 0, 0], "score": [0.1, 0.7, 0.2]}, scores=["score"])
    assert words(results["score"].test) == ["0", "1", "0"]


def test_models_are_compared_on_the_same_rows():
    columns = {"actual": LOANS, "one": [None, *RISK[1:]], "two": [*RISK[:4], np.inf]}
    results = judged(columns, scores=["one", "two"])
    assert [list(model.test.row) for model in results.models] == [[1, 2, 3]] * 3
    assert sum(results.study.left_out.values()) == 2
    assert "2 rows" in said(results, "missing_prediction")


def test_counts_and_folds():
    columns = {"actual": LOANS, "p": LOANS, "n": [4, 9, 0, 2, 1], "f": [3, 3, 5, 7, 7]}
    results = judged(columns, predicted=["p"], count="n", fold_column="f")
    test = results["p"].test
    assert (list(test.design.counts), list(test.fold), test.scheme) == (
        [4, 9, 2, 1],
        [0, 0, 1, 1],
        "folds",
    )
    assert words(results["baseline"].test)[0] == "bad"
    assert judged(columns, predicted=["p"])["p"].test.scheme == "single"


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        ([1, -2, 1, 1, 1], {"count": "x", "predicted": ["p"]}, "row 2: -2"),
        ([1, 1, 0.5, 1, 1], {"count": "x", "predicted": ["p"]}, "row 3: 0.5"),
        ([0] * 5, {"count": "x", "predicted": ["p"]}, "above 0"),
        (RISK, {"predicted": ["x"]}, "choose it as the score"),
        ([0, 1, 0, 0, 1], {"predicted": ["x"]}, "Rename"),
        (LOANS, {"scores": ["x"]}, "must be numbers"),
        ([None] * 5, {"scores": ["x"]}, "No row has both"),
        (RISK, {"scores": ["bda=x"]}, '"bad"'),
        (RISK, {"scores": ["x"], "positive": "bda"}, '"bad"'),
        (RISK, {"scores": ["xx"]}, "no column"),
        (RISK, {"predicted": ["actual"]}, "both"),
    ],
)
def test_refusals(cells, options, cause):
    with pytest.raises(UserError, match=cause):
        judged({"actual": LOANS, "p": LOANS, "x": cells}, **options)


def test_whole_numbers_with_fractional_predictions_are_amounts():
    columns = {"actual": [3, 4, 5] * 4, "p": [3.2, 4.1, 4.4] * 4}
    results = judged(columns, predicted=["p"])
    assert results.recipe.task == "regression"
    assert list(results["baseline"].test.predicted) == [4] * 12


def test_labels_in_columns():
    columns = {"a": [1, 0, 1], "b": [0, 0, 1], "s1": [0.6, 0.1, 0.2], "s2": [0.5, 0.4, 0.9]}
    test = judged(columns, actual=["a", "b"], scores=["s1", "s2"]).models[1].test
    assert test.predicted.tolist() == [[True, True], [False, False], [False, True]]


def test_labels_as_tags():
    columns = {"actual": ["a; b", "b", "a"], "p": ["B; a", None, "c"]}
    test = judged(columns, predicted=["p"], task="multilabel")["p"].test
    assert test.classes == ("a", "b", "c")
    assert test.predicted.astype(int).tolist() == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert test.actual.astype(int).tolist() == [[1, 1, 0], [0, 1, 0], [1, 0, 0]]


def test_clusters_with_noise_and_without_a_known_grouping():
    columns = {"actual": LOANS, "k": [0, 1, -1, 0, 1], "size": RISK}
    assert (
        list(judged(columns, predicted=["k"], task=Task.CLUSTERING)["k"].test.predicted)
        == columns["k"]
    )
    test = judged(columns, actual=[], predicted=["k"], task=Task.CLUSTERING)["k"].test
    assert (test.actual, test.points.shape) == (None, (5, 1))
