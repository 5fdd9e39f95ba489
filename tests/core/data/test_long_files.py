"""A long, regular file takes a short cut, which must give the table that the general way gives."""

import random
from threading import Event

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import cells_of, codes_of

from foldwise_core.data import limits
from foldwise_core.data.load import load_table
from foldwise_core.data.readers import csv_fast_path, csv_typed, delimited
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import Cancelled, UserError

ROWS, MIDDLE = 6_000, 4_000  # the middle lies in neither of the ends that are read first
HEADER = ["amount", "ref", "visits", "town", "seen", "dose"]
AMOUNT, REF, VISITS, TOWN, SEEN, DOSE = range(6)
ODD_CELLS = [
    *("007", " 007", "\t007", "  007", '"007"', '" 007"', "00.5", "0x1F", "0X1f", "-0x1", "-007"),
    *("1.000", "2.5", '"1,5"', "+5", "1e3", "-0", " 7 ", ".5", "5.", "1_000", "true", "７"),
    *("12345678901234567", "99999999999999999999", "-1e15", "inf", "-Infinity", "1e999", "nAn"),
    *("", " ", "?", "NA", '"NA"', "n/a", ".", "None", "#DIV/0!", "unknown", "$5", "5%", "(5)"),
    *('"two\nlines"', 'stray"', '"open', "a,b", "\r", "R100007"),
]


@pytest.fixture(autouse=True, scope="module")
def short_files_count_as_long():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(csv_fast_path, "FEWEST_LINES", ROWS // 2)
        patch.setattr(csv_typed, "_SPAN", 30_000)
        patch.setattr(csv_typed, "_CACHED", 1_000)
        yield


def made_rows(seed=0):
    chance = random.Random(seed)
    return [
        [
            f"{chance.gauss(0, 30):.2f}",
            f"R{100_000 + row}",
            str(chance.randrange(12)),
            chance.choice(["Köln", "Oslo", "None", "New York", ""]),
            f"2024-01-{chance.randrange(1, 29):02} 09:30",
            chance.choice(["0.5", "10.25", "", "NA"]),
        ]
        for row in range(ROWS)
    ]


def written(folder, rows, header=HEADER, separator=",", end="\n", encoding="utf-8", last="\n"):
    path = folder / "long.csv"
    lines = [separator.join(row) for row in ([header] if header else []) + rows]
    path.write_bytes((end.join(lines) + last.replace("\n", end)).encode(encoding))
    return path


def outcome(path, options):
    try:
        return load_table(path, options)
    except UserError as refusal:
        return str(refusal)


def both_ways(path, **chosen):
    """The table, which must be the same either way; and whether the short cut gave it."""
    options, taken, short_cut = ImportOptions(**chosen), [], delimited._long_table

    def watched(*arguments):
        taken.append(short_cut(*arguments))
        return taken[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_long_table", watched)
        table = outcome(path, options)
        patch.setattr(delimited, "_long_table", lambda *_: None)
        general = outcome(path, options)
    if isinstance(general, str):
        assert table == general
        return table, False
    assert (table.options, table.findings) == (general.options, general.findings)
    assert (table.targets, table.ignored) == (general.targets, general.ignored)
    for mine, theirs in zip(table.columns, general.columns, strict=True):
        assert (mine.name, mine.kind) == (theirs.name, theirs.kind)
        pd.testing.assert_series_equal(mine.values, theirs.values, check_exact=True)
        assert (mine.written is None) == (theirs.written is None)
    return table, taken[0] is not None


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"separator": ";"},
        {"separator": "\t", "end": "\r\n"},
        {"separator": "|", "last": ""},
        {"encoding": "utf-8-sig"},
        {"header": None},
        {"header": None, "encoding": "utf-8-sig"},
        {"last": "\n\n,,,,,\n"},
    ],
    ids=str,
)
def test_a_regular_file_takes_the_short_cut(tmp_path, form):
    rows = made_rows()
    table, short = both_ways(written(tmp_path, rows, **form))
    assert short
    assert [c.kind for c in table.columns] == [
        "number",
        "id",
        "number",
        "category",
        "date",
        "number",
    ]
    assert table.columns[AMOUNT].values.tolist() == [float(row[AMOUNT]) for row in rows]


def test_a_title_is_named_and_a_chosen_header_is_used(tmp_path):
    path = written(tmp_path, [HEADER, *made_rows()], header=["Visits in January", *[""] * 5])
    table, short = both_ways(path)
    assert short and "rows_skipped" in codes_of(table) and len(table) == ROWS
    assert both_ways(path, header_row=2)[0].names == tuple(HEADER)
    assert len(both_ways(path, header_row=MIDDLE)[0]) == ROWS + 2 - MIDDLE


@pytest.mark.parametrize("cell", ODD_CELLS, ids=ascii)
def test_one_odd_cell_in_the_middle_is_read_as_in_any_file(tmp_path, cell):
    for place in (AMOUNT, REF, VISITS, TOWN):
        rows = made_rows()
        rows[MIDDLE][place] = cell
        both_ways(written(tmp_path, rows))


@pytest.mark.parametrize(
    "cell",
    [
        *("", "NA", "?", " 2024-02-29 ", "0001-01-01", "9999-12-31", "2023-02-29", "2024-13-01"),
        *("2024-1-5", "20240105", "45000", "2024-01-05 09:30", "05/01/2024", "soon", "-"),
    ],
)
def test_an_odd_cell_among_days_is_read_as_in_any_file(tmp_path, cell):
    rows = [[f"{row}.5", f"2024-01-{1 + row % 28:02}"] for row in range(ROWS)]
    rows[MIDDLE][1] = cell
    table, short = both_ways(written(tmp_path, rows, ["amount", "date"]))
    assert table["date"].values[1] == pd.Timestamp("2024-01-02")
    assert short or cell not in ("", "NA")
    rows[MIDDLE][0] = ""
    assert len(both_ways(written(tmp_path, rows, ["amount", "date"]))[0]) == ROWS - (not cell)


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_code_is_found_after_any_separator(tmp_path, separator):
    rows = [["1.5", "007" if row == MIDDLE else "7"] for row in range(ROWS)]
    path = written(tmp_path, rows, ["amount", "visits"], separator)
    assert cells_of(load_table(path))["visits"][MIDDLE] == "007"


def test_a_code_is_found_wherever_the_file_is_cut(tmp_path, monkeypatch):
    rows = [["1.5", "7"]] * ROWS
    rows[MIDDLE] = ["01.5", "7"]
    path = written(tmp_path, rows, ["amount", "visits"])
    for shift in range(-3, 3):
        for cut in ("_SPAN", "_CACHED"):
            monkeypatch.setattr(csv_typed, "_SPAN", 10**6)
            monkeypatch.setattr(csv_typed, cut, len("1.5,7\n") * MIDDLE + shift)
            assert cells_of(load_table(path))["amount"][MIDDLE] == "01.5"


def test_a_late_thousand_among_whole_numbers_gets_its_notice(tmp_path):
    rows = [[str(row % 900), "word"] for row in range(ROWS)]
    rows[MIDDLE][0] = "1.000"
    assert codes_of(both_ways(written(tmp_path, rows, ["sold", "kind"]))[0]) == ["assumed_decimal"]


def test_plain_decimals_settle_the_mark_for_a_doubtful_column(tmp_path):
    rows = [[f"{row}.5", f"1,{row % 900 + 100}"] for row in range(ROWS)]
    table, short = both_ways(written(tmp_path, rows, ["size", "price"], separator=";"))
    assert short and table["price"].values[0] == 1100


@pytest.mark.parametrize("row", [[""], [""] * 6, [" "] * 6, HEADER, ["1.5", "R1"]], ids=str)
@pytest.mark.parametrize("place", [0, 5, MIDDLE, ROWS - 5])
def test_a_row_that_is_not_data_is_treated_as_in_any_file(tmp_path, row, place):
    rows = made_rows()
    rows.insert(place, row)
    assert len(both_ways(written(tmp_path, rows))[0]) == ROWS + (len(row) == 2)


def test_a_total_that_parses_as_data_is_left_out(tmp_path):
    rows = [[f"shop {row % 9}", f"{row}.5"] for row in range(ROWS)]
    table, _ = both_ways(written(tmp_path, [*rows, ["Total", "12345.5"]], ["shop", "sales"]))
    assert len(table) == ROWS


def test_a_repeated_header_of_years_is_left_out(tmp_path):
    header = ["shop", "2023", "2024"]
    rows = [[f"shop {row % 9}", str(row), str(row % 7)] for row in range(ROWS)]
    rows.insert(MIDDLE, header)
    assert len(both_ways(written(tmp_path, rows, header))[0]) == ROWS


def test_numbered_dates_and_declared_roles_survive(tmp_path):
    rows = [[str(45_000 + row % 300), f"{row}.5", "ab"[row % 2]] for row in range(ROWS)]
    assert both_ways(written(tmp_path, rows, ["date", "x", "y"]))[0]["date"].kind == "date"
    assert both_ways(written(tmp_path, rows, ["C#n", "C#x", "cD#y"]))[0].targets == ("y",)


def test_a_late_letter_outside_unicode_still_decides_the_encoding(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MOST_ROWS", ROWS)  # so that the lines are counted first
    rows = [[*row[:TOWN], "Oslo", *row[SEEN:]] for row in made_rows()]
    rows[MIDDLE][TOWN] = "Besançon"
    table, _ = both_ways(written(tmp_path, rows, encoding="cp1252"))
    assert table["town"].values[MIDDLE] == "Besançon"


def test_more_rows_than_the_start_promised_are_all_kept(tmp_path):
    rows = [[f"{row}.5", "long words " * 3 * (row < 2_100) + "end"] for row in range(8 * ROWS)]
    table, short = both_ways(written(tmp_path, rows, ["size", "note"]))
    assert short and table["size"].values.tolist() == [row + 0.5 for row in range(8 * ROWS)]


def test_the_short_cut_obeys_the_limit_and_cancel(tmp_path, monkeypatch):
    path, stop, shares = written(tmp_path, made_rows()), Event(), []
    with pytest.raises(Cancelled):
        load_table(path, progress=lambda share: (shares.append(share), stop.set()), stop=stop)
    assert 0 < max(shares) < 0.25
    monkeypatch.setattr(limits, "MOST_ROWS", MIDDLE)
    with pytest.raises(UserError, match="more than 4,000 rows"):
        load_table(path)


ANY_CELL = st.sampled_from(ODD_CELLS) | st.text('00001234..,-+ex "', max_size=5)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, ROWS - 1), st.integers(0, 5), ANY_CELL), max_size=3),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_cells_anywhere_are_read_as_in_any_file(tmp_path_factory, changes, separator, end):
    rows = made_rows()
    for row, place, cell in changes:
        rows[row][place] = cell
    both_ways(written(tmp_path_factory.getbasetemp(), rows, separator=separator, end=end))
