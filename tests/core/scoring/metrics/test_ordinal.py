import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from foldwise_core.errors import UserError
from foldwise_core.scoring.metrics.ordinal import match_order, quadratic_kappa


def test_quadratic_kappa_matches_scikit_learn_for_each_matrix_of_a_stack():
    random = np.random.default_rng(0)
    actual = random.integers(5, size=200)
    graders = [np.clip(actual + random.integers(-n, n + 1, 200), 0, 4) for n in (1, 3)]
    stack = np.array([confusion_matrix(actual, grader) for grader in graders])
    expected = [cohen_kappa_score(actual, grader, weights="quadratic") for grader in graders]
    assert quadratic_kappa(stack) == pytest.approx(expected)
    assert quadratic_kappa(stack[0]) == pytest.approx(expected[0])


def test_quadratic_kappa_is_undefined_with_one_class():
    assert np.isnan(quadratic_kappa(np.array([[9, 0], [0, 0]])))


def test_an_order_takes_the_spelling_of_the_data_and_may_hold_unused_grades():
    assert match_order([" LOW", "mid", "high ", ""], ["High", "Low"]) == ("Low", "mid", "High")
    assert match_order(["1.0", "2"], ["1", "2"]) == ("1", "2")


@pytest.mark.parametrize(
    ("typed", "words"),
    [(["low", "hihg"], 'leaves out "high", and no row has "hihg"'), (["low", "Low"], "twice")],
)
def test_a_mistyped_order_is_refused(typed, words):
    with pytest.raises(UserError, match=words):
        match_order(typed, ["low", "high"])
