"""Random tables, saved in random forms, must come back as they were."""

import csv
import gzip
import io
from datetime import date
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import cells_of, write_workbook

from foldwise_core.data.load import load_table
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError

WORDS = ["red", "None", "NA", "grün", "a, b", "x;y", 'say "hi"', "two\nlines", "01", "O'Neil"]
VALUES = {
    "amount": st.integers(-(10**9), 10**9).map(lambda cents: Decimal(cents) / 100),
    "word": st.sampled_from(WORDS),
    "when": st.dates(date(1960, 1, 1), date(2040, 1, 1)),
}
# The first row settles the decimal mark and the order of day and month.
FIRST = {"amount": Decimal("1234.5"), "word": "red", "when": date(2024, 3, 31)}
EUROPEAN = str.maketrans(",.", ".,")
NUMBER_FORMS = [
    str,
    lambda n: f"{n:,.2f}",
    lambda n: f"{n:,.2f}".translate(EUROPEAN),
    lambda n: f"{n:,.2f} €".replace(",", "\u00a0").translate(EUROPEAN),
    lambda n: f"${n:,.2f}" if n >= 0 else f"(${-n:,.2f})",
    lambda n: f"{n}%",
    lambda n: f"{n:.12E}",
]
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"]


@st.composite
def tables(draw):
    kinds = ["amount", *draw(st.lists(st.sampled_from(list(VALUES)), min_size=2, max_size=5))]
    row = st.tuples(VALUES["amount"], *(st.none() | VALUES[kind] for kind in kinds[1:]))
    rows = [[FIRST[kind] for kind in kinds]] * 2 + draw(st.lists(row, min_size=2, max_size=15))
    return [f"{kind} {letter}" for kind, letter in zip(kinds, "abcdef", strict=False)], rows


def expected(names, rows):
    def text(value):
        return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value or "")

    return {name: [text(row[index]) for row in rows] for index, name in enumerate(names)}


TITLES = st.sampled_from([[], [["Quarterly report"]], [["Report"], ["Made in May"], []]])
NOTES = st.sampled_from([[], [[], ["Source: our own records"]]])


@settings(max_examples=80)
@given(tables(), TITLES, NOTES, st.data())
def test_text_files(tmp_path_factory, table, titles, notes, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    number, day, pad = pick(*NUMBER_FORMS), pick(*DATE_FORMS), pick([], [""])
    spell = {Decimal: number, date: lambda d: d.strftime(day), str: str, type(None): lambda _: ""}
    names, rows = table
    lines = [[spell[type(value)](value) for value in row] + pad for row in rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=pick(*",;\t|"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        lineterminator=pick("\n", "\r\n"),
    ).writerows([*titles, names, *lines, *notes])
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252")
    path = tmp_path_factory.getbasetemp() / "round trip"
    path.write_bytes(pick(bytes, gzip.compress)(text.getvalue().encode(encoding)))
    options = ImportOptions(encoding=encoding if encoding == "cp1252" else None)
    assert cells_of(load_table(path, options)) == expected(names, rows)


@settings(max_examples=20)
@given(tables(), TITLES, NOTES, st.tuples(st.integers(0, 3), st.integers(0, 3)))
def test_workbooks(tmp_path_factory, table, titles, notes, corner):
    names, rows = table
    path = tmp_path_factory.getbasetemp() / "round trip.xlsx"
    write_workbook(path, {"Data": [*titles, names, *rows, *notes]}, corner)
    assert cells_of(load_table(path)) == expected(names, rows)


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*",,;\t\n\n\n\r\"' .-?a19é\0", "NA", "1/2/2020", "1e999"])))
def test_any_text_gives_a_table_or_a_user_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes("".join(pieces).encode())
    try:
        table = load_table(path)
    except UserError as error:
        assert "anything" in str(error)
    else:
        assert {len(cells) for cells in cells_of(table).values()} == {len(table)}
