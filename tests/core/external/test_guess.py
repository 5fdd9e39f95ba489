import numpy as np
import pytest
from checked_tables import ordinary, table_of

from foldwise_core.data.load import load_table
from foldwise_core.external.guess import guess_recipe, looks_like_predictions
from foldwise_core.external.names import class_named

FRAME = ordinary(200)
Y = (FRAME.y == "yes").astype(int)
P = 1 / (1 + np.exp(-2 * FRAME.a))
GUESS = (P > 0.5).astype(int)


def summary(recipe):
    return recipe.targets, [(model.predicted, model.class_scores) for model in recipe.given]


@pytest.mark.parametrize(
    ("name", "actual", "models", "fold"),
    [
        (
            "two_class_example",
            "truth",
            [(("predicted",), {c: c for c in ("Class1", "Class2")})],
            None,
        ),
        ("hpc_cv", "obs", [(("pred",), {c: c for c in ("VF", "F", "M", "L")})], "Resample"),
        ("solubility_test", "solubility", [(("prediction",), {})], None),
        (
            "credit-g_cv_predictions",
            "actual",
            [((m,), {"bad": f"{m}_p_bad"}) for m in ("NaiveBayes", "Logistic", "J48")],
            "fold",
        ),
    ],
)
def test_public_predictions(public_data, name, actual, models, fold):
    table = load_table(public_data / "predictions" / f"{name}.csv")
    recipe = guess_recipe(table)
    assert looks_like_predictions(table)
    assert summary(recipe) == ((actual,), models)
    assert recipe.fold_column == fold


def test_markers_are_guessed_from_their_values(public_data):
    recipe = guess_recipe(load_table(public_data / "predictions" / "aSAH.csv"))
    assert recipe.targets == ("outcome",)
    assert {"s100b", "ndka", "wfns"} <= {model.name for model in recipe.given}


@pytest.mark.parametrize(
    ("columns", "targets", "models"),
    [
        ({"y_true": Y, "y_pred": GUESS, "y_prob": P}, ["y_true"], [(("y_pred",), {"1": "y_prob"})]),
        ({"label": Y, "score": P}, ["label"], [((), {"1": "score"})]),
        (
            {"age": FRAME.b, "churned": Y, "churn_probability": P, "region": FRAME.region},
            ["churned"],
            [((), {"1": "churn_probability"})],
        ),
        (
            {"sales": FRAME.a, "price": FRAME.b, "sales_forecast": FRAME.a + FRAME.c / 3},
            ["sales"],
            [(("sales_forecast",), {})],
        ),
        (
            {"a": Y, "b": 1 - Y, "guess_b": GUESS, "guess_a": 1 - GUESS},
            ["a", "b"],
            [(("guess_a", "guess_b"), {})],
        ),
    ],
)
def test_usual_layouts(columns, targets, models):
    table = table_of(columns)
    assert looks_like_predictions(table)
    assert summary(guess_recipe(table)) == (tuple(targets), models)


def test_a_table_of_counts():
    columns = {"actual": [1, 1, 2, 3], "predicted": [1, 2, 2, 3], "Freq": [9, 2, 7, 5]}
    recipe = guess_recipe(table_of(columns))
    assert (recipe.task, recipe.count) == ("classification", "Freq")


def test_ordinary_data_does_not_look_like_predictions():
    frame = FRAME.rename(columns={"y": "outcome"})
    assert not looks_like_predictions(table_of(frame.assign(credit_score=600 + 50 * FRAME.a)))
    assert not looks_like_predictions(table_of(frame.assign(risk=P, actual_weight=FRAME.b + 70)))


@pytest.mark.parametrize(
    ("column", "classes", "named"),
    [
        ("P(>50K)", ["<=50K", ">50K"], ">50K"),
        ("prob_not spam", ["spam", "not spam"], "not spam"),
        ("probOnTime", ["late", "on time"], "on time"),
        ("prob_0.0", ["0", "1"], "0"),
        ("p_-1", ["-1", "1"], "-1"),
        ("p_e", ["e", "p"], "e"),
        ("model_0_score", ["0", "1"], None),
        ("badge_score", ["bad", "good"], None),
    ],
)
def test_the_class_that_a_column_names(column, classes, named):
    assert class_named(column, classes) == named
