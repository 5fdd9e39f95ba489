import pytest
from table_files import cells_of, one_column

from foldwise_core.data.combining.combine import append_table
from foldwise_core.data.load import load_pasted
from foldwise_core.data.profile import format_cells, profile_column
from foldwise_core.data.steps import apply_steps, describe_step
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.errors import UserError
from foldwise_core.recipe import Keep, Rename, YesNo

TABLE = load_pasted(
    "days,paid,seen\n10,Yes,2024-01-01 09:00\n30,yes,2024-01-02 09:00\n45,No,2024-01-03 09:00\n,No,"
)


def test_a_yes_no_column_keeps_missing_values_missing():
    step = YesNo("days", ">", "30", "late")
    assert cells_of(apply_steps(TABLE, [step])[0])["late"] == ["no", "no", "yes", ""]
    assert describe_step(step) == 'Add "late": yes where "days" is over 30, otherwise no'


@pytest.mark.parametrize(
    ("step", "cells", "kind"),
    [
        (Rename("paid", {"yes": "Yes"}), ["Yes", "Yes", "No", "No"], "category"),
        (Rename("days", {"45.0": None}), ["10", "30", "", ""], "number"),
        (Rename("days", {"10": "soon", "30": "soon"}), ["soon", "soon", "45", ""], "category"),
    ],
)
def test_rename(step, cells, kind):
    table, _ = apply_steps(TABLE, [step])
    assert (cells_of(table)[step.column], table[step.column].kind) == (cells, kind)


@pytest.mark.parametrize(
    ("step", "kept"),
    [
        (Keep("days", ">=", "30"), [0, 1, 1, 0]),
        (Keep("days", "!=", "30"), [1, 0, 1, 0]),
        (Keep("days", "!=", ""), [1, 1, 1, 0]),
        (Keep("paid", "=", " No"), [0, 0, 1, 1]),
        (Keep("seen", "<=", "2 Jan 2024"), [1, 1, 0, 0]),
    ],
)
def test_keep_marks_rows_without_dropping_them(step, kept):
    table, marks = apply_steps(TABLE, [step])
    assert (marks.tolist(), table.fingerprint) == (kept, TABLE.fingerprint)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Keep("days", ">", "many"), "not a number"),
        (Keep("paid", ">", "3"), "no order"),
        (Keep("paid", "=", "Noo"), 'Did you mean "No"'),
        (Keep("seen", ">", "03/04/2024"), "not a clear date"),
        (YesNo("days", ">", "3", "paid"), "name of its own"),
    ],
)
def test_steps_that_cannot_apply(step, cause):
    with pytest.raises(UserError, match=cause):
        apply_steps(TABLE, [step])


def test_a_change_of_kind_loses_nothing():
    column = one_column(["1,5", "2,5", "3,5", "4,5", "lots"])["value"]
    words = convert_kind(column, "category")
    assert format_cells(words, [0, 4]) == ["1,5", "lots"]
    assert convert_kind(words, "number").values.equals(column.values)
    assert convert_kind(convert_kind(words, "date"), "category").values.equals(words.values)
    assert convert_kind(column, "number") is column


def test_appended_matches_by_name_and_reads_as_the_first_kinds():
    first, second = load_pasted("code,n\n01,5\nx,6"), load_pasted("n,extra,code\n7.5,a,1\n8,b,2")
    assert cells_of(append_table(first, second)) == {
        "code": ["01", "x", "1", "2"],
        "n": ["5", "6", "7.5", "8"],
    }


def test_appended_names_what_is_missing_or_different():
    other = load_pasted("days,x\n1,2\n3,4")
    with pytest.raises(UserError, match='"paid" and "seen"'):
        append_table(TABLE, other)
    assert cells_of(append_table(TABLE, other, ("paid", "seen")))["seen"][-2:] == ["", ""]
    with pytest.raises(UserError, match="holds numbers"):
        append_table(other, load_pasted("days,x\nfew,2\nmany,4"))


def test_profiles():
    days, paid, seen = map(profile_column, TABLE.columns)
    assert (days.missing, days.distinct, days.min, days.max) == (1, 3, 10, 45)
    assert days.mean == pytest.approx(85 / 3)
    assert (paid.bars, paid.summary) == ((1, 0.5, 0.5), '3 values, most often "No" (50%)')
    assert seen.summary == "2024-01-01 to 2024-01-03"


def test_truth_values_match_in_any_case():
    both = append_table(one_column(["TRUE", "FALSE"]), one_column(["false", "true"]))
    assert cells_of(both)["value"] == ["TRUE", "FALSE", "FALSE", "TRUE"]
    assert apply_steps(both, [Keep("value", "=", "True")])[1].tolist() == [1, 0, 0, 1]
