import numpy as np
import pandas as pd
import pytest
from made_systems import judged

import foldwise

OPTIONS = {"actual": "human", "predicted": "judge", "positive": "pass"}


def rates(run):
    return run.tables["rate"].set_index("method")


def test_the_corrected_rate_is_the_regression_estimate_and_leads():
    frame = judged()
    run = foldwise.score(frame, **OPTIONS)
    says, seen = frame["judge"] == "pass", frame["human"].notna()
    actual = frame["human"][seen] == "pass"
    weight = np.cov(actual, says[seen], bias=True)[0, 1] / (says.var() * (1 + 200 / 1800))
    wanted = weight * says[~seen].mean() + (actual - weight * says[seen]).mean()
    table = rates(run)
    assert list(table["value"]) == pytest.approx([actual.mean(), says.mean(), wanted], abs=1e-4)
    widths = table["high"] - table["low"]
    assert table["low"]["corrected"] < 0.3 < table["high"]["corrected"]
    assert widths["corrected"] < widths["checked"]
    assert run.verdict.startswith('The true share of "pass"') and "too high" in run.verdict
    assert set(run.findings.query("code == 'missing_target'")["level"]) == {"note"}
    needed = run._analysis.main_answers[0].numbers["checks_to_halve"]
    more = rates(foldwise.score(judged(checked=needed), **OPTIONS)).loc["corrected"]
    assert more["high"] - more["low"] == pytest.approx(widths["corrected"] / 2, rel=0.12)


def test_a_judge_with_no_mistake_in_thirty_checks_is_not_taken_as_perfect():
    frame = judged(checked=30)
    frame["human"] = frame["judge"].where(frame["human"].notna())
    run = foldwise.score(frame, **OPTIONS)
    assert rates(run).eval("high - low")["corrected"] > 0.15 and "not clearly off" in run.verdict


def test_rows_that_are_no_random_sample_give_no_corrected_rate():
    frame = judged(checked=600)
    picked = frame.assign(
        human=frame["human"].where((frame["judge"] == "pass") | (frame.index < 300))
    )
    run = foldwise.score(picked, **OPTIONS)
    assert np.isnan(rates(run)["value"]["corrected"]) and "no random sample" in run.verdict
    in_order = frame.sort_values("human", key=pd.isna, kind="stable")
    assert "the file's order must be random" in str(
        foldwise.score(in_order, **OPTIONS)._analysis.all_answers
    )
    waiting = foldwise.score(in_order.assign(day=pd.date_range("2020", periods=2000)), **OPTIONS)
    assert np.isnan(rates(waiting)["value"]["corrected"]) and "true share" not in waiting.verdict
    assert "true share" not in foldwise.score(judged(checked=1990), **OPTIONS).verdict
    assert "rate" not in foldwise.score(judged(checked=2000), **OPTIONS).tables


def test_a_mean_mark_is_corrected_too():
    random = np.random.default_rng(0)
    marks = random.normal(60, 10, 1000)
    frame = pd.DataFrame({"human": marks, "judge": marks - 8 + random.normal(0, 3, 1000)})
    frame.loc[frame.index % 10 > 0, "human"] = np.nan
    run = foldwise.score(frame, actual="human", predicted="judge")
    found = rates(run).loc["corrected"]
    assert found["low"] < 60 < found["high"] < found["low"] + 2.5 and "too low" in run.verdict


def test_counts_equal_repeated_rows():
    counted = judged().fillna("").value_counts().reset_index()
    pd.testing.assert_frame_equal(
        rates(foldwise.score(counted, count="count", **OPTIONS)),
        rates(foldwise.score(judged(), **OPTIONS)),
    )
