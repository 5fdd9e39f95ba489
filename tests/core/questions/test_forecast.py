from threading import Event

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise_core.api import batch
from foldwise_core.api.running import Engine, run_setup
from foldwise_core.errors import UserError
from foldwise_core.export.sendable import sendable_figure, sendable_tables
from foldwise_core.questions.figure_set import exported_figures
from foldwise_core.scoring.forecast_ranges import forecast_ranges

DAYS = pd.date_range("2024-01-01", periods=119)
WEEK = np.array([1.1, 1.1, 1.05, 1.05, 1.15, 0.8, 0.7])
TRUTH = (200 + 0.5 * np.arange(119)) * WEEK[DAYS.weekday]


def noisy(values, seed=0):
    return (values * np.random.default_rng(seed).lognormal(0, 0.03, len(values))).round()


def daily(**more):
    return pd.DataFrame({"date": DAYS, "orders": noisy(TRUTH), **more})


def first_answer(opened):
    return opened.analysis.main_answers[0]


@pytest.fixture(scope="module")
def opened():
    return batch.evaluate(daily()[:112], {"target": "orders"})


def test_dates_and_an_amount_give_next_week_with_its_range(opened):
    table, answer = foldwise.Run(opened).forecast, first_answer(opened)
    assert list(table) == ["series", "step", "date", "predicted", "low", "high"]
    assert list(table["date"]) == list(DAYS[112:])
    assert table["predicted"].to_numpy() == pytest.approx(TRUTH[112:], rel=0.04)
    assert ((table["low"] < TRUTH[112:]) & (TRUTH[112:] < table["high"])).all()
    assert answer.level == "good" and answer.headline.startswith("Next week, about 1,")
    assert answer.numbers["predicted"] == pytest.approx(table["predicted"].sum())
    assert "repeating last week was off by" in answer.text
    assert not opened.analysis.findings


def test_no_test_knows_what_came_after_its_origin(opened):
    changed = daily()[:112]
    changed.loc[105:, "orders"] *= 2
    before, after = foldwise.Run(opened), foldwise.evaluate(changed, target="orders")
    for name in ("predicted", "low", "high"):
        np.testing.assert_allclose(before.predictions[name], after.predictions[name])
    rival = before.predictions.query("model == 'same_season'")
    week_before = daily().set_index("date")["orders"].shift(7)[rival["date"]]
    assert list(rival["predicted"]) == list(week_before)


def test_a_saved_forecast_keeps_its_figures_and_words(opened, tmp_path):
    run = foldwise.Run(opened)
    run.save(tmp_path / "a.foldwise")
    again = foldwise.load(tmp_path / "a.foldwise")
    pd.testing.assert_frame_equal(again.forecast, run.forecast, check_dtype=False)
    assert again.verdict == run.verdict
    with pytest.raises(UserError, match="makes its own dates"):
        again.predict(daily())


def test_stop_keeps_the_tests_that_every_model_finished(opened):
    stop, seen = Event(), []

    def report(progress):
        seen.append(progress.so_far().analysis(opened.project.setup.recipe).main_answers[0])
        if progress.text.startswith("Test 4"):
            stop.set()

    with Engine(1) as engine:
        results = run_setup(opened.project.setup, engine, None, stop, report).results
    assert results.state == "stopped" and seen[-1].headline.startswith("So far: next week")
    assert len({len(model.test) for model in results.models}) == 1


def test_a_planned_promotion_is_used_and_closed_days_stay_closed():
    promo = np.random.default_rng(1).random(119) < 0.2
    promo[112:] = [0, 0, 1, 0, 0, 0, 0]
    truth = TRUTH * np.where(promo, 1.5, 1) * (DAYS.weekday != 6)
    frame = daily(orders=noisy(truth), promo=np.where(promo, "yes", "no"), rain=noisy(TRUTH, 3))
    frame.loc[112:, ["orders", "rain"]] = np.nan
    run = foldwise.evaluate(frame, target="orders")
    assert run.forecast["predicted"].to_numpy() == pytest.approx(truth[112:], rel=0.06)
    assert run.forecast["high"].iloc[-1] == 0
    assert {"future_inputs", "no_future_values"} <= set(run.findings["code"])


def test_awkward_series_are_forecast_and_people_are_not_named():
    random, months = np.random.default_rng(0), pd.date_range("2020-01-01", periods=30, freq="MS")
    series = {
        "Ann": np.full(30, 5.0),
        "Bob": np.zeros(30),
        "Cy": random.poisson(0.5, 30) * 1.0,
        "Di": random.normal(0, 3, 30),
        "Ed": np.r_[np.full(18, np.nan), random.normal(1e9, 1e7, 12)],
    }
    frame = pd.DataFrame(series, months).rename_axis(index="month", columns="customer_id")
    frame = frame.stack().dropna().rename("sales").reset_index()
    analysis = batch.evaluate(frame, {"target": "sales", "horizon": 3}).analysis
    table = analysis.table("forecast").groupby("series")[["low", "predicted", "high"]].mean()
    assert table.loc["Ann"].tolist() == pytest.approx([5] * 3) and not table.loc["Bob"].any()
    assert table.loc["Cy", "low"] >= 0 and table.loc["Cy", "predicted"] > 0.1
    assert table.loc["Di", "low"] < 0 and table.loc["Ed", "predicted"] == pytest.approx(1e9, 0.03)
    sent = [sendable_figure(figure).table for figure in exported_figures(analysis).values()]
    sent += sendable_tables(analysis, analysis.tables()).values()
    texts = [each.to_csv() for each in sent] + [answer.full_text for answer in analysis.all_answers]
    assert not any(name in text for text in texts for name in ("Ann", "Bob"))


def test_two_years_are_enough_to_learn_a_strong_season():
    months = pd.date_range("2022-01-01", periods=28, freq="MS")
    truth = 1000 + 300 * np.sin(months.month.to_numpy() * np.pi / 6)
    opened = batch.evaluate(
        pd.DataFrame({"month": months, "sales": noisy(truth)})[:24], {"target": "sales"}
    )
    assert foldwise.Run(opened).forecast["predicted"].to_numpy() == pytest.approx(truth[24:], 0.06)
    assert first_answer(opened).numbers["error"] < 0.06


def test_a_random_walk_is_not_called_good():
    walk = 500 + np.random.default_rng(2).normal(0, 5, 40).cumsum()
    answer = first_answer(batch.evaluate(daily()[:40].assign(orders=walk), {"target": "orders"}))
    assert answer.level == "caution" and "may be luck" in answer.text


@pytest.mark.parametrize("lasting", [0, 1])
def test_ranges_hold_nine_times_in_ten(lasting):
    random, held = np.random.default_rng(0), []
    for _ in range(150):
        shocks = random.normal(0, 3, (9, 2, 6))
        actual, flat = (
            100 + (shocks.cumsum(axis=2) if lasting else shocks),
            np.full((8, 2, 6), 100.0),
        )
        low, high = forecast_ranges(flat[0], np.hstack(actual[:8]), actual[:8], flat)
        held.append((low <= actual[8]) & (actual[8] <= high))
    assert 0.87 < np.mean(held) < 0.94


def test_options_for_rows_keep_the_old_job_and_are_refused_with_a_horizon():
    with pytest.raises(UserError, match="takes no --folds"):
        foldwise.evaluate(daily(), target="orders", horizon=3, folds=5)
    with pytest.raises(UserError, match="whole number"):
        foldwise.evaluate(daily(), target="orders", horizon=2.5)


def judged(frame, **options):
    return batch.score(frame, {"actual": "orders", "predicted": "forecast", **options})


def test_a_forecast_from_elsewhere_meets_the_rivals_at_its_horizon():
    walk = 500 + np.random.default_rng(0).normal(0, 5, 400).cumsum()
    frame = pd.DataFrame({"date": pd.date_range("2022-01-01", periods=400), "orders": walk})
    frame["forecast"] = frame["orders"].shift(3).bfill()
    assert first_answer(judged(frame)).headline == "Worse than repeating the last value"
    assert first_answer(judged(frame, horizon=14)).headline.startswith("Better than repeating")
    made = frame.assign(made=frame["date"] - pd.Timedelta(days=14))
    assert first_answer(judged(made)).text == first_answer(judged(frame, horizon=14)).text
    for name, same in (("days_ahead", judged(made)), ("lead_time", judged(frame))):
        assert first_answer(judged(frame.assign(**{name: 14}))).text == first_answer(same).text
    assert judged(frame).analysis.overview.score in first_answer(judged(frame)).text
    assert "last_value" not in judged(frame, independent=True).analysis.tested


def test_its_bias_is_told_and_a_sound_one_is_good(tmp_path):
    sound, high = judged(daily(forecast=TRUTH)), judged(daily(forecast=TRUTH * 1.02))
    assert first_answer(sound).level == "good" and "no clear bias" in sound.analysis.verdict.text
    assert first_answer(high).level != "good" and "too high" in first_answer(high).text
    foldwise.Run(high).save(tmp_path / "a.foldwise")
    assert foldwise.load(tmp_path / "a.foldwise").verdict == high.analysis.verdict.text


def test_telling_large_series_from_small_is_no_skill():
    stores = [
        daily(store=f"S{n}", orders=noisy(TRUTH * 3**n, n), forecast=TRUTH.mean() * 3**n)
        for n in range(4)
    ]
    answer = first_answer(judged(pd.concat(stores)))
    assert answer.level == "bad" and "0 of 4 series" in answer.text


def test_stacked_forecasts_are_models_and_not_series():
    both = [daily(model=name, forecast=TRUTH * by) for name, by in (("ours", 1), ("theirs", 1.2))]
    analysis = judged(pd.concat(both)).analysis
    assert analysis.chosen == "ours" and analysis.study.panel.names == ("",)
