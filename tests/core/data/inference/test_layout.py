import pytest
from table_files import cells_of, codes_of

from foldwise_core.data.load import load_pasted
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError

HEADER = "size,weight,colour\n"
ROWS = "".join(f"{n},{n}.5,{'red' if n % 2 else 'blue'}\n" for n in range(1, 13))
CLEAN = cells_of(load_pasted(HEADER + ROWS))


def test_a_clean_file_has_no_notice():
    assert load_pasted(HEADER + ROWS).findings == ()
    assert CLEAN["weight"][:2] == ["1.5", "2.5"]


@pytest.mark.parametrize(
    "text",
    [
        f"Sales report\n\n{HEADER}{ROWS}",
        f"Sales report,,\n,,\n{HEADER}{ROWS}",
        f"Exported,2024-01-31\nBy,Ann\n\n{HEADER}{ROWS}",
        f"Exported,2024-01-31\nRows,12\n{HEADER}{ROWS}",
        f"Measures,,Looks\n{HEADER}{ROWS}",
        f"{HEADER}cm,kg,\n{ROWS}",
        f"{HEADER}-,-,\n{ROWS}",
        f"{HEADER}{ROWS}Total,84,\n",
        f"{HEADER}{ROWS}\nSource: the shop\n(12 rows)\n",
        HEADER + ROWS.replace("5,5.5", f"{HEADER}5,5.5"),
        HEADER + ROWS.replace("5,5.5", "\n ,,\n5,5.5"),
    ],
)
def test_what_surrounds_the_table_is_left_out_with_a_notice(text):
    table = load_pasted(text)
    assert cells_of(table) == CLEAN
    assert set(codes_of(table)) == {"rows_skipped"}


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROWS.replace("\n", ",\n"),
        (HEADER + ROWS).replace("\n", ",,\n"),
        HEADER.replace("\n", ",\n") + ROWS,
        (HEADER + ROWS).replace(",", ",,"),
        (HEADER + ROWS).replace(",", " , "),
        (HEADER + ROWS).replace(",", "   "),
        (HEADER + ROWS).replace(",", "|"),
        f"\n\n{HEADER}{ROWS},,\n\n",
    ],
)
def test_padding_changes_nothing(text):
    table = load_pasted(text)
    assert (cells_of(table), table.findings) == (CLEAN, ())


@pytest.mark.parametrize("last", ["13,,", ",,red", ",13.5,"])
def test_sparse_rows_of_data_are_not_notes(last):
    assert len(load_pasted(f"{HEADER}{last}\n{ROWS}{last}\n")) == 14


def test_a_stray_word_in_the_first_row_does_not_make_it_a_header():
    assert len(load_pasted(f"{HEADER}one,1.5,red\n{ROWS}")) == 13


@pytest.mark.parametrize("rows", [ROWS, "yes,no\nno,no\nyes,yes\nno,yes\n"])
def test_no_header(rows):
    table = load_pasted(rows)
    assert (table.names[:2], len(table)) == (("column_1", "column_2"), rows.count("\n"))
    (finding,) = table.findings
    assert len(load_pasted(rows, ImportOptions(**finding.fix.reread))) == len(table) - 1


@pytest.mark.parametrize("header", ["country,2019,2020", "0,1,2", ",a,b"])
def test_odd_headers(header):
    table = load_pasted(f"{header}\n5,7,3\n8,2,9\n4,4,4\n")
    assert (len(table), table.names[1:]) == (3, tuple(header.split(",")[1:]))


def test_repeated_and_blank_names():
    table = load_pasted("a,a,,a_2\n1,2,3,4\n5,6,7,8\n")
    assert table.names == ("a", "a_3", "column_3", "a_2")
    assert codes_of(table) == ["renamed_columns"]


def test_row_names_from_r_do_not_shift_the_columns():
    table = load_pasted("x,y\nfirst,1,5\nsecond,2,5\nthird,3,6\n")
    assert cells_of(table)["x"] == ["1", "2", "3"]
    assert codes_of(table) == ["uneven_rows"]


def test_a_row_with_an_unquoted_comma_is_left_out_and_named():
    table = load_pasted(f"{HEADER}{ROWS}13,1,5,red\n{ROWS}")
    assert len(table) == 24
    assert "row 14 of the file" in table.findings[0].message


def test_many_uneven_rows_are_refused():
    with pytest.raises(UserError, match="even rows"):
        load_pasted(HEADER + ROWS + "13,1,5,red\n" * 5)


def test_a_file_that_stops_in_the_middle_of_a_row_says_so():
    assert "cut short" in load_pasted(f"{HEADER}{ROWS}13,1").findings[0].message


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"two\nlines"', "two\nlines"),
        ('"a, ""b"""', 'a, "b"'),
        ('"a, \\"b\\""', 'a, "b"'),
        ('5" nail', '5" nail'),
        ('"never closed', '"never closed'),
        (' "a, b"', "a, b"),
    ],
)
def test_quotes(written, meant):
    table = load_pasted(f"{HEADER}0,0.5,{written}\n{ROWS}")
    assert cells_of(table)["colour"] == [meant, *CLEAN["colour"]]


def test_two_stray_quotes_do_not_swallow_the_rows_between_them():
    table = load_pasted(f'{HEADER}0,0.5,"big\n{ROWS}13,1.5,nail 5"\n')
    assert (len(table), codes_of(table)) == (14, ["stray_quotes"])


@pytest.mark.parametrize(
    ("text", "first"),
    [("score\n1,5\n2,5\n3\n", ["1.5", "2.5", "3"]), ("1,5;2,5\n3,5;4,5\n", ["1.5", "3.5"])],
)
def test_decimal_commas_are_not_separators(text, first):
    assert next(iter(cells_of(load_pasted(text)).values())) == first


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("a|b,1,2\nc|d,3,4\n", ["a|b", "c|d"]),
        ("name, first;age\nLee, Ann;31\nRay, Bo;42\n", ["Lee, Ann", "Ray, Bo"]),
    ],
)
def test_two_separators_that_fit_equally_are_told_apart_by_the_cells(text, first):
    assert next(iter(cells_of(load_pasted(text)).values())) == first


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (ImportOptions(header_row=99), "Row 99"),
        (ImportOptions(separator="::"), "cannot be the separator"),
        (ImportOptions(decimal=";"), "decimal mark"),
        (ImportOptions(sheet="Data"), "no sheets"),
    ],
)
def test_impossible_options(options, cause):
    with pytest.raises(UserError, match=cause):
        load_pasted(HEADER + ROWS, options)
