"""Made-up tables whose usual score is too good, and a way to run them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from checked_tables import ordinary, study_of

from foldwise_core.api.running import Engine, run_setup
from foldwise_core.project.project import Setup
from foldwise_core.recipe import ModelChoice

NUMBERS = list("abcd")


def noise(rows=300, seed=0):
    """Inputs that say nothing of the answer."""
    return ordinary(rows, seed).assign(y=ordinary(rows, seed + 100).y)


def exported_twice(frame=None):
    frame = noise(200) if frame is None else frame
    return pd.concat([frame, frame.round(1)]).sample(frac=1, random_state=0)


def oversampled():
    """400 real rows, 60 of them rare, then 240 rows between rare ones and their neighbours."""
    frame, random = noise(400).drop(columns="region"), np.random.default_rng(1)
    frame["y"] = np.where(np.arange(400) < 60, "yes", "no")
    rare = frame[NUMBERS].to_numpy()[:60]
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    a = random.integers(60, size=240)
    b = nearest[a, random.integers(5, size=240)]
    made = pd.DataFrame(rare[a] + random.random((240, 1)) * (rare[b] - rare[a]), columns=NUMBERS)
    return pd.concat([frame.sample(frac=1, random_state=0), made.round(4).assign(y="yes")])


def visits(spread=0.4):
    """Five rows in a run from each of 80 people."""
    frame = noise(80).iloc[np.repeat(np.arange(80), 5)].reset_index(drop=True)
    frame[NUMBERS] += np.random.default_rng(1).normal(0, spread, (400, 4))
    return frame


def drifting(rows=600):
    random, time = np.random.default_rng(0), np.arange(rows) / rows
    yes = random.logistic(size=rows) < 2.5 * np.sin(40 * time)
    return noise(rows).assign(
        meter=time + random.normal(0, 0.003, rows), y=np.where(yes, "yes", "no")
    )


def analysed(frame, models=("knn",), **changes):
    """The analysis of a quick run, with its Design inferred."""
    choices = tuple(
        ModelChoice(key, key, {"trees": 12} if key == "forest" else {}) for key in models
    )
    study = study_of(frame, **{"models": choices, "folds": 5, "learning_curve": False} | changes)
    return rerun(study.data, study.recipe)


def rerun(data, recipe, stop=None, **watching):
    setup = replace(Setup.of(data.table, recipe, ""), data=data)
    with Engine(1) as engine:
        return run_setup(setup, engine, stop=stop, **watching).analysis(recipe)


def raised(analysis, code):
    return [finding for finding in analysis.findings if finding.code == code]


def after_choice(analysis, choice):
    return rerun(analysis.study.data, choice.applied_to(analysis.study.asked))
