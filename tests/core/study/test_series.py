from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise_core.api.forecasting import with_forecast
from foldwise_core.api.loading import first_setup
from foldwise_core.api.preflight import check_setup
from foldwise_core.data.load import load_table
from foldwise_core.jobs.catalogue import job_of

RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-01", periods=140)
MONTHS = pd.date_range("2018-01-01", periods=48, freq="MS")


def amounts(count):
    return np.random.default_rng(count).normal(200, 10, count).round(1)


@pytest.fixture
def opened(tmp_path):
    def check(columns, **options):
        pd.DataFrame(columns).to_csv(tmp_path / "a.csv", index=False)
        setup = first_setup(load_table(tmp_path / "a.csv"))
        if options:
            setup = replace(setup, recipe=with_forecast(setup.recipe, **options))
        return check_setup(setup, 1)

    return check


def codes(preflight):
    return {finding.code for finding in preflight.findings} - {
        "converted",
        "assumed_date_order",
        "short_history",
    }


def next_date(panel):
    return pd.Timestamp(panel.timeline.dates(np.array([panel.periods]))[0])


@pytest.mark.parametrize(
    ("times", "unit", "season", "following"),
    [
        ({"date": DAYS}, "day", 7, "2024-05-20"),
        ({"date": DAYS[::-1].strftime("%d/%m/%Y")}, "day", 7, "2024-05-20"),
        ({"date": DAYS[DAYS.weekday < 5]}, "day", 5, "2024-05-20"),
        ({"at": pd.date_range("2024-01-01", periods=96, freq="h")}, "hour", 24, "2024-01-05"),
        ({"date": DAYS[:4].repeat(24), "hour": list(range(24)) * 4}, "hour", 24, "2024-01-05"),
        ({"week": pd.date_range("2022-01-02", periods=70, freq="W")}, "week", 52, "2023-05-07"),
        ({"week": [f"2020-W{n:02}" for n in range(30, 54)]}, "week", 1, "2021-01-04"),
        ({"month": MONTHS.strftime("%Y %b")}, "month", 12, "2022-01-01"),
        ({"month": MONTHS.strftime("%Y%m")}, "month", 12, "2022-01-01"),
        ({"month": MONTHS + pd.offsets.MonthEnd()}, "month", 12, "2022-01-31"),
        ({"Year": MONTHS.year, "Month": MONTHS.month_name()}, "month", 12, "2022-01-01"),
        ({"Year": MONTHS.year, "Month": MONTHS.month}, "month", 12, "2022-01-01"),
        ({"q": [f"{1998 + n // 4} Q{n % 4 + 1}" for n in range(22)]}, "quarter", 4, "2003-07-01"),
        ({"q": [f"Q{n % 4 + 1} {1998 + n // 4}" for n in range(22)]}, "quarter", 4, "2003-07-01"),
        ({"year": range(1990, 2020)}, "year", 1, "2020-01-01"),
    ],
)
def test_finds_the_period_the_season_and_the_next_date(opened, times, unit, season, following):
    count = len(next(iter(times.values())))
    preflight = opened(times | {"sales": amounts(count)})
    panel = preflight.study.panel
    assert (panel.timeline.unit.name, panel.season, panel.periods) == (unit, season, count)
    assert next_date(panel) == pd.Timestamp(following)
    assert codes(preflight) <= {"closed_periods"} and not preflight.problem


def test_series_are_found_in_two_columns_and_short_ones_are_named(opened):
    keys = [(store, item) for store in (1, 2) for item in ("tea", "jam")]
    rows = [(month, *key) for key in keys for month in MONTHS]
    rows += [(month, 3, "tea") for month in MONTHS[-4:]] + [(m, 4, "tea") for m in MONTHS[:20]]
    frame = pd.DataFrame(rows, columns=["month", "store", "item"]).assign(units=amounts(len(rows)))
    preflight = opened(frame)
    assert set(preflight.study.recipe.forecast.series) == {"store", "item"}
    assert "4 series" in preflight.plan.sentence
    told = {finding.code: finding for finding in preflight.findings}
    assert "3" in told["short_series"].examples and "4" in told["ended_series"].examples


def test_a_list_of_sales_is_added_up_without_its_unfinished_month(opened):
    days = pd.date_range("2022-01-01", "2024-03-09").repeat(3)
    preflight = opened({"date": days, "revenue": amounts(len(days))}, period="month")
    panel = preflight.study.panel
    assert panel.values[0, 0] == pytest.approx(amounts(len(days))[:93].sum())
    assert next_date(panel) == pd.Timestamp("2024-03-01")
    assert codes(preflight) == {"several_rows", "incomplete_period"}


def test_prices_are_averaged_and_copies_count_once(opened):
    prices = opened({"date": DAYS.repeat(2), "price": amounts(280)}).study.panel
    assert prices.values[0, 0] == pytest.approx(amounts(280)[:2].mean())
    twice = opened({"date": DAYS.repeat(2), "orders": amounts(140).repeat(2)}).study.panel
    assert twice.values[0] == pytest.approx(amounts(140))


def test_a_gap_is_zero_only_among_small_counts(opened):
    kept = np.arange(140) % 9 != 4
    counts = np.random.default_rng(0).integers(1, 5, 140)
    small = opened({"date": DAYS[kept], "units": counts[kept]})
    large = opened({"date": DAYS[kept], "units": amounts(140)[kept]})
    assert small.study.panel.values[0, 4] == 0 and codes(small) == {"empty_periods"}
    assert np.isnan(large.study.panel.values[0, 4]) and codes(large) == {"unknown_periods"}


def test_a_last_month_that_is_far_too_low_is_asked_about(opened):
    sales = amounts(48) * np.where(MONTHS.month == 12, 0.4, 1)  # every December is quiet
    assert not codes(opened({"month": MONTHS, "sales": sales}))
    sales[-1] /= 3
    (finding,) = opened({"month": MONTHS, "sales": sales}).findings
    assert finding.question == "Is the last month complete"
    assert not codes(opened({"month": MONTHS, "sales": sales}, keep_last=True))


def test_a_mistyped_year_does_not_stretch_the_series(opened):
    days = DAYS.where(DAYS != "2024-02-01", pd.Timestamp("2042-02-01"))
    preflight = opened({"date": days, "orders": amounts(140)})
    assert preflight.study.panel.periods == 140 and "rows_left_out" in codes(preflight)


def test_two_years_cannot_test_a_yearly_pattern_and_four_can(opened):
    for count, told in ((24, ["short_history"]), (48, [])):
        preflight = opened({"month": MONTHS[:count], "sales": amounts(count)}, horizon=6)
        assert [finding.code for finding in preflight.findings] == told


def test_snapshots_of_customers_are_no_series(opened):
    traits = {name: RANDOM.normal(size=10).repeat(14) for name in ("dose", "pulse", "mass", "tone")}
    rows = {"month": np.tile(MONTHS[:14], 10), "customer": np.repeat(list("abcdefghij"), 14)}
    assert opened(rows | traits | {"left": RANDOM.choice(["yes", "no"], 140)}).setup.recipe.trains


def test_too_long_a_horizon_names_one_that_can_be_tested(opened):
    columns = {"month": MONTHS[:14], "sales": amounts(14)}
    assert "at most 6 months" in opened(columns, horizon=12).problem
    assert not opened(columns, horizon=6).problem


@pytest.mark.parametrize(
    ("more", "job"),
    [
        ({"weekday": DAYS.day_name()}, "forecast"),
        ({"price": amounts(141)[1:] / 50, "promo": RANDOM.integers(0, 2, 140)}, "forecast"),
        ({name: RANDOM.normal(size=140) for name in "abc"}, "predict"),
        ({"fraud": RANDOM.choice(["yes", "no"], 140)}, "predict"),
        ({"forecast": amounts(140) + RANDOM.normal(size=140)}, "judge_forecast"),
    ],
)
def test_only_dates_and_little_else_open_as_a_forecast(opened, more, job):
    recipe = opened({"date": DAYS, "orders": amounts(140), **more}).setup.recipe
    assert job_of(recipe).key == job
    assert job == "predict" or recipe.targets == ("orders",)
