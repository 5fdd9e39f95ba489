from itertools import combinations

import numpy as np
import pytest

from foldwise_core.questions.agreement.marks import Marks, intraclass_correlation


def marks(table):
    item, rater = np.nonzero(~np.isnan(table))
    return Marks(item, rater, table[item, rater], len(table))


def test_shrout_and_fleiss_example():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    found = intraclass_correlation(marks(np.array(table, float)))
    assert (found.value, found.low, found.high) == pytest.approx((0.290, 0.019, 0.761), abs=1e-3)


@pytest.mark.parametrize(("raters", "gaps"), [(4, 0), (8, 0.4), (40, 0.9)])
def test_intervals_hold_the_true_correlation_with_gaps_too(raters, gaps):
    found = []
    for seed in range(100):
        normal = (random := np.random.default_rng(seed)).normal
        table = normal(0, 3, (80, 1)) + normal(0, 0.5, raters) + normal(0, 1.5, (80, raters))
        table[random.random(table.shape) < gaps] = np.nan
        found.append(intraclass_correlation(marks(table)))
    true = 9 / (9 + 0.25 + 2.25)
    assert sum(each.low <= true <= each.high for each in found) >= 88
    assert np.mean([each.value for each in found]) == pytest.approx(true, abs=0.015)


def test_the_same_marks_agree_perfectly_and_one_mark_throughout_shows_nothing():
    assert intraclass_correlation(marks(np.c_[[0.1, 5, 7], [0.1, 5, 7]])).value == 1
    assert np.isnan(intraclass_correlation(marks(np.ones((5, 2)))).value)


def test_gaps_are_the_mean_difference_of_an_items_pairs():
    table = np.random.default_rng(0).normal(size=(5, 4))
    expected = [np.mean([abs(a - b) for a, b in combinations(row, 2)]) for row in table]
    assert marks(table).gaps == pytest.approx(expected)
