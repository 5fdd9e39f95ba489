from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified
from sklearn import metrics as sk

from foldwise_core.recipe import Judging
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.threshold import Sweep, chosen_threshold, decided, with_threshold

RULES = {
    "cost": Judging(positive="b", rule="cost", miss_cost=5),
    "recall": Judging(positive="b", rule="recall", level=0.9),
    "fbeta": Judging(positive="b", rule="fbeta", beta=2),
}


def test_each_rule_picks_what_trying_every_threshold_would():
    p = classified(n=120)
    truth, score = p.actual == 1, p.scores[:, 1]
    levels = np.sort(score)[::-1]
    costs = [5 * (truth & (score < t)).sum() + (~truth & (score >= t)).sum() for t in levels]
    expected = {
        "cost": levels[np.argmin(costs)],
        "recall": next(t for t in levels if (score[truth] >= t).mean() >= 0.9),
        "fbeta": levels[np.argmax([sk.fbeta_score(truth, score >= t, beta=2) for t in levels])],
    }
    assert {rule: chosen_threshold(p, judging) for rule, judging in RULES.items()} == expected


@pytest.mark.parametrize("judging", RULES.values(), ids=RULES)
def test_a_fold_is_judged_by_the_threshold_of_the_other_folds(judging):
    p = classified(folds=5)
    for fold in range(5):
        here, level = p.fold == fold, chosen_threshold(p.take(p.fold != fold), judging)
        assert (decided(p, judging).predicted[here] == (p.scores[here, 1] >= level)).all()


@pytest.mark.parametrize("judging", RULES.values(), ids=RULES)
def test_without_folds_a_rows_own_outcome_still_cannot_decide_it(judging):
    p = classified(n=40)
    for row in range(40):
        flipped = replace(p, actual=np.where(p.row == row, 1 - p.actual, p.actual))
        assert decided(flipped, judging).predicted[row] == decided(p, judging).predicted[row]


def test_the_top_rows():
    flagged = decided(classified(folds=5), Judging(positive="b", rule="top", level=20)).predicted
    assert flagged.sum() == 20


def test_it_can_be_cheapest_to_flag_nothing():
    judging = Judging(positive="b", rule="cost", miss_cost=0)
    assert chosen_threshold(classified(), judging) == np.inf
    assert not decided(classified(), judging).predicted.any()


def test_a_score_for_one_of_several_classes_gives_that_class_against_the_rest():
    p = classified(classes=3)
    p = replace(p, predicted=None, scores=np.where([False, True, False], p.scores, np.nan))
    two = with_threshold(p, "b", 0.4)
    assert two.classes == ("not b", "b")
    assert (two.actual == (p.actual == 1)).all()
    assert (two.predicted == (p.scores[:, 1] >= 0.4)).all()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weight", [None, np.arange(300) % 4 + 1.0])
def test_the_sweep_gives_the_matrix_of_the_thresholded_rows(classes, weight):
    p = classified(classes=classes, decimals=0, weight=weight)
    sweep = Sweep(Scorecard(p), "b")
    for level in (-1, 0.3, p.scores[7, 1], 2):
        predicted = with_threshold(p, "b", level).predicted
        expected = sk.confusion_matrix(p.actual, predicted, sample_weight=weight)
        assert sweep.matrix(level) == pytest.approx(expected)
