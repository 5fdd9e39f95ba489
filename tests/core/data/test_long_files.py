"""A long file is read in blocks, and a surprise far down counts as it would in a short file."""

from threading import Event

import pytest
from table_files import cells_of, codes_of

from foldwise_core.data import limits
from foldwise_core.data.load import load_table
from foldwise_core.data.readers import delimited
from foldwise_core.errors import Cancelled, UserError

ROWS, LATE = 6_000, 4_000
HEADER = ["amount", "ref", "visits", "town"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 8_000)


def make_rows():
    towns = ["Oslo", "None", "New York", ""]
    return [[f"{n % 97}.5", f"R{100_000 + n}", str(n % 12), towns[n % 4]] for n in range(ROWS)]


def write_csv(folder, rows, separator=",", newline="\n", encoding="utf-8"):
    text = "".join(separator.join(row) + newline for row in [HEADER, *rows])
    (path := folder / "long.csv").write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize(
    "form",
    [{}, {"separator": "\t", "newline": "\r\n"}, {"newline": "\r"}, {"encoding": "utf-8-sig"}],
    ids=str,
)
def test_every_row_survives_the_cuts_between_blocks(tmp_path, form):
    rows = make_rows()
    table = load_table(write_csv(tmp_path, rows, **form))
    assert [column.kind for column in table.columns] == ["number", "id", "number", "category"]
    assert list(map(list, zip(*cells_of(table).values(), strict=True))) == rows


@pytest.mark.parametrize(
    ("column", "written", "read", "codes"),
    [
        ("visits", "007", "007", {"kept_as_words"}),
        ("visits", "1.000", "1", set()),
        ("visits", "NA", "", set()),
        ("visits", "0x1F", "0x1F", {"unreadable_cells"}),
        ("amount", "inf", "", {"unreadable_cells"}),
        ("town", '"two\nlines"', "two\nlines", set()),
        ("town", '"open', '"open', {"stray_quotes"}),
    ],
)
def test_a_late_odd_cell(tmp_path, column, written, read, codes):
    rows = make_rows()
    rows[LATE][HEADER.index(column)] = written
    table = load_table(write_csv(tmp_path, rows))
    assert (len(table), cells_of(table)[column][LATE]) == (ROWS, read)
    assert set(codes_of(table)) - {"na_kept"} == codes


@pytest.mark.parametrize("row", [[""], [" "] * 4, HEADER], ids=str)
def test_a_late_row_that_is_not_data_is_left_out(tmp_path, row):
    rows = make_rows()
    rows.insert(LATE, row)
    assert len(load_table(write_csv(tmp_path, rows))) == ROWS


def test_a_late_letter_decides_the_encoding(tmp_path):
    rows = make_rows()
    rows[LATE][-1] = "Besançon"
    assert (
        load_table(write_csv(tmp_path, rows, encoding="cp1252"))["town"].values[LATE] == "Besançon"
    )


def test_cancel_and_the_row_limit_stop_the_reading_early(tmp_path, monkeypatch):
    path, stop, shares = write_csv(tmp_path, make_rows()), Event(), []
    with pytest.raises(Cancelled):
        load_table(
            path, progress=lambda share: (shares.append(share), share and stop.set()), stop=stop
        )
    assert 0 < max(shares) < 0.25
    monkeypatch.setattr(limits, "MAX_ROWS", LATE)
    with pytest.raises(UserError, match="more than 4,000 rows"):
        load_table(path)
