import numpy as np
import pandas as pd
import pytest
from made_groups import found, monthly
from made_predictions import given, predictions
from scipy.special import expit

from foldwise_core.data.table import Column
from foldwise_core.questions.failure.weak_segments import find_weak_segments, weak_segments
from foldwise_core.questions.figure_set import make_figure, rows_behind
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.study.design import Design

ACCURACY = MetricKey("accuracy")


def noise_columns(rng, n):
    numbers = {f"n{i}": Column(f"n{i}", "number", pd.Series(rng.normal(size=n))) for i in range(8)}
    words = pd.Series(rng.choice(list("pqrstu"), n), dtype="category")
    return numbers | {"region": Column("region", "category", words)}


def wrong_where(wrong, **fields):
    return predictions("classification", "ab", np.zeros(len(wrong), int), wrong * 1, **fields)


def test_a_planted_weak_segment_is_found():
    rng = np.random.default_rng(0)
    columns = noise_columns(rng, 1500)
    wrong = rng.random(1500) < np.where(columns["region"].values == "s", 0.3, 0.1)
    search = find_weak_segments(wrong_where(wrong), columns, ACCURACY)
    assert [(segment.column, segment.name) for segment in search.weak] == [("region", "s")]
    assert search.tried == 46


@pytest.mark.parametrize("kind", ["rare errors", "common errors", "heavy tails"])
def test_noise_has_no_weak_segment(kind):
    rng, alarms = np.random.default_rng(0), []
    for _ in range(20):
        p, score = wrong_where(rng.random(300) < (0.02 if kind == "rare errors" else 0.5)), ACCURACY
        if kind == "heavy tails":
            p = predictions("regression", (), np.zeros(300), rng.standard_t(2, 300))
            score = MetricKey("rmse")
        alarms.append(bool(find_weak_segments(p, noise_columns(rng, 300), score).weak))
    assert sum(alarms) <= 2


def test_one_unlucky_subject_is_not_a_segment():
    subject = np.arange(2000) // 50
    columns = {"site": Column("site", "number", pd.Series(subject // 5.0))}
    assert find_weak_segments(wrong_where(subject == 3), columns, ACCURACY).weak
    assert not find_weak_segments(
        wrong_where(subject == 3, design=Design(subjects=subject)), columns, ACCURACY
    ).weak


def test_a_region_where_the_score_is_noise_is_found_though_accuracy_is_best_there():
    frame, rng = monthly(), np.random.default_rng(1)
    north = frame["region"] == "north"
    frame.loc[north, "score"] = 0.3 * rng.random(north.sum())
    frame.loc[north, "actual"] = np.where(rng.random(north.sum()) < 0.08, "yes", "no")
    analysis = given(frame)
    (finding,) = found(analysis, "weak_segment")
    assert '"north"' in finding.seen and finding.level == "warning"
    figure = make_figure(analysis, "segments")
    released = ["segment", "column", "band", "Rows", "Accuracy", "low", "high", "note"]
    assert list(figure.table)[:8] == released
    row = figure.table.iloc[0]
    assert (
        row["low"] < row["Accuracy"] < row["high"] and row["Accuracy"] > 0.9 and row["value"] < 0.6
    )
    assert len(rows_behind(analysis, figure, [0]).table) == north.sum()


def test_a_sound_model_is_not_weak_in_the_middle_of_the_input_that_it_relies_on():
    rng = np.random.default_rng(0)
    dose = rng.normal(size=20_000)
    chance = expit(2.5 * dose)
    actual = np.where(rng.random(20_000) < chance, "yes", "no")
    assert not found(given({"dose": dose, "score": chance, "actual": actual}), "weak_segment")


@pytest.mark.parametrize(("share", "skill", "raised"), [(0.93, 1.5, False), (0.6, 0, True)])
def test_most_of_the_rows_are_weak_only_if_the_overall_score_hides_it(share, skill, raised):
    rng = np.random.default_rng(0)
    usual, bad = rng.random(6000) < share, rng.random(6000) < 0.4
    evidence = np.where(usual, skill, 4) * (bad - 0.5) + rng.normal(size=6000)
    columns = {"actual": np.where(bad, "bad", "good"), "score": evidence}
    run = given(columns | {"kind": np.where(usual, "usual", "easy")})
    assert [segment.name for segment in weak_segments(run, "vendor").weak] == ["usual"]
    assert any(finding.code == "weak_segment" for finding in run.findings) == raised
