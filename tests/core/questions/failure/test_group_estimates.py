import numpy as np
import pytest
from made_predictions import classified, predictions
from scipy.stats import binomtest, ttest_1samp
from sklearn.metrics import confusion_matrix, roc_auc_score

from foldwise_core.questions.failure.group_estimates import TOO_FEW, estimate_rates, estimate_score
from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.study.design import Design

GROUPS = Grouping(("large", "tiny", "other"), np.repeat([0, 1, 2], [400, 12, 188]))


def test_rates_and_intervals_match_references():
    p = classified(600)
    rates, last = estimate_rates(p, GROUPS, "b"), GROUPS.codes == 2
    tn, fp, fn, tp = confusion_matrix(p.actual[last], p.predicted[last]).ravel().tolist()
    shares = {
        "actual_rate": (tp + fn, 188),
        "flag_rate": (tp + fp, 188),
        "false_alarm_rate": (fp, fp + tn),
        "miss_rate": (fn, fn + tp),
        "precision": (tp, tp + fp),
    }
    for key, (hits, among) in shares.items():
        seen, wilson = rates[key], binomtest(hits, among).proportion_ci(method="wilson")
        assert (seen.value[2], seen.low[2], seen.high[2]) == pytest.approx((hits / among, *wilson))
    assert rates["oe_ratio"].value[2] == pytest.approx((tp + fn) / p.scores[last, 1].sum())
    auc = estimate_score(p, GROUPS, MetricKey("roc_auc", label="b"), ScoringOptions())
    assert auc.value[2] == pytest.approx(roc_auc_score(p.actual[last], p.scores[last, 1]))
    assert auc.rankable.tolist() == [True, False, True]
    assert auc.notes[1] == rates["flag_rate"].notes[1] == TOO_FEW


def test_the_mean_error_has_students_interval():
    actual, error = np.random.default_rng(0).normal(size=(2, 600))
    seen = estimate_rates(predictions("regression", (), actual, actual + error), GROUPS, None)
    ends = seen["mean_error"].low[0], seen["mean_error"].high[0]
    assert ends == pytest.approx(ttest_1samp(error[:400], 0).confidence_interval())


def test_the_interval_of_a_ratio_is_near_that_of_katz():
    flags = estimate_rates(classified(600), GROUPS, "b")["flag_rate"]
    ratio, low, high = (part[2] for part in flags.ratios(0))
    a, b = flags.value[[2, 0]]
    half = 1.96 * np.sqrt((1 - a) / (188 * a) + (1 - b) / (400 * b))
    assert (ratio, low, high) == pytest.approx(a / b * np.exp([0, -half, half]), rel=0.02)


def test_counted_rows_equal_repeated_rows_and_a_subjects_copies_add_nothing():
    p, thrice = classified(600), np.repeat(np.arange(600), 3)

    def width(p, groups):
        seen = estimate_rates(p, groups, "b")["miss_rate"]
        return seen.high[0] - seen.low[0]

    counted = width(classified(600, design=Design(counts=np.full(600, 3.0))), GROUPS)
    assert counted == pytest.approx(width(p.take(thrice), GROUPS.take(thrice)))
    copies = classified(600, design=Design(subjects=np.arange(600))).take(thrice)
    assert width(copies, GROUPS.take(thrice)) == pytest.approx(width(p, GROUPS), rel=0.03)
