"""Small made-up studies for the tests of models and validation."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil

from foldwise_core.data.table import Column, Table
from foldwise_core.recipe import ModelChoice, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

TARGETS = {
    "classification": ("class",),
    "multilabel": ("a", "b", "never", "once"),
    "regression": ("amount",),
    "clustering": ("class",),
}
ANSWER_COLUMNS = ("class", "a", "b", "never", "once", "amount")


def table_of(frame, name="made-up"):
    """Kinds follow the dtypes; a column whose name starts with "note" is free text."""
    columns = []
    for title, values in frame.reset_index(drop=True).items():
        if pd.api.types.is_datetime64_any_dtype(values):
            columns.append(Column(title, "date", values.astype("datetime64[us]")))
        elif pd.api.types.is_numeric_dtype(values):
            columns.append(Column(title, "number", values.astype(float)))
        else:
            kind = "text" if title.startswith("note") else "category"
            columns.append(Column(title, kind, values.astype("str").astype("category")))
    return Table(name, tuple(columns))


def plain_frame(rows=200, seed=0):
    """Every answer follows "signal"; "noise" and "colour" say nothing."""
    random = np.random.default_rng(seed)
    signal = random.normal(size=rows)
    blurred = signal + random.normal(scale=0.3, size=rows)
    return pd.DataFrame(
        {
            "signal": signal,
            "noise": random.normal(size=rows),
            "colour": random.choice(["red", "green", "blue"], rows),
            "class": np.where(blurred > 0.3, "yes", "no"),
            "a": blurred > 0,
            "b": blurred < 0.5,
            "never": False,
            "once": np.arange(rows) == 3,
            "amount": 5e9 + 1e7 * blurred,
        }
    )


def awkward_frame(rows=90, seed=0):
    random = np.random.default_rng(seed)
    frame = plain_frame(rows, seed)
    high = frame["signal"] > 0
    frame.loc[0, "class"] = "only one"
    return frame.assign(
        **{
            "=1+1 <b>": np.where(random.random(rows) < 0.3, np.nan, frame["signal"] * 1e-12),
            "huge": np.r_[1e300, -np.inf, frame["signal"][2:] * 1e15],
            "constant": 7.0,
            "one value": np.r_[1.0, np.full(rows - 1, np.nan)],
            "many": [f"level {i}" for i in random.integers(rows, size=rows)],
            "gappy": np.where(random.random(rows) < 0.2, None, np.where(high, "up", "down")),
            "when": pd.Series(pd.Timestamp("2024-01-01"), frame.index).where(frame.index > 2),
            "note": np.where(frame.index % 9 == 0, None, np.where(high, "good 很好", "bad 很差")),
        }
    )


def study_of(frame, task="classification", models=("tree",), test=None, sealed=(), **settings):
    """A model is a key or a ModelChoice. The other tasks' answers are left out."""
    targets = settings.pop("targets", TARGETS[task])
    choices = tuple(ModelChoice(m, m) if isinstance(m, str) else m for m in models)
    others = [name for name in ANSWER_COLUMNS if name in frame and name not in targets]
    recipe = Recipe(task, targets, models=choices, folds=3, learning_curve=False)
    if test is not None:
        recipe, test = replace(recipe, split="test_file"), table_of(test.drop(columns=others))
    data = Data(table_of(frame.drop(columns=others)), test, np.array(sealed, dtype=int))
    return make_study(data, replace(recipe, **settings))


def assert_same_results(first, second):
    for mine, theirs in zip(first.models, second.models, strict=True):
        assert not mine.error and not theirs.error
        pieces = [(m.test, m.training, *m.curve, *m.rounds, *m.resamples) for m in (mine, theirs)]
        for a, b in zip(*pieces, strict=True):
            np.testing.assert_equal(a and a.columns(), b and b.columns())


def endless_study(seed):
    """Its naive Bayes takes an instant, and its one SVM fit takes many minutes."""
    frame = plain_frame(120_000, seed).assign(signal=0)
    return study_of(frame, models=["bayes", "svm"], split="holdout")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
