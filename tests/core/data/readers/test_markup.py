import pytest
from table_files import cells_of

from foldwise_core.data.load import load_table
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import UserError

TABLE = """<table><tr><td colspan=3>Report<tr><th>town<th>days<br>open<th>code
<tr><td rowspan="2"><b>Łódź</b> &amp; co<td>1.5<td>007<tr><td>&nbsp;<td>010</table>"""
CELLS = {"town": ["Łódź & co"] * 2, "days open": ["1.5", ""], "code": ["007", "010"]}
WORKBOOK = """<?xml version="1.0"?>{prologue}
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="Cover"><Table><Row><Cell><Data ss:Type="String">Hi</Data></Cell></Row></Table>
</Worksheet><Worksheet ss:Name="Data"><Table><Row ss:Index="2">{names}</Row>
<Row><Cell ss:MergeDown="1"><Data ss:Type="String">{town}</Data></Cell>
<Cell><Data ss:Type="Number">1.234</Data></Cell>
<Cell><Data ss:Type="DateTime">2024-03-31T00:00:00.000</Data></Cell>
<Cell><Data ss:Type="DateTime">1899-12-31T00:01:05.000</Data></Cell></Row>
<Row><Cell ss:Index="3"><Data ss:Type="DateTime">2024-04-01T09:30:00.000</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def write_workbook(path, prologue="", town="Ulm"):
    names = "".join(f'<Cell><Data ss:Type="String">{name}</Data></Cell>' for name in "abcd")
    path.write_text(WORKBOOK.format(prologue=prologue, town=town, names=names))
    return path


@pytest.mark.parametrize(
    ("page", "encoding"),
    [
        (TABLE, "utf-8"),
        (f"\r\n<HTML><body><table><tr><td>{TABLE}</table></body></HTML>", "utf-16"),
        (f'<meta charset="windows-1250"><style>td {{}}</style>{TABLE}', "cp1250"),
        (f"<h1>Export</h1><table><tr><td>By Ann</table>{TABLE}", "utf-8-sig"),
    ],
)
def test_an_html_table_named_xls(tmp_path, page, encoding):
    (path := tmp_path / "a.xls").write_bytes(page.encode(encoding))
    assert cells_of(load_table(path)) == CELLS


def test_xml_spreadsheet_2003(tmp_path):
    table = load_table(path := write_workbook(tmp_path / "a.xls"))
    assert cells_of(table) == {
        "a": ["Ulm", "Ulm"],
        "b": ["1.234", ""],
        "c": ["2024-03-31", "2024-04-01 09:30:00"],
        "d": ["65", ""],
    }
    assert (table.sheets, table.options.header_row) == (("Cover", "Data"), 2)
    assert len(load_table(path, ImportOptions(sheet="Cover", header_row=0))) == 1


def test_an_external_entity_is_not_read(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    prologue = f'<!DOCTYPE Workbook [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    table = load_table(write_workbook(tmp_path / "a.xls", prologue, "Ulm&other;"))
    assert "private" not in str(cells_of(table))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", f"<html>{TABLE}</html>", "web page"),
        ("a.xls", "<html><p>Sign in</p></html>", "no table"),
        ("a.xls", '<?xml version="1.0"?><order/>', "no table"),
        ("a.xls", TABLE[:-12], "cut short"),
        ("a.xls", WORKBOOK[:400].format(prologue="", names="", town=""), "cut short"),
    ],
)
def test_other_markup_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=cause):
        load_table(tmp_path / name)
