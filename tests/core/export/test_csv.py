import csv
import errno
import os

import numpy as np
import pandas as pd
import pytest

from foldwise_core.errors import UserError
from foldwise_core.export.atomic_write import staging_folder
from foldwise_core.export.csv import write_csv
from foldwise_core.format_values import format_frame


def written(tmp_path, values, name="a"):
    write_csv(pd.DataFrame({name: values, "b": 0}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row[0] for row in csv.reader(file)]


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_formulas_are_guarded_and_numbers_are_not(tmp_path, dtype):
    risky, plain = ["=1+1", "@x", "-1+2", "+a", " =a", "\tb"], ["-1", "-1.5e3", 'a,"b"\nü', "<=50K"]
    cells = written(tmp_path, pd.Series([*risky, *plain, None], dtype=dtype), name="=name")
    assert cells == ["'=name", *(f"'{text}" for text in risky), *plain, ""]


def test_a_signed_number_in_any_style_comes_back_as_it_went_in(tmp_path):
    plain = [
        "-118,89",
        "-1.234,56",
        "-1,234.56",
        "-1\u00a0234,5",
        "-1'234.5",
        "-12%",
        "-$5",
        "-5 €",
    ]
    risky = ["-1,5+A1", "-R$5", "-$A$1", "-1,2)", "+1-2", "-1\n=A1", "\t-1", "-5%*2", "-1 cmd|x"]
    assert written(tmp_path, plain + risky)[1:] == plain + [f"'{text}" for text in risky]


def test_numbers_keep_full_precision_and_undefined_is_empty(tmp_path):
    values = [1 / 3, -1e-300, 0.1 + 0.2]
    cells = written(tmp_path, [*values, np.nan])[1:]
    assert [float(cell) for cell in cells[:3]] == values and cells[3] == ""


def test_long_ids_dates_and_mixed_cells_are_written_plainly(tmp_path):
    assert written(tmp_path, [123456789012345.0, np.nan])[1:] == ["123456789012345", ""]
    assert written(tmp_path, pd.to_datetime(["2024-03-04", None]))[1:] == ["2024-03-04", ""]
    assert written(tmp_path, [-1 / 3, "2024-03-04", None])[1:] == [repr(-1 / 3), "2024-03-04", ""]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([0.84512, 0.5, np.nan], ["0.845", "0.500", "–"]),
        ([2007.0, 2009.0], ["2007", "2009"]),
        ([0.73123, 2e-9], ["0.731", "<0.001"]),
        ([1234567.891, 20000.123], ["1,234,568", "20,000"]),
        ([29.85, 1889.5], ["29.85", "1,889.50"]),
    ],
)
def test_numbers_are_printed_for_reading(values, texts):
    assert [cell for (cell,) in format_frame(pd.DataFrame({"a": values}))] == texts


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_locked_file_leaves_every_earlier_file_as_it_was(tmp_path, monkeypatch):
    for name in ("a", "b", "z"):
        (tmp_path / name).write_text("old")
    before, replace = contents(tmp_path), os.replace

    def locked(source, destination):
        if source == tmp_path / "z":
            raise OSError(errno.EBUSY, "in use")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", locked)
    with (
        pytest.raises(UserError, match=r"z\. It is open"),
        staging_folder(tmp_path, stale=["b"]) as new,
    ):
        for name in ("a", "c", "z"):
            (new / name).write_text("new")
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_no_new_folder(tmp_path):
    with (
        pytest.raises(UserError, match="disk is full"),
        staging_folder(tmp_path / "x" / "y") as new,
    ):
        (new / "a").write_text("half")
        raise OSError(errno.ENOSPC, "no space")
    assert contents(tmp_path) == {}
