import pytest
from table_files import cells_of, codes_of, one_column

from foldwise_core.data.load import load_pasted

MONTHS = [f"{month}/1/2024" for month in range(2, 13)]


def test_the_first_of_each_month_is_months_and_the_other_order_is_offered():
    table = one_column(MONTHS)
    assert table["value"].values.dt.month.tolist() == list(range(2, 13))
    assert codes_of(table) == ["assumed_date_order"]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (MONTHS, {"day_first": True}),
        ([*MONTHS, "13/1/2024"], {}),
        ([cell.replace("/", ".") for cell in MONTHS], {}),
        ([f"{cell} 09:30" for cell in MONTHS], {}),
    ],
)
def test_days_of_january_stay_days(cells, options):
    assert set(one_column(cells, **options)["value"].values.dt.month) == {1}


@pytest.mark.parametrize("gap", ["", ",,,\n"])
@pytest.mark.parametrize("pattern", ["N{}", "a{}@example.org", "Ann L{}", "{}"])
def test_last_rows_with_only_an_id_are_rows_and_a_note_is_not(pattern, gap):
    ids = [pattern.format(n) for n in range(100, 112)]
    text = "who,a,b,c\n" + "".join(f"{each},1.5,2,3\n" for each in ids[:10]) + gap
    text += "".join(f"{each},,,\n" for each in ids[10:]) + "Source: the sales system,,,\n"
    assert cells_of(load_pasted(text))["who"] == ids
