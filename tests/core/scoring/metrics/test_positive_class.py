from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified, given, loans, predictions
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import ks_2samp
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import Design

SCORING = ScoringOptions(positive="b", prevalence=0.02, rule="fixed", level=0.2)


def references(p):
    truth, score, flagged = p.actual == 1, p.scores[:, 1], p.predicted == 1
    recall, alarms = flagged[truth].mean(), flagged[~truth].mean()
    acted, x = score >= 0.2, logit(score)
    return {
        "npv": metrics.precision_score(~truth, ~flagged),
        "gini": 2 * metrics.roc_auc_score(truth, score) - 1,
        "ks": ks_2samp(score[truth], score[~truth]).statistic,
        "oe_ratio": truth.sum() / score.sum(),
        "calibration_intercept": brentq(lambda a: expit(x + a).sum() - truth.sum(), -9, 9),
        "calibration_slope": LogisticRegression(C=np.inf, tol=1e-9)
        .fit(x[:, None], truth)
        .coef_[0, 0],
        "scaled_brier": 1 - metrics.brier_score_loss(truth, score) / truth.var(),
        "net_benefit": ((acted & truth).sum() - (acted & ~truth).sum() / 4) / len(truth),
        "precision_in_population": 0.02 * recall / (0.02 * recall + 0.98 * alarms),
        "npv_in_population": 0.98 * (1 - alarms) / (0.98 * (1 - alarms) + 0.02 * (1 - recall)),
    }


@pytest.mark.parametrize("classes", [2, 3])
def test_values_match_independent_references(classes):
    p = classified(classes=classes)
    card = Scorecard(p, scoring=SCORING)
    for key, expected in references(p).items():
        low, high = confidence_interval(card, MetricKey(key))
        assert card.value(MetricKey(key)) == pytest.approx(expected, abs=1e-5), key
        assert low < expected < high, key


def test_a_count_stands_for_that_many_rows():
    p, counts = classified(), np.arange(300) % 3 + 1
    counted = Scorecard(replace(p, design=Design(counts=counts * 1.0)), scoring=SCORING)
    for key, expected in references(p.take(np.repeat(np.arange(300), counts))).items():
        assert counted.value(MetricKey(key)) == pytest.approx(expected, abs=1e-5), key


def test_intervals_hold_the_truth():
    truths = {"oe_ratio": 1, "calibration_intercept": 0, "calibration_slope": 1}
    held = dict.fromkeys(truths, 0)
    for seed in range(60):
        random = np.random.default_rng(seed)
        score = expit(1.3 * random.normal(size=400) - 3.5)
        actual = (random.random(400) < score) * 1
        p = predictions("classification", "ab", actual, actual, np.column_stack([1 - score, score]))
        card = Scorecard(p, scoring=SCORING)
        for key, truth in truths.items():
            low, high = confidence_interval(card, MetricKey(key))
            held[key] += low <= truth <= high
    assert min(held.values()) >= 53, held


def test_no_false_alarm_in_a_small_sample_does_not_prove_flags_right_in_the_population():
    actual = np.repeat([0, 1], 50)
    card = Scorecard(predictions("classification", "ab", actual, actual), scoring=SCORING)
    assert card.value(MetricKey("precision_in_population")) == 1
    assert confidence_interval(card, MetricKey("precision_in_population"))[0] < 0.4


def test_an_undefined_value_says_why():
    apart = given({"actual": ["a", "a", "b", "b"], "score": [0.1, 0.2, 0.8, 0.9]})
    assert "overlap" in apart.card("vendor").note(MetricKey("calibration_slope"))
    points = given(loans() | {"score": loans()["score"] * 800}).card("vendor")
    assert "not probabilities" in points.note(MetricKey("oe_ratio"))
    assert points.value(MetricKey("ks")) > 0.4


def test_scores_that_need_an_order_or_a_real_share_are_listed_only_with_one():
    wanted = {"precision_in_population", "quadratic_kappa"}
    assert not wanted & set(given(loans()).scores["metric"])
    scoring = ScoringOptions(prevalence=0.1, order=("good", "bad"))
    assert wanted <= set(given(loans(), scoring=scoring).scores["metric"])
