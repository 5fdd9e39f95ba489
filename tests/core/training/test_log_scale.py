"""Skewed amounts keep their sign and their total, and other targets are fitted as they are."""

import numpy as np
import pandas as pd
import pytest
from engine_studies import study_of

from foldwise_core.execution.engine import Engine
from foldwise_core.execution.explaining import plan_row
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.preprocessing.inputs import read_inputs
from foldwise_core.project.migrations import migrate
from foldwise_core.questions.action.prediction_intervals import prediction_interval
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.training.requests import RowRequest


def claims(rows=1500, zeros=0.0):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(0, 1.2, (rows, 2)), columns=["age", "size"])
    amount = np.exp(6 + 0.7 * frame["age"] + 0.3 * frame["size"] + random.normal(0, 0.6, rows))
    return frame.assign(amount=amount * (amount > amount.quantile(zeros)) if zeros else amount)


def fitted(frame, model="ridge", **settings):
    with Engine(1) as engine:
        return engine.run(study_of(frame, "regression", [model], **settings))[model]


def rmse(result):
    return np.sqrt(np.mean((result.test.predicted - result.test.actual) ** 2))


@pytest.mark.parametrize(("sign", "zeros"), [(1, 0), (-1, 0), (1, 0.3)])
def test_a_log_scale_keeps_the_sign_and_the_total_and_errs_less(sign, zeros):
    frame = claims(zeros=zeros).assign(amount=lambda f: sign * f.amount)
    now, plain = fitted(frame), fitted(frame, heed_skew=False)
    assert (sign * plain.test.predicted < 0).mean() > 0.1
    ends = prediction_interval(now.test, now.test.predicted)
    assert min((sign * each).min() for each in (now.test.predicted, *ends)) >= 0
    assert now.test.predicted.sum() == pytest.approx(frame["amount"].sum(), rel=0.07)
    assert now.settings["Log scale, with smearing"] and rmse(now) < 0.95 * rmse(plain)


def test_a_forest_keeps_the_total_though_it_knows_its_training_rows():
    frame = claims(900)
    assert fitted(frame, "forest").test.predicted.sum() == pytest.approx(
        frame.amount.sum(), rel=0.1
    )


def test_a_skewed_amount_that_is_a_straight_line_stays_one():
    frame = claims().assign(size=lambda f: np.exp(f["size"]))
    frame["amount"] = 100 * frame["size"] + np.abs(frame["age"])
    now = fitted(frame)
    assert "Log scale, with smearing" not in now.settings and rmse(now) < 1


def test_a_target_that_is_not_skewed_is_fitted_as_it_is():
    frame = claims().assign(amount=lambda f: np.log(f.amount))
    now, plain = fitted(frame), fitted(frame, heed_skew=False)
    np.testing.assert_array_equal(now.test.predicted, plain.test.predicted)


def test_an_older_project_is_not_moved_to_a_log_scale():
    manifest = {"version": 2, "recipe": {"task": "regression", "judging": {}}, "runs": []}
    migrate(manifest, [])
    assert manifest["recipe"]["heed_skew"] is False


def test_on_a_log_scale_the_formula_has_factors_and_the_reasons_add_up():
    study = study_of(claims(), "regression", ["ridge"])
    inputs = read_inputs([study.table[name] for name in study.inputs], np.arange(20))
    with Engine(1) as engine:
        analysis = analyse(engine.importance(engine.run(study), "ridge"))
        (fit,) = engine.carry_out(plan_row(study, "ridge", 0, RowRequest(inputs, 0))[0])
    table = make_figure(analysis, "coefficients").table
    assert table["When it is"].tolist() == ["1 more", "1 more"]
    factors = [float(said.removeprefix("× ")) for said in table["amount"]]
    assert factors == pytest.approx(np.exp([0.7, 0.3]), rel=0.04)
    totals, parts = fit.tables["totals"], fit.tables["reasons"].groupby("row")["contribution"].sum()
    assert totals["exact"].all()
    assert (totals["typical"] + parts).tolist() == pytest.approx(totals["predicted"].tolist())
