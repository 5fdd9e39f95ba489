import re

import numpy as np
import pytest
from made_predictions import given, loans

from foldwise_core.answer import Heading
from foldwise_core.findings import Finding
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.model.run_comparison import compare_analyses
from foldwise_core.recipe import PredictionColumns, ScoringOptions

CALLS = {"rule": "profit", "action_cost": 20, "success_value": 300, "success_rate": 0.3}


def run_of(columns=None, **scoring):
    return given(columns or loans(2000), scoring=ScoringOptions(positive="bad", **scoring))


def advice(columns=None, **scoring):
    return run_of(columns, **scoring).answers_to(Heading.ACTION)


def test_a_plan_says_how_many_what_it_earns_and_what_it_assumes():
    plan, even = advice(**CALLS, budget=100)
    assert plan.level == "good" and plan.headline.startswith("Act on the top 100 rows")
    assert "at random" in plan.text and "every" not in plan.text
    assert even.numbers["break_even_rate"] == pytest.approx(2000 / (plan.numbers["found"] * 300))
    assert "costs 20, a success is worth 300, it works 30% of the time" in even.assumptions[0]


def test_a_model_without_skill_is_seldom_called_good():
    plans = [advice(loans(600, 0, seed), **CALLS, budget=100)[0] for seed in range(20)]
    assert sum(plan.level == "good" for plan in plans) <= 1


def test_where_acting_is_nearly_free_it_does_not_credit_the_model():
    plan = advice(**CALLS | {"action_cost": 0.01})[0]
    assert plan.headline.startswith("The model adds nothing")


def test_an_own_threshold_is_priced_beside_the_plan():
    columns = loans(2000)
    flagged = columns["score"] >= 0.7
    own = advice(columns, **CALLS | {"rule": "fixed", "level": 0.7})[-1]
    profit = 90 * (columns["actual"][flagged] == "bad").sum() - 20 * flagged.sum()
    assert own.numbers == {"rows": flagged.sum(), "profit": pytest.approx(profit)}


def test_a_serious_finding_overrides_the_plan():
    leak = Finding("leak", "serious", "A column gives the answer away.")
    plan = analyse(run_of(**CALLS).results, [leak]).answers_to(Heading.ACTION)[0]
    assert plan.level == "bad" and plan.headline.startswith("Not to be trusted yet")


def test_without_amounts_only_the_window_is_prompted():
    (prompt,) = advice()
    assert not prompt.in_brief


def test_the_top_rows_and_their_costs_are_set_against_as_many_at_random():
    listed, costs, _ = advice(rule="top", level=100, miss_cost=10)
    assert "at random" in listed.text and "as many at random" in costs.text
    assert costs.level != "bad"


def test_a_number_gets_a_range():
    rng = np.random.default_rng(0)
    made = rng.uniform(100, 200, 3000)
    columns = {"actual": made + rng.normal(0, 10, 3000), "guess": made}
    run = given(columns, PredictionColumns("vendor", ("guess",)), task="regression")
    (answer,) = run.answers_to(Heading.ACTION)
    assert answer.numbers["high"] - answer.numbers["low"] == pytest.approx(32.9, rel=0.25)


def test_a_profit_says_that_it_assumes_every_action_works():
    plan, even = advice(**CALLS | {"success_rate": 1}, row_name="loan", currency="CHF")
    assert "If every action works, that earns CHF " in plan.text and " loans" in plan.headline
    assert "acting on a loan costs CHF 20" in even.assumptions[0]


def test_two_runs_are_priced_alike_when_one_has_amounts():
    priced, columns = run_of(**CALLS, currency="€"), loans(2000)
    columns["score"] = np.random.default_rng(0).permutation(columns["score"])
    text = compare_analyses({"Run 1": priced, "Run 2": run_of(columns)}, same_data=True).text
    first, second = (int(x.replace(",", "")) for x in re.findall(r"Run \d \w+ €([\d,]+)", text))
    assert first == round(priced.answers_to(Heading.ACTION)[0].numbers["profit"]) > second
    assert "At the amounts of Run 1, if acting works 30% of the time" in text
