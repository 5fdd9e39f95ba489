"""Reasons for new rows, the what-if, and the descriptions and names of clusters."""

import re
from threading import Event

import numpy as np
import pandas as pd
import pytest
from engine_studies import plain_frame, study_of, table_of

import foldwise
from foldwise_core.api.predicting import predict_rows
from foldwise_core.api.what_if import RowQuestion, explain_row
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.figure import View
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.figure_set import make_figure


@pytest.fixture(scope="module")
def engine():
    with Engine(1) as shared:
        yield shared


def analysis_of(engine, frame, task="classification", model="logistic", **settings):
    return analyse(engine.run(study_of(frame, task, [model], **settings)))


def customers(rows=600):
    """Three groups. Six columns all say that the third has no internet."""
    random, group = np.random.default_rng(0), np.resize([0, 0, 0, 1, 1, 2], rows)
    frame = pd.DataFrame({"months": random.normal(np.array([10, 60, 35])[group], 3).round()})
    frame["contract"] = np.array(["monthly", "yearly", "monthly"])[group]
    for name in ("backup", "films", "help", "mail", "music", "shield"):
        frame[name] = np.where(group == 2, "no internet", "yes")
    return frame


@pytest.mark.parametrize(
    ("task", "model", "amount"),
    [
        ("classification", "logistic", r"\+\d+ points"),
        ("classification", "knn", r"about \+\d+ points"),
        ("multilabel", "logistic", r"\+\d+ points for a"),
        ("regression", "boosting", r"\+[\d,]+"),
    ],
)
def test_new_rows_get_their_main_reasons(engine, task, model, amount):
    frame = plain_frame()
    frame.loc[(frame["signal"] < -1) & (frame.index % 2 == 0), "signal"] = np.nan
    analysis = analysis_of(engine, frame, task, model)
    new = table_of(pd.DataFrame({"signal": [2.5, np.nan], "noise": 0.0, "colour": ["red", "pink"]}))
    rows, _ = predict_rows(analysis, engine, new, reasons=4)
    assert re.fullmatch(rf"signal is 2.5 \({amount}\)", rows["reason 1"][0])
    assert rows["reason 1"][1].startswith("signal is missing (")
    assert rows["reason 4"].tolist() == ["", ""]


def test_columns_that_say_the_same_make_one_reason(engine):
    frame = plain_frame().assign(copy=lambda f: f.signal * 2 + f.noise / 9)
    rows, _ = predict_rows(analysis_of(engine, frame), engine, table_of(frame[:20]), reasons=4)
    for reasons in rows.filter(like="reason").to_numpy():
        (both,) = (text for text in reasons if "signal" in text or "copy" in text)
        assert "signal" in both and "copy" in both


def test_a_reason_that_the_whole_top_shares_gives_way_to_a_rows_own(engine):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((4000, 4)) < [0.4, 0.4, 0.1, 0.1], columns=list("pqrs")) * 1
    odds = frame @ [4, 1.5, 0.6, 0.6] - 5
    frame["class"] = np.where(random.random(4000) < 1 / (1 + np.exp(-odds)), "yes", "no")
    new = table_of(pd.DataFrame({"p": 1, "q": 1, "r": [1, 0], "s": [0, 1]}))
    rows, _ = predict_rows(analysis_of(engine, frame), engine, new, reasons=2)
    assert [text[:6] for text in (*rows["reason 1"], *rows["reason 2"])] == [
        *("p is 1", "p is 1", "r is 1", "s is 1")
    ]


@pytest.mark.parametrize("model", ["logistic", "tree", "bayes"])
def test_a_text_is_a_reason_by_its_words(engine, model):
    frame = plain_frame().drop(columns="signal")
    frame["note"] = np.where(frame["class"] == "yes", "a lovely day", "a day")
    new = table_of(frame[:1].assign(note="What a LOVELY day"))
    rows, _ = predict_rows(analysis_of(engine, frame, model=model), engine, new, reasons=1)
    assert rows["reason 1"][0].startswith('note has "lovely" (')


def test_stop_ends_the_reasons_and_a_what_if(engine):
    analysis, stop = analysis_of(engine, plain_frame(seed=4)), Event()
    stop.set()
    with pytest.raises(Cancelled):
        predict_rows(analysis, engine, table_of(plain_frame(9)), stop, reasons=1)
    with pytest.raises(Cancelled):
        explain_row(analysis, engine, RowQuestion(), stop)


@pytest.mark.parametrize("settings", [{}, {"recalibrate": True}, {"split": "loo"}])
def test_a_row_is_explained_by_the_fit_that_was_tested_on_it(engine, settings):
    analysis = analysis_of(engine, plain_frame(60), **settings)
    tested = analysis.predictions("logistic")
    index = np.abs(tested.scores[:, 1] - 0.6).argmin()
    found = explain_row(analysis, engine, RowQuestion(int(tested.row[index]) + 1))
    assert found.headline == f'The predicted chance of "yes" is {tested.scores[index, 1]:.1%}.'
    typical = float(re.search(r"([\d.]+)%", found.notes[1])[1]) / 100
    total = typical + sum(reason.contribution for reason in found.reasons)
    assert total == pytest.approx(tested.scores[index, 1], abs=0.001)
    assert len(found.notes) == 2 and not found.reasons[0].effect.startswith("about")


def test_a_what_if_gives_what_predicting_the_changed_row_gives(engine):
    frame = plain_frame().assign(when=pd.date_range("2024-01-01", periods=200))
    frame["note"] = np.where(frame["amount"] > 5e9, "a fine day", "a dull day")
    frame["amount"] = (frame["amount"] - 5e9) / 1e5
    analysis = analysis_of(engine, frame, "regression", "ridge")
    edits = {"signal": "9,5", "colour": "", "when": "2024-03-05", "note": "so fine"}
    found = explain_row(analysis, engine, RowQuestion(2, edits, table_of(frame[:3])))
    changed = frame[1:2].assign(
        signal=9.5, colour=None, when=pd.Timestamp(2024, 3, 5), note="so fine"
    )
    wanted = predict_rows(analysis, engine, table_of(changed))[0]["predicted"][0]
    assert float(re.search(r"to ([\d.]+)\.$", found.headline)[1]) == pytest.approx(wanted, rel=1e-3)
    assert found.cautions[:2] == (
        "No row has such a value of signal, so this is a guess.",
        "No row lacks colour, so this is a guess.",
    )


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (RowQuestion(9, {"signal": "lots"}), 'Column "signal": "lots" is not a number'),
        (RowQuestion(9, {"colour": "gren"}), 'Did you mean "green"'),
        (RowQuestion(201), "Choose one from 1 to 200"),
        (RowQuestion(1), "Row 1 is sealed"),
    ],
)
def test_a_what_if_refuses_with_the_cause(engine, question, message):
    with pytest.raises(UserError, match=message):
        explain_row(analysis_of(engine, plain_frame(), sealed=[0, 1]), engine, question)


def test_a_training_row_is_marked_as_learnt_from(engine):
    analysis = analysis_of(engine, plain_frame(), split="holdout")
    row = np.setdiff1d(np.arange(200), analysis.predictions("logistic").row)[0]
    assert "learnt from this row" in explain_row(analysis, engine, RowQuestion(row + 1)).notes[-1]


def test_the_chart_of_clusters_has_numbers_that_go_together(engine):
    frame = customers().assign(years=lambda frame: frame["months"] / 12)
    analysis = analysis_of(engine, frame, "clustering", "kmeans", targets=(), clusters=3)
    assert {"months", "years"} <= set(make_figure(analysis, "cluster_profile").table["column"])


def test_clusters_are_described_without_repeats(engine):
    analysis = analysis_of(engine, customers(), "clustering", "kmeans", targets=(), clusters=3)
    groups = make_figure(analysis, "cluster_groups").table
    assert groups["Rows"].tolist() == [300, 200, 100]
    assert groups["What sets it apart"][0].startswith("months is low (")
    assert groups["What sets it apart"][2].count("no internet (100%, against 0%)") == 1
    traits = make_figure(analysis, "cluster_profile").table["column"].unique()
    assert sum(trait.endswith(("no internet", "yes")) for trait in traits) == 1
    moved = explain_row(analysis, engine, RowQuestion(1, {"months": "60", "contract": "yearly"}))
    assert moved.headline == "It moves from Cluster 1 to Cluster 2."
    rows, _ = predict_rows(analysis, engine, table_of(customers(6)), reasons=3)
    assert rows["cluster"].tolist() == list("111223")
    assert rows["predicted"].tolist() == list("111223")
    assert " ".join(rows.filter(like="reason").iloc[5]).count("no internet") == 1


def test_random_groups_have_no_description(engine):
    analysis = analysis_of(engine, customers(), "clustering", "kmeans", targets=(), clusters=3)
    figure = make_figure(analysis, "cluster_groups", View("baseline"))
    assert set(figure.table["What sets it apart"]) == {"Nothing clearly sets it apart"}


def test_cluster_names_are_saved_and_exported(tmp_path):
    options = {"task": "clustering", "models": "kmeans", "clusters": 3, "workers": 1}
    foldwise.evaluate(customers(), cluster_name={3: "Offline"}, **options).save(
        tmp_path / "a.foldwise"
    )
    run = foldwise.load(tmp_path / "a.foldwise")
    run.export(tmp_path / "out", no_charts=True)
    clusters = pd.read_csv(tmp_path / "out" / "clusters.csv")
    assert clusters["name"].tolist() == ["Cluster 1", "Cluster 2", "Offline"]
    named = run.predictions[run.predictions["name"] == "Offline"]
    assert (len(named), set(named["model"])) == (100, {"kmeans"})
    assert run.predict(customers(6))["name"].iloc[5] == "Offline"
    for names, message in (({4: "x"}, "no cluster"), ({1: "x", 2: "X"}, "Two clusters")):
        with pytest.raises(UserError, match=message):
            foldwise.evaluate(customers(), cluster_name=names, **options)


def test_a_column_of_the_users_own_keeps_its_name_beside_the_answers():
    prices = pd.DataFrame({"low": np.linspace(1, 9, 60)}).eval("close = low * 1.1 + low % 0.7")
    run = foldwise.evaluate(
        prices, target="close", models="linear", folds=3, no_learning_curve=True
    )
    first = run.predict(prices[["low"]])
    assert list(first) == ["low", "predicted", "low (predicted)", "high"]
    assert first["low"].astype(float).tolist() == pytest.approx(prices["low"].tolist())


def test_filler_words_are_never_named(engine):
    frame = plain_frame().drop(columns="signal")
    frame["note"] = np.where(frame["class"] == "yes", "I was in need of a refund", "all fine")
    rows, _ = predict_rows(analysis_of(engine, frame), engine, table_of(frame[:20]), reasons=1)
    assert {text.split(" (")[0] for text in rows["reason 1"]} <= {
        *('note has "refund"', 'note has "all" and "fine"', 'note has "fine" and "all"')
    }
