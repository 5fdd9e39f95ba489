import pytest
from table_files import cells_of

from foldwise_core.data import limits
from foldwise_core.data.combining.stack import stack_tables
from foldwise_core.data.load import load_pasted
from foldwise_core.errors import UserError


def stacked(*texts):
    return stack_tables([load_pasted(text) for text in texts])


def differences(table):
    return [(f.level, f.seen) for f in table.findings if f.code == "different_columns"]


def test_columns_match_despite_order_case_and_spaces():
    table = stacked("unit price,kind\n1.5,a\n2.5,b", "KIND,Unit_Price\nc,3.5\na,4.5")
    cells = cells_of(table)
    assert cells["unit price"] == ["1.5", "2.5", "3.5", "4.5"]
    assert cells["kind"] == ["a", "b", "c", "a"]
    assert [text[0] for text in cells["source file"]] == ["1", "1", "2", "2"]
    assert table.ignored == ("source file",)
    assert [level for level, _ in differences(table)] == ["note"]


def test_files_with_the_same_columns_raise_nothing():
    assert stacked("x,y\n1.5,a\n2,b", "x,y\n3,a\n4.5,b").findings == ()


def test_a_column_that_one_file_lacks_or_leaves_blank_keeps_its_kind():
    table = stacked("x,when,z\n1.5,,a\n2.5,,b", "x,when,w\n3.5,2024-05-01,7\n4.5,2024-05-02,9")
    assert (table["when"].kind, table["w"].kind) == ("date", "number")
    assert cells_of(table)["z"] == ["a", "b", "", ""]
    assert [level for level, _ in differences(table)] == ["warning", "warning"]


def test_words_in_one_file_and_numbers_in_another_are_pointed_out_and_not_lost():
    table = stacked("x,left\n1.5,0\n2.5,1", "x,left\n3.5,gone\n4.5,here")
    assert cells_of(table)["left"] == ["0", "1", "gone", "here"]
    assert "holds" in differences(table)[0][1]


def test_leading_zeros_that_one_file_dropped_are_put_back():
    table = stacked("client,x\n00123,1.5\n00456,2.5", "client,x\n123,3.5\n456,4.5")
    assert cells_of(table)["client"] == ["00123", "00456", "00123", "00456"]


@pytest.mark.parametrize(
    ("second", "words"), [("Y,X\na,1.5\nb,2.5", "count twice"), ("p,q\n1,a\n2,b", "none of the")]
)
def test_a_repeated_or_unrelated_file_is_refused(second, words):
    with pytest.raises(UserError, match=words):
        stacked("x,y\n1.5,a\n2.5,b", second)


def test_the_row_limit_holds_for_the_files_together(monkeypatch):
    tables = [load_pasted("x,y\n1.5,a\n2.5,b"), load_pasted("x,y\n3.5,a\n4.5,b")]
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    with pytest.raises(UserError, match="more than 3 rows"):
        stack_tables(tables)
