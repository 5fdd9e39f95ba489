"""A sample by class, with its real share, tells what the population that it came from would."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

from foldwise_core.answer import Heading
from foldwise_core.api import batch
from foldwise_core.api.deciding import Amounts, preview_profit, with_amounts
from foldwise_core.api.loading import with_new_data
from foldwise_core.api.running import Engine
from foldwise_core.api.what_if import RowQuestion, explain_row
from foldwise_core.errors import UserError
from foldwise_core.export.tables import public_tables
from foldwise_core.figure import View
from foldwise_core.project.migrations import migrate
from foldwise_core.questions.action.decision import profit_plan
from foldwise_core.questions.figure_set import exported_figures, make_figure
from foldwise_core.questions.why.simple_rules import simple_rules
from foldwise_core.scoring.metrics.catalogue import MetricKey

MONEY = {"action_cost": 10, "success_value": 100}
QUICK = {
    "target": "left",
    "models": "logistic",
    "folds": 3,
    "no_learning_curve": True,
    "workers": 1,
}
random = np.random.default_rng(0)
ALL = pd.DataFrame(
    {"x": random.normal(size=80_000).round(4), "side": random.choice(["n", "s"], 80_000)}
)
RISK = expit(1.5 * ALL["x"] + (ALL["side"] == "n") - 5).to_numpy()
LEFT = random.random(len(ALL)) < RISK
ALL["left"] = np.where(LEFT, "yes", "no")
SAMPLE = ALL.assign(risk=RISK).groupby("left").head(1500).sample(frac=1, random_state=0)
SHARE = float(LEFT.mean())


@cache
def scored(**options):
    return batch.score(SAMPLE, {"actual": "left", "score": "risk", "positive": "yes"} | options)


@cache
def trained(**options):
    return batch.evaluate(SAMPLE.drop(columns="risk"), QUICK | options)


def test_every_score_but_precision_and_npv_is_the_populations():
    analysis, plain = (
        scored(threshold=0.1, **more).analysis for more in ({"prevalence": SHARE}, {})
    )
    model, flagged = analysis.chosen, RISK >= 0.1
    for score, truth in {
        MetricKey("oe_ratio"): SHARE / RISK.mean(),
        MetricKey("accuracy"): np.mean(flagged == LEFT),
        MetricKey("brier"): metrics.brier_score_loss(LEFT, RISK),
        MetricKey("f1", label="yes"): metrics.f1_score(LEFT, flagged),
        MetricKey("average_precision", label="yes"): metrics.average_precision_score(LEFT, RISK),
    }.items():
        low, high = analysis.interval(model, score)
        assert low <= truth <= high and high - low < 0.6 * truth
    for score in (MetricKey("precision", label="yes"), MetricKey("npv"), analysis.score):
        assert analysis.interval(model, score) == pytest.approx(plain.interval(model, score))
    tables = [
        public_tables(each)["confusion"].query("model != 'baseline'") for each in (analysis, plain)
    ]
    pd.testing.assert_frame_equal(*tables)
    assert plain.found("miscalibrated") and not analysis.found("miscalibrated")


def test_gains_and_groups_are_the_populations():
    analysis = scored(prevalence=SHARE, by="side").analysis
    gains = make_figure(analysis, "gains").table
    top = LEFT[np.argsort(-RISK)[:16_000]].sum() / LEFT.sum()
    assert gains["share found"][20] == pytest.approx(top, abs=0.04)
    groups = public_tables(analysis)["groups"].set_index(["metric", "group"])
    for side, rows in ALL.groupby("side").indices.items():
        rate, ratio = groups.loc["actual_rate", side], groups.loc["oe_ratio", side]
        assert rate["low"] <= LEFT[rows].mean() <= rate["high"]
        assert ratio["value"] == pytest.approx(1, abs=0.2)
        assert rate["rows"] == (SAMPLE["side"] == side).sum()


def test_a_model_that_learnt_on_the_sample_gives_real_probabilities_and_one_profit():
    opened = trained(prevalence=SHARE, explain=True, **MONEY)
    analysis = opened.analysis
    assert not analysis.found("miscalibrated") and len(exported_figures(analysis)) > 10
    rows, _ = batch.predict(opened, ALL.head(5000).drop(columns="left"), {})
    assert np.abs(rows["score: yes"] - RISK[:5000]).mean() < 0.004
    assert np.mean((rows["predicted"] == "yes") == (RISK[:5000] >= 0.1)) > 0.97
    plan = profit_plan(analysis, "logistic").model
    assert plan.low <= 3000 * np.mean((RISK >= 0.1) * (100 * LEFT - 10)) <= plan.high
    said = make_figure(analysis, "threshold").caption.split("profit ")[1].split()[0].rstrip(".")
    assert float(said.replace(",", "")) == pytest.approx(plan.profit, rel=0.01)
    effects = public_tables(analysis)["effects"].query("column == 'side'")
    for column in ("actual", "predicted", "adjusted"):
        assert effects[column].tolist() == pytest.approx(
            pd.Series(LEFT).groupby(ALL.side).mean().tolist(), rel=0.25
        )
    assert simple_rules(analysis)[0].overall == pytest.approx(SHARE, rel=0.15)
    with Engine(1) as engine:
        why = explain_row(analysis, engine, RowQuestion(1))
    p = analysis.predictions("logistic")
    assert f"{100 * p.scores[p.row == 0, 1][0]:.1f}%" in why.headline


def test_money_waits_for_the_real_share_of_classes_of_one_size():
    with pytest.raises(UserError, match="--prevalence"):
        scored(**MONEY)
    run = scored(balanced="no", **MONEY).analysis
    assert profit_plan(run, run.chosen)
    uneven = batch.score(SAMPLE[1:], {"actual": "left", "score": "risk", "positive": "yes"} | MONEY)
    assert profit_plan(uneven.analysis, uneven.analysis.chosen)
    opened = scored()
    typed = opened.evaluation.analysis(with_amounts(opened.project.setup.recipe, Amounts(**MONEY)))
    assert "decision" not in public_tables(typed)
    assert "really" in typed.answers_to(Heading.ACTION)[0].headline
    assert make_figure(typed, "profit").empty and preview_profit(typed, Amounts(1, 9), View()).empty


def test_the_share_is_not_carried_to_the_next_file():
    setup = trained(prevalence=SHARE, balanced="sampled").project.setup
    scoring = with_new_data(setup, setup.data.table, "next.csv").recipe.judging
    assert (scoring.prevalence, scoring.balancing) == (None, None)


def test_an_older_project_keeps_its_probabilities_and_its_cut_off():
    recipe = {"task": "classification", "judging": {"prevalence": SHARE}}
    migrate({"version": 2, "recipe": recipe, "runs": []}, [])
    opened = trained(prevalence=SHARE, explain=True, **MONEY)
    old = opened.evaluation.analysis(opened.project.setup.recipe.with_scoring(**recipe["judging"]))
    np.testing.assert_array_equal(
        old.predictions("logistic").scores, old.results["logistic"].test.scores
    )
    odds = (1 - SHARE) / SHARE / 9
    assert old.threshold("logistic") == pytest.approx(odds / (1 + odds))
