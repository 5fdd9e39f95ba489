from dataclasses import replace

import numpy as np
import pytest
from made_predictions import classified, labelled, predictions
from sklearn import metrics as sk

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import concat_predictions
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, metric_keys
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task

approx = pytest.approx


def trapezoid(truth, score, **weights):
    precision, recall, _ = sk.precision_recall_curve(truth, score, **weights)
    return sk.auc(recall, precision)


def test_every_metric_of_every_task_has_a_record():
    assert {key for task in Task for key in metric_keys(task)} == set(METRICS)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_classes_agree_with_scikit_learn(classes, weighted):
    weight = np.random.default_rng(1).integers(1, 6, 300).astype(float) if weighted else None
    p = classified(classes=classes, decimals=0, design=Design(counts=weight))
    card, w, truth = Scorecard(p), {"sample_weight": weight}, np.eye(classes)[p.actual]
    plain = {
        "accuracy": sk.accuracy_score(p.actual, p.predicted, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(p.actual, p.predicted, **w),
        "mcc": sk.matthews_corrcoef(p.actual, p.predicted, **w),
        "kappa": sk.cohen_kappa_score(p.actual, p.predicted, **w),
        "log_loss": sk.log_loss(p.actual, p.scores, **w),
        "brier": sk.brier_score_loss(p.actual, p.scores, **w),
    }
    assert {key: card.value(MetricKey(key)) for key in plain} == approx(plain)
    for average in ("macro", "micro", "weighted", None):
        options = {"average": average, **w}
        expected = {
            "precision": sk.precision_score(p.actual, p.predicted, **options),
            "recall": sk.recall_score(p.actual, p.predicted, **options),
            "f1": sk.f1_score(p.actual, p.predicted, **options),
            "fbeta": sk.fbeta_score(p.actual, p.predicted, beta=2, **options),
            "roc_auc": sk.roc_auc_score(truth, p.scores, **options),
            "average_precision": sk.average_precision_score(truth, p.scores, **options),
        }
        for key, values in expected.items():
            scores = (
                [MetricKey(key, average)]
                if average
                else [MetricKey(key, label=c) for c in p.classes]
            )
            assert [card.value(score) for score in scores] == approx(np.ravel(values))
    area = trapezoid(truth[:, 1], p.scores[:, 1], **w)
    assert card.value(MetricKey("pr_auc", label="b")) == approx(area)
    specificity = sk.recall_score(p.actual != 1, p.predicted != 1, **w)
    assert card.value(MetricKey("specificity", label="b")) == approx(specificity)


def test_labels_agree_with_scikit_learn():
    p = labelled()
    card, ranked = Scorecard(p), p.actual.any(axis=1) & ~p.actual.all(axis=1)
    neither = np.mean(~p.actual.any(axis=1) & ~p.predicted.any(axis=1))
    by_row = {"average": "samples", "zero_division": 0}
    expected = {
        MetricKey("exact_match"): sk.accuracy_score(p.actual, p.predicted),
        MetricKey("hamming_loss"): sk.hamming_loss(p.actual, p.predicted),
        MetricKey("jaccard"): sk.jaccard_score(p.actual, p.predicted, **by_row) + neither,
        MetricKey("f1", "samples"): sk.f1_score(p.actual, p.predicted, **by_row) + neither,
        MetricKey("recall", "samples"): sk.recall_score(p.actual, p.predicted, **by_row) + neither,
        MetricKey("f1", "macro"): sk.f1_score(p.actual, p.predicted, average="macro"),
        MetricKey("roc_auc", "micro"): sk.roc_auc_score(p.actual, p.scores, average="micro"),
        MetricKey("roc_auc", "samples"): sk.roc_auc_score(
            p.actual[ranked], p.scores[ranked], average="samples"
        ),
        MetricKey("ranking_loss"): sk.label_ranking_loss(p.actual, p.scores),
        MetricKey("coverage_error"): sk.coverage_error(p.actual, p.scores),
        MetricKey("label_ranking_average_precision"): sk.label_ranking_average_precision_score(
            p.actual, p.scores
        ),
    }
    assert neither > 0
    assert {score: card.value(score) for score in expected} == approx(expected)


@pytest.mark.parametrize("offset", [5, 1e9])
def test_numbers_agree_with_scikit_learn(offset):
    rng = np.random.default_rng(0)
    actual = rng.random(400) + offset
    guess = actual + rng.normal(size=400) / 5
    card = Scorecard(predictions("regression", (), actual, guess, folds=5))
    expected = {
        "rmse": sk.root_mean_squared_error,
        "mse": sk.mean_squared_error,
        "mae": sk.mean_absolute_error,
        "median_error": sk.median_absolute_error,
        "r2": sk.r2_score,
        "mape": sk.mean_absolute_percentage_error,
    }
    for key, metric in expected.items():
        assert card.value(MetricKey(key)) == approx(metric(actual, guess))
        assert card.by_fold(MetricKey(key))[2] == approx(metric(actual[2::5], guess[2::5]))


def test_clusters_agree_with_scikit_learn_once_noise_is_left_out():
    rng = np.random.default_rng(0)
    known = rng.integers(3, size=200)
    cluster = np.where(rng.random(200) < 0.7, known, rng.integers(-1, 5, 200))
    points = rng.normal(size=(200, 3)) + cluster[:, None]
    p = predictions("clustering", "abc", known, cluster, points=points)
    card, kept = Scorecard(p, resamples=[p.take(np.arange(100))]), cluster >= 0
    against_known = {
        "adjusted_mutual_information": sk.adjusted_mutual_info_score,
        "normalised_mutual_information": sk.normalized_mutual_info_score,
        "mutual_information": sk.mutual_info_score,
        "homogeneity": sk.homogeneity_score,
        "completeness": sk.completeness_score,
        "v_measure": sk.v_measure_score,
        "adjusted_rand": sk.adjusted_rand_score,
    }
    for key, metric in against_known.items():
        assert card.value(MetricKey(key)) == approx(metric(known[kept], cluster[kept]))
    shapes = {"silhouette": sk.silhouette_score, "davies_bouldin": sk.davies_bouldin_score}
    for key, metric in shapes.items():
        assert card.value(MetricKey(key)) == approx(metric(points[kept], cluster[kept]))
    assert card.value(MetricKey("stability")) == 1


def test_areas_are_averaged_over_folds_and_counts_are_pooled():
    p = classified(n=101, folds=5)
    card = Scorecard(p)
    each = [sk.roc_auc_score(p.actual[k::5], p.scores[k::5, 1]) for k in range(5)]
    assert card.by_fold(MetricKey("roc_auc", label="b")) == approx(each)
    assert card.value(MetricKey("roc_auc", label="b")) == approx(np.mean(each))
    assert card.value(MetricKey("f1", label="b")) == approx(sk.f1_score(p.actual, p.predicted))


def test_repeats_are_averaged():
    first, second = classified(folds=3), classified(folds=3, seed=1)
    card = Scorecard(concat_predictions([first, replace(second, repeat=second.repeat + 1)]))
    each = [sk.matthews_corrcoef(p.actual, p.predicted) for p in (first, second)]
    assert card.value(MetricKey("mcc")) == approx(np.mean(each))
    assert (card.cases, card.passes, len(card.folds)) == (300, 2, 6)


def test_a_class_that_is_never_predicted():
    p = predictions("classification", "abc", np.array([0, 0, 1, 1]), np.array([0, 0, 0, 2]))
    card = Scorecard(p)
    assert np.isnan(card.value(MetricKey("precision", label="b")))
    assert card.note(MetricKey("precision", label="b")) == "This class is never predicted."
    assert card.value(MetricKey("f1", label="b")) == 0
    assert card.value(MetricKey("precision", "macro")) == approx(1 / 3)  # over a and b alone
    assert "counts as 0" in card.note(MetricKey("precision", "macro"))


def test_leave_one_out_pools_the_auc_and_gives_the_baseline_none():
    p = classified(n=40, folds=40, scheme="loo")
    auc = MetricKey("roc_auc", label="b")
    assert Scorecard(p).value(auc) == approx(sk.roc_auc_score(p.actual, p.scores[:, 1]))
    assert "too low" in Scorecard(p).note(auc)
    assert np.isnan(Scorecard(p, baseline=True).value(auc))


AWKWARD = {
    "labels only": replace(classified(), scores=None),
    "no probabilities": replace(classified(), predicted=None, probabilities=False),
    "one actual class": replace(classified(), actual=np.zeros(300, dtype=int)),
    "one row": classified().take(np.array([0])),
    "one score of three": replace(
        classified(classes=3), scores=np.tile([np.nan, 0.2, np.nan], (300, 1))
    ),
    "no label": replace(labelled(), actual=np.zeros((200, 5), dtype=bool)),
    "all zero": predictions("regression", (), np.zeros(9), np.arange(9.0)),
    "all noise": predictions("clustering", "a", np.zeros(9, int), np.full(9, -1), points=np.eye(9)),
    "one cluster": predictions("clustering", (), None, np.zeros(9, int), points=np.eye(9)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", AWKWARD.values(), ids=AWKWARD)
def test_every_undefined_score_says_why(p):
    card = Scorecard(p)
    undefined = [score for score in card.scores() if not np.isfinite(card.value(score))]
    assert undefined
    assert all(np.isnan(card.value(score)) and card.note(score) for score in undefined)


@pytest.mark.parametrize("p", [classified(classes=3, folds=4, decimals=0), labelled()])
def test_no_score_depends_on_the_order_of_the_rows(p):
    scoring = ScoringOptions(positive="b", order=p.classes, prevalence=0.1)
    orders = np.arange(len(p)), np.random.default_rng(0).permutation(len(p))
    card, shuffled = (Scorecard(p.take(order), scoring=scoring) for order in orders)
    for score in card.scores():
        assert shuffled.value(score) == approx(card.value(score))
        assert shuffled.resampled(score) == approx(card.resampled(score), abs=1e-5, nan_ok=True)
