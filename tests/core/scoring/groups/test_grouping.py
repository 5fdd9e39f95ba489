import numpy as np
import pandas as pd
import pytest

from foldwise_core.data.table import Column
from foldwise_core.scoring.groups.group_columns import is_protected
from foldwise_core.scoring.groups.grouping import (
    cross,
    group_briefly,
    group_by_bands,
    group_by_number,
    group_by_period,
    group_by_value,
)


def names_by_row(grouping):
    return [grouping.names[code] for code in grouping.codes]


def periods(dates, period=None):
    column = Column("on", "date", pd.Series(pd.to_datetime(dates)).astype("M8[us]"))
    return group_by_period(column, np.arange(len(dates)), period)


@pytest.mark.parametrize(
    ("period", "names"),
    [
        ("year", ["1969", "2024", "2024", "(missing)"]),
        ("quarter", ["1969-Q4", "2024-Q1", "2024-Q2", "(missing)"]),
        ("month", ["1969-12", "2024-03", "2024-04", "(missing)"]),
        ("week", ["1969-12-29", "2024-03-25", "2024-04-01", "(missing)"]),
        ("day", ["1969-12-31", "2024-03-31", "2024-04-01", "(missing)"]),
    ],
)
def test_periods_follow_the_calendar(period, names):
    dates = ["1969-12-31 12:00", "2024-03-31 23:59", "2024-04-01 00:00", None]
    assert names_by_row(periods(dates, period)) == names


@pytest.mark.parametrize(
    ("last", "step", "first_name", "count"),
    [
        ("2024-01-10", "D", "2024-01-01", 10),
        ("2024-02-11", "D", "2024-01-01", 6),
        ("2024-03-31", "D", "2024-01", 3),
        ("2026-12-31", "D", "2024-01", 36),
        ("2027-01-01", "D", "2024-Q1", 13),
        ("2040-06-01", "D", "2024", 17),
        ("2024-02-01", "MS", "2024-01", 2),
        ("2026-01-01", "YS", "2024", 3),
    ],
)
def test_the_period_suits_the_span(last, step, first_name, count):
    found = periods(pd.date_range("2024-01-01", last, freq=step))
    assert (found.names[0], len(found)) == (first_name, count)


def test_bands_begin_at_their_edges_and_fifths_are_named_by_what_they_hold():
    ages = Column("age", "number", pd.Series([29.9, 30, 50, np.nan]))
    assert names_by_row(group_by_bands(ages, np.arange(4), (30, 50))) == [
        *("under 30", "30 to under 50", "50 and over", "(missing)")
    ]
    ages = Column("age", "number", pd.Series([*np.arange(1.0, 101), np.nan]))
    assert group_by_number(ages, np.arange(101)).names == (
        *("up to 21", "22 to 41", "42 to 61", "62 to 81", "82 and up", "(missing)"),
    )


def test_every_value_keeps_its_own_group_even_when_crossed():
    shops = [f"shop {n}" for n in range(60, 0, -1)]
    rows = np.arange(60)
    by_shop = group_by_value(Column("shop", "category", pd.Series(shops, dtype="category")), rows)
    assert by_shop.names == tuple(reversed(shops))
    odd = group_by_number(Column("odd", "number", pd.Series(rows % 2.0)), rows)
    assert names_by_row(cross(by_shop, odd))[:2] == ["shop 60, 0", "shop 59, 1"]


def test_only_a_persons_sex_age_or_ethnicity_is_looked_at_unasked():
    for name in ("Sex", "applicant_gender", "age_cat", "Age (years)", "RaceEthnicity", "is_female"):
        assert is_protected(name), name
    for name in ("account_age", "average", "race_time", "Essex", "vehicle age", "page", "group"):
        assert not is_protected(name), name


def test_a_summary_keeps_the_commonest_values_and_the_gaps_apart():
    values = pd.Series([*"abcdefghij" * 2, "k", "l", None], dtype="category")
    groups = group_briefly(Column("code", "category", values), np.arange(23))
    assert groups.names == (*"abcdefghij", "(others)", "(missing)")
    assert groups.codes[-3:].tolist() == [10, 10, 11]
