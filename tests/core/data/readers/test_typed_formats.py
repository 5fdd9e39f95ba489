"""Dates, times and long IDs in the formats that store types."""

from datetime import datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet
from table_files import cells_of

from foldwise_core.data.load import load_table, table_from_frame
from foldwise_core.data.values.zones import move_to_utc

SPSS_DAY = (datetime(2022, 12, 21) - datetime(1582, 10, 14)).total_seconds()


@pytest.mark.parametrize(
    ("suffix", "display", "stored", "read"),
    [
        *(
            ("dta", form, 23000, "2022-12-21")
            for form in ("%td", "%tdDD/NN/CCYY", "%-td", "%dD_m_Y")
        ),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 23000.5 * 86_400_000, "2022-12-21 12:00:00"),
        ("dta", "%tcHH:MM", 90_000, "90"),
        ("dta", "%tw", 53, "1961-01-08"),
        ("dta", "%tmMon_CCYY", -1, "1959-12-01"),
        ("dta", "%tq", 250, "2022-07-01"),
        ("dta", "%th", 3, "1961-07-01"),
        ("dta", "%ty", 2022, "2022"),
        *(("sav", form, SPSS_DAY, "2022-12-21") for form in ("DATE11", "EDATE10", "MOYR8")),
        ("sav", "DATETIME20", SPSS_DAY + 61, "2022-12-21 00:01:01"),
        *(("sav", form, 266_400, "266400") for form in ("TIME8", "DTIME11")),
    ],
)
def test_display_formats(tmp_path, suffix, display, stored, read):
    write, path = getattr(pyreadstat, f"write_{suffix}"), tmp_path / f"a.{suffix}"
    write(pd.DataFrame({"when": [stored, None]}), str(path), variable_format={"when": display})
    assert cells_of(load_table(path))["when"] == [read, ""]


def test_a_stata_date_past_the_year_9999_is_missing_and_named(tmp_path):
    frame, path = pd.DataFrame({"visit": [0, 99_999_999, 1e300]}), tmp_path / "a.dta"
    pyreadstat.write_dta(frame, str(path), variable_format={"visit": "%td"})
    table = load_table(path)
    assert cells_of(table)["visit"] == ["1960-01-01", "", ""]
    assert "row 2: 99999999" in table.findings[0].message


def test_parquet_far_dates_and_long_decimals(tmp_path):
    ids = [10**18 + 1, 10**18 + 2]
    columns = {
        "until": pa.array([datetime(9999, 12, 31), datetime(1500, 1, 1)]),
        "customer": pa.array(map(Decimal, ids), pa.decimal128(38, 0)),
        "account": pa.array(map(Decimal, ids), pa.decimal128(38, 4)),
        "price": pa.array(map(Decimal, ["1.234", "5"]), pa.decimal128(38, 3)),
    }
    path = tmp_path / "a.parquet"
    parquet.write_table(
        pa.table(columns), path, use_deprecated_int96_timestamps=True, store_schema=False
    )
    assert cells_of(load_table(path)) == {
        "until": ["9999-12-31", "1500-01-01"],
        "customer": list(map(str, ids)),
        "account": list(map(str, ids)),
        "price": ["1.234", "5"],
    }


def through_parquet(frame, folder):
    frame.to_parquet(folder / "a.parquet")
    return load_table(folder / "a.parquet")


def as_frame(frame, folder):
    return table_from_frame(frame, "frame")


def through_stata(frame, folder):
    frame.to_stata(folder / "a.dta", write_index=False)
    return load_table(folder / "a.dta")


@pytest.mark.parametrize("read", [through_parquet, as_frame])
@pytest.mark.parametrize("zone", ["America/New_York", "+05:30", "UTC"])
def test_stored_times_keep_their_clock(tmp_path, read, zone):
    shown = ["2024-01-05 21:30:00", "", "2024-07-05 21:30:00"]
    times = pd.Series(pd.to_datetime(shown)).dt.tz_localize(zone)
    table = read(pd.DataFrame({"when": times}), tmp_path)
    assert cells_of(table)["when"] == shown
    assert move_to_utc(table)["when"].values.equals(times.dt.tz_convert(None).dt.as_unit("us"))


def test_a_frame_with_mixed_offsets_keeps_each_clock():
    times = map(datetime.fromisoformat, ["2024-01-05T21:30-05:00", "2024-01-05T21:30+09:00"])
    table = table_from_frame(pd.DataFrame({"when": list(times)}), "frame")
    assert cells_of(table)["when"] == ["2024-01-05 21:30:00"] * 2


@pytest.mark.parametrize(
    ("read", "dtype"),
    [
        *((read, "float32") for read in (through_parquet, as_frame, through_stata)),
        (through_parquet, "float16"),
        (as_frame, "Float32"),
    ],
)
def test_short_floats_are_the_decimals_that_they_show(tmp_path, read, dtype):
    frame = pd.DataFrame({"level": [5.7, None, 0.1, -3.0]}, dtype=dtype)
    assert read(frame, tmp_path)["level"].values.dropna().tolist() == [5.7, 0.1, -3]


def test_a_long_whole_number_in_four_bytes_keeps_its_digits(tmp_path):
    frame = pd.DataFrame({"level": [123_456_792, 0.5]}, dtype="float32")
    assert through_parquet(frame, tmp_path)["level"].values[0] == 123_456_792


@pytest.mark.parametrize("read", [through_parquet, as_frame])
@pytest.mark.parametrize(("unit", "start"), [("M", "05-01"), ("Q", "04-01"), ("D", "05-17")])
def test_a_period_is_its_first_day(tmp_path, read, unit, start):
    frame = pd.DataFrame({"when": pd.PeriodIndex(["2024-05-17", None], freq=unit)})
    assert cells_of(read(frame, tmp_path))["when"] == [f"2024-{start}", ""]
