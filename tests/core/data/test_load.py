import bz2
import gzip
import json
import re
import subprocess
import sys
import zipfile
from datetime import date
from threading import Event

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from table_files import cells_of, codes_of, write_workbook

from foldwise_core.api.editing import first_recipe
from foldwise_core.api.loading import load_example
from foldwise_core.api.preflight import check_setup
from foldwise_core.data import limits
from foldwise_core.data.examples.catalogue import EXAMPLES
from foldwise_core.data.load import ENCODINGS, load_table, preview_file, table_from_frame
from foldwise_core.data.table import ImportOptions
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

FRAME = pd.DataFrame({"size": [1.125, None, 3.375] * 10, "town": ["Köln", "Bonn", "Ulm"] * 10})
CSV = FRAME.to_csv(index=False).encode()


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def write_ods(path):
    def cell(value):
        if isinstance(value, str):
            inside = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{inside}</table:table-cell>'
        number = f' office:value-type="float" office:value="{value}"'
        return f"<table:table-cell{'' if pd.isna(value) else number}/>"

    rows = [FRAME.columns, *FRAME.to_numpy()]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = f'<office:body><table:table table:name="Data">{body}</table:table></office:body>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    write_zip(path, {"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


WRITERS = {
    "no extension": lambda path: path.write_bytes(CSV),
    "really text.xls": lambda path: path.write_bytes(CSV),
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV)),
    "a.bz2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "a.zip": lambda path: write_zip(path, {"a.csv": CSV, "__MACOSX/._a.csv": "", "README": "Hi"}),
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "a.ods": write_ods,
    "a.parquet": FRAME.to_parquet,
    "a.json": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "columns.json": FRAME.to_json,
    "split.json": lambda path: FRAME.to_json(path, orient="split"),
    "a.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.sav": lambda path: pyreadstat.write_sav(FRAME, str(path)),
    "a.dta": lambda path: pyreadstat.write_dta(FRAME, str(path)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table_and_leaves_the_file_alone(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    before = path.read_bytes()
    table = load_table(path)
    assert table.fingerprint == table_from_frame(FRAME, name).fingerprint
    assert preview_file(path).cells[0] == ["size", "town"]
    assert path.read_bytes() == before


@pytest.mark.parametrize("share", [0.5, 0.9])
@pytest.mark.parametrize("name", list(WRITERS)[2:])
def test_a_truncated_file_is_called_damaged(tmp_path, name, share):
    WRITERS[name](path := tmp_path / name)
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share) - 3])
    with pytest.raises(UserError, match="damaged or cut short"):
        load_table(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n,,\n", "is empty"),
        (b"a,b\n", "no rows"),
        (b"%PDF-1.7 ...", "PDF"),
        (b"\x89PNG\r\n", "picture"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (bytes(range(256)) * 9, "not a table"),
        (b'{"name": "app", "version": 2}', "not a table"),
    ],
)
def test_what_is_no_table_is_refused(tmp_path, data, cause):
    (tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(UserError, match=cause):
        load_table(tmp_path / "a.csv")


def test_no_such_file(tmp_path):
    with pytest.raises(UserError, match="no file"):
        load_table(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="folder"):
        load_table(tmp_path)


def test_passwords_are_named(tmp_path):
    write_zip(path := tmp_path / "a.zip", {"a.csv": CSV})
    data = bytearray(path.read_bytes())
    data[data.index(b"PK\x01\x02") + 8] |= 1  # the flag of an encrypted member
    path.write_bytes(data)
    with pytest.raises(UserError, match="password"):
        load_table(path)
    path.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(999) + "EncryptedPackage".encode("utf-16-le"))
    with pytest.raises(UserError, match="password"):
        load_table(path)


@pytest.mark.parametrize("name", ["no extension", "a.csv.gz", "a.zip", "a.xlsx", "a.parquet"])
@pytest.mark.parametrize(
    ("limit", "most", "cause"),
    [("MAX_BYTES", 200, "2 GB"), ("MAX_ROWS", 29, "29 rows"), ("MAX_COLUMNS", 1, "columns")],
)
def test_limits(tmp_path, monkeypatch, name, limit, most, cause):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(UserError, match=cause):
        load_table(tmp_path / name)


def test_a_lone_cell_in_the_far_corner_is_refused_before_the_sheet_is_built(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD40000", 1)
    with pytest.raises(UserError, match="cells"):
        load_table(tmp_path / "a.xlsx")


def test_progress_rises_to_the_end_and_cancel_ends_it(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(CSV)
    shares, stop = [], Event()
    load_table(path, progress=shares.append, stop=stop)
    assert shares == sorted(shares) and len(shares) > 2 and shares[-1] == 1
    with pytest.raises(Cancelled):
        load_table(path, progress=lambda share: share > 0.5 and stop.set(), stop=stop)


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *((name, "Voë 👨‍🔧") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
        *(("cp1252", word) for word in ("São Paulo", "£12 each", "€12 each", "5 µg at 20°C")),
        ("cp1251", "город Москва"),
        ("cp932", "おおさか"),
    ],
)
def test_encodings(tmp_path, encoding, word):
    (path := tmp_path / "a.csv").write_bytes(f"n,town\n1,Ulm\n2,{word}\n".encode(encoding))
    table = load_table(path)
    assert cells_of(table) == {"n": ["1", "2"], "town": ["Ulm", word]}
    assert codes_of(table) == ([] if "utf" in encoding else ["assumed_encoding"])


def test_the_encoding_can_be_chosen(tmp_path):
    (path := tmp_path / "a.csv").write_bytes("n,town\n1,Łódź\n".encode("cp1250"))
    assert cells_of(load_table(path, ImportOptions(encoding="cp1250")))["town"] == ["Łódź"]
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(UserError, match="encoding"):
            load_table(path, ImportOptions(encoding=wrong))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_offered_encoding_is_reported_by_the_same_name(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes("n,town\n1,Ulm\n".encode(encoding))
    assert load_table(path, ImportOptions(encoding=encoding)).options.encoding == encoding


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    rows = [["Report"], [], ["day", "paid"], *([date(2024, 3, n), n > 9] for n in range(1, 21))]
    path = write_workbook(tmp_path / "a.xlsx", {"Cover": [["Hello"]], "Data": rows}, corner=(2, 1))
    table, seen = load_table(path), preview_file(path)
    assert [cells[0] for cells in cells_of(table).values()] == ["2024-03-01", "FALSE"]
    assert (table.options.sheet, table.options.header_row) == ("Data", 5)
    assert (seen.options, seen.sheets) == (table.options, ("Cover", "Data"))
    assert seen.cells[4] == ["day", "paid"]
    assert preview_file(path, ImportOptions(sheet="Cover")).cells[-1] == ["Hello"]
    with pytest.raises(UserError, match='Did you mean "Data"'):
        load_table(path, ImportOptions(sheet="data"))


def test_failed_formulas_and_merged_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["shop", "ratio"])
        sheet.merge_range("B3:B5", "North")
        sheet.write_column("C3", [1.234, 2.345])
        sheet.write_formula("C5", "=1/0", None, "#DIV/0!")
    table = load_table(tmp_path / "a.xlsx")
    assert cells_of(table) == {"shop": ["North"] * 3, "ratio": ["1.234", "2.345", ""]}
    assert codes_of(table) == ["converted", "unreadable_cells"]


def test_the_files_of_a_zip_are_its_sheets(tmp_path):
    write_zip(path := tmp_path / "a.zip", {"small.csv": "a,b\n1,2\n", "large.csv": CSV})
    assert (len(load_table(path)), load_table(path).sheets) == (30, ("small.csv", "large.csv"))
    assert load_table(path, ImportOptions(sheet="small.csv")).names == ("a", "b")


def test_nested_json_with_late_and_missing_keys(tmp_path):
    records = [{"a": {"b": 1.234}}, {"tags": ["x", "y"], "a": {"b": None}}]
    (path := tmp_path / "a.json").write_text(json.dumps({"count": 2, "items": records}))
    assert cells_of(load_table(path)) == {"a.b": ["1.234", ""], "tags": ["", '["x", "y"]']}


def test_spss_labels_and_declared_missing_values(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"hours": [0, 35, 999], "answer": [1, 2, 9]}),
        str(tmp_path / "a.sav"),
        variable_value_labels={"hours": {0: "No job"}, "answer": {1: "Yes", 2: "No", 9: "Refused"}},
        missing_ranges={"hours": [999], "answer": [9]},
    )
    table = load_table(tmp_path / "a.sav")
    assert cells_of(table) == {"hours": ["0", "35", ""], "answer": ["Yes", "No", ""]}
    assert table["hours"].kind == "number"


ARFF = """% a comment
@RELATION 'notes: -C 1'
@attribute 'word count' NUMERIC
@attribute sent date "MM/dd/yyyy"
@attribute note string
@attribute kind {plain,'very urgent'}
@data
1.234, "03/04/2024", 'it\\'s 5%, ok', 'very urgent' % why
{1 05/06/2024, 2 hi}
?,?,?,?
"""


def test_arff_dense_and_sparse(tmp_path):
    (path := tmp_path / "a.arff").write_text(ARFF)
    table = load_table(path)
    assert cells_of(table) == {
        "word count": ["1.234", "0", ""],
        "sent": ["2024-03-04", "2024-05-06", ""],
        "note": ["it's 5%, ok", "hi", ""],
        "kind": ["very urgent", "plain", ""],
    }
    assert table.findings == ()
    path.write_text(f"{ARFF}1,2")
    with pytest.raises(UserError, match="line 11 has 2 values for 4 columns"):
        load_table(path)


def test_mulan_overrules_meka(tmp_path):
    (path := tmp_path / "a-train.arff").write_text(ARFF)
    assert load_table(path).targets == ("word count",)
    (tmp_path / "a.xml").write_text('<labels xmlns="mulan"><label name="kind"/></labels>')
    assert load_table(path).targets == ("kind",)
    (tmp_path / "a.xml").write_text('<labels><label name="other"/></labels>')
    with pytest.raises(UserError, match="other"):
        load_table(path)


@pytest.mark.parametrize("header", ["x\ty\tz\nc\td\tc\n\tclass\tmeta", "C#x\tcD#y\tmC#z"])
def test_orange_declarations(tmp_path, header):
    (path := tmp_path / "a.tab").write_text(header + "\n1.5\t1\t7" * 3)
    table = load_table(path)
    assert (len(table), table.targets, table.ignored) == (3, ("y",), ("z",))
    assert [column.kind for column in table.columns] == ["number", "category", "number"]


def test_every_public_table_has_its_published_shape(public_data):
    text = (public_data / "SOURCES.md").read_text(encoding="utf-8")
    shapes = re.findall(r"## (\S+)\n(?:- .*\n)*?- Rows x columns: .*?([\d,]+) x ([\d,]+);", text)
    assert len(shapes) >= 29
    for name, *shape in shapes:
        table = load_table(public_data / name)
        assert [f"{len(table):,}", f"{len(table.columns):,}"] == shape, name


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_examples_are_ready_to_run(example):
    setup = load_example(example.key)
    table = setup.data.table
    if not setup.recipe.trains:
        assert not table.findings and not check_setup(setup, 1).problem
        return
    study = make_study(Data(table), first_recipe(table, example.targets, example.task))
    findings = [f for f in table.findings if not (example.parts and f.level == "note")]
    assert (len(study.rows), findings) == (len(table), [])
    measured = {column.name for column in table.columns if column.kind != "id"}
    assert set(study.inputs) == measured - {*example.targets, *table.ignored}


def test_imports_stay_light(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(CSV)
    script = """
import sys, foldwise_core.data.examples
assert "pandas" not in sys.modules
from foldwise_core.data.load import load_table
load_table(sys.argv[1])
assert not {"python_calamine", "pyreadstat", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, path], check=True)
