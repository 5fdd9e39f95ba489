import numpy as np
import pandas as pd
import pytest
from made_predictions import predictions

from foldwise_core.data.table import Column
from foldwise_core.scoring.segments import bin_column, find_weak_segments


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
    found, tried = find_weak_segments(wrong_where(wrong), columns)
    assert [(segment.column, segment.band) for segment in found] == [("region", 3)]
    assert tried == 46


@pytest.mark.parametrize("kind", ["rare errors", "common errors", "heavy tails"])
def test_noise_has_no_weak_segment(kind):
    rng, alarms = np.random.default_rng(0), []
    for _ in range(100):
        p = wrong_where(rng.random(300) < (0.02 if kind == "rare errors" else 0.5))
        if kind == "heavy tails":
            p = predictions("regression", (), np.zeros(300), rng.standard_t(2, 300))
        alarms.append(bool(find_weak_segments(p, noise_columns(rng, 300))[0]))
    assert np.mean(alarms) <= 0.07


def test_one_unlucky_subject_is_not_a_segment():
    subject = np.arange(1000) // 50
    columns = {"site": Column("site", "number", pd.Series(subject // 2.0))}
    assert find_weak_segments(wrong_where(subject == 3), columns)[0]
    assert not find_weak_segments(wrong_where(subject == 3, group=subject), columns)[0]


def test_bands_are_named_after_the_values_that_they_hold():
    values = pd.Series([*np.arange(1.0, 101), np.nan])
    split = bin_column(Column("age", "number", values), np.arange(101))
    names = list(map(split.name, range(split.count)))
    assert names == ["1 to 21", "22 to 41", "42 to 61", "62 to 81", "82 to 100", "(missing)"]
    assert split.band[[0, 20, 21, 100]].tolist() == [0, 0, 1, 5]
