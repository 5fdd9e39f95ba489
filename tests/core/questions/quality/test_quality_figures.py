"""The captions and tables of How good?, against numbers that are worked out here."""

import numpy as np
import pandas as pd
import pytest
from engine_studies import plain_frame, study_of
from figure_cases import labels, risks
from made_predictions import given
from sklearn import metrics

from foldwise_core.api import batch
from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.figure_set import make_figure


def test_the_matrix_of_two_classes_names_each_cell_and_counts_it():
    analysis, happens, score = risks()
    tn, fp, fn, tp = metrics.confusion_matrix(happens, score >= 0.5).ravel()
    figure = make_figure(analysis, "confusion")
    cells = figure.table.set_index(["actual", "predicted"])["text"]
    assert cells["yes", "no"] == f"{fn:,}\nmissed (FN)"
    assert cells["no", "yes"] == f"{fp:,}\nfalse alarm (FP)"
    assert cells["no", "no"] == f"{tn:,}\nrightly passed over (TN)"
    assert figure.caption == (
        f'It finds {tp} of the {tp + fn:,} "yes" rows, with {fp} false alarms '
        f"({tp / (tp + fp):.0%} of its picks are right)."
    )


@pytest.mark.parametrize(("real", "taken"), [("a", "b"), ("b", "a")])
def test_the_commonest_confusion_is_told_the_right_way_round(real, taken):
    same = list("abc") * 20
    analysis = labels([*same, *real * 7, *taken * 2], [*same, *taken * 7, *real * 2])
    assert make_figure(analysis, "confusion").caption == (
        f"The diagonal is right: 60 of 69 rows. "
        f'Most often, "{real}" is taken for "{taken}" (7 times).'
    )


@pytest.mark.parametrize(
    ("predicted", "way"),
    [("ab" * 90 + "c" * 2 + "a" * 18, "lower"), ("aabb" * 45 + "c" * 20, "higher")],
)
def test_the_macro_average_is_said_to_be_pulled_the_way_that_it_is(predicted, way):
    actual, predicted = list("ab" * 90 + "c" * 20), list(predicted)
    each = metrics.f1_score(actual, predicted, average=None)
    assert (each.mean() < metrics.accuracy_score(actual, predicted)) == (way == "lower")
    figure = make_figure(labels(actual, predicted), "class_scores")
    assert figure.table["F1"][-3:].tolist() == pytest.approx(each)
    assert f'is {way} because "c", with 10% of rows, scores {each[2]:.2f}.' in figure.caption


def test_the_curves_enclose_the_areas_in_their_legends():
    analysis, happens, score = risks(800)
    roc, precision = (make_figure(analysis, key) for key in ("roc", "precision_recall"))
    area = metrics.roc_auc_score(happens, score)
    assert metrics.auc(roc.table[roc.x.column], roc.table[roc.y.column]) == pytest.approx(area)
    assert roc.series[0].legend.endswith(f"{area:.3f}") and "top left" in roc.caption
    area = metrics.average_precision_score(happens, score)
    assert np.diff(precision.table["recall"]) @ precision.table["precision"][1:] == pytest.approx(
        area
    )
    assert precision.guides[0].offset == pytest.approx(happens.mean())


@pytest.mark.parametrize(("shift", "astray"), [(0, False), (2, True)])
def test_a_dot_that_lies_off_the_mean_curve_is_explained(shift, astray):
    """Where the folds differ in how common the class is, the pooled rates flatter each fold."""
    random, fold = np.random.default_rng(0), np.arange(4_000) % 2
    risk = 1 / (1 + np.exp(-random.normal(shift * (2 * fold - 1))))
    frame = pd.DataFrame({"bad": random.random(4_000) < risk, "risk": risk, "fold": fold})
    options = {"actual": "bad", "score": "risk", "fold_column": "fold", "positive": "True"}
    assert ("The dot" in make_figure(batch.score(frame, options).analysis, "roc").caption) is astray


def test_over_folds_the_dot_stands_at_the_rates_of_the_matrix():
    with Engine(1) as engine:
        analysis = analyse(engine.run(study_of(plain_frame(90), models=["logistic"])))
    p = analysis.results["logistic"].test
    tn, fp, fn, tp = metrics.confusion_matrix(p.actual, p.predicted).ravel()
    roc, precision = (make_figure(analysis, k).operating_point for k in ("roc", "precision_recall"))
    assert roc == pytest.approx((fp / (fp + tn), tp / (tp + fn)))
    assert precision == pytest.approx((tp / (tp + fn), tp / (tp + fp)))
    folds = [
        metrics.roc_auc_score(p.actual[p.fold == k], p.scores[p.fold == k, 1]) for k in range(3)
    ]
    assert (
        f"from {min(folds):.3f} to {max(folds):.3f}" in make_figure(analysis, "fold_scores").caption
    )


def test_a_marker_has_no_micro_area_but_a_probability_has():
    analysis, happens, score = risks(400)
    marker = given({"actual": np.where(happens, "yes", "no"), "score": 5 + 40 * score})
    wanted = "model == 'vendor' and metric == 'roc_auc' and average == 'micro'"
    assert marker.scores.query(wanted)["value"].isna().all()
    pooled = metrics.roc_auc_score(np.r_[happens, ~happens], np.r_[score, 1 - score])
    assert analysis.scores.query(wanted)["value"].item() == pytest.approx(pooled)


@pytest.mark.parametrize("bias", [-8, 8])
def test_errors_are_predicted_minus_actual_in_every_chart(bias):
    random = np.random.default_rng(0)
    actual, error = random.normal(100, 30, 400), random.normal(bias, 10, 400)
    analysis = labels(actual, actual + error, "regression")
    dots, residuals, bars = (
        make_figure(analysis, key)
        for key in ("predicted_actual", "residuals", "error_distribution")
    )
    assert "above the line was predicted too high" in dots.caption
    assert (dots.table[dots.y.column] - dots.table[dots.x.column]).tolist() == pytest.approx(error)
    assert residuals.table[residuals.y.column].tolist() == pytest.approx(error)
    assert f"{np.mean(error > 0):.0%} of predictions are too high" in bars.caption
    assert np.average(bars.table["error"], weights=bars.table["rows"]) == pytest.approx(
        error.mean(), abs=0.3
    )
