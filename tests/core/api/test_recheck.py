import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up_files import exported
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import foldwise
from foldwise_core.api import batch
from foldwise_core.api.ranked_list import current_list
from foldwise_core.api.recheck import recheck_analysis, with_remedy
from foldwise_core.errors import UserError
from foldwise_gui.cli.main import run_command

OLD = Path(__file__).parents[1] / "project"
QUICK = {"models": "logistic", "folds": 3, "no_learning_curve": True, "workers": 1}
MONEY = {"action_cost": 20, "success_value": 200, "success_rate": 0.6}
INPUTS = ["dose", "pulse", "mass"]


def patients(rows=1500, seed=0, link=(1.2, 0.8, 0), base=-1.0, spread=1.0):
    """Every file numbers its patients from 1."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3)) * [spread, spread, 1]
    risk = 1 / (1 + np.exp(-(x @ link + base)))
    frame = pd.DataFrame((50 + 10 * x).round(1), columns=INPUTS)
    left = np.where(random.random(rows) < risk, "yes", "no")
    return frame.assign(patient_id=np.arange(1, rows + 1), left=left)


def amounts(seed, noise=1.0, rows=900):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 2)).round(3)
    price = 20 + x @ [3, 2] + noise * random.normal(size=rows)
    return pd.DataFrame({"size": x[:, 0], "age": x[:, 1], "price": price.round(2)})


def vendor(seed, noise=0.0, rows=1200):
    random = np.random.default_rng(seed)
    odds = random.normal(-1, 1.5, rows)
    said = (1 / (1 + np.exp(-odds - noise * random.normal(size=rows)))).round(2)
    bad = (random.random(rows) < 1 / (1 + np.exp(-odds))).astype(int)
    return pd.DataFrame({"loan_id": np.arange(1, rows + 1), "risk": said, "bad": bad})


@pytest.fixture(scope="module")
def trained():
    return batch.evaluate(patients(), {"target": "left", **QUICK})


def recheck(opened, frame, **options):
    return recheck_analysis(batch.recheck(opened, frame, options).analysis)


def headlines(latest):
    return " | ".join(answer.headline for answer in latest.all_answers)


def test_another_site_keeps_the_promise_of_the_saved_model(trained):
    later = patients(seed=1).replace({"left": {"yes": "TRUE", "no": "FALSE"}})
    latest = recheck(trained, later, by=["mass"])
    first, table = latest.all_answers[0], latest.tables()["promise"].set_index("metric")
    assert (first.level, first.headline) == ("good", "The model still holds")
    assert first.text.startswith("We expected ") and "picked patients" in first.text
    assert not latest.found("known_rows", "drift") and set(table["kept"]) == {"yes"}
    assert table["promised"]["roc_auc"] == trained.analysis.value("logistic")
    reference = LogisticRegression().fit(patients()[INPUTS], patients()["left"])
    came = roc_auc_score(later["left"] == "TRUE", reference.decision_function(later[INPUTS]))
    assert table["came"]["roc_auc"] == pytest.approx(came, abs=1e-3)
    assert set(latest.tables()["groups"]["column"]) == {"mass"}


def test_a_changed_link_is_named_and_training_again_is_weighed(trained):
    opened = batch.recheck(trained, patients(seed=2, link=(0, 0.8, 1.2), base=-1), {})
    latest = recheck_analysis(opened.analysis)
    assert latest.all_answers[0].level == "bad"
    assert {link.column for link in latest.changes.links} == {"dose", "mass"}
    assert not latest.changes.mix_moved and "Train again on the later rows" in headlines(latest)
    saved, recalibrated, both, later = (each.score for each in latest.remedies)
    assert saved == pytest.approx(recalibrated) and saved + 0.05 < both < later
    assert len(with_remedy(opened, "all_rows").data.table) == 3000
    assert len(with_remedy(opened, "later_rows").data.table) == 1500


def test_a_changed_rate_breaks_the_probabilities_and_recalibrating_mends_them(trained):
    opened = batch.recheck(trained, patients(seed=3, base=-2), {})
    latest = recheck_analysis(opened.analysis)
    assert latest.review.headline.kept and latest.review.claim("oe_ratio").kept is False
    assert 'rate of "yes" is lower' in headlines(latest) and "Recalibrate" in headlines(latest)
    assert not latest.changes.links
    project = opened.project.with_setup(with_remedy(opened, "recalibrate"))
    mended = type(opened)(project, opened.store, opened.evaluation)
    assert recheck_analysis(mended.analysis).review.state == "broken"  # it stays as it was made
    assert recheck(mended, patients(seed=4, base=-2)).review.state == "held"


def test_a_narrower_mix_is_told_from_a_changed_link_with_or_without_outcomes(trained):
    later = patients(seed=5, spread=0.4)
    latest = recheck(trained, later)
    assert "mix of patients has changed" in latest.answers_to("Why?")[0].headline
    assert latest.changes.explained_by_mix and "link" not in headlines(latest)
    waiting = recheck(trained, later.drop(columns="left"))
    assert waiting.found("drift") and "cannot see" in waiting.verdict.text
    assert set(waiting.tables()["promise"]["kept"]) == {""}
    came = latest.review.headline.came.value
    assert waiting.review.expected.value == pytest.approx(came, abs=0.04)


def test_few_rows_or_one_sided_outcomes_are_neither_good_nor_broken(trained):
    assert recheck(trained, patients(25, seed=6)).review.state == "unsure"
    later = patients(seed=6)
    assert recheck(trained, later[later.left == "yes"]).review.state == "unjudged"
    called = later.assign(left=later.left.where(1.2 * later.dose + 0.8 * later.pulse > 108))
    latest = recheck(trained, called)
    assert latest.review.selective and latest.review.headline.kept


def test_rows_that_were_learnt_from_are_left_out(trained):
    with pytest.raises(UserError, match=r"Every row .* learnt from"):
        recheck(trained, patients())
    latest = recheck(trained, pd.concat([patients(400, seed=7), patients()[:300]]))
    assert "300 are among" in latest.found("known_rows").seen and len(latest.review.came) == 400


def test_two_sites_with_few_kinds_of_row_are_no_overlap():
    def coarse(seed):
        return patients(600, seed).assign(
            dose=lambda f: (f.dose > 50) * 1, pulse=lambda f: f.pulse // 25, mass=1
        )

    opened = batch.evaluate(coarse(0), {"target": "left", "independent": True, **QUICK})
    assert not recheck(opened, coarse(1)).found("known_rows")
    with pytest.raises(UserError, match="Every row"):
        recheck(opened, coarse(0))


def test_changed_columns_and_unseen_classes_are_named(trained):
    later = patients(600, seed=8)
    for changed, words in [
        (later.rename(columns={"dose": "dosage"}), r'lacks 1 column .* "dose".* "dosage"'),
        (later.assign(dose=np.where(later.dose > 50, "high", "low")), '"dose" holds numbers'),
        (later.replace({"left": {"yes": "gone", "no": "here"}}), 'knows only "no" and "yes"'),
        (later[["patient_id", "left"]], "match no list"),
    ]:
        with pytest.raises(UserError, match=words):
            recheck(trained, changed)
    latest = recheck(trained, later.assign(left=later.left.mask(later.index < 30, "moved")))
    assert "30 rows" in latest.found("unseen_class").seen
    assert latest.all_answers[0].level == "caution"
    renamed = recheck(trained, later.rename(columns={"left": "gone"}))
    assert '"gone"' in renamed.found("missing_target").seen


@pytest.mark.parametrize("hold_back", [None, 0.25])
def test_outcomes_alone_meet_the_list_on_which_acting_changed_them(hold_back):
    later = patients(4000, seed=9)
    options = {"new_rows": later.drop(columns="left"), "hold_back": hold_back}
    opened = batch.evaluate(patients(), {"target": "left", **QUICK, **MONEY, **options})
    rows = current_list(opened.analysis).values.sort_values("patient_id")
    acted = (rows["action"] == "act" if hold_back else rows["predicted"] == "yes").to_numpy()
    saved = acted & (np.random.default_rng(0).random(len(later)) < 0.35)
    came = later.assign(result=later.left.mask(saved, "no"))[["patient_id", "result"]]
    latest = recheck(opened, came.sample(frac=1, random_state=0))
    review = latest.review
    assert np.array_equal(review.acted, acted)
    if not hold_back:
        assert review.state == "acted" and "Keep a random few" in headlines(latest)
        return
    works = review.effect.prevented
    assert works.low < 0.35 < works.high < 0.6
    assert [claim.metric for claim in review.claims if not claim.kept] == ["profit"]
    (fix,) = next(answer.choices for answer in latest.all_answers if answer.choices)
    assert fix.judging == {"success_rate": round(works.value, 2)}
    brought_back = rows.assign(left=came["result"].to_numpy())
    assert np.array_equal(recheck(opened, brought_back).review.held, review.held)


def test_numbers_promise_their_ranges():
    run = foldwise.evaluate(amounts(0), target="price", **QUICK | {"models": "linear"})
    steady = run.recheck(amounts(1)).promise.set_index("metric")
    assert set(steady["kept"]) == {"yes"} and 0.85 < steady["came"]["range_coverage"] < 0.95
    noisy = run.recheck(amounts(2, noise=1.6)).promise.set_index("metric")["kept"]
    assert noisy.to_dict() == {"rmse": "no", "mean_error": "yes", "range_coverage": "no"}


def test_a_vendors_months_are_kept_in_the_project(tmp_path):
    project, out = tmp_path / "vendor.foldwise", tmp_path / "out"
    foldwise.score(vendor(0), actual="bad", score="risk").save(project)
    months = {
        "may": vendor(1).drop(columns="bad"),
        "may outcomes": vendor(1).drop(columns="risk"),
        "june": vendor(2, noise=2),
    }
    states = []
    for name, frame in months.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        files = [project, tmp_path / f"{name}.csv", "--out", out, "--save", project]
        assert run_command(["recheck", *map(str, files), "--no-charts"]) == 0
        states.append(json.loads((out / "summary.json").read_text())["recheck"])
    assert states == ["waiting", "held", "broken"]
    chart = exported(out, "rechecks.csv")
    assert chart["file"].tolist() == [
        "The promise",
        "2. june.csv: clearly worse",
        "1. may.csv: no clear fall",
    ]
    with pytest.raises(UserError, match="another scale"):
        foldwise.load(project).recheck(vendor(3).assign(risk=lambda f: 100 * f.risk))


def test_stacked_models_do_not_pair_up_across_files():
    def stacked(seed):
        both = {"a": vendor(seed, rows=500), "b": vendor(seed, rows=500).assign(risk=0.3)}
        return pd.concat(both, names=["model"]).reset_index(level=0)

    run = foldwise.score(stacked(0), actual="bad", score="risk", model_column="model")
    later = vendor(1, rows=500)
    came = run.recheck(stacked(1)).promise["came"][0]
    assert came == pytest.approx(roc_auc_score(later.bad, later.risk))
    with pytest.raises(UserError, match="Every row"):
        run.recheck(stacked(0))


@pytest.mark.parametrize("name", ["several-labels", "number", "top-rows-final-test", ""])
def test_projects_of_formats_1_and_2_are_rechecked_and_saved(name, tmp_path):
    path = (
        OLD / f"version-1/{name}/project.foldwise" if name else OLD / "version-2/boosting.foldwise"
    )
    run = foldwise.load(path)
    study = run._analysis.study
    later = pd.DataFrame({c.name: c.values for c in study.data.table.columns})
    moved = [n for n in study.inputs if study.table[n].kind == "number"]
    done = run.recheck(later.assign(**{n: later[n] + 0.013 for n in moved}))
    done.export(tmp_path / "out", no_charts=True)
    assert done.promise["came"].notna()[0]
    run.save(tmp_path / "again.foldwise")
    again = recheck_analysis(foldwise.load(tmp_path / "again.foldwise")._analysis)
    assert again.verdict.text == done.verdict


@pytest.mark.parametrize("path", ["version-1/clusters/project", "version-2/raters"])
def test_a_job_without_a_promise_says_so(path):
    with pytest.raises(UserError, match="cannot be rechecked"):
        foldwise.load(OLD / f"{path}.foldwise").recheck(patients(50))


def orders(seed=0):
    """Two shops, for 20 weeks."""
    days = pd.date_range("2024-01-01", periods=140)
    usual = np.outer([200, 80], np.array([1.1, 1.1, 1, 1, 1.2, 0.8, 0.7])[days.weekday]).ravel()
    frame = pd.DataFrame({"date": np.tile(days, 2), "shop": np.repeat(["North", "South"], 140)})
    return frame.assign(
        orders=(usual * np.random.default_rng(seed).lognormal(0, 0.05, 280)).round()
    )


def test_a_forecast_is_held_against_the_days_that_have_passed(tmp_path):
    every = orders()
    later = every[every.date >= "2024-05-06"]
    run = foldwise.evaluate(every.drop(later.index), target="orders", horizon=7, workers=1)
    steady = run.recheck(every)  # the whole history, with a week more than was forecast
    both = run.forecast.merge(later, left_on=["series", "date"], right_on=["shop", "date"])
    wape = (both.predicted - both.orders).abs().sum() / both.orders.sum()
    assert steady.promise.iloc[0][["metric", "came"]].tolist() == ["wape", pytest.approx(wape)]
    assert steady.verdict.startswith("The forecast held. For 7 days")
    assert "7 days after the forecast ends" in steady.findings["message"][0]

    broken = run.recheck(
        later.assign(orders=later.orders * np.where(later.shop == "North", 1.3, 1))
    )
    assert "ran over the forecast" in broken.verdict and 'is in "North"' in broken.verdict
    broken.export(tmp_path / "out", no_charts=True)
    assert exported(tmp_path / "out", "forecast_and_came.csv")["low"].notna().sum() == 7
    run.save(tmp_path / "orders.foldwise")
    again = foldwise.load(tmp_path / "orders.foldwise")
    assert recheck_analysis(again._analysis).verdict.text == broken.verdict
    with pytest.raises(UserError, match="runs from 2024-05-06 to 2024-05-12"):
        again.recheck(every[every.date < "2024-03-01"])


def test_a_vendors_forecast_is_rechecked_on_the_weeks_since():
    every = orders().assign(forecast=orders(1).orders)
    later = every[every.date >= "2024-04-08"]
    run = foldwise.score(every.drop(later.index), actual="orders", predicted="forecast", horizon=1)
    assert set(run.recheck(every).promise["kept"]) == {"yes"}
    assert run.recheck(later.assign(forecast=later.forecast * 1.2)).promise["kept"][0] == "no"


def test_sampling_weights_reach_what_came():
    def survey(seed):
        frame = vendor(seed)
        return frame.assign(stands_for=np.where(frame.risk > 0.3, 1, 6))

    run, later = (
        foldwise.score(survey(0), actual="bad", score="risk", weight="stands_for"),
        survey(1),
    )
    promise = run.recheck(later).promise
    assert promise["came"][0] == pytest.approx(
        roc_auc_score(later.bad, later.risk, sample_weight=later.stands_for)
    )
    assert set(promise["kept"]) == {"yes"}


def test_follow_up_is_read_at_the_saved_horizon():
    def followed(seed, effect=1.0, longest=48):
        random = np.random.default_rng(seed)
        dose, seen = random.normal(size=900).round(4), random.uniform(0, longest, 900)
        event = random.exponential(1 / (0.03 * np.exp(effect * dose)))
        return pd.DataFrame(
            {"dose": dose, "months": np.minimum(seen, event), "died": (event < seen) * 1}
        )

    options = {"target": "died", "follow_up": "months", "horizon": 24, **QUICK, "models": "cox"}
    opened = batch.evaluate(followed(0), options)
    steady = recheck(opened, followed(1, longest=30))  # most leave before the horizon
    assert steady.review.state == "held" and "died within 24 months" in steady.verdict.text
    assert steady.review.claim("oe_ratio").came.value == pytest.approx(1, abs=0.15)
    turned = recheck(opened, followed(2, effect=-1))
    assert turned.review.state == "broken" and turned.remedies[-1].score > 0.75
    early = recheck(opened, followed(3, longest=12))
    assert early.review.state == "waiting" and "24 months" in early.found("missing_target").seen


def test_points_with_no_threshold_promise_only_their_ranking():
    def points(seed, noise=0):
        return vendor(seed, noise).assign(risk=lambda f: 300 + 500 * f.risk)

    done = foldwise.score(points(0), actual="bad", score="risk").recheck(points(1, noise=3))
    assert done.promise[["metric", "kept"]].to_numpy().tolist() == [["roc_auc", "no"]]
    assert "Ask whoever makes the predictions" in done.verdict


def test_a_promise_that_is_restated_for_a_larger_share_of_picks_says_so():
    options = {"actual": "bad", "score": "risk", "metric": "recall"}
    limited = recheck(batch.score(vendor(0), options | {"budget": 100}), vendor(1, rows=400))
    assert "for picking that share of the loans" in limited.main_answers[0].text
    assert limited.review.headline.promised.value > 1.5 * limited.review.run.value("risk")
    assert "picking" not in recheck(batch.score(vendor(0), options), vendor(1)).main_answers[0].text
