"""Drivers, effects and formulas say what was planted in made-up data, and nothing else."""

import numpy as np
import pandas as pd
import pytest
from engine_studies import awkward_frame, plain_frame, study_of
from scipy.special import expit
from scipy.stats import binomtest, spearmanr
from scipy.stats.contingency import association as cramers_v

from foldwise_core.answer import Heading
from foldwise_core.execution.engine import Engine
from foldwise_core.export.tables import public_tables
from foldwise_core.figure import View
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.preprocessing.inputs import read_inputs
from foldwise_core.questions.figure_set import exported_figures, make_figure
from foldwise_core.questions.why.explanation import explanation_of
from foldwise_core.training.column_groups import association, encode_columns, group_columns


def explained(frame, task="classification", model="logistic", **settings):
    with Engine(1) as engine:
        results = engine.run(study_of(frame, task, [model], **settings))
        analysis = analyse(engine.importance(results, model))
    return analysis, explanation_of(analysis, model)


def drawn(frame, log_odds, seed=9):
    happens = np.random.default_rng(seed).random(len(frame)) < expit(log_odds)
    return frame.assign(**{"class": np.where(happens, "yes", "no")})


def normal(rows, *names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=names)


def inputs_of(frame):
    study = study_of(frame.assign(**{"class": np.resize(["yes", "no"], len(frame))}))
    return read_inputs([study.table[name] for name in study.inputs], study.rows)


def test_association_is_spearmans_rho_or_cramers_v():
    frame = normal(3_000, "x", "e", "f")
    frame = frame.assign(
        y=np.exp(frame.x + frame.e),
        low=pd.cut(frame.x, [-9, -0.5, 0.5, 9]).astype(str),
        high=pd.cut(frame.x + frame.f / 2, [-9, -1, 0, 1, 9]).astype(str),
    )
    found = association(encode_columns(inputs_of(frame)))
    assert found[0, 3] == pytest.approx(spearmanr(frame.x, frame.y)[0], abs=0.002)
    assert found[4, 5] == pytest.approx(cramers_v(pd.crosstab(frame.low, frame.high)), abs=0.002)


def test_columns_are_grouped_across_kinds_but_not_by_chance():
    frame = normal(60, "size", "other")
    frame["band"] = np.where(frame["size"] > 0, "big", "small")
    frame["opposite"] = -np.exp(frame["size"])
    for name in ("many", "more"):
        frame[name] = np.random.default_rng(len(frame.columns)).choice(list("abcdefghij"), 60)
    assert group_columns(inputs_of(frame)).tolist() == [0, 1, 0, 0, 2, 3]


def test_a_driver_spread_over_six_columns_comes_first():
    frame = normal(600, "size", "minor", "junk")
    copies = normal(600, *"pqrstu", seed=1).mul(0.3).add(frame["size"], axis=0)
    frame = drawn(frame.drop(columns="size").join(copies), 2 * frame["size"] + frame["minor"])
    analysis, _ = explained(frame, model="boosting")
    table = public_tables(analysis)["drivers"]
    assert list(table) == ["rank", "columns", "value", "low", "high", "clear"]
    assert sorted(table["columns"][0].split("; ")) == list("pqrstu")
    assert table[["columns", "clear"]][1:].values.tolist() == [["minor", "yes"], ["junk", "no"]]


@pytest.mark.parametrize("seed", range(4))
def test_nothing_drives_a_coin_toss(seed):
    analysis, why = explained(drawn(normal(300, *"cdefghijkl", seed=seed), 0), model="tree")
    assert not why.clear_drivers
    assert "clearly" not in set(make_figure(analysis, "importance").table["matters"])
    answer, _formula = analysis.answers_to(Heading.WHY)
    assert answer.headline == "No column clearly drives the outcome"


def test_a_trait_of_subjects_is_not_a_driver_just_because_subjects_have_many_rows():
    subjects = drawn(normal(30, "height", "weight", seed=3), 0).assign(subject=range(30))
    _, why = explained(subjects.loc[subjects.index.repeat(60)], group="subject")
    assert not why.clear_drivers
    assert why.sentence("height", 1) == "On its own, height makes no clear difference."


def test_a_column_that_changes_only_between_stretches_of_time_is_a_driver():
    frame = normal(1_200, "junk").assign(day=pd.date_range("2020-01-01", periods=1_200))
    frame["campaign"] = np.arange(1_200) // 100 % 2 == 0
    frame = drawn(frame, 4 * frame.campaign - 2)
    analysis, _ = explained(frame, split="time", time="day", folds=11)
    drivers = public_tables(analysis)["drivers"]
    assert drivers[["columns", "clear"]].values.tolist()[0] == ["campaign", "yes"]


def test_effects_are_the_datas_own_rates_beside_the_models():
    frame = normal(1_000, "age").assign(plan=np.resize(["monthly", "yearly", "free", None], 1_000))
    frame = drawn(frame, frame["plan"].map({"monthly": 1, "yearly": -3}).fillna(-1))
    analysis, why = explained(frame, repeats=2)
    effects = public_tables(analysis)["effects"]
    assert effects.groupby("column")["rows"].sum().tolist() == [1_000, 1_000]
    plans = effects[effects["column"] == "plan"].set_index("value")
    rates = (frame["class"] == "yes").groupby(frame["plan"].fillna("(missing)")).mean()
    assert plans["actual"].to_dict() == pytest.approx(rates.to_dict())
    wilson = binomtest(round(rates["free"] * 250), 250).proportion_ci(method="wilson")
    assert plans.loc["free", ["low", "high"]].tolist() == pytest.approx(list(wilson))
    assert np.abs(plans["predicted"] - plans["actual"]).max() < 0.03
    assert why.sentence("plan", 1) == (
        f'class is "yes" for {round(100 * rates["monthly"])} of 100 rows where plan is monthly, '
        f"against {round(100 * rates['yearly'])} of 100 where it is yearly."
    )


def test_columns_that_matter_only_together_get_no_direction():
    frame = normal(800, "x", "z")
    _, why = explained(drawn(frame, 4 * np.sign(frame.x * frame.z)), model="knn")
    assert len(why.clear_drivers) == 2
    assert why.sentence("x", 1).endswith("it may matter only together with other columns.")


def test_a_date_shows_the_part_that_matters_and_a_text_its_words():
    days = pd.Series(pd.date_range("2023-01-01", periods=700))
    notes = np.random.default_rng(0).choice(["please refund me", "please call me", None], 700)
    amount = 50.0 * (days.dt.day_name() == "Friday") + 30 * (notes == "please refund me")
    frame = pd.DataFrame({"day": days, "note": notes, "amount": amount + normal(700, "e").e})
    _, why = explained(frame, "regression", "ridge")
    assert "where day is a Friday, against" in why.sentence("day", 0)
    assert 'where note has "refund", against' in why.sentence("note", 0)


def test_a_column_that_tells_only_of_other_classes_says_so():
    frame = normal(600, "x", "z")
    frame["class"] = np.where(frame.x > 1, "rare", np.where(frame.z > 0, "up", "down"))
    _, why = explained(frame)
    assert why.sentence("x", why.telling_output("x")).startswith('class is "rare"')
    assert "rare" not in why.sentence("z", why.telling_output("z"))


def test_coefficients_are_in_the_users_units():
    frame = normal(400, "area", "e").assign(area=lambda f: 100 + 30 * f.area)
    frame["town"] = np.resize(["Ash", "Ash", "Elm", "Oak"], 400)
    frame["lift"] = np.resize(["no", "no", "yes"], 400)
    town = frame["town"].map({"Ash": 0, "Elm": 700, "Oak": -200})
    frame["amount"] = 25 * frame["area"] + town + 90 * (frame["lift"] == "yes")
    analysis, _ = explained(frame.drop(columns="e"), "regression", "linear")
    table = make_figure(analysis, "coefficients").table
    assert dict(zip(table["When it is"], table["Change in amount"], strict=True)) == {
        "10 more": "+250",
        "Elm, against Ash": "+700",
        "Oak, against Ash": "-200",
        "yes, against no": "+90",
    }


@pytest.mark.parametrize("others", [1, 2])
def test_logistic_coefficients_recover_the_planted_odds(others):
    frame = normal(6_000, "dose").assign(dose=lambda f: 2 * f.dose)
    frame = drawn(frame, 0.7 * frame["dose"] - 1.5)
    frame.loc[(frame["class"] == "no") & (frame.index % 3 < others - 1), "class"] = "other"
    table = make_figure(
        explained(frame)[0], "coefficients", View(options={"formula_for": "yes"})
    ).table
    assert table["When it is"].tolist() == ["1 more"]
    assert table["Coefficient"][0] == pytest.approx(0.7, abs=0.06)


@pytest.mark.parametrize("rows", [900, 33_000])  # a large table is grown by LightGBM
def test_a_trees_first_rules_are_in_the_users_values(rows):
    random = np.random.default_rng(0)
    age, plan = random.integers(20, 60, rows), random.choice(["basic", "gold", "plus"], rows)
    frame = pd.DataFrame({"age": np.where(age == 59, np.nan, age), "plan": plan})
    frame["class"] = np.where((plan == "gold") & (frame["age"] > 29), "yes", "no")
    table = make_figure(explained(frame, model="tree")[0], "rules").table
    assert table.iloc[0].tolist() == [
        100,
        (frame["class"] == "yes").sum(),
        "plan is gold",
        "age ≥ 30",
    ]
    assert "age ≤ 29 or missing" in set(table["And"])
    assert table["Rows"].sum() == rows


@pytest.mark.parametrize(
    ("task", "model", "split"),
    [
        ("classification", "tree", "holdout"),
        ("classification", "logistic", "time"),
        ("multilabel", "tree", "kfold"),
        ("multilabel", "logistic", "kfold"),
        ("regression", "ridge", "kfold"),
    ],
)
def test_awkward_data_is_explained(task, model, split):
    analysis, why = explained(awkward_frame(), task, model, split=split)
    formula = "rules" if model == "tree" else "coefficients"
    assert {"main_drivers", "effect", formula} <= set(exported_figures(analysis))
    assert set(why.columns) == set(analysis.study.inputs)
    assert all(why.sentence(column, why.telling_output(column)) for column in why.columns)
    assert public_tables(analysis)["effects"]["actual"].notna().all()


def test_the_answers_claim_an_order_only_where_it_is_clear():
    frame = normal(1_500, "main", "left", "right")
    analysis, _ = explained(drawn(frame, 3 * frame.main + frame.left + frame.right))
    first, *others, _rule, _formula = (each.headline for each in analysis.answers_to(Heading.WHY))
    assert first == '"main" matters most to the model'
    assert sorted(others) == ['"left" is a main driver', '"right" is a main driver']


def test_unmeasured_drivers_export_nothing_and_stay_out_of_the_brief():
    with Engine(1) as engine:
        analysis = analyse(engine.run(study_of(plain_frame())))
    assert not {"drivers", "effects"} & set(public_tables(analysis))
    assert [answer.in_brief for answer in analysis.answers_to(Heading.WHY)] == [False, True]


@pytest.mark.parametrize("helps", [True, False])
def test_an_adjusted_effect_that_points_the_other_way_is_said_first(helps):
    frame = normal(3_000, "risk", "e")
    given = frame["risk"] + frame.pop("e") > 0
    effect = -1.1 if helps else 1.1
    frame = drawn(
        frame.assign(discount=np.where(given, "given", "none")), 2 * frame.risk + effect * given
    )
    analysis, why = explained(frame)
    table = public_tables(analysis)["effects"].query("column == 'discount'").set_index("value")
    truth = [expit(2 * frame.risk + effect * each).mean() for each in (1, 0)]
    assert table["adjusted"].tolist() == pytest.approx(truth, abs=0.03)
    (plain, other), (held, other_held) = (
        (100 * table[["actual", "adjusted"]].T.values).round().astype(int)
    )
    start = f'class is "yes" for {held if helps else plain} of 100 rows'
    start += " where discount is given, against "
    assert why.sentence("discount", 1) == start + (
        f"{other_held} of 100 where it is none, when the model holds all else equal. The plain "
        f"figures point the other way ({plain} of 100 against {other} of 100), as those rows "
        "differ in other columns too."
        if helps
        else f"{other} of 100 where it is none."
    )


def test_the_adjusted_effect_of_a_number_is_its_own_slope():
    frame = normal(1_000, "x", "z").assign(z=lambda f: f.z + f.x / 2)
    _, why = explained(frame.assign(amount=3 * frame.x + 5 * frame.z), "regression", "linear")
    fifths = frame.x.groupby(pd.qcut(frame.x, 5)).mean()
    assert why.effect("x", 0).adjusted == pytest.approx(3 * fifths + 5 * frame.z.mean(), abs=0.35)


@pytest.mark.parametrize(
    ("mirror", "weight", "words"),
    [
        (1, 1, "says much the same."),
        (-1, -1, "says much the same in reverse."),
        (1, -2, "goes with it, but pulls the other way."),
        (-1, 2, "goes with it, but pulls the other way."),
    ],
)
def test_columns_that_go_together_are_said_to_agree_only_if_they_do(mirror, weight, words):
    frame = normal(600, "income", "debt", "e")
    frame["debt"] = mirror * (frame.income + frame.debt / 2)
    frame["amount"] = 4 * frame.income + weight * frame.debt + frame.pop("e")
    analysis, _ = explained(frame, "regression", "ridge")
    assert f"debt {words}" in analysis.answers_to(Heading.WHY)[0].text
