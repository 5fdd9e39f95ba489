import numpy as np
import pytest
from made_predictions import predictions
from sklearn.metrics import fbeta_score, roc_auc_score

from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS, Metric, MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task


def register(monkeypatch, function, **fields):
    fields = {"tasks": (Task.CLASSIFICATION,), "by_class": True} | fields
    monkeypatch.setitem(METRICS, "mine", Metric("mine", "Mine", "", function=function, **fields))


def three_classes():
    random = np.random.default_rng(0)
    actual = random.integers(3, size=300)
    scores = np.exp(random.normal(size=(300, 3)) + 1.5 * np.eye(3)[actual])
    scores /= scores.sum(axis=1, keepdims=True)
    return predictions("classification", "abc", actual, scores.argmax(1), scores, folds=3)


def test_a_partial_auc_gets_its_value_and_a_bootstrap_interval(monkeypatch):
    def partial_auc(actual, score, weight):
        return roc_auc_score(actual, score, sample_weight=weight, max_fpr=0.2)

    register(monkeypatch, partial_auc, needs="scores")
    p, key = three_classes(), MetricKey("mine", label="b")
    card = Scorecard(p)
    folds = [p.take(p.fold == fold) for fold in range(3)]
    wanted = np.mean([partial_auc(f.actual == 1, f.scores[:, 1], None) for f in folds])
    assert card.value(key) == pytest.approx(wanted)
    low, high = confidence_interval(card, key)
    assert low < wanted < high and 0.02 < card.resampled(key).std() < 0.06


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_a_function_agrees_with_the_same_metric_from_sums(monkeypatch, average):
    def f2(actual, predicted, weight):
        hits = weight @ (actual & predicted)
        return 5 * hits / (4 * weight @ actual + weight @ predicted)

    register(monkeypatch, f2)
    p = three_classes()
    card, mine, built_in = Scorecard(p), MetricKey("mine", average), MetricKey("fbeta", average)
    wanted = fbeta_score(p.actual, p.predicted, beta=2, average=average)
    assert card.value(mine) == pytest.approx(wanted)
    assert confidence_interval(card, mine) == pytest.approx(confidence_interval(card, built_in))
