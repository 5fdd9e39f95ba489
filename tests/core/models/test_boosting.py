from dataclasses import replace

import numpy as np
import pytest
from engine_studies import plain_frame, study_of

from foldwise_core.execution.engine import Engine
from foldwise_core.models import boosting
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


def test_a_class_that_only_validation_rows_have_is_moved_to_training():
    y = np.array([0, 1, 0, 1, 2, 0])
    split = np.arange(4), np.array([4, 5])
    data = FitData(np.zeros((6, 1)), y, 3, None, {}, 0, lambda folds, count: [split])
    ((train, validation),) = data.validation_splits(1, 1)
    assert (train.tolist(), validation.tolist()) == ([0, 1, 2, 3, 4], [5])
    assert replace(data, y=np.array([0, 1, 0, 1, 2, 2])).validation_splits(1, 1) == []
