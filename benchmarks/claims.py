"""How often the warnings about probabilities, events, order, series and clusters are right.

    python benchmarks/claims.py [FINDING]

Prints the table of docs/detection.md. Exits with 1 if a sound kind is warned of too often.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from foldwise_core.api.editing import first_recipe
from foldwise_core.checks.classes import few_events
from foldwise_core.data.load import table_from_frame
from foldwise_core.design.context import CheckContext
from foldwise_core.execution.engine import Engine
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.recipe import ModelChoice, PredictionColumns, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data, Study
from foldwise_core.tasks import Task

SEEDS = 50
MOST_FALSE_ALARMS = 0.05
ENGINE = Engine(workers=1)

Random = np.random.Generator
Trial = Callable[[Random, int], set[str]]


def study_of(columns: dict | pd.DataFrame, recipe: Recipe | None = None) -> Study:
    table = table_from_frame(pd.DataFrame(columns), "made up")
    return make_study(Data(table), recipe or first_recipe(table, ("y",)))


def codes(study: Study) -> set[str]:
    results = results_from_predictions(study) if study.recipe.given else ENGINE.run(study)
    return {finding.code for finding in analyse(results).findings}


def risks(random: Random, rows: int, base: float, shift: float = 0, slope: float = 1) -> set[str]:
    evidence = 1.3 * random.normal(size=rows)
    truth = random.random(rows) < expit(base + evidence)
    columns = {"y": np.where(truth, "yes", "no"), "p": expit(base + shift + slope * evidence)}
    given = (PredictionColumns("model", score="p"),)
    return codes(study_of(columns, Recipe(Task.CLASSIFICATION, ("y",), given=given)))


def logistic(random: Random, rows: int, **settings: Any) -> set[str]:
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    frame["y"] = np.where(random.random(rows) < expit(frame.a + frame.b - 2.5), "yes", "no")
    models = (ModelChoice("logistic", "logistic"),)
    recipe = Recipe(
        Task.CLASSIFICATION, ("y",), models=models, folds=5, learning_curve=False, **settings
    )
    return codes(study_of(frame, recipe))


def events(random: Random, rows: int, each: float) -> set[str]:
    """A twentieth of the rows are events, and there are about `each` of them for an input."""
    frame = pd.DataFrame(random.normal(size=(rows, max(1, round(0.05 * rows / each)))))
    frame = frame.add_prefix("x").assign(y=np.where(random.random(rows) < 0.05, "yes", "no"))
    return {finding.code for finding in few_events(CheckContext(study_of(frame)))}


def series(random: Random, rows: int, foretold: float) -> set[str]:
    """A random walk, of whose steps an input foretells this share of the variance."""
    signal, noise = random.normal(size=(2, rows))
    level = np.cumsum(np.sqrt(foretold) * signal + np.sqrt(1 - foretold) * noise)
    columns = {"y": level, "before": np.r_[0, level[:-1]], "signal": signal}
    models = (ModelChoice("linear", "linear"),)
    recipe = Recipe(
        Task.REGRESSION, ("y",), models=models, split="time", folds=5, learning_curve=False
    )
    return codes(study_of(columns, recipe))


def clusters(random: Random, rows: int, draw: Callable[[Random, int], np.ndarray]) -> set[str]:
    models = (ModelChoice("kmeans", "kmeans", {"starts": 1}),)
    frame = pd.DataFrame(draw(random, rows)).add_prefix("x")
    return codes(study_of(frame, Recipe(Task.CLUSTERING, models=models)))


def skewed(random: Random, rows: int) -> np.ndarray:
    return random.lognormal(sigma=0.7, size=(rows, 3))


def correlated(random: Random, rows: int) -> np.ndarray:
    return np.exp(0.5 * (random.normal(size=(rows, 4)) + random.normal(size=(rows, 1))))


def three_groups(random: Random, rows: int) -> np.ndarray:
    return np.exp(0.3 * (random.normal(size=(rows, 3)) + 4 * np.eye(3)[np.arange(rows) % 3]))


def one_column(random: Random, rows: int) -> np.ndarray:
    return random.normal(size=(rows, 3)) + np.outer(np.arange(rows) % 2, [8, 0, 0])


_RISK_ROWS, _FIT_ROWS, _CLUSTER_ROWS = (500, 2_000, 10_000), (300, 1_000, 3_000), (150, 500)

# The code, the kind of data, whether it is a trap, the trial and its numbers of rows.
KINDS: tuple[tuple[str, str, bool, Trial, tuple[int, ...]], ...] = (
    ("miscalibrated", "Rare outcome, odds 3 times too high", True,
     partial(risks, base=-4.5, shift=1.1), _RISK_ROWS),
    ("miscalibrated", "Common outcome, odds half of the true ones", True,
     partial(risks, base=0, shift=-0.7), _RISK_ROWS),
    ("miscalibrated", "Twice too sure", True, partial(risks, base=-1, slope=2), _RISK_ROWS),
    ("miscalibrated", "Logistic regression with class weights", True,
     partial(logistic, class_weights=True), _FIT_ROWS),
    ("miscalibrated", "True risks, rare outcome", False, partial(risks, base=-4.5), _RISK_ROWS),
    ("miscalibrated", "True risks, common outcome", False, partial(risks, base=0), _RISK_ROWS),
    ("miscalibrated", "Logistic regression", False, logistic, _FIT_ROWS),
    ("miscalibrated", "Class weights, then recalibrated", False,
     partial(logistic, class_weights=True, recalibrate=True), _FIT_ROWS),
    ("few_events", "1 event for each input", True, partial(events, each=1), _FIT_ROWS[:2]),
    ("few_events", "10 events for each input", False, partial(events, each=10), _FIT_ROWS),
    ("no_better_than_last_value", "Random walk", True, partial(series, foretold=0), _FIT_ROWS),
    ("no_better_than_last_value", "An input foretells half of each step", False,
     partial(series, foretold=0.5), _FIT_ROWS),
    ("no_structure", "Independent skewed columns", True,
     partial(clusters, draw=skewed), _CLUSTER_ROWS),
    ("no_structure", "Correlated skewed columns", True,
     partial(clusters, draw=correlated), _CLUSTER_ROWS),
    ("no_structure", "Three skewed groups", False,
     partial(clusters, draw=three_groups), _CLUSTER_ROWS),
    ("no_structure", "Two groups, apart on one column of three", False,
     partial(clusters, draw=one_column), _CLUSTER_ROWS),
)  # fmt: skip


def main(only: str = "") -> int:
    print("| Finding | Data | Should be raised | Raised, by number of rows |\n|---|---|---|---|")
    missed = False
    for code, kind, trap, trial, sizes in KINDS:
        if only not in code:
            continue
        shares = {
            rows: np.mean(
                [code in trial(np.random.default_rng([rows, s]), rows) for s in range(SEEDS)]
            )
            for rows in sizes
        }
        missed |= not trap and np.mean(list(shares.values())) > MOST_FALSE_ALARMS
        raised = "; ".join(f"{rows:,}: {share:.0%}" for rows, share in shares.items())
        print(f"| `{code}` | {kind} | {'yes' if trap else 'no'} | {raised} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    with ENGINE:
        sys.exit(main(*sys.argv[1:]))
