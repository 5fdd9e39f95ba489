from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified

from foldwise_core.questions.action.selective import automate, confidence, rank_by_confidence


@pytest.mark.parametrize("probabilities", [True, False])
def test_the_cut_off_gives_the_wanted_accuracy_and_the_promised_share_on_new_rows(probabilities):
    tested, new = (classified(n, 5, 2, 5, n, probabilities=probabilities) for n in (4000, 50_000))
    made = automate(rank_by_confidence(tested), 0.95)
    sure = confidence(new) >= made.cut
    assert 0.945 <= (new.predicted == new.actual)[sure].mean() <= 0.97
    assert made.decided / made.rows == pytest.approx(sure.mean(), abs=0.03)
    assert made.low < made.accuracy < made.high


def test_nothing_is_decided_by_a_model_that_guesses():
    runs = [automate(rank_by_confidence(classified(300, 4, 0, 5, s)), 0.9) for s in range(30)]
    assert {(made.decided, made.cut) for made in runs} == {(0, np.inf)}


def test_everything_is_decided_by_a_model_that_is_always_right():
    made = automate(rank_by_confidence(classified(300, 4, 20, 5)), 0.95)
    assert made.decided >= 298 and made.accuracy == 1


def test_a_score_for_only_one_of_many_classes_says_nothing_of_the_others():
    p = classified(classes=3)
    assert confidence(replace(p, scores=np.where([True, False, False], p.scores, np.nan))) is None


def test_the_share_that_is_promised_is_the_share_that_the_cut_off_decides():
    for seed in range(20):
        tested = classified(300, 3, 2.5, 5, seed)
        made = automate(rank_by_confidence(tested), 0.95)
        sure = confidence(tested) >= made.cut
        assert made.decided == pytest.approx(sure.sum())
        assert made.accuracy <= (tested.predicted == tested.actual)[sure].mean() + 1e-9
