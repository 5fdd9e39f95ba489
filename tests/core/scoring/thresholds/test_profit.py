from dataclasses import replace

import numpy as np
import pytest
from made_predictions import predictions

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import concat_predictions
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ProfitModel
from foldwise_core.study.design import Design

CALLS = Amounts(action_cost=20, success_value=300, success_rate=0.3)


def customers(n=2000, seed=0, told=lambda risk: risk, **fields):
    """Each leaves with a known risk; the model's score is `told` of that risk."""
    rng = np.random.default_rng(seed)
    risk = rng.beta(1, 3, n)
    left, score = (rng.random(n) < risk).astype(int), told(risk)
    scores = np.column_stack([1 - score, score])
    return predictions("classification", ("no", "yes"), left, scores.argmax(1), scores, 5, **fields)


def plan(p, amounts=CALLS, prevalence=None, **changes):
    return ProfitModel.of(p, ScoringOptions(positive="yes", prevalence=prevalence)).plan(
        replace(amounts, **changes)
    )


def test_a_budget_is_spent_on_the_likeliest_rows_and_set_against_as_many_at_random():
    p = customers()
    found = p.actual[np.argsort(-p.scores[:, 1])[:150]].sum()
    made = plan(p, budget=150)
    assert (made.model.rows, made.model.found) == (150, found)
    assert made.model.profit == pytest.approx(found * 90 - 150 * 20)
    assert made.random.profit == pytest.approx(150 * (p.actual.mean() * 90 - 20))
    assert made.everyone is None and made.unlimited.rows > 150
    assert replace(CALLS, success_rate=made.break_even_rate).profit(150, found) == pytest.approx(0)


def test_it_stops_where_the_next_row_is_expected_to_lose():
    p = customers()
    made = plan(p, budget=5000)
    assert made.model.rows == (p.scores[:, 1] >= 20 / 90).sum()
    assert not made.learnt and made.unlimited is None
    assert made.everyone.profit == pytest.approx(p.actual.sum() * 90 - 2000 * 20)


@pytest.mark.parametrize(
    ("changes", "rows"),
    [
        ({"action_cost": 90}, 0),
        ({"success_rate": 0}, 0),
        ({"budget": 0}, 0),
        ({"action_cost": 0}, 2000),
    ],
)
def test_the_extremes(changes, rows):
    assert plan(customers(), **changes).model.rows == rows


@pytest.mark.parametrize("told", [np.sqrt, np.square], ids=["too high", "too low"])
def test_probabilities_that_are_clearly_off_do_not_set_where_to_stop(told):
    honest, off = plan(customers(20_000)), plan(customers(20_000, told=told))
    assert off.learnt
    assert off.model.profit == pytest.approx(honest.model.profit, rel=0.02)


def test_scores_without_skill_gain_nothing_from_picking_the_best_number():
    even = Amounts(action_cost=25, success_value=100)
    noise = np.random.default_rng(99).random
    runs = (customers(300, s, lambda _: noise(300), probabilities=False) for s in range(150))
    profits = np.array([plan(p, even).model.profit for p in runs])
    assert profits.mean() < 2 * profits.std() / np.sqrt(len(profits))


def test_the_interval_holds_the_true_profit():
    truth = plan(customers(400_000), budget=40_000).model.profit / 400
    plans = [plan(customers(1000, seed), budget=100).model for seed in range(200)]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in plans]) <= 0.99


def test_copies_within_a_group_do_not_narrow_the_interval():
    p = customers(500)
    copied = replace(p.take(np.arange(500).repeat(8)), row=np.arange(4000))
    once, grouped = (
        plan(p).model,
        plan(replace(copied, design=Design(subjects=np.arange(500).repeat(8))), budget=None).model,
    )
    assert (grouped.high - grouped.low) / grouped.rows == pytest.approx(
        (once.high - once.low) / once.rows, rel=0.15
    )


def test_a_balanced_sample_with_its_prevalence_earns_what_the_population_does():
    whole = customers(60_000)
    kept = (whole.actual == 1) | (np.random.default_rng(1).random(60_000) < 1 / 3)
    real = plan(whole).model
    sample = plan(
        replace(whole.take(kept), probabilities=False), prevalence=whole.actual.mean()
    ).model
    assert sample.profit / kept.sum() == pytest.approx(real.profit / 60_000, rel=0.03)
    assert sample.low < real.profit * kept.mean() < sample.high


def test_repeats_do_not_multiply_the_rows():
    p = customers()
    twice = concat_predictions([p, replace(p, repeat=p.repeat + 1)])
    assert plan(twice, budget=150) == plan(p, budget=150)


def test_a_tie_at_the_budget_counts_by_its_mean_whatever_the_order_of_the_rows():
    p = customers(told=lambda risk: np.where(risk > 0.3, 0.5, 0.1))
    tied = p.scores[:, 1] == 0.5
    for order in (np.argsort(p.actual), np.argsort(-p.actual)):
        made = plan(p.take(order), budget=100).model
        assert (made.rows, made.found) == pytest.approx((100, 100 * p.actual[tied].mean()))


def test_counts_of_predicted_classes_are_enough():
    actual, predicted, counts = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [40, 10, 5, 145]])
    p = predictions(
        "classification", ("no", "yes"), actual, predicted, design=Design(counts=counts * 1.0)
    )
    made = plan(p).model
    assert (made.rows, made.found) == (45, 40)


def test_nobody_is_worth_acting_on_where_the_class_all_but_never_occurs():
    found = plan(replace(customers(), probabilities=False), prevalence=1e-18)
    assert found.everyone.found == 0 and found.everyone.profit == pytest.approx(-20 * 2000)
    assert found.model.profit == 0


def test_a_list_of_another_mix_is_priced_by_its_own_scores():
    random = np.random.default_rng(0)
    chance = random.random(6000)
    scores = np.column_stack([1 - chance, chance])
    actual = (random.random(6000) < chance).astype(int)
    tested = predictions("classification", ("no", "yes"), actual, scores.argmax(axis=1), scores)
    profits = ProfitModel.of(tested, ScoringOptions(positive="yes"))
    for new in (np.r_[0.3, np.full(399, 0.9)], np.r_[0.9, np.full(399, 0.3)]):
        expected = profits.on_new_rows(new, Amounts(action_cost=0, success_value=1))
        assert expected.low < new.sum() < expected.high < expected.low + 80
