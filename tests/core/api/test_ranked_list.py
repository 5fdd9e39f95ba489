import numpy as np
import pandas as pd
import pytest
from made_up_files import customers, exported, written

from foldwise_core.api import batch
from foldwise_core.api.predicting import score_rows
from foldwise_core.api.ranked_list import filter_rows, ranked_list, save_rows
from foldwise_core.data.load import load_table
from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    options = {"target": "left", "models": "logistic", "folds": 3, "no_learning_curve": True}
    options |= {"workers": 1, "action_cost": 20, "success_value": 90, "budget": 30}
    analysis = batch.evaluate(customers(600), options).analysis
    new = customers(100, seed=2).drop(columns="left")
    new["bill"] = [f"${n * 37:,}" for n in range(99)] + ["unknown yet"]
    new["remark"], new["since"] = "=1+1", pd.Timestamp("2024-03-31")
    table = load_table(written(new, tmp_path_factory.mktemp("new") / "new.csv"))
    with Engine(1) as engine:
        return ranked_list(analysis, score_rows(analysis, engine, table))


def test_the_likeliest_come_first(ranked):
    assert list(ranked.values.columns[:4]) == ["rank", "customer_id", "predicted", "score: Yes"]
    assert ranked.values["rank"].tolist() == list(range(1, 101))
    lowest = ranked.values["score: Yes"][29]
    assert ranked.summary == f"Act on the top 30 of 100 customers, down to a score of {lowest:.3f}."


def test_filters(ranked):
    rows = ranked.values
    assert filter_rows(ranked, 'Predicted "Yes"', None, "")["rank"].tolist() == list(range(1, 31))
    assert filter_rows(ranked, None, None, "BASIC").equals(rows[rows.plan == "basic"])
    assert filter_rows(ranked, None, "bill", "> 1,000").equals(rows[rows.bill > 1000])
    assert filter_rows(ranked, None, "plan", "(").empty
    with pytest.raises(UserError, match="holds numbers"):
        filter_rows(ranked, None, "months", "many")


def test_a_saved_list_has_the_rows_asked_for_and_text_stays_text(ranked, tmp_path):
    order = np.arange(100)[::-1]
    for name in ("list.csv", "list.xlsx"):
        save_rows(ranked, order, tmp_path / name)
    text, sheet = (
        exported(tmp_path, "list.csv"),
        pd.read_excel(tmp_path / "list.xlsx", engine="calamine"),
    )
    assert text["rank"].tolist() == sheet["rank"].tolist() == list(range(100, 0, -1))
    assert {"$1,036", "unknown yet"} <= set(text.bill) and {1036, "unknown yet"} <= set(sheet.bill)
    assert (set(text.remark), set(sheet.remark)) == ({"'=1+1"}, {"=1+1"})
    assert set(sheet.since) == {pd.Timestamp("2024-03-31")}
