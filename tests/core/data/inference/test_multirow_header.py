import csv
import io
import json

import pytest
import xlsxwriter
from table_files import cells_of, codes_of

from foldwise_core.data.load import load_pasted, load_table, preview_file
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError

ANSWERS = [
    [str(n % 7 + 1), f"{n}.5", ["Day", "Late", "Night"][n % 3], ["Yes", "No"][n % 2]]
    for n in range(30)
]
NAMES = ["Progress", "Q1", "Q2", "Finished"]
WORDING = ["Progress", "How far,\nin km?", "Which shift?", "Finished"]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]


def as_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def read(rows, separator=",", **options):
    return load_pasted(as_text(rows, separator), ImportOptions(**options))


def data_of(table):
    return list(map(list, zip(*cells_of(table).values(), strict=True)))


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("extra", [[WORDING, IMPORT_IDS], [WORDING], [IMPORT_IDS]])
def test_qualtrics(extra, separator):
    table = read([NAMES, *extra, *ANSWERS], separator)
    assert (list(table.names), data_of(table)) == (NAMES, ANSWERS)
    assert (codes_of(table), table.options.header_rows) == (["rows_skipped"], 1 + len(extra))


def test_qualtrics_with_a_title_only_words_and_two_exports_stacked():
    export = [row[2:] for row in [NAMES, WORDING, IMPORT_IDS, *ANSWERS * 3]]
    table = read([["Canteen survey"], [], *export, *export])
    assert (list(table.names), len(table)) == (NAMES[2:], 180)


@pytest.mark.parametrize("placeholder", ["Response", "Respuesta", "ANTWORT"])
def test_surveymonkey_with_options_under_one_question(placeholder):
    top = ["Respondent ID", "Age?", "What do you borrow?", "", "", "Rate us", "", "Pay?"]
    under = ["", "Open-Ended Response", "Books", "Films", "Other", "Staff", "Rooms", placeholder]
    rows = [
        [
            str(880_000 + n),
            str(20 + n),
            "Books" * (n % 2),
            "Films" * (n % 3 == 0),
            "",
            "4",
            str(n % 5),
            row[3],
        ]
        for n, row in enumerate(ANSWERS)
    ]
    table = read([top, under, *rows])
    assert table.names == (
        *("Respondent ID", "Age?", "What do you borrow? - Books", "What do you borrow? - Films"),
        *("What do you borrow? - Other", "Rate us - Staff", "Rate us - Rooms", "Pay?"),
    )
    assert data_of(table) == rows


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["Size,,Shift,Ill", "low,high,,"], "Size - low,Size - high,Shift,Ill"),
        (["Size,Size,Shift,Ill", "low,high,Shift,Ill"], "Size - low,Size - high,Shift,Ill"),
        (["Sales,,Shift,Ill", "2023,2024,,"], "Sales - 2023,Sales - 2024,Shift,Ill"),
        (["Before,,After,", "score,time,score,ill"], "Before - score,time,After - score,ill"),
        (["2023,,2024,", "a,b,a,b"], "2023 - a,2023 - b,2024 - a,2024 - b"),
        (
            ["Size,,Shift,Ill", "Arm,,,", "low,high,,"],
            "Size - Arm - low,Size - Arm - high,Shift,Ill",
        ),
        (["V1,V2,Q1,Q2", "Rank,,Which shift?,Ill?"], "V1,V2,Q1,Q2"),
        (["Report", "Size,,Shift,Ill", "low,high,,"], "Size - low,Size - high,Shift,Ill"),
        (["Size,,Shift,Ill", "low,high,,", "(cm),(cm),,"], "Size - low,Size - high,Shift,Ill"),
    ],
)
def test_group_names_above_column_names(header, names):
    table = read([*(line.split(",") for line in header), *ANSWERS])
    assert (list(table.names), data_of(table)) == (names.split(","), ANSWERS)


def test_merged_names_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:E1", "Ward report")
        for span, name in (("B3:C3", "Size"), ("D3:D4", "Shift"), ("E3:E4", "Ill")):
            sheet.merge_range(span, name)
        for number, row in enumerate([["low", "high"], *ANSWERS], 3):
            sheet.write_row(number, 1, row)
    table, used = load_table(path), preview_file(path).options
    assert (table.names, data_of(table)) == (("Size - low", "Size - high", "Shift", "Ill"), ANSWERS)
    assert (used.header_row, used.header_rows) == (3, 2)


@pytest.mark.parametrize(
    "text",
    [
        "n,kind\n" + "1,Response\n2,Request\n" * 6,
        "who,kind\nAnn,Response\n" + "Bo,Request\nCy,Response\n" * 6,
        "milk,bread,eggs\nmilk,,eggs\n" + "milk,bread,\n,bread,eggs\n" * 6,
        ",name,town\nx,Ann,\n" + "".join(f"y{n},Bo{n},Ulm\n" for n in range(9)),
        "name,,town\nAnn,Lee,Bonn\n" + "".join(f"Bo{n},Ray{n},Ulm\n" for n in range(9)),
        "a,a,b\n1,2,\n" + "3,4,5\n" * 9,
    ],
)
def test_a_first_row_of_data_is_not_taken_into_the_header(text):
    table = load_pasted(text, ImportOptions(header_row=1))
    assert (len(table), table.options.header_rows) == (text.count("\n") - 1, 1)


def test_the_user_says_how_many_rows_are_the_header():
    wrapped = [
        ["Visit", "Distance", "Work", "Came"],
        ["count", "walked", "shift", "back"],
        *ANSWERS,
    ]
    table = read(wrapped, header_rows=2)
    assert table.names == ("Visit - count", "Distance - walked", "Work - shift", "Came - back")
    assert (data_of(table), table.findings) == (ANSWERS, ())
    survey = [NAMES, WORDING, IMPORT_IDS, *ANSWERS]
    assert read(survey, header_rows=3).fingerprint == read(survey).fingerprint
    assert len(read(survey, header_rows=1)) == len(ANSWERS) + 2
    with pytest.raises(UserError, match="no rows of data"):
        read(survey, header_rows=500)
    with pytest.raises(UserError, match="at least 1 row"):
        read(survey, header_rows=0)
