import numpy as np
import pandas as pd
import pytest
from made_predictions import given, loans
from made_up_files import exported

import foldwise
from foldwise_core.recipe import ScoringOptions

CALLS = {"action_cost": 20, "success_value": 300, "success_rate": 0.3}


def scored(columns=None, **options):
    columns = pd.DataFrame(columns or loans())
    return foldwise.score(columns, actual="actual", score="score", **options)


def decision(run, folder):
    run.export(folder, no_charts=True)
    return exported(folder, "decision.csv").set_index("strategy")


def test_under_a_budget_everyone_is_no_rival_and_the_flagged_rows_are_the_plan(tmp_path):
    run = scored(positive="bad", budget=50, **CALLS)
    table = decision(run, tmp_path)
    assert list(table.columns) == ["rows", "found", "profit", "low", "high"]
    assert table.rows.to_dict() == {"model": 50, "random": 50, "nobody": 0}
    flagged = run.predictions.query("model != 'baseline' and predicted == 'bad'")
    assert (len(flagged), (flagged.actual == "bad").sum()) == (50, table.found["model"])
    assert "does not pay" not in run.verdict


def test_without_a_budget_everyone_is_a_rival_and_a_saved_project_keeps_the_amounts(tmp_path):
    run = scored(positive="bad", **CALLS)
    run.save(tmp_path / "saved.foldwise")
    table = decision(foldwise.load(tmp_path / "saved.foldwise"), tmp_path / "again")
    assert table.profit["everyone"] == (loans()["actual"] == "bad").sum() * 90 - 600 * 20
    pd.testing.assert_frame_equal(table, decision(run, tmp_path / "first"))


def test_a_budget_is_kept_exactly_where_scores_tie():
    columns = loans()
    run = scored(columns | {"score": columns["score"].round(1)}, positive="bad", budget=37)
    assert len(run.predictions.query("model != 'baseline' and predicted == 'bad'")) == 37


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"action_cost": 20}, "both --action-cost and --success-value"),
        ({"success_rate": 0.3}, "both --action-cost and --success-value"),
        (CALLS | {"success_rate": 30}, "--success-rate cannot be 30.*0.3 for 3 in 10"),
        (CALLS | {"action_cost": -20}, "minus"),
        (CALLS | {"success_value": np.inf}, "at most"),
        (CALLS | {"budget": 2.5}, "whole number"),
    ],
)
def test_bad_amounts_are_refused(options, remedy):
    with pytest.raises(foldwise.UserError, match=remedy):
        scored(**options)


def test_money_needs_a_category():
    numbers = pd.DataFrame({"actual": np.arange(50.0), "guess": np.arange(50.0) + 0.5})
    with pytest.raises(foldwise.UserError, match="only to predicting a category"):
        foldwise.score(numbers, actual="actual", predicted="guess", **CALLS)


@pytest.mark.parametrize(("rule", "rival"), [("top", "as many at random"), ("cost", "picking all")])
def test_the_cost_of_a_limited_list_is_never_set_against_flagging_all(rule, rival):
    run = given(loans(), scoring=ScoringOptions(positive="bad", rule=rule, level=40, miss_cost=10))
    words = run.verdict.text
    assert f"for {rival}." in words and "does not pay" not in words


@pytest.mark.parametrize(
    ("names", "options", "asks"),
    [
        (("healthy", "ill"), {}, True),
        (("healthy", "ill"), {"positive": "healthy"}, False),
        (("yes", "no"), {}, False),
    ],
)
def test_it_asks_which_class_matters_only_when_that_is_a_guess(names, options, asks):
    columns = loans()
    run = scored(columns | {"actual": np.where(columns["actual"] == "bad", *names)}, **options)
    asked = run.findings.query("code == 'guessed_class'").message.tolist()
    assert len(asked) == asks
    assert all('"healthy" or "ill"?' in message and "rarer" in message for message in asked)
