from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_predictions import classified, labelled, predictions
from scipy import stats
from sklearn import metrics as sk

from foldwise_core.results import concat_predictions
from foldwise_core.scoring.estimates import Z, wilson_interval
from foldwise_core.scoring.intervals import confidence_interval, newcombe_interval
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import Design

approx = pytest.approx
ACCURACY, AUC = MetricKey("accuracy"), MetricKey("roc_auc", label="b")


def width(p, score):
    low, high = confidence_interval(Scorecard(p), score)
    return high - low


def test_one_test_set_has_wilsons_interval():
    p = classified()
    expected = stats.binomtest(int((p.actual == p.predicted).sum()), 300).proportion_ci(
        0.95, "wilson"
    )
    assert confidence_interval(Scorecard(p), ACCURACY) == approx(expected)
    share = (p.actual == p.predicted).mean()
    assert confidence_interval(Scorecard(replace(p, scheme="loo")), ACCURACY) == approx(
        wilson_interval(share, 150)
    )


def test_delong_gives_the_interval_that_proc_publishes(public_data):
    rows = pd.read_csv(public_data / "predictions" / "aSAH.csv")
    scores = np.column_stack([np.full(len(rows), np.nan), rows["s100b"]])
    actual = (rows["outcome"] == "Poor").to_numpy(dtype=int)
    p = predictions("classification", "ab", actual, None, scores, probabilities=False)
    assert confidence_interval(Scorecard(p), AUC) == approx((0.630118, 0.832619), abs=1e-6)


def test_newcombes_ends_solve_his_equation():
    for end in newcombe_interval(0.8, 20, 60, 2):
        variance = end * (1 - end) * (1 + 39 * ((1 - end) / (2 - end) + end / (1 + end))) / 1200
        assert (0.8 - end) ** 2 == approx(Z**2 * 2 * variance)


def test_folds_that_disagree_give_the_corrected_t():
    actual = np.zeros(1000, dtype=int)
    wrong = np.arange(1000) // 5 < np.array([20, 60, 40, 90, 30])[np.arange(1000) % 5]
    p = predictions("classification", "ab", actual, wrong.astype(int), folds=5)
    each = 1 - np.array([20, 60, 40, 90, 30]) / 200
    half = stats.t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * each.var(ddof=1))
    assert confidence_interval(Scorecard(p), ACCURACY) == approx((0.76 - half, min(1, 0.76 + half)))


def test_folds_that_agree_exactly_still_leave_doubt():
    p = predictions("classification", "ab", np.zeros(100, int), np.arange(100) // 80, folds=5)
    assert confidence_interval(Scorecard(p), ACCURACY) == approx(wilson_interval(0.8, 100))


def test_repeating_the_same_rows_adds_no_certainty():
    p = classified(folds=5)
    repeated = concat_predictions([replace(p, repeat=p.repeat + n) for n in range(5)])
    for score in (ACCURACY, AUC, MetricKey("kappa")):
        assert width(repeated, score) > 0.88 * width(p, score)


@pytest.mark.parametrize("score", [ACCURACY, AUC, MetricKey("f1", "macro"), MetricKey("log_loss")])
def test_copies_within_a_group_add_no_certainty(score):
    p = classified(n=60)
    copies = replace(p.take(np.repeat(np.arange(60), 10)), row=np.arange(600))
    assert width(replace(copies, design=Design(subjects=np.arange(600) // 10)), score) > 2 * width(
        copies, score
    )


@pytest.mark.parametrize(
    ("score", "metric"),
    [
        (MetricKey("kappa"), lambda p: sk.cohen_kappa_score(p.actual, p.predicted)),
        (
            MetricKey("average_precision", label="b"),
            lambda p: sk.average_precision_score(p.actual == 1, p.scores[:, 1]),
        ),
        (MetricKey("roc_auc", "macro"), lambda p: sk.roc_auc_score(p.actual, p.scores[:, 1])),
    ],
)
def test_resampling_blocks_and_bins_matches_resampling_rows(score, metric):
    p, rng = classified(n=2000), np.random.default_rng(0)
    plain = [metric(p.take(rng.integers(2000, size=2000))) for _ in range(200)]
    assert Scorecard(p).resampled(score).std() == approx(np.std(plain), rel=0.15)


@pytest.mark.parametrize("scale", [1, 10**8])
def test_a_counted_row_varies_as_that_many_rows_would(scale):
    counts = np.array([70, 10, 20, 50])
    p = predictions("classification", "ab", np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]))
    written_out = replace(p.take(np.repeat(np.arange(4), counts)), row=np.arange(150))
    counted = width(replace(p, design=Design(counts=counts * float(scale))), MetricKey("kappa"))
    assert counted * np.sqrt(scale) == approx(width(written_out, MetricKey("kappa")), rel=0.15)


def test_a_faultless_handful_is_not_certain():
    p = predictions("classification", "ab", np.array([0, 1, 0]), np.array([0, 1, 0]))
    assert confidence_interval(Scorecard(p), MetricKey("kappa"))[0] < 0


def test_bootstrap_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        actual = rng.normal(size=500)
        p = predictions("regression", (), actual, actual + rng.normal(size=500))
        truths = {"rmse": 1, "mae": np.sqrt(2 / np.pi), "median_error": stats.norm.ppf(0.75)}
        card = Scorecard(p)
        ends = {key: confidence_interval(card, MetricKey(key)) for key in truths}
        covered.append([ends[key][0] <= truth <= ends[key][1] for key, truth in truths.items()])
    assert np.mean(covered, axis=0) == approx([0.95] * 3, abs=0.04)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "p",
    [
        classified(n=30, classes=4, folds=10),
        classified(n=12, folds=12, scheme="loo"),
        classified(skill=30, design=Design(subjects=np.arange(300) % 3)),
        labelled(n=25),
        predictions("regression", (), np.arange(1.0, 21), np.arange(1.0, 21), folds=4),
    ],
)
def test_every_score_lies_in_its_interval_and_that_in_its_range(p):
    card = Scorecard(p)
    for score in card.scores():
        if not np.isnan(value := card.value(score)):
            (low, high), (lowest, highest) = (
                confidence_interval(card, score),
                METRICS[score.metric].bounds,
            )
            assert lowest - 1e-9 <= low <= value <= high <= highest + 1e-9, score
