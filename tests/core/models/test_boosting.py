from dataclasses import replace

import numpy as np
import pytest
from engine_studies import plain_frame, study_of
from scipy import sparse

from foldwise_core.execution.engine import Engine
from foldwise_core.models import boosting
from foldwise_core.models.booster import continue_on_all_rows, train_until_no_gain
from foldwise_core.models.early_stopping import EarlyStopping
from foldwise_core.models.spec import FitData
from foldwise_core.recipe import ModelChoice


def boosted(frame, task="regression", settings=(), **recipe):
    choice = ModelChoice("boosting", "boosting", dict(settings))
    return Engine(1).run(study_of(frame, task, [choice], split="holdout", **recipe))["boosting"]


def rmse(model):
    return np.sqrt(np.mean((model.test.actual - model.test.predicted) ** 2))


def steps_taken(losses):
    stopping = EarlyStopping(patience=3, tolerance=0.01)
    taken = next(n for n, loss in enumerate(losses, start=1) if stopping.should_stop(loss))
    return taken, stopping.best_step


def test_training_stops_after_its_patience_and_remembers_the_best_step():
    assert steps_taken([5, 4, 3, 3.5, 3.2, 3.1, 1]) == (6, 3)
    assert steps_taken([5, 4, 3.999, 3.998, 3.997, 1]) == (5, 5)
    assert steps_taken([5, np.nan, np.nan, np.nan, 1]) == (4, 1)
    assert steps_taken(0.5 ** np.arange(100))[0] < 20


def test_a_gain_under_the_least_does_not_count():
    creeping = [1, *(0.1 * 0.99 ** np.arange(50))]
    for least, stops in ((0, False), (0.01, True)):
        stopping = EarlyStopping(patience=3, tolerance=0.001, least=least)
        assert any(map(stopping.should_stop, creeping)) == stops


def test_it_goes_on_while_it_learns_and_stops_early_on_noise():
    frame = plain_frame(1_000)
    wavy = frame.assign(amount=np.sin(3 * frame["signal"]) * frame["noise"])
    learning = boosted(wavy)
    assert learning.settings["Rounds"] > 150
    assert rmse(learning) < 0.8 * rmse(boosted(wavy, settings={"rounds": 60}))
    noise = frame.assign(amount=plain_frame(1_000, seed=1)["noise"])
    assert boosted(noise).settings["Rounds"] < 20


def test_it_does_not_count_memorising_subjects_as_learning():
    subjects = plain_frame(120).assign(amount=plain_frame(120, seed=1)["noise"])
    frame = subjects.assign(subject=np.arange(120)).loc[np.repeat(np.arange(120), 6)]
    assert boosted(frame, group="subject").settings["Rounds"] < 20
    assert boosted(frame.drop(columns="subject")).settings["Rounds"] > 100


@pytest.mark.parametrize("refit_below", [0, 10_000], ids=["continued", "refitted"])
def test_under_a_time_order_it_still_learns_from_the_latest_rows(monkeypatch, refit_below):
    monkeypatch.setattr(boosting, "_REFIT_BELOW", refit_below)
    frame = plain_frame(800).assign(day=np.arange(800))
    # The level jumps among the rows that judge the rounds, and stays there.
    frame["level"] = frame["day"] >= 660
    frame["amount"] = frame["signal"] + 3 * frame["level"]
    assert rmse(boosted(frame, time="day")) < 1


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_second_booster_goes_on_as_the_first_would_on_all_rows(classes):
    x = np.random.default_rng(0).normal(size=(900, 4)).astype(np.float32)
    y = np.digitize(x[:, 0] + x[:, 1] ** 2, [0.5, 2][: classes - 1]) if classes else x[:, 0] ** 2
    data = FitData(x, y, classes, None, {}, 0)
    parameters = boosting.booster_parameters(data, 0.3, 31, varied=False)
    splits = [(np.arange(600), np.arange(600, 800))]  # the last rows are in neither
    apart = (data, FitData(x, y, classes, None, {}, 0))
    first, twin = (train_until_no_gain(each, parameters, splits)[0] for each in apart)
    second, old_rows = continue_on_all_rows(data, first, 5), twin.train_set
    for _ in range(5):
        twin.update(old_rows.reference)
    together = boosting.predict_boosters([first, second], x, classes, 10_000)
    assert together == pytest.approx(
        boosting.predict_boosters([twin], x, classes, 10_000), abs=1e-4
    )


def test_a_class_that_only_validation_rows_have_is_moved_to_training():
    y = np.array([0, 1, 0, 1, 2, 0])
    split = np.arange(4), np.array([4, 5])
    data = FitData(np.zeros((6, 1)), y, 3, None, {}, 0, lambda folds, count: [split])
    ((train, validation),) = data.validation_splits(1, 1)
    assert (train.tolist(), validation.tolist()) == ([0, 1, 2, 3, 4], [5])
    assert replace(data, y=np.array([0, 1, 0, 1, 2, 2])).validation_splits(1, 1) == []


@pytest.mark.parametrize("matrix", [np.asarray, sparse.csr_matrix, np.zeros_like])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_stages_and_contributions_of_two_boosters_add_up(monkeypatch, classes, matrix):
    monkeypatch.setattr(boosting, "_REFIT_BELOW", 0)
    values = np.random.default_rng(0).normal(size=(400, 3)).astype(np.float32)
    y = np.digitize(values[:, 0], [0, 1][: classes - 1]) if classes else values[:, 0]
    x, splits = matrix(values), [(np.arange(300), np.arange(300, 400))]
    settings = boosting.BOOSTING.resolve_settings({})
    fitted = boosting.fit_boosting(FitData(x, y, classes, None, settings, 0, lambda *_: splits))
    answers = fitted.predict(x)
    assert fitted.staged(x)[-1] == pytest.approx(answers)
    sums = [np.asarray(part.sum(axis=1)).ravel() for part in fitted.contributions(x)]
    if classes:
        answers, sums = np.log(answers[:, 1] / answers[:, 0]), [sums[1] - sums[0]]
    assert np.ptp(answers - sums[0]) < 1e-6
