from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_predictions import predictions

from foldwise_core.questions.action.prediction_intervals import (
    prediction_interval,
    shortfall_on_later_rows,
)

ERRORS = {
    "even": lambda made, shop, rng: rng.normal(0, 5, len(made)),
    "growing": lambda made, shop, rng: made * rng.normal(0, 0.2, len(made)),
    "skewed": lambda made, shop, rng: rng.exponential(8, len(made)) - 8,
    "by shop": lambda made, shop, rng: (1 + 7 * shop) * rng.normal(size=len(made)),
}


def sales(n, kind, seed):
    rng = np.random.default_rng(seed)
    made, shop = rng.uniform(50, 500, n), rng.integers(2, size=n)
    inputs = pd.DataFrame({"shop": shop, "noise": rng.normal(size=n), "blank": np.nan})
    return predictions("regression", (), made + ERRORS[kind](made, shop, rng), made), inputs


@pytest.mark.parametrize("kind", ERRORS)
def test_nine_in_ten_are_held_in_each_third_and_each_shop(kind):
    (tested, known), (new, inputs) = sales(3000, kind, 0), sales(20_000, kind, 1)
    low, high = prediction_interval(tested, new.predicted, (known, inputs))
    held = pd.Series((low <= new.actual) & (new.actual <= high))
    for parts in (pd.qcut(new.predicted, 3), inputs.shop):
        assert held.groupby(parts).mean().between(0.85, 0.95).all()


@pytest.mark.parametrize("n", [19, 60, 250])
def test_few_rows_give_ranges_that_are_wide_enough(n):
    new, _ = sales(2000, "even", 999)
    ends = (prediction_interval(sales(n, "even", seed)[0], new.predicted) for seed in range(100))
    assert (
        0.885 <= np.mean([(low <= new.actual) & (new.actual <= high) for low, high in ends]) <= 0.94
    )


def test_too_few_rows_give_no_range():
    assert prediction_interval(sales(18, "even", 0)[0], np.array([100.0])) is None


@pytest.mark.parametrize("values", [1, 2, 7])
def test_a_model_with_few_distinct_predictions(values):
    rng = np.random.default_rng(0)
    made = rng.integers(values, size=2000) * 10.0
    tested = predictions("regression", (), made + rng.normal(size=2000) * (1 + made), made)
    low, high = prediction_interval(tested, np.unique(made))
    assert high - low == pytest.approx(3.29 * (1 + np.unique(made)), rel=0.2)


def test_ranges_fall_short_on_later_rows_only_if_the_errors_drift():
    fold = np.arange(1000) // 200
    for seed in range(20):
        steady = replace(sales(1000, "even", seed)[0], fold=fold)
        assert shortfall_on_later_rows(steady) is None
    assert shortfall_on_later_rows(replace(steady, actual=steady.actual + 10 * fold)) < 0.7
