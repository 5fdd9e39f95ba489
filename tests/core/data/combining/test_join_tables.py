import numpy as np
import pandas as pd
import pytest
from table_files import cells_of

from foldwise_core.data import limits
from foldwise_core.data.combining.join import join_tables
from foldwise_core.data.combining.likely_keys import likely_keys
from foldwise_core.data.load import load_pasted, table_from_frame
from foldwise_core.errors import UserError
from foldwise_core.recipe import Join

PEOPLE = "client,age\n00123,30\n00456,40\n00789,50\n,60"


def joined(left, right, on=("client",), **settings):
    step = Join(file="other.csv", on=on, other_on=on, **settings)
    return join_tables(load_pasted(left), load_pasted(right), step)


def said(table):
    return " ".join(f"{finding.level}: {finding.seen_with_examples}" for finding in table.findings)


def test_rows_keep_their_place_and_leading_zeros_are_pointed_out():
    table = joined(PEOPLE, "client,left\n789,yes\n123,no\n123,no\n5,yes\n5,no\n,yes")
    assert cells_of(table)["left"] == ["no", "", "yes", ""]
    assert '"00123" where other.csv writes "123"' in said(table)
    assert "warning: other.csv has no match for 2 rows" in said(table)
    assert "1 exact copy" in said(table)


def test_ids_that_differ_only_by_zeros_within_a_file_are_not_merged():
    table = joined("client,x\n007,1\n7,2\n8,3", "client,y\n7,a\n8,b")
    assert cells_of(table)["y"] == ["", "a", "b"]


def test_a_full_match_raises_nothing():
    assert joined("client,x\na,1.5\nb,2.5\na,3.5", "client,y\nb,p\na,q").findings == ()


def test_different_rows_with_one_id_are_refused():
    with pytest.raises(UserError, match=r'same "client": "123"'):
        joined(PEOPLE, "client,left\n123,yes\n123,no")


def test_summaries_by_two_ids_agree_with_pandas():
    random = np.random.default_rng(0)
    shops, weeks = list("abcdefgh"), range(1, 9)
    main = pd.MultiIndex.from_product([shops, weeks], names=["shop", "week"]).to_frame(index=False)
    sales = main.sample(150, replace=True, random_state=0).assign(
        amount=np.where(random.random(150) < 0.1, np.nan, random.normal(size=150)),
        at=pd.Timestamp("2024") + pd.to_timedelta(random.permutation(150), "D"),
    )
    keys = ("shop", "week")
    step = Join("sales.csv", keys, keys, ("count", "sum", "mean", "latest"), "at")
    table = join_tables(table_from_frame(main, "main"), table_from_frame(sales, "sales"), step)
    index, groups = pd.MultiIndex.from_frame(main), sales.sort_values("at").groupby([*keys])
    for name, expected in {
        "rows in sales": groups.size().reindex(index, fill_value=0),
        "sum amount": groups.amount.sum(min_count=1).reindex(index, fill_value=0),
        "mean amount": groups.amount.mean().reindex(index),
        "latest amount": groups.amount.last(skipna=False).reindex(index),
    }.items():
        np.testing.assert_allclose(table[name].values, expected)


def test_a_tie_for_the_latest_row_is_pointed_out():
    rows = "client,day,plan\n123,2024-01-05,a\n123,2024-01-05,b\n123,2024-01-01,c"
    table = joined(PEOPLE, rows, summaries=("latest",), latest_by="day")
    assert cells_of(table)["latest plan"][0] == "b" and "share the latest" in said(table)


def test_a_column_in_both_files_is_kept_once_only_if_they_agree():
    table = joined("client,age,town\na,30,x\nb,40,y", "client,AGE,town\na,30,x\nb,40,z")
    assert table.names == ("client", "age", "town", "town (other)")


def test_the_cell_limit_holds_for_the_joined_table(monkeypatch):
    tables = load_pasted(PEOPLE), load_pasted("client,y\n123,a\n456,b")
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    with pytest.raises(UserError, match="cells"):
        join_tables(*tables, Join("other.csv", ("client",), ("client",)))


def test_the_likely_key_is_found_by_name_by_value_or_as_a_pair():
    ids = [f"C{n}" for n in range(40)]

    def keys(left, right):
        return likely_keys(*(table_from_frame(pd.DataFrame(x), "t") for x in (left, right)))

    sex = ["f", "m"] * 20
    assert keys({"sex": sex, "client": ids}, {"sex": sex, "Client": ids}) == [("client", "Client")]
    assert keys({"sex": sex, "client": ids}, {"who": ids[::-1], "y": sex}) == [("client", "who")]
    panel = {"client": ids * 2, "year": [2023] * 40 + [2024] * 40}
    assert keys(panel, panel) == [("client", "client"), ("year", "year")]
    assert keys({"x": [0.5, 1.5]}, {"y": [0.5, 1.5]}) == []


@pytest.mark.parametrize("word", ["NA", "NULL", "n/a", "None"])
def test_a_word_for_no_id_matches_nothing(word):
    left = "client_id,x\n" + "".join(f"K{n},1.5\n" for n in range(20)) + f"{word},2\n{word},3"
    table = joined(left, f"client_id,y\nK0,a\n{word},b", on=("client_id",))
    assert cells_of(table)["y"] == ["a", *[""] * 21]


@pytest.mark.parametrize("keys", [("EMEA", "NA"), ("Ann", "Nan"), ("Mild", "None")])
def test_a_region_a_name_or_a_grade_that_looks_like_no_value_still_matches(keys):
    rows = "client,{}\n" + f"{keys[0]},1.5\n{keys[1]},2.5"
    assert cells_of(joined(rows.format("x"), rows.format("y")))["y"] == ["1.5", "2.5"]


@pytest.mark.parametrize(("counts", "wanted"), [(True, [3, 12, 4]), (False, [2, 9, 4.5])])
def test_repeat_purchases_count_unless_the_join_was_saved_without_them(counts, wanted):
    table = joined(
        "client,x\na,1.5\nb,2.5",
        "client,fare\na,3\na,3\na,6\nb,2",
        summaries=("count", "sum", "mean"),
        counts_copies=counts,
    )
    assert [column.values[0] for column in table.columns[2:]] == wanted
