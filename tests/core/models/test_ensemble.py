import numpy as np
import pytest
from engine_studies import assert_same_results, plain_frame, study_of
from scipy.optimize import approx_fprime, minimize
from threadpoolctl import threadpool_limits

from foldwise_core.execution.engine import Engine
from foldwise_core.execution.member_jobs import MemberJobs
from foldwise_core.execution.plan import plan_run
from foldwise_core.models import averaged_network, kernel_ridge
from foldwise_core.models.ensemble import ENSEMBLE, MEMBERS, blend_weights
from foldwise_core.models.spec import FitData
from foldwise_core.training.fold import make_fold
from foldwise_core.training.jobs import FitResult, make_context


def numbers(x, y):
    return FitData(x=x, y=y, classes=0, weight=None, settings={}, seed=0)


def ensemble_study(frame, task="regression", **recipe):
    return study_of(frame, task, ["ensemble"], **{"split": "holdout", **recipe})


def planned(study):
    plan = plan_run(study)
    return plan, make_context(study, plan.splits, plan.scheme, "key", bool)


def test_the_weights_are_the_shares_with_the_least_squared_error():
    random = np.random.default_rng(0)
    y = random.normal(size=5_000)
    shared = random.normal(size=5_000)
    members = np.array([y + shared, y + random.normal(size=5_000) * 2, y + shared * 3])
    reference = minimize(
        lambda w: np.mean((w @ members - y) ** 2),
        np.full(3, 1 / 3),
        bounds=[(0, 1)] * 3,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    np.testing.assert_allclose(blend_weights(members, numbers(None, y)), reference.x, atol=0.005)


def test_members_without_error_share_all_the_weight():
    y = np.array([1.0, 2.0])
    assert blend_weights([y, y + 1, y], numbers(None, y)).tolist() == [0.5, 0, 0.5]


def test_the_networks_gradient_is_that_of_its_loss():
    random = np.random.default_rng(0)
    layers, gradient = averaged_network._Layers(3, 2), averaged_network._Layers(3, 2)
    layers.vector[:] = random.normal(scale=0.1, size=len(layers.vector))
    x, y = random.normal(size=(9, 3)).astype(np.float32), np.ones((9, 2), np.float32)
    raw, inputs, gates = layers.forward(x)
    layers.backward(raw - y, inputs, gates, into=gradient)
    some = np.r_[0:5, 3 * 128, 600:605, -5:0]

    def loss(values):
        layers.vector[some] = values
        return ((layers.forward(x.astype(float))[0] - y) ** 2).sum() / 2

    expected = approx_fprime(layers.vector[some].astype(float), loss, 1e-4)
    np.testing.assert_allclose(gradient.vector[some], expected, rtol=0.02, atol=2e-3)


def test_the_kernel_model_learns_which_inputs_matter():
    x = np.random.default_rng(0).normal(size=(400, 10)).astype(np.float32)
    data = numbers(x, np.sin(2 * x[:, 0]))
    fitted = kernel_ridge.train_kernel_ridge(data.take(np.r_[:300]), data.take(np.r_[300:400]))
    assert fitted.chosen["scale"][0] > 5 * fitted.chosen["scale"][1:].max()


def test_it_beats_boosting_on_a_smooth_pattern_and_is_the_same_on_any_workers():
    frame = plain_frame(200)
    frame["amount"] = frame["signal"] * frame["noise"] + plain_frame(200, seed=1)["noise"] / 10
    study = study_of(frame, "regression", ["boosting", "ensemble"], split="holdout", test_share=0.3)
    results = Engine(1).run(study)
    boosting, ensemble = (np.std(m.test.actual - m.test.predicted) for m in results.models[1:])
    assert ensemble < 0.7 * boosting
    assert results["ensemble"].tables["blend"]["weight"].sum() == pytest.approx(1)
    assert_same_results(results, Engine(2).run(study))
    whole = make_fold(planned(study)[1], 0, 1.0)
    with threadpool_limits(1):
        answers = whole.predicted(ENSEMBLE, whole.fit(ENSEMBLE, {}), "test")
    np.testing.assert_array_equal(answers.predicted, results["ensemble"].test.predicted)


def test_the_answers_of_test_rows_have_no_say():
    frame = plain_frame(80)
    train, test = frame[:60], frame[60:]
    first, second = (
        Engine(1).run(study_of(train, "regression", ["ensemble"], test=rows))["ensemble"]
        for rows in (test, test.assign(amount=-test["amount"]))
    )
    np.testing.assert_array_equal(first.test.predicted, second.test.predicted)


def test_inner_folds_keep_subjects_apart_and_time_in_order():
    frame = plain_frame(120).assign(subject=np.arange(120) // 4, day=np.arange(120)[::-1])
    for column, recipe in (("subject", {"group": "subject"}), ("day", {"time": "day"})):
        fold = make_fold(planned(ensemble_study(frame, **recipe))[1], 0, 1.0)
        values = frame[column].to_numpy()[fold.context.rows[fold.train]]
        assert len(fold.bagging.splits) == (4 if column == "subject" else 3)
        for train, validation in fold.bagging.splits:
            assert not set(values[train]) & set(values[validation])
            assert column == "subject" or values[train].max() < values[validation].min()


def test_under_a_time_order_the_members_learn_from_the_latest_rows():
    frame = plain_frame(200).assign(day=np.arange(200))
    frame["level"] = frame["day"] >= 155
    frame["amount"] = frame["signal"] + 3 * frame["level"]
    fold = make_fold(planned(ensemble_study(frame, time="day"))[1], 0, 1.0)
    for member in (MEMBERS[1], MEMBERS[-1]):
        predicted = fold.bagging.fit_member(member, {}).predict(fold.matrix("raw", "test"))
        assert np.abs(frame["amount"][fold.test] - predicted).mean() < 0.8, member.key


def test_each_member_is_a_job_and_one_failure_ends_the_fit():
    plan, context = planned(ensemble_study(plain_frame()))
    (whole,) = plan.scores["ensemble"]
    parts = MemberJobs(plan, context, [whole])
    assert [job.member for job in parts.jobs] == list(range(len(MEMBERS)))
    assert sum(job.seconds for job in parts.jobs) == pytest.approx(whole.seconds)
    failure = FitResult(error="It ran out of memory.")
    assert parts.join(parts.jobs[0], FitResult()) is None
    assert parts.join(parts.jobs[1], failure) == (whole, failure)
    assert parts.join(parts.jobs[2], FitResult()) is None
