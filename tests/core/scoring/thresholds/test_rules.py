from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified
from sklearn import metrics as sk

from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.rules import (
    ThresholdSweep,
    apply_rule,
    apply_threshold,
    choose_threshold,
)
from foldwise_core.study.design import Design

RULES = {
    "cost": ScoringOptions(positive="b", rule="cost", miss_cost=5),
    "recall": ScoringOptions(positive="b", rule="recall", level=0.9),
    "fbeta": ScoringOptions(positive="b", rule="fbeta", beta=2),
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
    assert {rule: choose_threshold(p, scoring) for rule, scoring in RULES.items()} == expected


@pytest.mark.parametrize("scoring", RULES.values(), ids=RULES)
def test_a_fold_is_judged_by_the_threshold_of_the_other_folds(scoring):
    p = classified(folds=5)
    for fold in range(5):
        here, level = p.fold == fold, choose_threshold(p.take(p.fold != fold), scoring)
        assert (apply_rule(p, scoring).predicted[here] == (p.scores[here, 1] >= level)).all()


@pytest.mark.parametrize("scoring", RULES.values(), ids=RULES)
def test_without_folds_a_rows_own_outcome_still_cannot_decide_it(scoring):
    p = classified(n=40)
    for row in range(40):
        flipped = replace(p, actual=np.where(p.row == row, 1 - p.actual, p.actual))
        assert apply_rule(flipped, scoring).predicted[row] == apply_rule(p, scoring).predicted[row]


def test_the_top_rows():
    flagged = apply_rule(
        classified(folds=5), ScoringOptions(positive="b", rule="top", level=20)
    ).predicted
    assert flagged.sum() == 20


def test_it_can_be_cheapest_to_flag_nothing():
    scoring = ScoringOptions(positive="b", rule="cost", miss_cost=0)
    assert choose_threshold(classified(), scoring) == np.inf
    assert not apply_rule(classified(), scoring).predicted.any()


def test_a_score_for_one_of_several_classes_gives_that_class_against_the_rest():
    p = classified(classes=3)
    p = replace(p, predicted=None, scores=np.where([False, True, False], p.scores, np.nan))
    two = apply_threshold(p, "b", 0.4)
    assert two.classes == ("not b", "b")
    assert (two.actual == (p.actual == 1)).all()
    assert (two.predicted == (p.scores[:, 1] >= 0.4)).all()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weight", [None, np.arange(300) % 4 + 1.0])
def test_the_sweep_gives_the_matrix_of_the_thresholded_rows(classes, weight):
    p = classified(classes=classes, decimals=0, design=Design(counts=weight))
    sweep = ThresholdSweep(Scorecard(p), "b")
    for level in (-1, 0.3, p.scores[7, 1], 2):
        predicted = apply_threshold(p, "b", level).predicted
        expected = sk.confusion_matrix(p.actual, predicted, sample_weight=weight)
        assert sweep.matrix(level) == pytest.approx(expected)
