from datetime import time, timedelta

import pandas as pd
import pytest
import xlsxwriter
from table_files import cells_of, codes_of, one_column

from foldwise_core.data.load import load_table, table_from_frame
from foldwise_core.data.values.kinds import convert_kind


@pytest.mark.parametrize(
    "seconds",
    [
        {"00:37:09": 2229, "126:00:01": 453601, "-0:00:30": -30, "0:00:01,5": 1.5, "0": 0},
        {"9:05": 32700, "23:59": 86340, "14h30": 52200},
        {"12:05 AM": 300, "1:30:10 pm": 48610, "12:00 p.m.": 43200, "9 am": 32400},
        {"59:30": 3570, "1:02:03": 3723, "0:45": 45},
        {"1:23.4": 83.4, "2:05": 125},
        {"1 day, 2:00:00": 93600, "0 days 00:37:09": 2229, "1.02:03:04": 93784},
        {"1h 30m": 5400, "45m": 2700, "2 days 4 hours": 187200, "1 min 5 sec": 65},
        {"PT1H30M": 5400, "P1DT2S": 86402},
    ],
    ids=lambda seconds: next(iter(seconds)),
)
def test_times_are_seconds_and_can_be_turned_back(seconds):
    table = one_column(seconds)
    column = table["value"]
    assert (column.kind, column.values.tolist()) == ("number", list(seconds.values()))
    assert codes_of(table) == ["converted"]
    words = convert_kind(column, "category")
    assert words.values.tolist() == list(seconds)
    assert convert_kind(words, "number").values.equals(column.values)


@pytest.mark.parametrize(
    "cells",
    [
        ["2:1", "0:3", "1:1"],
        ["06:00", "14:00", "22:00"] * 5,
        ["09:00-10:00", "10:00-11:00"],
        ["P1", "P2", "P3"],
        ["3d1", "4h2", "1m7"],
        ["00:1A:2B:3C:4D:5E", "00:11:22:33:44:55"],
    ],
)
def test_scores_slots_and_codes_stay_words(cells):
    assert cells_of(one_column(cells))["value"] == cells


def test_a_stray_word_among_times_is_named():
    table = one_column([*(f"0:{n}:07" for n in range(10, 40)), "hung up", "NA"])
    assert table["value"].values.isna().sum() == 2
    assert '"hung up" is not a time' in table.findings[1].message


@pytest.mark.parametrize("display", ["[h]:mm:ss", "h:mm:ss", "[mm]:ss"])
def test_excel_times_past_a_day(tmp_path, display):
    hours = [0.51, 23, 24, 26.25, 74]
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "stay")
        sheet.write_column("A2", [n / 24 for n in hours], book.add_format({"num_format": display}))
    assert load_table(path)["stay"].values.tolist() == pytest.approx([n * 3600 for n in hours])


def test_typed_times_and_durations():
    frame = pd.DataFrame({"at": [time(9, 5, 1), time(23)], "for": [timedelta(2), timedelta(0, 5)]})
    assert cells_of(table_from_frame(frame, "a")) == {
        "at": ["32701", "82800"],
        "for": ["172800", "5"],
    }
