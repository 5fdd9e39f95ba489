import numpy as np
import pandas as pd
import pytest
from made_up_files import customers, exported, written
from PySide6.QtCore import QPoint, Qt

from foldwise_gui.widgets.form import NumberBox


@pytest.fixture
def predictions():
    random = np.random.default_rng(0)
    actual = random.random(400) < 0.3
    score = (1 / (1 + np.exp(-random.normal(2 * actual - 1.2)))).round(4)
    return pd.DataFrame(
        {
            "case_id": [f"K{n:04d}" for n in range(400)],
            "actual": np.where(actual, "fraud", "fine"),
            "prob_fraud": score,
        }
    )


@pytest.fixture
def scoring(user, predictions, tmp_path):
    user.drop(written(predictions, tmp_path / "vendor.csv"))
    user.click("Run")
    return user


def _accuracy(user):
    scores = user.session.evaluation.analysis(user.session.recipe).scores
    return scores.query("metric == 'accuracy' and model != 'baseline'").value.item()


def test_dragging_the_threshold_moves_the_matrix_and_the_scores(scoring, predictions, qtbot):
    user = scoring
    chart = user.look_at("threshold").chart
    user.look_at("confusion")
    before = user.views["confusion"].figure.table.copy()
    grip = chart.viewport().rect().center()
    left = Qt.MouseButton.LeftButton
    qtbot.mousePress(chart.viewport(), left, pos=grip)
    qtbot.mouseMove(chart.viewport(), grip - QPoint(110, 0))
    user.wait()
    assert not user.views["confusion"].figure.table.equals(before), "before the button is let go"
    qtbot.mouseRelease(chart.viewport(), left, pos=grip - QPoint(110, 0))
    user.wait()

    level = user.session.recipe.judging.level
    assert 0.1 < level < 0.4
    right = (predictions.prob_fraud >= level) == (predictions.actual == "fraud")
    assert _accuracy(user) == pytest.approx(right.mean())


def test_the_slider_works_from_the_keyboard(scoring, qtbot):
    scoring.look_at("threshold")
    qtbot.keyClick(
        scoring.field("Threshold", type(scoring.panel("threshold").slider)),
        Qt.Key.Key_PageUp,
    )
    scoring.wait()
    assert scoring.session.recipe.judging.level == pytest.approx(0.55)


def test_the_fewest_mistakes_move_the_threshold_and_reach_the_verdict(scoring, predictions):
    scoring.look_at("threshold")
    scoring.choose("How to set the threshold", "The fewest mistakes")
    score, fraud = predictions.prob_fraud, predictions.actual == "fraud"
    mistakes = {at: (score[fraud] < at).sum() + (score[~fraud] >= at).sum() for at in score}
    threshold = scoring.views["threshold"].figure.threshold
    assert threshold != 0.5 and mistakes[threshold] == min(mistakes.values())
    assert "(fewest mistakes)" in scoring.verdict


def test_a_wrong_guess_of_the_columns_can_be_corrected(scoring):
    scoring.click("Change the columns")
    model = scoring.dialog().model
    model.setData(model.index(2, 2), "fine")
    scoring.click("OK")
    scoring.click("Run")
    assert "reversed_score" in {
        finding.code for finding in scoring.workspace.results_model.summary.findings
    }


def test_outcomes_and_predictions_join_by_id(user, predictions, tmp_path, answer_files):
    answer_files.append(written(predictions[["case_id", "actual"]], tmp_path / "truth.csv"))
    scores = predictions[["case_id", "prob_fraud"]].iloc[5:].sample(frac=1, random_state=0)
    answer_files.append(written(scores, tmp_path / "scores.csv"))
    user.click("Judge existing predictions")
    user.click("They are in another file")
    user.click("Join")
    user.click("Run")
    assert "K0000" in user.text(user.look_at("checks"))
    rest = predictions.iloc[5:]
    assert _accuracy(user) == pytest.approx(
        ((rest.prob_fraud >= 0.5) == (rest.actual == "fraud")).mean()
    )


@pytest.mark.parametrize(
    ("rows_are", "recall"), [("What really", 40 / 50), ("What the model", 40 / 45)]
)
def test_a_typed_matrix_is_judged_in_either_orientation(user, qtbot, rows_are, recall):
    user.click("Type a confusion matrix")
    user.choose("Each row is", rows_are)
    cells = user.dialog().cells
    cells.setCurrentCell(0, 1)
    for count in ("40", "10", "5", "145"):
        editor = cells.indexWidget(cells.currentIndex())
        qtbot.keyClicks(editor, count)
        qtbot.keyClick(editor, Qt.Key.Key_Tab)
    user.click("Judge it")
    scores = user.session.evaluation.analysis(user.session.recipe).scores.query(
        "model != 'baseline'"
    )
    assert scores[
        (scores.metric == "recall") & (scores["class"] == "Yes")
    ].value.item() == pytest.approx(recall)
    assert "guessing" in user.verdict
    user.menu("matrix")
    user.click("Don")
    assert [user.dialog().cells.item(1, place).text() for place in range(3)] == ["No", "5", "145"]


def test_new_rows_are_predicted_at_the_chosen_threshold(user, data_file, tmp_path, answer_files):
    user.drop(data_file)
    user.click("Run")
    user.look_at("threshold")
    user.choose("How to set the threshold", "My own")
    user.type_into(user.field("Threshold", NumberBox), "0.2")
    new = customers(50, seed=2).drop(columns="left").replace({"plan": {"plus": "gold"}})
    answer_files += [written(new, tmp_path / "new.csv"), tmp_path / "answers.csv"]
    user.menu("predict")
    user.click("Save the list")
    rows = exported(tmp_path, "answers.csv")
    assert {*new.columns, "predicted", "score: No", "score: Yes"} <= set(rows.columns)
    assert ((rows["score: Yes"] >= 0.2) == (rows.predicted == "Yes")).all()
