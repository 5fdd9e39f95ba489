import numpy as np
import pytest

from foldwise_gui.charts.date_ticks import date_ticks, to_days


@pytest.mark.parametrize(
    ("start", "end", "texts"),
    [
        ("2009-06-01", "2021-01-05", ["2010", "2015", "2020"]),
        ("2022-01-20", "2022-11-01", ["2022-04", "2022-07", "2022-10"]),
        ("1969-12-30T12", "1970-01-02", ["1969-12-31", "1970-01-01", "1970-01-02"]),
        ("2022-03-01T08:10", "2022-03-01T10:20", ["2022-03-01 09:00", "2022-03-01 10:00"]),
    ],
)
def test_ticks_fall_on_round_dates(start, end, texts):
    ticks = date_ticks(*to_days(np.array([start, end], "datetime64[us]")), most=4)
    assert [text for _, text in ticks] == texts
    assert [place for place, _ in ticks] == pytest.approx(to_days(np.array(texts, "datetime64[s]")))
