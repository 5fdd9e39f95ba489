from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified, labelled, predictions
from scipy import fft, signal, stats

from foldwise_core.scoring.comparison import (
    BootstrapScores,
    compare_models,
    compare_with_chance,
    correct_selection_bias,
    holm_adjust,
)
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task

approx = pytest.approx
ACCURACY, AUC = MetricKey("accuracy"), MetricKey("roc_auc", label="b")


def compared(first, second, score):
    return compare_models({"first": Scorecard(first), "second": Scorecard(second)}, score)[0]


def test_holm():
    adjusted = holm_adjust(np.array([0.04, 0.01, np.nan, 0.03, 0.6]))
    assert adjusted == approx([0.09, 0.04, np.nan, 0.09, 0.6], nan_ok=True)


def test_folds_are_compared_by_the_corrected_t():
    first, second = classified(folds=10), classified(folds=10, skill=1, seed=1)
    gaps = Scorecard(first).by_fold(ACCURACY) - Scorecard(second).by_fold(ACCURACY)
    t = gaps.mean() / np.sqrt((1 / 10 + 1 / 9) * gaps.var(ddof=1))
    pair = compared(first, second, ACCURACY)
    assert (pair.method, pair.p_value) == ("corrected t", approx(2 * stats.t.sf(abs(t), 9)))


def against_last_value(errors, rival_errors, times=None):
    cards = {
        name: Scorecard(predictions(Task.REGRESSION, (), np.zeros(len(e)), e, folds=5))
        for name, e in (("model", errors), ("last_value", rival_errors))
    }
    return compare_models(cards, MetricKey("rmse"), times)[0]


def test_forecasts_are_compared_moment_by_moment():
    errors, rival = np.random.default_rng(0).normal(size=(2, 250)) * [[1], [1.2]]
    gaps = errors**2 - rival**2
    long_run_variance = np.mean(fft.dct(gaps, norm="ortho")[1:16] ** 2)
    t = gaps.mean() / np.sqrt(long_run_variance / 250)
    pair = against_last_value(errors, rival)
    assert (pair.method, pair.p_value) == ("Diebold-Mariano", approx(2 * stats.t.sf(abs(t), 15)))
    order = np.random.default_rng(1).permutation(250)
    assert against_last_value(errors[order], rival[order], order).p_value == approx(pair.p_value)
    assert against_last_value(errors, rival, np.arange(250) // 50).method == "corrected t"


def test_equal_forecasts_with_lasting_errors_are_seldom_told_apart():
    random = np.random.default_rng(0)
    series = signal.lfilter([1], [1, -0.8], random.normal(size=(300, 2, 300)))
    assert np.mean([against_last_value(*errors).clear for errors in series]) < 0.09


def test_one_test_set_compares_accuracy_by_mcnemar():
    first, second = classified(), classified(skill=1.2, seed=1)
    right = [p.actual == p.predicted for p in (first, second)]
    wins, losses = int((right[0] & ~right[1]).sum()), int((right[1] & ~right[0]).sum())
    pair = compared(first, second, ACCURACY)
    assert pair.method == "exact McNemar"
    assert pair.p_value == approx(stats.binomtest(wins, wins + losses).pvalue)


def test_the_paired_bootstrap_agrees_with_delong():
    first, second = classified(), classified(skill=1.2, seed=1)
    delong, bootstrap = (compared(first, second, x) for x in (AUC, MetricKey("roc_auc", "macro")))
    assert (delong.method, bootstrap.method) == ("paired DeLong", "paired bootstrap")
    assert stats.norm.isf(bootstrap.p_value / 2) == approx(
        stats.norm.isf(delong.p_value / 2), rel=0.1
    )


@pytest.mark.parametrize("folds", [1, 5])
@pytest.mark.parametrize("score", [ACCURACY, AUC, MetricKey("brier")])
def test_a_model_is_no_different_from_itself(folds, score):
    assert compared(classified(folds=folds), classified(folds=folds), score).p_value == 1


@pytest.mark.parametrize("folds", [1, 10])
def test_noise_is_rarely_said_to_beat_guessing_or_other_noise(folds):
    runs = [classified(n=200, skill=0, folds=folds, seed=seed) for seed in range(150)]
    beats = [compare_with_chance(Scorecard(p), "b").beaten for p in runs]
    differs = [
        compared(a, b, MetricKey("f1", "macro")).clear
        for a, b in zip(runs, runs[1:] + runs[:1], strict=True)
    ]
    assert np.mean(beats) <= 0.07
    assert np.mean(differs) <= 0.09


def test_guessing_is_judged_on_what_the_predictions_hold():
    tests = [
        compare_with_chance(Scorecard(p), "b")
        for p in (
            classified(),
            replace(classified(), scores=None),
            replace(labelled(), scores=None),
        )
    ]
    assert [test.score.metric for test in tests] == ["roc_auc", "kappa", "roc_auc"]
    assert all(test.beaten for test in tests)


def test_the_best_of_much_noise_loses_most_of_its_luck():
    best, corrected = [], []
    for run in range(8):
        cards = [Scorecard(classified(n=100, skill=0, seed=20 * run + n)) for n in range(20)]
        best.append(max(card.value(AUC) for card in cards))
        corrected.append(correct_selection_bias([BootstrapScores.of(c, AUC) for c in cards], AUC))
    assert np.mean(best) > 0.58
    assert abs(np.mean(corrected) - 0.5) < (np.mean(best) - 0.5) / 2


def test_a_clear_winner_keeps_its_score():
    cards = [Scorecard(classified(skill=skill, seed=skill)) for skill in (0, 2)]
    loss = MetricKey("log_loss")
    models = [BootstrapScores.of(card, loss) for card in cards]
    assert correct_selection_bias(models, loss) == approx(cards[1].value(loss))
