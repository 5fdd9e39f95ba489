import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from foldwise_core.questions.agreement.coefficients import (
    ItemBootstrap,
    overall_agreement,
    pair_agreement,
    try_rater,
    vote_counts,
)
from foldwise_core.questions.agreement.consensus import find_consensus


def simulated(items, care, seed=0, shares=(0.5, 0.3, 0.2)):
    """Each rater gives the true label with its share of care, and otherwise guesses."""
    random = np.random.default_rng(seed)
    truth, *guesses = random.choice(len(shares), (len(care) + 1, items), p=shares)
    return np.where(random.random((len(care), items)) < np.c_[list(care)], truth, guesses).T


def overall(codes, steps=None):
    return overall_agreement(ItemBootstrap(len(codes)), vote_counts(codes, codes.max() + 1), steps)


def test_pairs_match_scikit_learn_on_the_items_that_both_rated():
    a, b = simulated(2500, (0.8, 0.6)).T
    a[:100] = -1
    found = pair_agreement(ItemBootstrap(2500), a, b, 3, np.array([0, 0.5, 1]))
    a, b = a[100:], b[100:]
    assert found["observed"].value == pytest.approx((a == b).mean())
    assert found["cohen_kappa"].value == pytest.approx(cohen_kappa_score(a, b))
    assert found["quadratic_kappa"].value == pytest.approx(
        cohen_kappa_score(a, b, weights="quadratic")
    )


def typed(items):
    """A digit from 1 for each rating, and a dot for a gap."""
    return np.array([[int(mark) - 1 for mark in item.replace(".", "0")] for item in items.split()])


KRIPPENDORFF_2011 = typed("11.1 2232 3333 3333 2222 1234 4444 1121 2222 .555 ..11 .3..")
FLEISS_1971 = typed(
    """444444 222555 233335 555555 222444 113333 333355 113334 114444 555555
    144444 124444 222333 144444 224445 333335 111455 111112 224444 133555
    555555 244444 224555 114444 144445 222224 111155 224444 133333 555555"""
)


def test_published_examples():
    found = overall(KRIPPENDORFF_2011)["krippendorff_alpha"]
    assert found.value == pytest.approx(0.743421, abs=1e-6)
    ordinal = overall(KRIPPENDORFF_2011, np.linspace(0, 1, 5))["krippendorff_alpha"]
    assert ordinal.value == pytest.approx(0.815388, abs=1e-6)
    assert overall(FLEISS_1971)["fleiss_kappa"].value == pytest.approx(0.430245, abs=1e-6)


def test_an_item_rated_once_counts_towards_chance_as_in_gwets_example():
    assert overall(KRIPPENDORFF_2011)["fleiss_kappa"].value == pytest.approx(0.76117, abs=1e-5)


@pytest.mark.parametrize(("items", "care"), [(15, 0.95), (60, 0.7), (300, 0.5)])
def test_intervals_hold_the_true_agreement(items, care):
    found = [overall(simulated(items, [care] * 3, seed))["fleiss_kappa"] for seed in range(100)]
    assert sum(each.low <= care**2 <= each.high for each in found) >= 92
    assert np.mean([each.high - each.low for each in found]) < 2.5 / np.sqrt(items)


def test_a_few_items_that_all_agree_do_not_prove_perfection():
    labels = np.arange(20) % 2
    found = pair_agreement(ItemBootstrap(20), labels, labels, 2, None)["observed"]
    assert (found.value, found.high) == (1, 1)
    assert found.low == pytest.approx(0.025 ** (1 / 20), abs=0.02)  # Clopper and Pearson's bound


def test_one_label_throughout_has_no_kappa():
    found = overall(np.zeros((10, 3), int))
    assert found["observed"].value == 1
    assert np.isnan([found["fleiss_kappa"].value, found["krippendorff_alpha"].value]).all()


def test_a_rater_as_careful_as_the_others_is_rarely_said_to_differ():
    differ = 0
    for seed in range(100):
        codes = simulated(200, [0.8] * 3, seed)
        gap = try_rater(ItemBootstrap(200), codes[:, 0], vote_counts(codes[:, 1:], 3)).difference
        differ += not gap.low <= 0 <= gap.high
    assert differ <= 7


def test_a_tie_has_no_consensus():
    codes = np.array([[0, 0, 1], [0, 1, -1], [2, -1, -1], [-1, -1, -1]])
    found = find_consensus(vote_counts(codes, 3))
    assert found.label.tolist() == [0, -1, 2, -1]
    assert (found.votes.tolist(), found.raters.tolist()) == ([2, 1, 1, 0], [3, 2, 1, 0])
    assert found.tied.tolist() == [False, True, False, False]
