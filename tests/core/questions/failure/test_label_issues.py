import numpy as np
import pytest
from made_predictions import given, loans
from scipy.special import softmax

from foldwise_core.questions.failure.tables import suspect_labels_table
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.recipe import PredictionColumns

CLASSES = np.array(["billing", "fault", "praise"])
MODEL = PredictionColumns("ai", class_scores={name: f"p_{name}" for name in CLASSES})


def tickets(flipped, distance=4.5, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=800)
    scores = softmax(distance * np.eye(3)[truth] + rng.normal(size=(800, 3)), axis=1)
    label = np.where(np.arange(800) < flipped, (truth + 1) % 3, truth)
    columns = {f"p_{name}": scores[:, i] for i, name in enumerate(CLASSES)}
    return given({"actual": CLASSES[label], "shop": "one", **columns}, MODEL), CLASSES[truth]


def test_flipped_labels_are_listed_with_the_right_class_and_still_scored():
    analysis, truth = tickets(flipped=40)
    table = suspect_labels_table(analysis)
    assert (table["row"] <= 40).sum() >= 0.9 * max(40, len(table))
    assert (table["suggested"] == truth[table["row"] - 1]).mean() > 0.9
    assert table["score"].is_monotonic_decreasing
    figure = make_figure(analysis, "doubtful_labels")
    assert figure.table["Row"].tolist() == table["row"].tolist()
    assert "shop" in figure.table and "look wrong" in figure.caption
    assert analysis.card("ai").cases == 800


@pytest.mark.parametrize("distance", [1, 2, 3, 4.5])
def test_right_labels_are_never_called_wrong(distance):
    assert all(suspect_labels_table(tickets(0, distance, seed)[0]).empty for seed in range(3))


def test_noisy_outcomes_are_called_hard():
    analysis = given(loans(2000))
    figure = make_figure(analysis, "doubtful_labels")
    assert figure.title.startswith("Hard rows") and "rows are hard" in figure.caption
    assert suspect_labels_table(analysis).empty


def test_scores_that_are_not_probabilities_cannot_judge_labels():
    columns = loans()
    analysis = given(columns | {"score": 900 * columns["score"]})
    assert "probability" in make_figure(analysis, "doubtful_labels").empty
