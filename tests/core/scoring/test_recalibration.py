import numpy as np
import pytest
from made_predictions import classified, predictions
from scipy.special import expit

from foldwise_core.scoring.recalibration import cross_recalibrate, fit_recalibration


def both(score):
    return np.column_stack([1 - score, score])


def test_the_map_recovers_true_risks_and_keeps_the_order_of_rows():
    random = np.random.default_rng(0)
    evidence = np.sort(random.normal(size=20_000))
    true, stated = expit(evidence - 2), expit(evidence**3 / 4 + evidence)
    mapped = fit_recalibration(both(stated), (random.random(20_000) < true) * 1)(both(stated))
    assert np.abs(mapped[:, 1] - true).mean() < 0.01
    assert (np.diff(mapped[:, 1]) >= 0).all()


def test_several_classes_still_add_up_to_one():
    p = classified(classes=4)
    assert fit_recalibration(p.scores, p.actual)(p.scores).sum(axis=1) == pytest.approx(1)


def test_a_fold_is_not_recalibrated_by_its_own_outcomes():
    p = classified(folds=5)
    changed = np.where(p.fold == 0, 1 - p.actual, p.actual)
    other = predictions("classification", "ab", changed, p.predicted, p.scores, folds=5)
    first, second = (cross_recalibrate(each).scores for each in (p, other))
    np.testing.assert_array_equal(first[p.fold == 0], second[p.fold == 0])
    assert not np.allclose(first[p.fold == 1], second[p.fold == 1])
