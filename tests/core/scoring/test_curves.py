import numpy as np
import pytest
from made_predictions import classified
from sklearn import metrics as sk

from foldwise_core.scoring.curves import MOST_POINTS, class_curve
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard

approx = pytest.approx


def test_one_test_set_has_a_point_for_each_distinct_score():
    p = classified(decimals=0)
    roc, steps = (class_curve(Scorecard(p), 1, kind) for kind in ("roc", "precision_recall"))
    expected = sk.roc_curve(p.actual, p.scores[:, 1], drop_intermediate=False)
    assert np.array([roc.x, roc.y, roc.threshold]) == approx(np.array(expected))
    precision, recall, _ = sk.precision_recall_curve(p.actual, p.scores[:, 1])
    assert np.array([steps.x, steps.y]) == approx(np.array([recall[::-1], precision[::-1]]))


@pytest.mark.parametrize(("n", "within"), [(83, 1e-9), (30_000, 2e-3)])
@pytest.mark.parametrize("decimals", [0, 12])
@pytest.mark.parametrize("folds", [1, 7])
def test_the_area_under_a_curve_is_the_reported_score(n, within, decimals, folds):
    card = Scorecard(classified(n=n, folds=folds, decimals=decimals))
    roc, steps = (class_curve(card, 1, kind) for kind in ("roc", "precision_recall"))
    areas = [np.trapezoid(roc.y, roc.x), np.diff(steps.x) @ steps.y[1:]]
    reported = [card.value(MetricKey(key, label="b")) for key in ("roc_auc", "average_precision")]
    assert areas == approx(reported, abs=within)
    assert len(roc.x) <= MOST_POINTS + 1
    assert (np.diff(roc.threshold[1:]) <= 0).all()
