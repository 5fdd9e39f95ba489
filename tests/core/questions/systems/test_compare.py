import json

import numpy as np
import pandas as pd
import pytest
from made_predictions import loans
from made_systems import judged, results
from made_up_files import customers
from scipy import stats

import foldwise
from foldwise_core.data.load import table_from_frame
from foldwise_core.export.sendable import sendable_tables
from foldwise_core.jobs.catalogue import guess_job
from foldwise_core.questions.figure_set import exported_figures

LONG = {"item": "question", "model": "system", "result": "passed"}


def wide(frame):
    return frame.pivot(index="question", columns="system", values="passed").reset_index()


def means(run):
    return run.scores.set_index("model")["value"].to_dict()


def test_rates_and_pairs_match_scipy():
    frame = results()
    run, by_item = foldwise.compare(frame, **LONG), wide(frame)
    alpha = run.scores.set_index("model").loc["alpha"]
    wilson = stats.binomtest(by_item["alpha"].sum(), 200).proportion_ci(method="wilson")
    assert (alpha["low"], alpha["high"]) == pytest.approx(wilson)
    pair = run.tables["comparisons"].query("model_a == 'alpha' and model_b == 'gamma'").iloc[0]
    wins, losses = ((by_item["alpha"] - by_item["gamma"] == way).sum() for way in (1, -1))
    assert pair["p_value"] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    up, down = (wins + 1) / 202, (losses + 1) / 202  # Bonett and Price
    half = 1.96 * np.sqrt((up + down - (up - down) ** 2) / 202)
    assert (pair["low"], pair["high"]) == pytest.approx(
        (up - down - half, up - down + half), abs=1e-3
    )
    assert "tie for the top" in run.verdict and "gamma" not in run.verdict


def test_every_way_to_write_the_results_gives_the_same_scores(tmp_path):
    frame = results()
    wanted, words = means(foldwise.compare(frame, **LONG)), frame["passed"].map
    frame.assign(passed=words(bool)).to_json(tmp_path / "log.jsonl", orient="records", lines=True)
    answers = frame.assign(expected="1,200", answer=words({1: " 1200.0", 0: "twelve"}))
    restarting = frame.assign(question=frame["question"].str[2:].astype(int) // 4)
    runs = [
        foldwise.compare(tmp_path / "log.jsonl"),
        foldwise.compare(wide(frame)),
        foldwise.compare(frame.assign(passed=words({1: "PASS", 0: "fail"})).sample(frac=1)),
        foldwise.compare(frame.assign(passed=words({1: "C", 0: "I"}))),
        foldwise.compare(frame.assign(passed=words({1: "gut", 0: "mies"})), **LONG, passing="gut"),
        foldwise.compare(answers.drop(columns="passed")),
        foldwise.compare(restarting),
        foldwise.compare(pd.concat([frame] * 3)),
    ]
    for run in runs:
        assert means(run) == pytest.approx(wanted) and len(run.tables["items"]) == 200
    copied, once = (run.scores.eval("high - low") for run in (runs[-1], runs[0]))
    assert np.allclose(copied, once)


def test_a_system_that_skips_the_hard_items_gains_nothing_and_loses_nothing():
    frame = results(400, alpha=0.5, beta=-0.3, gamma=0)
    hard = frame["question"].isin(frame.query("system == 'gamma' and passed == 0")["question"])
    frame["passed"] = frame["passed"].astype(object).mask(hard & (frame["system"] == "beta"))
    frame.loc[0, "passed"] = "timeout"
    run = foldwise.compare(frame, **LONG)
    beta = frame.query("system == 'beta'")["passed"].dropna()
    assert means(run)["beta"] == pytest.approx(beta.mean())
    assert list(means(run)) == ["alpha", "gamma", "beta"] and beta.mean() > means(run)["gamma"]
    (message,) = run.findings.query("code == 'missing_results' and level == 'warning'")["message"]
    assert f'"beta" lacks {400 - len(beta)} and "alpha" lacks 1' in message


def test_the_advised_items_settle_a_tie_and_equals_are_not_parted():
    frame = results(200, alpha=0.65, beta=0.5)
    more = foldwise.compare(frame)._analysis.main_answers[2].numbers["more_items"]
    gaps = wide(frame).eval("alpha - beta")
    assert 200 + more == pytest.approx((2.8 * gaps.std() / gaps.mean()) ** 2, rel=0.15)
    twins = wide(frame).assign(beta=lambda f: f["alpha"], question=range(200))
    run = foldwise.compare(twins, result=["alpha", "beta"])
    assert "Choose on other grounds" in run.verdict
    assert run.tables["comparisons"].eval("low < 0 < high").all()
    assert "could be up to" in foldwise.compare(twins[:10], result=["alpha", "beta"]).verdict


def test_a_system_that_shares_no_item_neither_ties_nor_loses():
    frame = results()
    frame.loc[frame["system"] == "beta", "question"] += "x"
    verdict = foldwise.compare(frame, **LONG).verdict
    assert verdict.startswith('"alpha" is best on the shared items') and "Test them on" in verdict


def test_cost_decides_only_a_tie_and_an_error_is_better_low():
    frame = results().assign(
        cost_usd=lambda f: f["system"].map({"alpha": 9, "beta": 2, "gamma": 1})
    )
    assert '"beta" ties, at a lower cost_usd' in foldwise.compare(frame).verdict
    clear = foldwise.compare(frame.query("system != 'beta'"))
    assert 'Use "alpha"' in clear.verdict and "worse" in clear.verdict
    columns = wide(frame).assign(alpha_cost=9.5, beta_cost=2.5, gamma_cost=1.5)
    assert '"beta" ties, at a lower cost' in foldwise.compare(columns).verdict
    errors = frame.query("system != 'beta'").rename(columns={"passed": "error"})
    assert foldwise.compare(errors).verdict.startswith('"gamma" is best')


def test_sets_widen_the_ranges_only_where_their_items_fare_alike():
    frame = results(600).assign(passage=lambda f: "p" + (f.index % 600 // 20).astype(str))
    assert "repeated_subjects" not in set(foldwise.compare(frame).findings["code"])
    frame.loc[frame["passage"].str.len() == 2, "passed"] = 0
    unasked, given, separate = (
        foldwise.compare(frame, **options).scores.eval("high - low")
        for options in ({}, {"group": "passage"}, {"independent": True})
    )
    assert np.allclose(unasked, given) and (given > 1.5 * separate).all()


def test_an_upset_in_a_category_is_named_and_a_rare_one_is_not_sent_on(tmp_path):
    frame = results(400, alpha=1, beta=-1)
    assert "beaten" not in str(foldwise.compare(frame)._analysis.all_answers)
    frame.loc[frame["category"] == "law", "passed"] ^= 1
    frame.loc[frame["question"] == "zq0000", "category"] = "zqrare"
    run = foldwise.compare(frame, by="category")
    analysis = run._analysis
    assert '"alpha" is beaten on "law"' in str(analysis.all_answers)
    assert "zq" not in str(analysis.all_answers) and "zqrare" in run.tables["groups"].to_csv()
    assert not any("zq" in t.to_csv() for t in sendable_tables(analysis, run.tables).values())
    figures, by_item = exported_figures(analysis), wide(frame)
    assert len(figures["differing_items"].table) == (by_item["alpha"] != by_item["beta"]).sum()
    assert len(figures["failed_items"].table) == by_item.eval("alpha + beta == 0").sum()
    run.save(tmp_path / "saved.foldwise")
    again = foldwise.load(tmp_path / "saved.foldwise")
    again.export(tmp_path / "out", no_charts=True)
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["verdict"] == run.verdict and summary["systems"] == ["alpha", "beta"]


@pytest.mark.parametrize(
    ("change", "options", "said"),
    [
        (lambda f: f.query("system == 'beta'"), {}, "From 2 to 100 systems"),
        (lambda f: f.assign(question=f["question"] + f["system"]), {}, "under two items in common"),
        (lambda f: f.assign(passed=f["category"]), {}, "Say which value is a pass"),
        (lambda f: f.assign(passed=f["passed"].map({1: "pass", 0: "nope"})), {}, '"nope"'),
        (lambda f: f.assign(kind=f["system"]), {"by": "kind"}, "differs between the rows"),
        (lambda f: f, {"cost": "category"}, "does not hold numbers"),
        (lambda f: f, {"margin": 0}, "above 0"),
    ],
)
def test_refusals(change, options, said):
    with pytest.raises(foldwise.UserError, match=said):
        foldwise.compare(change(results(40)), **LONG, **options)


def test_only_systems_results_open_as_a_comparison():
    frame, made = results(), loans(200)
    named = wide(frame).set_axis(["item", "gpt-4o", "claude", "llama-3"], axis=1)
    stacked = pd.concat(
        pd.DataFrame(
            {"id": range(200), "model": name, "actual": made["actual"], "score": made["score"] ** n}
        )
        for n, name in enumerate(["old", "new"], 1)
    )
    cars = frame.set_axis(["dealer", "colour", "model", "score"], axis=1)
    tables = [frame, named, frame.set_axis(["item", "category", "model", "score"], axis=1)]
    sensors = named.set_axis(["id", "system_load", "system_heat", "alarm"], axis=1)
    tables += [stacked, cars, sensors, customers(), judged()]
    jobs = [guess_job(table_from_frame(each, "file")).key for each in tables]
    assert jobs == ["compare"] * 3 + ["judge", *["predict"] * 3, "judge"]
