import numpy as np
from made_predictions import classified
from pytest import approx
from scipy import stats

from foldwise_core.questions.failure.group_estimates import estimate_rates
from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.estimates import design_effect, estimate_mean
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.profit import ProfitModel
from foldwise_core.study.design import Design


def ends(seen):
    return seen.low[0], seen.high[0]


def test_separate_cases_get_the_textbook_intervals():
    values = np.random.default_rng(0).normal(size=40)
    wilson = stats.binomtest(int((values > 0).sum()), 40).proportion_ci(method="wilson")
    assert ends(estimate_mean(values > 0, Design())) == approx(wilson)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert ends(estimate_mean(values, Design())) == approx(student)


def test_counts_equal_repeated_rows():
    values, counts = np.array([0.0, 1.5, 4.0]), np.array([7, 2, 11])
    counted = estimate_mean(values, Design(counts=counts * 1.0))
    assert ends(counted) == approx(ends(estimate_mean(values.repeat(counts), Design())))


def test_copies_of_a_subject_add_no_evidence():
    values = np.random.default_rng(0).normal(size=200)
    subjects = np.arange(200).repeat(5)
    assert design_effect(values[subjects], Design(subjects=subjects)) == approx(5, rel=0.02)
    assert estimate_mean(subjects >= 0, Design(subjects=subjects)).size[0] == approx(200)


def test_a_rate_among_few_subjects_is_held():
    subjects, held = np.arange(30).repeat(20), 0
    for seed in range(300):
        random = np.random.default_rng(seed)
        hit = random.random(600) < random.beta(1, 2, 30)[subjects]
        low, high = ends(estimate_mean(hit, Design(subjects=subjects)))
        held += low <= 1 / 3 <= high
    assert held >= 0.92 * 300


def test_one_rate_has_one_interval_in_the_scores_the_groups_and_the_profit():
    each = np.arange(80).repeat(6)
    p = classified(80, design=Design(subjects=np.arange(80))).take(each)
    scoring = ScoringOptions(positive="b")
    scored = confidence_interval(Scorecard(p, scoring), MetricKey("precision", label="b"))
    grouped = estimate_rates(p, Grouping(("all",), each * 0), "b")["precision"]
    assert ends(grouped) == approx(scored)
    amounts = Amounts(action_cost=0, success_value=1, budget=int((p.predicted == 1).sum()))
    plan = ProfitModel.of(p, scoring).plan(amounts).model
    assert (plan.low / plan.rows, plan.high / plan.rows) == approx(scored)
