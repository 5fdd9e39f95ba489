from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_predictions import given, loans
from sklearn import metrics as sk

from foldwise_core.data.load import table_from_frame
from foldwise_core.execution.engine import Engine
from foldwise_core.figure import View
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.figure_set import (
    at_threshold,
    exported_figures,
    make_figure,
    rows_behind,
)
from foldwise_core.recipe import ModelChoice, PredictionColumns, Recipe, ScoringOptions
from foldwise_core.results import ModelResult
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

approx = pytest.approx
LABELS = PredictionColumns("vendor", ("predicted",))


def awkward_table(n=90):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    columns = {
        "Row": x,
        "Actual": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
        "<b>": rng.choice(["Total", "=1+1", "None"], n),
        "day": pd.date_range("2024-01-01", periods=n)[rng.integers(30, size=n)],
        "note": [
            f"a {'fine' if v > 0 else 'poor'} long story about case {i} here"
            for i, v in enumerate(x)
        ],
        "subject": np.arange(n) // 5,
        "two": np.where(x + rng.normal(size=n) > 0.5, "Total", "Others"),
        "four": np.array(["Total", "None", "Macro average", "d"])[
            np.digitize(x, [-0.5, 0.5, 2.0 - 0.1])
        ],
        "amount": x * 3 + rng.normal(size=n),
        **{f"tag{i}": (x * i + rng.normal(size=n) > i) * 1 for i in range(3)},
    }
    return table_from_frame(pd.DataFrame(columns), "awkward.csv")


def models(*keys, tune=False):
    return tuple(ModelChoice(key, key, tune=tune) for key in keys)


TWO = Recipe(targets=("two",), models=models("logistic", "tree"), folds=3)
QUICK = replace(TWO, learning_curve=False, ignored=("note",))
TRAINED = {
    "two classes": replace(TWO, models=models("logistic", "boosting"), kinds={"note": "text"}),
    "four classes": replace(
        QUICK, targets=("four",), repeats=2, judging=ScoringOptions(rule="fbeta")
    ),
    "tuned on a hold-out": replace(QUICK, split="holdout", models=models("tree", tune=True)),
    "groups": replace(QUICK, group="subject"),
    "leave-one-out": replace(QUICK, split="loo", sample=16),
    "labels": replace(
        QUICK, task="multilabel", targets=("tag0", "tag1", "tag2"), learning_curve=True
    ),
    "number": replace(TWO, task="regression", targets=("amount",), models=models("ridge", "tree")),
    "known groups": replace(TWO, task="clustering", models=models("kmeans", "hdbscan")),
    "clusters": replace(QUICK, task="clustering", targets=(), models=models("kmeans")),
}
GIVEN = {
    "labels only": lambda: given({"actual": list("abcab"), "predicted": list("abzzb")}, LABELS),
    "any scores": lambda: given(
        {**loans(50), "score": np.arange(50.0) * 7 - 9, "size": np.arange(50) % 4}
    ),
    "one actual class": lambda: given({"actual": ["yes"] * 5, "score": [0.9, 0.8, 0.2, 0.7, 0.6]}),
    "constant score": lambda: given({**loans(50), "score": 0.3}),
    "counts": lambda: given(
        {"actual": list("aabb"), "predicted": list("abab"), "n": [9e9, 2, 3e9, 5]},
        LABELS,
        count="n",
    ),
    "one score of three": lambda: given(
        {"actual": list("abc") * 9, "score": np.linspace(0, 1, 27)},
        PredictionColumns("vendor", class_scores={"b": "score"}),
        scoring=ScoringOptions(rule="cost"),
    ),
    "perfect numbers": lambda: given(
        {"actual": [1.5, 2.5, 0], "predicted": [1.5, 2.5, 0]}, LABELS, task="regression"
    ),
    "two groupings": lambda: given(
        {"actual": list("aabbc"), "predicted": list("xxxyy")}, LABELS, task="clustering"
    ),
}


@pytest.fixture(scope="module")
def engine():
    engine = Engine(workers=1)
    yield engine
    engine.close()


def assert_drawable(figure):
    if figure.empty:
        return
    table = figure.table
    named = {figure.x.column, figure.y.column, figure.value, figure.text, figure.low, figure.high}
    assert {*named, figure.by, *figure.extras, *figure.hover} - {""} <= set(table.columns)
    assert len(table)
    assert table.columns.is_unique
    assert figure.source
    assert 0 < len(figure.caption) <= 175, figure.caption
    assert " nan" not in figure.caption
    if figure.by:
        assert set(table[figure.by]) == {series.name for series in figure.series}
    if figure.shape == "heatmap":
        assert not table.duplicated([figure.x.column, figure.y.column]).any()


def assert_whole(analysis):
    """Every figure under every choice, and the rows behind it."""
    assert "nan" not in analysis.verdict.text
    scores = analysis.scores
    assert (scores["note"][scores["value"].isna()] != "").all()
    assert "leaderboard" in exported_figures(analysis)
    keys = tuple(analysis.figures)
    for model, key in ((m.name, key) for m in analysis.results.models for key in keys):
        choices = [
            {c.key: x} for c in make_figure(analysis, key, View(model)).controls for x in c.choices
        ]
        for view in (View(model, options) for options in choices or [{}]):
            figure = make_figure(analysis, key, view)
            assert_drawable(figure)
            if figure.pickable:
                assert_drawable(rows_behind(analysis, figure, [0, len(figure.table) - 1], view))
            if figure.threshold is not None:
                assert_drawable(at_threshold(analysis, figure.threshold, view).confusion)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("recipe", TRAINED.values(), ids=TRAINED)
def test_every_figure_of_a_run_from_its_first_fit_to_its_last(engine, recipe):
    snapshots = []
    study = make_study(Data(awkward_table()), recipe)
    results = engine.run(study, report=lambda progress: snapshots.append(progress.snapshot()))
    assert not [model.error for model in results.models if model.error]
    if study.task.has_folds and recipe.split == "kfold":
        results = engine.importance(results, recipe.models[0].name)
    assert_whole(analyse(results))
    for early in snapshots[:1] + snapshots[3:4]:
        assert_whole(analyse(early))
        assert exported_figures(analyse(replace(early, state="stopped")))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("make", GIVEN.values(), ids=GIVEN)
def test_every_figure_of_existing_predictions(make):
    analysis = make()
    assert_whole(analysis)
    assert not {"learning_curve", "importance"} & set(analysis.figures)


def test_the_matrix_its_shares_and_the_rows_behind_a_cell():
    columns = loans()
    analysis = given(columns)
    predicted = np.where(columns["score"] >= 0.5, "bad", "good")
    for shares, normalise in {"actual": "true", "predicted": "pred", "all": "all"}.items():
        table = make_figure(analysis, "confusion", View(options={"shares": shares})).table
        expected = sk.confusion_matrix(columns["actual"], predicted, normalize=normalise)
        assert table["share"].to_numpy().reshape(3, 3)[:2, :2] == approx(expected)
    figure = make_figure(analysis, "confusion")
    assert figure.table["text"][1].endswith("missed (FN)")
    missed = np.flatnonzero((columns["actual"] == "bad") & (predicted == "good"))
    rows = rows_behind(analysis, figure, [1]).table
    assert rows["Row"].tolist() == (missed + 1).tolist()
    assert rows["score"].to_numpy() == approx(columns["score"][missed])
    assert len(rows_behind(analysis, figure, [8]).table) == figure.table["rows"][8] == 600
    assert (
        make_figure(analysis, "confusion", View(options={"axes": "predicted"})).y.column
        == "predicted"
    )


def test_a_drag_shows_what_dropping_the_threshold_there_gives():
    analysis = given(loans())
    dropped = analyse(analysis.results.with_scoring(ScoringOptions(rule="fixed", level=0.2)))
    dragged = at_threshold(analysis, 0.2)
    pd.testing.assert_frame_equal(dragged.confusion.table, make_figure(dropped, "confusion").table)
    assert dragged.summary.endswith(make_figure(dropped, "threshold").caption)
    assert not dragged.confusion.table.equals(make_figure(analysis, "confusion").table)


def test_scores_that_are_not_probabilities_wait_for_a_threshold():
    columns = loans()
    columns["score"] = columns["score"] * 900 - 50
    waiting = given(columns)
    assert "choose a threshold" in make_figure(waiting, "confusion").empty
    assert "not probabilities" in make_figure(waiting, "calibration").empty
    assert not {"accuracy", "log_loss"} & set(waiting.overview.metrics)
    chosen = analyse(waiting.results.with_scoring(ScoringOptions(rule="top", level=100)))
    assert make_figure(chosen, "confusion").table["rows"][6] == 100


def test_the_leaderboard_keeps_a_failed_model_and_its_reason():
    results = given(loans()).results
    failed = ModelResult("svm", "SVM", error="Out of memory.")
    analysis = analyse(replace(results, models=(*results.models, failed)))
    board = make_figure(analysis, "leaderboard")
    assert board.table["model"].tolist() == ["vendor", "baseline", "svm"]
    assert board.table["note"].iloc[-1] == "Failed: Out of memory."
    assert [series.colour for series in board.series] == [0, -1, 1]
    assert "vendor finds" in board.tips["Recall (bad)"]
    assert "Out of memory." in make_figure(analysis, "roc", View("svm")).empty


def test_calibration_tells_honest_probabilities_from_overconfident_ones():
    columns = loans(4000)
    assert "about right" in make_figure(given(columns), "calibration").caption
    odds = (columns["score"] / (1 - columns["score"])) ** 4
    assert (
        "are off: where it says"
        in make_figure(given(columns | {"score": odds / (1 + odds)}), "calibration").caption
    )


def test_gains_and_lift():
    columns = loans(1000)
    bad = (columns["actual"] == "bad")[np.argsort(-columns["score"])]
    at_a_fifth = make_figure(given(columns), "gains").table.iloc[20]
    assert at_a_fifth["share found"] == approx(bad[:200].sum() / bad.sum())
    assert at_a_fifth["lift"] == approx(bad[:200].mean() / bad.mean())


def test_mistakes_start_with_the_most_confident():
    columns = loans()
    surprise = np.abs(columns["score"] - (columns["actual"] == "bad"))
    table = make_figure(given(columns), "mistakes").table
    assert table["Row"].tolist()[:5] == (np.argsort(-surprise)[:5] + 1).tolist()


def test_a_weak_segment_is_shown_and_any_column_can_be_scored():
    columns = loans(2000, skill=3)
    columns["branch"] = np.resize(["north", "south", "east", "west"], 2000)
    assert "No weak spot" in make_figure(given(columns), "segments").empty
    east = columns["branch"] == "east"
    columns["score"][east] = np.random.default_rng(1).random(500)
    analysis = given(columns)
    weak = make_figure(analysis, "segments")
    assert weak.table["segment"].tolist() == ["branch: east"]
    assert set(rows_behind(analysis, weak, [0]).table["branch"]) == {"east"}
    by_branch = make_figure(
        analysis, "groups", View(options={"group_by": "branch", "group_show": "headline"})
    ).table.iloc[0]
    expected = sk.roc_auc_score(columns["actual"][east] == "bad", columns["score"][east])
    assert by_branch["low"] < by_branch["ROC AUC"] == approx(expected)


def test_the_averages_are_explained_by_the_class_that_parts_them():
    columns = {
        "actual": list("a" * 90 + "b" * 90 + "c" * 9),
        "predicted": list("a" * 90 + "b" * 99),
    }
    caption = make_figure(given(columns, LABELS), "class_scores").caption
    assert 'Macro F1 is lower because "c", with 5% of rows, scores 0.00' in caption
