import struct
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from table_files import cells_of, codes_of, write_workbook

from foldwise_core.data.load import load_table, preview_file
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.errors import UserError

FILES = Path(__file__).with_name("files")


def write_zip(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def write_xlsb(folder):
    def record(kind, body=b""):
        head = bytes([kind & 127 | 128, kind >> 7]) if kind > 127 else bytes([kind])
        return head + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def cell(column, value):
        at = struct.pack("<2I", column, 0)
        if isinstance(value, str):
            return record(6, at + wide(value))
        return (
            record(3, at + value)
            if isinstance(value, bytes)
            else record(5, at + struct.pack("<d", value))
        )

    rows = [{0: "shop", 1: "ratio"}, {0: "North", 1: 1.5}, {1: 2.5}, {1: b"\x07"}]
    cells = b"".join(
        record(0, struct.pack("<I", number) + bytes(13)) + b"".join(map(cell, row, row.values()))
        for number, row in enumerate(rows)
    )
    sheet = record(129) + record(148, struct.pack("<4I", 0, 3, 0, 1)) + record(145) + cells
    sheet += record(146) + record(176, struct.pack("<4I", 1, 3, 0, 0)) + record(130)
    entry = record(156, struct.pack("<2I", 0, 1) + wide("rId1") + wide("Data"))
    link = '<Relationships><Relationship Id="{}" Type="{}" Target="{}"/></Relationships>'
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    members = {
        "_rels/.rels": link.format("rId1", f"{kind}officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": record(131)
        + record(143)
        + entry
        + record(144)
        + record(157, bytes(26))
        + record(132),
        "xl/_rels/workbook.bin.rels": link.format(
            "rId1", f"{kind}worksheet", "worksheets/sheet1.bin"
        ),
        "xl/worksheets/sheet1.bin": sheet,
    }
    return write_zip(folder / "a.xlsb", members)


FAILED = (
    'table:formula="of:=1/0" office:value-type="string" office:string-value="" '
    'calcext:value-type="error"><text:p>#DIV/0!</text:p>'
)


def write_ods(folder, last=FAILED):
    def text(value, extra=""):
        inside = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string" {extra}>{inside}</table:table-cell>'

    margin, covered = (
        '<table:table-cell table:number-columns-repeated="2"/>',
        "<table:covered-table-cell/>",
    )
    rows = [
        text("shop") + text("ratio"),
        text("North", 'table:number-rows-spanned="3"') + text("1.5"),
        covered + text("2.5"),
        f"{covered}<table:table-cell {last}</table:table-cell>",
    ]
    body = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body += "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<m/>",
        "content.xml": f"<office:body {spaces}>"
        f'<table:table table:name="A">{body}</table:table></office:body>',
    }
    return write_zip(folder / "a.ods", members)


@pytest.mark.parametrize("write", [write_xlsb, write_ods, lambda _: FILES / "error-cell.xls"])
def test_merged_cells_and_errors_in_every_format(tmp_path, write):
    table = load_table(write(tmp_path))
    assert cells_of(table) == {"shop": ["North"] * 3, "ratio": ["1.5", "2.5", ""]}
    assert codes_of(table) == ["converted", "unreadable_cells"]
    assert 'row 3: "#DIV/0!"' in table.findings[1].message


def test_merged_cells_name_the_subject_of_every_row():
    assert load_table(FILES / "merged-cells.ods")["patient"].values.value_counts().eq(4).all()


def test_formulas_with_no_saved_value(tmp_path):
    rows = [["n", "double"], [1, "=A2*2"], [2, "=A3*2"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "blank.xlsx")
    with xlsxwriter.Workbook(tmp_path / "zero.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    for name in ("blank.xlsx", "zero.xlsx"):
        table = load_table(tmp_path / name)
        assert cells_of(table)["double"] == ["", ""]
        assert "no saved value for 2 formulas, first in cell B2" in table.findings[0].seen
    assert "cell D6" in load_table(write_ods(tmp_path, 'table:formula="of:=1+1">')).findings[1].seen


def test_a_formula_that_gave_zero_keeps_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "change")
        sheet.write_formula("A2", "=1-1", None, 0)
        sheet.write_formula("A3", "=3-1", None, 2)
    table = load_table(tmp_path / "a.xlsx")
    assert (cells_of(table), table.findings) == ({"change": ["0", "2"]}, ())


@pytest.mark.parametrize("name", ["panics-the-reader.xlsx", "overflows-a-duration.xlsx"])
@pytest.mark.parametrize("read", [load_table, preview_file])
def test_an_impossible_date_is_refused_with_its_row(name, read):
    with pytest.raises(UserError, match=f"Row 4 of sheet .* in {name}"):
        read(FILES / name)


def test_a_code_with_three_decimals_keeps_its_spelling(tmp_path):
    codes = [250.123, "V58.61", "E11.9", "250.1230"] * 5
    doses = [1.234, 2.345, 3.456, "4 mg"] * 5
    rows = [["code", "dose"], *zip(codes, doses, strict=True)]
    table = load_table(path := write_workbook(tmp_path / "a.xlsx", {"Data": rows}))
    assert cells_of(table)["code"][:4] == ["250.123", "V58.61", "E11.9", "250.1230"]
    assert table["dose"].values[0] == 1.234
    assert convert_kind(table["dose"], "category").values[0] == "1.234"
    assert preview_file(path).cells[1] == ["250.123", "1.234"]


NAMES = [f"Measure_{n}" for n in range(16)]
DATA = [["Export"], NAMES, *([n + 0.5] * 16 for n in range(40))]
DICTIONARY = [
    ["No.", "Column", "Meaning"],
    *([n, name.lower(), "What it measures"] for n, name in enumerate(NAMES)),
]
LONG_FORM = [["who", "what", "value"], *([f"P{n // 16}", NAMES[n % 16], n] for n in range(640))]


@pytest.mark.parametrize(
    "sheets",
    [
        {"About": DICTIONARY, "Wanted": DATA},
        {"About": DICTIONARY, "Notes": [["Hello"]], "Codes": DICTIONARY, "Wanted": DATA},
        {"About": DICTIONARY, "Wanted": DATA[:9]},
        {"Wanted": DATA, "About": DICTIONARY},
        {"Wanted": LONG_FORM, "Pivot": DATA},
        {"Wanted": DICTIONARY, "Unrelated": [[f"x{n}" for n in range(16)], *DATA[2:]]},
    ],
)
def test_a_sheet_that_describes_the_columns_gives_way_to_the_data(tmp_path, sheets):
    assert load_table(write_workbook(tmp_path / "a.xlsx", sheets)).options.sheet == "Wanted"
