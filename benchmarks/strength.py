"""Foldwise's test error and processor time, beside CatBoost with its defaults.

    python benchmarks/strength.py [FOLDER] [--tables NAME ...] [--no-catboost]

docs/models.md says what the folder holds. Exits with 1 if a goal is missed.
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score, root_mean_squared_error
from timing import Goal

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.load import load_table
from foldwise_core.execution import executors
from foldwise_core.execution.engine import Engine
from foldwise_core.recipe import ENSEMBLE, ModelChoice
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data
from foldwise_core.thread_limits import preload_libraries

# Each takes the actual values or class numbers, and numbers or a column of scores for each class.
ERRORS = {
    "rmse": root_mean_squared_error,
    "1 - roc_auc": lambda actual, scores: 1 - roc_auc_score(actual, scores[:, 1]),
    "1 - macro f1": lambda actual, scores: 1 - f1_score(actual, scores.argmax(1), average="macro"),
}


def run_foldwise(files: list[Path], about: dict, ensemble: bool) -> tuple[float, float]:
    """The least test error among the default models, or the ensemble's; and processor seconds."""
    train, test = map(load_table, files)
    recipe = replace(
        first_recipe(train, [about["target"]]), split="test_file", learning_curve=False
    )
    if ensemble:
        recipe = replace(recipe, models=(ModelChoice(ENSEMBLE, ENSEMBLE),))
    began = time.process_time()
    with Engine(workers=1) as engine:
        results = engine.run(make_study(Data(train, test), recipe))
    seconds, errors = time.process_time() - began, []
    for model in results.models[1:]:
        if (found := model.test) is None:
            sys.exit(f"{model.title} failed on {files[0].name}: {model.error}")
        answers = found.predicted if found.scores is None else found.scores
        errors.append(ERRORS[about["error"]](found.actual, answers))
    return min(errors), seconds


def run_catboost(files: list[Path], about: dict) -> tuple[float, float]:
    """On one thread, as Foldwise's fits are, so that no time is spent waiting for another."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    train, test = map(pd.read_parquet, files)
    y, actual = train.pop(about["target"]), test.pop(about["target"])
    categories = list(train.select_dtypes(exclude="number"))
    for frame in (train, test):
        frame[categories] = frame[categories].astype(object).fillna("missing").astype(str)
    number = about["error"] == "rmse"
    model = (CatBoostRegressor if number else CatBoostClassifier)(
        random_seed=0, thread_count=1, verbose=False, allow_writing_files=False
    )
    began = time.process_time()
    model.fit(train, y, cat_features=categories)
    answers = (model.predict if number else model.predict_proba)(test, thread_count=1)
    seconds = time.process_time() - began
    if not number:
        actual = pd.Index(model.classes_).get_indexer(actual)
    return ERRORS[about["error"]](actual, answers), seconds


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    beside = Path(__file__).resolve().parents[2] / "shared" / "data" / "strength"
    parser.add_argument("folder", nargs="?", type=Path, default=beside)
    parser.add_argument("--tables", nargs="+", help="default: all")
    parser.add_argument("--no-catboost", action="store_true", help="take its errors from sets.json")
    asked = parser.parse_args()
    tables = json.loads((asked.folder / "sets.json").read_text(encoding="utf-8"))
    executors.LONG_FIT = np.inf  # every fit stays in this process, whose time is what is measured
    preload_libraries()
    print("| Table | Error | CatBoost | Quick run | Ensemble | Seconds of each |")
    print("|---" * 6 + "|")
    ratios, times = [], []
    for name in asked.tables or tables:
        about = tables[name]
        files = [asked.folder / f"{name}-{part}.parquet" for part in ("train", "test")]
        rival = (about["catboost"], np.nan) if asked.no_catboost else run_catboost(files, about)
        runs = rival, run_foldwise(files, about, False), run_foldwise(files, about, True)
        ratios.append([error / rival[0] for error, _ in runs[1:]])
        times.append([seconds for _, seconds in runs])
        errors = " | ".join(f"{rival[0] * r:.5g} ({r:.2f})" for r in ratios[-1])
        seconds = ", ".join(f"{value:.1f}" for value in times[-1])
        print(f"| {name} | {about['error']} | {rival[0]:.5g} | {errors} | {seconds} |", flush=True)
    (quick, ensemble), total = np.transpose(ratios), np.sum(times, axis=0)
    print("Seconds in all: CatBoost {:.0f}, quick run {:.0f}, ensemble {:.0f}".format(*total))
    goals = [
        Goal("Quick run, times CatBoost's error", geometric_mean(quick), most=1.12),
        Goal("Ensemble, times CatBoost's error", geometric_mean(ensemble), most=0.93),
        Goal("The same, at worst", max(ensemble), most=1.1),
    ]
    if not asked.no_catboost:
        goals.append(Goal("Ensemble, times CatBoost's time", total[2] / total[0], most=2))
    print(*goals, sep="\n")
    return int(not all(goal.met for goal in goals))


if __name__ == "__main__":
    sys.exit(main())
