import numpy as np
import pandas as pd
import pytest
from table_files import cells_of, codes_of, one_column

from foldwise_core.data.load import load_pasted, table_from_frame
from foldwise_core.data.steps import apply_steps
from foldwise_core.data.values.labels import group_similar_labels, to_labels
from foldwise_core.data.values.zones import move_to_utc


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2,25"], [1.5, 2.25]),
        (["0,512", "1,026"], [0.512, 1.026]),
        (["2.942,64", "1.711"], [2942.64, 1711]),
        (["349,726", "1,336,115"], [349726, 1336115]),
        (["12,34,567", "15"], [1234567, 15]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["$2,347.32", "($15.00)", "-$3", "$-4"], [2347.32, -15, -3, -4]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["12.5%", "3 %", "(2%)"], [12.5, 3, -2]),
        (["−3", "4-", "+5"], [-3, -4, 5]),
        (["39.1 mm", "40mm"], [39.1, 40]),
        (["２２", "3"], [22, 3]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    table = one_column(cells)
    assert table["value"].values.tolist() == values
    assert codes_of(table) == ["converted"]


def test_scores_keep_every_digit():
    scores = np.random.default_rng(0).random(3000) ** 9
    table = one_column(map(repr, scores.tolist()))
    assert table["value"].kind == "number"
    assert table["value"].values.tolist() == scores.tolist()


@pytest.mark.parametrize(
    ("cells", "assumed", "other"),
    [(["1,234", "5,678"], 1234, 1.234), (["1.234", "17"], 1.234, 1234)],
)
def test_an_unclear_mark_is_reported_and_the_fix_gives_the_other_reading(cells, assumed, other):
    table = one_column(cells)
    (finding,) = table.findings
    assert (finding.code, table["value"].values[0]) == ("assumed_decimal", assumed)
    assert f'See row 1: "{cells[0]}"' in finding.message
    again = one_column(cells, **finding.fix.reread)
    assert again["value"].values[0] == other
    assert "assumed_decimal" not in codes_of(again)


def test_other_columns_settle_an_unclear_one():
    table = load_pasted("a\tb\tc\td\n1.234\t2,5\t03/04/2024\t12/31/2024\n5.678\t3,5\t05/06/2024\t")
    assert cells_of(table)["a"] == ["1234", "5678"]
    assert cells_of(table)["c"] == ["2024-03-04", "2024-05-06"]
    assert set(codes_of(table)) == {"converted"}


def test_a_column_has_one_convention():
    table = one_column(["1.5", "2.5", "3,5", "4.25"])
    assert table["value"].values.isna().tolist() == [False, False, True, False]
    assert 'row 3: "3,5" is not a number' in table.findings[0].message


def test_different_units_are_never_silently_one_number():
    assert one_column(["3 days", "3 weeks", "3 months"] * 4)["value"].values.nunique() == 3
    assert "mixed_units" in codes_of(one_column(["$5", "€6"]))


def test_stray_cells_are_missing_and_named_but_remain_classes():
    table = one_column([*range(30), "forty", "#DIV/0!", "inf", "NA", "?", " "])
    column = table["value"]
    assert (column.kind, column.values.isna().sum()) == ("number", 6)
    assert 'row 31: "forty" is not a number' in table.findings[0].message
    assert '"#DIV/0!" in row 32' in table.findings[0].message
    assert to_labels(column).dropna().tolist()[-2:] == ["29", "forty"]


@pytest.mark.parametrize("late", ["NA", "oops", "007", "inf"])
def test_an_odd_cell_far_down_is_seen(late):
    table = one_column([*(f"{n}.5" for n in range(2500)), late])
    assert bool(table.findings) == (late != "NA")
    assert cells_of(table)["value"][-1] == {"NA": "", "inf": ""}.get(late, late)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ([" a", "a ", "A"], {"a", "A"}),
        (["1", "1.0", "2"], {"1", "2"}),
        (["1", "1.0", "x", "y"], {"1", "x", "y"}),
        (["true", "TRUE", "TRUE", "False"], {"TRUE", "False"}),
        (["01", "1", "02"], {"01", "1", "02"}),
        (["12345678901234567", "12345678901234568"], {"12345678901234567", "12345678901234568"}),
        (["0", "1", "2", "3+"] * 5, {"0", "1", "2", "3+"}),
        (["caf\u00e9", "cafe\u0301", "?", ""], {"café"}),
        (["1.2.10", "1.2.11"], {"1.2.10", "1.2.11"}),
    ],
)
def test_classes(cells, classes):
    assert set(to_labels(one_column(cells)["value"]).dropna()) == classes


def test_na_among_words_is_kept_until_the_user_says_otherwise():
    table = one_column(["EU", "NA", "None", "EU"])
    assert cells_of(table)["value"] == ["EU", "NA", "None", "EU"]
    (finding,) = table.findings
    switched, _ = apply_steps(table, finding.fix.steps)
    assert cells_of(switched)["value"] == ["EU", "", "", "EU"]


def test_similar_groups():
    names = ["Yes", "No", "yes", ">50K", ">50K.", "New York", "NewYork", "1.5", "15"]
    assert group_similar_labels(names) == [
        ["Yes", "yes"],
        [">50K", ">50K."],
        ["New York", "NewYork"],
    ]


@pytest.mark.parametrize(
    ("cell", "iso"),
    [
        ("2024/3/31", "2024-03-31"),
        ("31.03.2024", "2024-03-31"),
        ("3/31/24", "2024-03-31"),
        ("31-Mar-24", "2024-03-31"),
        ("March 31st, 2024", "2024-03-31"),
        ("Sun, 31 Mar 2024 14:05:00 GMT", "2024-03-31 14:05:00"),
        ("31. März 2024", "2024-03-31"),
        ("31MAR2024", "2024-03-31"),
        ("2024年3月31日", "2024-03-31"),
        ("3/31/2024 12:05 AM", "2024-03-31 00:05:00"),
        ("2024-03-31T14:05:00+02:00", "2024-03-31 14:05:00"),
        ("Mar 2024", "2024-03-01"),
        ("20240331", "2024-03-31"),
        ("45382", "2024-03-31"),
    ],
)
def test_dates(cell, iso):
    table = one_column([cell, cell, "NA"], "order date")
    assert table["order date"].kind == "date"
    assert cells_of(table)["order date"] == [iso, iso, ""]


def test_an_unclear_date_order_is_reported_and_the_fix_gives_the_other_reading():
    table = one_column(["03/04/2024", "05/05/2024"])
    (finding,) = table.findings
    assert "3 April 2024, but could mean 4 March 2024" in finding.message
    again = one_column(["03/04/2024", "05/05/2024"], **finding.fix.reread)
    assert cells_of(again)["value"][0] == "2024-03-04"


def test_an_impossible_date_is_named():
    table = one_column([*(f"2023-02-{day}" for day in range(10, 29)), "2023-02-30"])
    assert 'row 20: "2023-02-30" is not a date' in table.findings[0].message


RANDOM = np.random.default_rng(0)
WORDS = ["the", "parcel", "was", "late", "again", "please", "call", "refund", "broken"]


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("PassengerId", range(1, 9), "id"),
        ("", range(30), "id"),
        ("seq", RANDOM.permutation(500) + 10_000, "id"),
        ("order no", RANDOM.choice(10**8, 50, replace=False), "id"),
        ("sample", [f"S{n // 6:02}_{n % 6}" for n in range(60)], "id"),
        ("who", [f"{a.title()}, Mr. {b.title()}" for a in WORDS for b in WORDS], "id"),
        ("patient", [f"P{n // 6:03}" for n in range(600)], "category"),
        ("patient_id", [n // 6 for n in range(600)], "category"),
        ("class", ["A", "B", "C"], "category"),
        ("n", range(1, 11), "number"),
        ("year", range(1950, 2020), "number"),
        ("paid", np.sort(RANDOM.choice(10**6, 500, replace=False)), "number"),
        ("price", range(10_000, 15_000, 100), "number"),
        ("score_id", RANDOM.random(100), "number"),
        ("sales to date", range(40_000, 45_000, 100), "number"),
        ("comment", [" ".join(RANDOM.choice(WORDS, 5)) for _ in range(100)], "text"),
        (
            "感想",
            ["".join(RANDOM.choice(list("这个产品很好不错太差了"), 12)) for _ in range(50)],
            "text",
        ),
        ("answer", ["I do not agree with this at all", "I agree with this"] * 30, "category"),
        ("nothing", [None, "NA", ""], "empty"),
    ],
)
def test_kinds(name, values, kind):
    frame = pd.DataFrame({name: list(values)}).assign(other="word")
    assert table_from_frame(frame, "test").columns[0].kind == kind


@pytest.mark.parametrize(
    "cells",
    [
        [" $1,084.50 ", " $-   ", " $(3.00)"],
        ["1.084,50 €", " -   € ", "-3,00 €"],
        ["CHF 1'084.50", "CHF -", "CHF -3.00"],
        ["¥1,084.50", "¥ –", "-¥3"],
        [" 1,084.50 ", " -   ", " (3.00)"],
    ],
)
def test_an_accounting_dash_is_zero(cells):
    assert one_column(cells)["value"].values.tolist() == [1084.5, 0, -3]


def test_a_bare_dash_is_not_zero_but_a_column_of_accounting_dashes_is():
    assert cells_of(one_column(["$5", "-", "$6"]))["value"] == ["5", "", "6"]
    assert cells_of(one_column(["$ -", "$ -"]))["value"] == ["0", "0"]


@pytest.mark.parametrize(
    ("cell", "clock"),
    [
        ("2024/02/22 1:57:54 PM GMT+2", "13:57"),
        ("2024/02/22 6:57:54 AM EST", "06:57"),
        ("22.02.2024 12:57:54 MEZ", "12:57"),
        ("2024-02-22 17:27:54 UTC+05:30", "17:27"),
        ("2024-02-22 03:57:54 -0800", "03:57"),
        ("Feb 22, 2024 3:57:54 am PST", "03:57"),
        ("Thu Feb 22 06:57:54 EST 2024", "06:57"),
        ("Thu Feb 22 2024 13:57:54 GMT+0200 (Eastern European Standard Time)", "13:57"),
    ],
)
def test_a_time_with_a_zone_keeps_its_clock(cell, clock):
    table = one_column([cell])
    assert cells_of(table)["value"] == [f"2024-02-22 {clock}:54"]
    assert cells_of(move_to_utc(table))["value"] == ["2024-02-22 11:57:54"]


@pytest.mark.parametrize("cell", ["Mar-19", "MAR 19", "Mar '19", "Mrz/19", "mars-19"])
def test_a_month_with_a_short_year(cell):
    assert cells_of(one_column([cell]))["value"] == ["2019-03-01"]


def test_days_of_a_month_are_not_years():
    assert one_column([f"Mar-{day:02}" for day in range(1, 32)] * 3)["value"].kind == "category"


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("date_of_birth", range(1934, 1946)),
        ("DOB", range(1920, 1990)),
        ("Geburtsdatum", [1938, 1985, 2015]),
        ("joined", range(1940, 1999)),
        ("joined", range(1995, 2031)),
        ("maturity", range(2030, 2056)),
    ],
)
def test_the_century_of_two_digit_years(name, years):
    table = one_column([f"28/02/{year % 100:02}" for year in years], name)
    assert table[name].values.dt.year.tolist() == list(years)
    assert f"years became {min(years)} to {max(years)}" in table.findings[0].message


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "id") for name in ("CLIENTNUM", "PID", "custid", "Kundennummer", "parcel_nbr")),
        *((name, "number") for name in ("PAID", "bid", "platinum", "num_clients", "turnover")),
    ],
)
def test_id_names_that_run_together(name, kind):
    values = np.random.default_rng(0).choice(10**8, 200, replace=False) + 7 * 10**8
    assert one_column(values, name)[name].kind == kind
