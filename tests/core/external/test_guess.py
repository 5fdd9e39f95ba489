import numpy as np
import pytest
from checked_tables import ordinary, table_of

from foldwise_core.api.catalogue import job_of
from foldwise_core.api.editing import with_given
from foldwise_core.api.loading import first_setup
from foldwise_core.api.preflight import check_setup
from foldwise_core.data.load import load_table
from foldwise_core.external.guess import guess_recipe, looks_like_predictions
from foldwise_core.external.names import class_named
from foldwise_core.project.project import Setup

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


def patients(rows=800):
    """The marker's probabilities hold, but smoking follows them more closely than relapse does."""
    random = np.random.default_rng(0)
    smoker, marker = (random.random(rows) < 0.2).astype(int), random.normal(size=rows)
    chance = 1 / (1 + np.exp(2 - 2 * smoker - 0.7 * marker))
    return {
        "smoker": smoker,
        "age": random.normal(60, 9, rows).round(),
        "region": random.choice(["north", "south"], rows),
        "happened": (random.random(rows) < chance).astype(int),
        "chance": chance,
        "decile": np.ceil(chance * 10),
        "flag": (chance > 0.3).astype(int),
        "other": random.random(rows),
    }


def renamed(**names):
    """The facts about the patients, and those of the other columns that are given a name."""
    columns = patients()
    facts = {name: columns[name] for name in ("smoker", "age", "region")}
    return table_of({**{new: columns[old] for old, new in names.items()}, **facts})


@pytest.mark.parametrize(
    ("actual", "kind", "guess"),
    [
        ("relapse", "chance", "relapsepredmarker"),
        ("label_value", "flag", "score"),
        ("in arrears", "chance", "PD"),
        ("stroke", "chance", "vendor_score"),
        ("stroke", "chance", "risk"),
        ("two_year_recid", "decile", "decile_score"),
        ("human", "flag", "judge"),
        ("expected", "flag", "answer"),
        ("answer", "flag", "prediction"),
    ],
)
def test_the_outcome_is_found_among_other_yes_no_columns(actual, kind, guess):
    table = renamed(**{kind: guess, "happened": actual})
    recipe = first_setup(table).recipe
    assert (recipe.targets, [model.columns for model in recipe.given]) == ((actual,), [(guess,)])


def test_each_side_of_a_match_has_its_own_probability_and_outcome():
    made = patients()
    table = table_of(
        {
            "team1": made["region"],
            "prob1": made["chance"],
            "prob1_outcome": made["happened"],
            "prob2": 1 - made["chance"],
            "prob2_outcome": 1 - made["happened"],
        }
    )
    recipe = first_setup(table).recipe
    (model,) = recipe.given
    assert recipe.targets == (f"{model.columns[0]}_outcome",)


def test_where_no_outcome_stands_out_the_user_is_asked():
    table = renamed(decile="model_score", happened="stroke")
    setup = first_setup(table)
    assert setup.recipe.given and not setup.recipe.targets
    assert "what really happened" in check_setup(setup, 1).problem
    chosen = with_given(setup, actual=["stroke"])
    assert summary(chosen) == (("stroke",), [((), {"1": "model_score"})])
    assert summary(with_given(Setup.of(table, chosen), columns=["age"])) == (
        ("stroke",),
        [((), {"1": "age"})],
    )


@pytest.mark.parametrize(
    "names",
    [
        {"decile": "credit_score"},
        {"other": "risk"},
        {"other": "rain_probability"},
        {"chance": "satisfaction_score"},
        {"flag": "PD", "decile": "prednisone"},
        {"flag": "answer", "other": "actual_weight"},
        {"decile": "model", "other": "wind_forecast"},
    ],
)
def test_ordinary_data_does_not_look_like_predictions(names):
    assert not looks_like_predictions(renamed(happened="stroke", **names))


def test_public_tables_open_for_their_own_job(public_data):
    jobs = {
        "predictions/german.csv": ("judge", ("default",)),
        "predictions/compas.csv": ("judge", ("two_year_recid",)),
        "predictions/adnex.csv": ("judge", ("Outcome1",)),
        "systems/trec.csv": ("judge", ("human",)),
        "agreement/fleiss1971_diagnoses.csv": ("raters", ()),
        "classification/titanic.csv": ("predict", ("Survived",)),
    }
    for name, wanted in jobs.items():
        recipe = first_setup(load_table(public_data / name)).recipe
        assert (job_of(recipe).key, recipe.targets) == wanted, name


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
