"""What the table shows is acted on, sound tables are left alone, and the user's word wins."""

import re
import threading

import numpy as np
import pandas as pd
import pytest
from checked_tables import inferred, ordinary
from sklearn.datasets import load_breast_cancer, load_iris
from trapped_tables import (
    after_choice,
    analysed,
    drifting,
    exported_twice,
    noise,
    oversampled,
    raised,
    rerun,
    visits,
)

import foldwise
from foldwise_core.design.sentence import describe_test, overrulings
from foldwise_core.errors import UserError
from foldwise_core.questions.figure_set import make_figure

QUICK = {"target": "y", "models": ["tree"], "folds": 5, "no_learning_curve": True}


def mostly(frame, share=0.05):
    return (frame.y == "yes").to_numpy() ^ (np.random.default_rng(3).random(len(frame)) < share)


def auc(run, model):
    scores = run.scores.query("metric == 'roc_auc' and average == 'macro'")
    return scores.set_index("model").value[model]


def predictions(rows=600):
    frame = ordinary(rows)
    return pd.DataFrame({"actual": frame.y, "risk": 1 / (1 + np.exp(0.5 - 1.7 * frame.a))})


def judged(frame, **options):
    return foldwise.score(frame, actual="actual", score="risk", positive="yes", **options)


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (exported_twice, "near_copies"),
        (oversampled, "near_copies"),
        (lambda: pd.concat([noise(), noise()]), "duplicates"),
        (lambda: visits(0.1).sample(frac=1, random_state=0), "near_copies"),
        (lambda: visits().assign(patient=np.arange(400) // 5), "repeated_subjects"),
        (visits, "row_order"),
        (lambda: drifting().drop(columns=["b", "c", "d", "region"]), "row_order"),
        (lambda: drifting().assign(day=pd.date_range("2020", periods=600)), "time_order"),
    ],
)
def test_a_trap_gives_the_honest_score_until_it_is_overruled(make, code):
    analysis = analysed(make(), models=("forest",))
    assert raised(analysis, code) and not analysis.serious
    assert analysis.value("forest") < 0.65
    lenient = after_choice(analysis, overrulings(analysis.study)[0])
    assert lenient.value("forest") > analysis.value("forest") + 0.08
    assert not raised(lenient, code)


@pytest.mark.parametrize("task", ["regression", "multilabel", "three classes"])
def test_near_copies_in_the_other_tasks(task):
    frame, other = noise(200), ordinary(200, seed=7)
    frame["y"] = {"regression": other.a, "three classes": other.region}.get(task, frame.y)
    targets = ["y", "z"] if task == "multilabel" else ["y"]
    frame = frame.assign(z=other.y) if task == "multilabel" else frame
    assert inferred(exported_twice(frame), targets)[1] == ["near_copies"]


def test_copies_in_a_test_file_count_only_where_training_has_them():
    frame = exported_twice(noise(400))
    assert inferred(frame[:500], test=frame[500:])[1] == ["near_copies"]
    assert inferred(oversampled(), test=noise(300, seed=5).drop(columns="region"))[1] == []


LEAKS = {
    "agrees": lambda f: {"later": np.where(mostly(f), "sent", "none")},
    "blank": lambda f: {"later": f.b.where(mostly(f))},
    "zero": lambda f: {"later": np.where(mostly(f), np.exp(f.b), 0)},
    "compared": lambda f: {"due": np.exp(f.b), "paid": np.exp(f.b - mostly(f))},
    "two together": lambda f: {"later": mostly(f) * 1, "again": 5 * mostly(f) + f.b},
    "outright": lambda f: {"later": f.y.map({"yes": "sent", "no": "none"})},
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_left_out_and_asked_about_with_both_figures(kind):
    frame = noise(400)
    columns = LEAKS[kind](frame)
    analysis = analysed(frame.assign(**columns), models=("tree",))
    assert set(frame) - {"y"} == set(analysis.study.inputs)
    asking = analysis.main_answers[1]
    assert asking.headline.startswith("Would you have") and not analysis.serious
    other, own = map(int, re.findall(r"(\d+)%", asking.text)[-2:])
    assert other > 80 and own == round(100 * analysis.value("tree")) < 62
    assert make_figure(analysis, "harder_tests").table["kind"].tolist() == ["reported", "other"]
    if kind in ("agrees", "outright"):
        left_out, known = (after_choice(analysis, choice) for choice in asking.choices)
        assert left_out.value("tree") == analysis.value("tree") and known.value("tree") > 0.85
        assert not any(f.question for f in (*left_out.findings, *known.findings))


def test_soft_leaks_of_an_amount_and_of_a_label():
    frame, random = ordinary(), np.random.default_rng(1)
    cost = 100 + 10 * (frame.a + random.normal(size=400))
    billed = frame.assign(y=cost, billed=cost + random.normal(0, 3.5, 400))
    assert inferred(billed)[0].recipe.ignored == ("billed",)
    parts = dict(zip("pqr", random.gamma(4, 10, (3, 400)), strict=True))
    summed = frame.assign(**parts, y=sum(parts.values()) + random.normal(0, 4, 400))
    assert set(inferred(summed)[0].recipe.ignored) == set(parts)
    labels = noise(400).assign(z=ordinary(seed=2).y, later=mostly(noise(400)) * 1)
    assert inferred(labels, ["y", "z"])[0].recipe.ignored == ("later",)


@pytest.mark.parametrize("rule", ["sum", "weighted", "largest"])
def test_a_label_that_the_inputs_spell_out_is_not_good_until_the_user_says(rule):
    random = np.random.default_rng(0)
    items = pd.DataFrame(random.poisson(9, (600, 3 if rule == "largest" else 7))).add_prefix("q")
    total = items @ (
        random.uniform(0.3, 2, items.shape[1]) if rule == "weighted" else [1] * items.shape[1]
    )
    y = items.idxmax(axis=1) if rule == "largest" else np.where(total > total.median(), "yes", "no")
    analysis = analysed(items.assign(y=y), models=("logistic",))
    (finding,) = raised(analysis, "spelt_out")
    assert analysis.main_answers[0].level != "good"
    assert after_choice(analysis, finding.choices[0]).main_answers[0].level == "good"


def test_sound_tables_are_tested_as_asked():
    frame, random = ordinary(600), np.random.default_rng(0)
    strong = noise(400)
    strong[list("abcd")] += np.outer(strong.y == "yes", [3.2, 1.7, 1.7, 1.7])
    many = ordinary(300).assign(y=[f"kind {n % 20}" for n in range(300)])
    many[list("abcd")] += random.normal(0, 30, (20, 4))[np.arange(300) % 20]
    sensors = pd.DataFrame(random.gamma(2, 1, (600, 8))).add_prefix("s").assign(y=frame.region)
    sensors.iloc[(frame.region == "east") & (random.random(600) < 0.8), :5] = 0
    tables = {
        "plain": frame,
        "sorted by class": frame.sort_values("y"),
        "sorted by an input": frame.assign(
            y=frame.a + frame.b / 2 + random.normal(size=600)
        ).sort_values("a"),
        "one input": frame[["y"]].assign(only=mostly(frame) * 1),
        "a strong input that others replace": strong,
        "one strong input of an amount": frame.assign(y=900 * frame.a + random.normal(0, 250, 600)),
        "many classes": many,
        "a class with no signal": sensors,
        "customers whose rows are not alike": frame.assign(
            customer_id=[f"C{n % 150}" for n in range(600)]
        ),
        "postcodes": frame.assign(
            zip=[f"z{n % 40}" for n in range(600)],
            latitude=np.arange(600) % 40,
            y=np.random.default_rng(2).normal(0, 3, 40)[np.arange(600) % 40] + frame.a,
        ).sample(frac=1, random_state=0),
        "genotypes": frame.assign(gene=random.choice(["AA", "Aa", "aa"], 600)),
        "a column about training": frame.assign(training=random.choice(["yes", "no"], 600)),
        "iris": load_iris(as_frame=True).frame.rename(columns={"target": "y"}),
        "tumours": load_breast_cancer(as_frame=True).frame.rename(columns={"target": "y"}),
    }
    assert {name: inferred(table)[1] for name, table in tables.items()} == {n: [] for n in tables}


def test_the_users_own_split_stays_and_the_score_is_not_called_good():
    analysis = analysed(drifting(), models=("forest",), split_given=True)
    assert analysis.study.recipe.split == "kfold" and raised(analysis, "row_order")
    assert analysis.main_answers[0].level == "caution"


def test_spellings_codes_and_ids_are_dealt_with_unless_wanted_as_written():
    frame = ordinary().assign(number=np.random.default_rng(0).permutation(400) + 5_000)
    frame.loc[::9, "y"] = frame.y.str.upper()
    frame.loc[::20, "a"] = 999
    study, codes = inferred(frame)
    assert study.classes == ("no", "yes") and study.table["a"].values.max() < 9
    assert "number" not in study.inputs and {"similar_labels", "missing_code"} <= set(codes)
    assert 'merges the spellings in "y"' in describe_test(study)
    study, _ = inferred(frame, as_written=("y", "a"))
    assert len(study.classes) == 4 and study.table["a"].values.max() == 999


@pytest.mark.parametrize(
    ("name", "values"),
    [("split", ["Train", "test"]), ("is_train", [1, 0]), ("Set", ["training", "valid"])],
)
def test_a_train_test_column_is_followed(name, values):
    tested = np.arange(600) % 4 == 0
    marks = {name: np.array(values)[tested * 1]}
    study, _ = inferred(ordinary(600).assign(**marks))
    assert (
        study.test_rows.tolist() == np.flatnonzero(tested).tolist() and study.role(name) == "part"
    )
    frame = predictions()
    assert auc(judged(frame.assign(**marks)), "risk") == auc(judged(frame[tested]), "risk")


def test_the_parts_may_be_spelt_in_any_case():
    frame = predictions().assign(split=["train", "Train", "test", "TEST"] * 150)
    assert auc(judged(frame), "risk") == auc(judged(frame[frame.index % 4 > 1]), "risk")


def test_stacked_models_are_compared_on_their_shared_cases(tmp_path):
    new = predictions().assign(case=np.arange(600) * 7)
    old = new.assign(risk=np.random.default_rng(1).random(600)).sample(frac=1, random_state=0)
    stacked = pd.concat([new.assign(vendor="new"), old.assign(vendor="old")], ignore_index=True)
    run = judged(stacked)
    assert [auc(run, name) for name in ("new", "old")] == [
        auc(judged(f), "risk") for f in (new, old)
    ]
    run.save(tmp_path / "saved.foldwise")
    assert foldwise.load(tmp_path / "saved.foldwise").verdict == run.verdict
    renamed = stacked.rename(columns={"vendor": "who"})
    assert auc(judged(renamed, model_column="who"), "old") == auc(run, "old")
    with pytest.raises(UserError, match="same cases"):
        judged(renamed.drop(columns="case"), model_column="who")


def test_sites_that_share_their_errors_widen_the_range_of_existing_predictions():
    def width(frame, **options):
        scores = judged(frame, **options).scores.query("metric == 'accuracy' and model == 'risk'")
        return (scores.high - scores.low).item()

    sound = predictions(900).assign(clinic=[f"place {n % 30}" for n in range(900)])
    shared = sound.assign(risk=sound.risk.where(np.arange(900) % 30 > 9, 1 - sound.risk))
    assert width(sound) == width(sound, independent=True)
    assert width(pd.concat([predictions()] * 3)) == pytest.approx(width(predictions()), rel=0.05)
    assert width(shared) > 2 * width(shared, independent=True)


def test_an_open_question_is_saved_repeated_by_predict_and_settled_by_an_option(tmp_path):
    frame = noise(400).assign(later=lambda f: f.y.map({"yes": "sent", "no": "none"}))
    run = foldwise.evaluate(frame, **QUICK)
    run.save(tmp_path / "run.foldwise")
    again = foldwise.load(tmp_path / "run.foldwise")
    assert again.verdict == run.verdict
    with pytest.warns(UserWarning, match=r"\[leak\].*Would you have"):
        again.predict(noise(5, seed=4).drop(columns="y"))
    for settled in ({"fix": "leak"}, {"known_later": "later"}):
        other = foldwise.evaluate(frame, **QUICK, **settled)
        assert auc(other, "tree") == auc(run, "tree") and "Would you have" not in other.verdict
    assert auc(foldwise.evaluate(frame, **QUICK, known="later"), "tree") == 1


def test_a_question_stays_open_if_its_second_test_is_stopped():
    study, stop = analysed(drifting()).study, threading.Event()

    def stop_at_the_second_test(progress):
        if "other reading" in progress.text:
            stop.set()

    analysis = rerun(study.data, study.asked, stop, report=stop_at_the_second_test)
    asking = analysis.main_answers[1]
    assert asking.choices and "%" not in asking.text
