"""Sampling weights move scores as repeated rows would, but add no evidence."""

from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified
from sklearn import metrics

from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.estimates import estimate_mean
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import Design

ACCURACY, BRIER = MetricKey("accuracy"), MetricKey("brier")
AUC, PRECISION = (MetricKey(key, label="b") for key in ("roc_auc", "precision"))


def card(p, weights, **design):
    weighted = replace(p, design=Design(**design).with_sampling(weights))
    return Scorecard(weighted, ScoringOptions(positive="b"))


@pytest.mark.parametrize("design", [{}, {"subjects": np.arange(300) // 3}])
def test_scores_are_scikit_learns_and_scaling_the_weights_changes_nothing(design):
    p, weights = classified(), np.random.default_rng(0).lognormal(size=300)
    small, large = card(p, weights, **design), card(p, 1000 * weights, **design)
    for score, reference, answers in (
        (ACCURACY, metrics.accuracy_score, p.predicted),
        (PRECISION, metrics.precision_score, p.predicted),
        (AUC, metrics.roc_auc_score, p.scores[:, 1]),
        (BRIER, metrics.brier_score_loss, p.scores[:, 1]),
    ):
        assert large.value(score) == pytest.approx(
            reference(p.actual, answers, sample_weight=weights)
        )
        assert confidence_interval(small, score) == pytest.approx(
            confidence_interval(large, score), rel=1e-5
        )


@pytest.mark.parametrize("score", [ACCURACY, AUC, BRIER])
@pytest.mark.parametrize("counts", [None, np.full(1000, 4.0)])
def test_intervals_come_from_the_rows_that_carry_the_weight(score, counts):
    p, heavy = classified(1000), np.arange(1000) < 250
    design = Design(counts=counts)
    alone = Scorecard(replace(p, design=design).take(heavy), ScoringOptions(positive="b"))
    weighted = card(p, np.where(heavy, 1e6, 1), counts=counts)
    widths = [np.ptp(confidence_interval(each, score)) for each in (weighted, alone)]
    assert widths[0] == pytest.approx(widths[1], rel=0.2)


@pytest.mark.parametrize("as_rate", [True, False])
def test_the_estimators_intervals_hold_over_many_uneven_samples(as_rate):
    random, samples, rows = np.random.default_rng(0), 600, 200
    rare = random.random(samples * rows) < 0.5  # a tenth of the population
    values = random.normal(2.0 * rare, 1)
    truth = 0.1 * 0.8413 + 0.9 * 0.1587 if as_rate else 0.2
    design, sample = Design().with_sampling(np.where(rare, 1, 9)), np.arange(len(rare)) // rows
    seen = estimate_mean(values > 1 if as_rate else values, design, None, sample, samples)
    assert 0.93 <= np.mean((seen.low <= truth) & (truth <= seen.high)) <= 0.975
