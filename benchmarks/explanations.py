"""Measure the explanations: false drivers, time, and agreement with a reference.

Run: python benchmarks/explanations.py CHURN_CSV [--files N] [--only noise|time|reference]
CHURN_CSV is IBM's Telco customer churn table. Times are processor seconds on one worker.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd
import psutil
from scipy.special import expit, logit
from shapley_reference import against_training_rows, first_fold_explainer, over_boosted_trees
from timing import Goal

from foldwise_core.api.editing import first_recipe
from foldwise_core.api.predicting import predict_rows
from foldwise_core.data.load import load_table, table_from_frame
from foldwise_core.data.table import Table
from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.why.drivers import rank_drivers
from foldwise_core.questions.why.tables import drivers_table, effects_table
from foldwise_core.recipe import ModelChoice
from foldwise_core.results import ModelResult, Results
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data, Study

T = TypeVar("T")

NEW_ROWS = 100_000
KINDS = ("coin toss", "two drivers", "rare class", "skewed number", "subjects")
_FEW_COLUMNS = ("Contract", "tenure", "InternetService", "MonthlyCharges", "gender", "Partner")


def study_of(table: Table, target: str, model: str | None = None, **changes: object) -> Study:
    recipe = replace(first_recipe(table, [target]), **changes)  # type: ignore[arg-type]
    if model:
        recipe = replace(recipe, models=(ModelChoice(model, model),))
    return make_study(Data(table), recipe)


def processor_seconds(work: Callable[[], T]) -> tuple[float, T]:
    def used() -> float:
        workers = psutil.Process().children(recursive=True)
        return time.process_time() + sum(sum(worker.cpu_times()[:2]) for worker in workers)

    began = used()
    outcome = work()
    return used() - began, outcome


def made_up(kind: str, seed: int) -> Study:
    """500 rows of 12 columns. Only "real 1" and "real 2" can matter, and not in a coin toss."""
    random, rows = np.random.default_rng([KINDS.index(kind), seed]), 500
    subject = np.arange(rows) // (10 if kind == "subjects" else 1)
    frame = pd.DataFrame({f"real {n}": random.normal(size=rows) for n in (1, 2)})
    for n in range(7):  # with subjects, each has one value of these
        frame[f"noise {n}"] = random.normal(size=rows)[subject]
    for values in (2, 4, 12):
        frame[f"noise of {values} values"] = random.choice(list("abcdefghijkl")[:values], rows)
    score = 0 if kind == "coin toss" else frame["real 1"] + 0.6 * frame["real 2"]
    if kind == "skewed number":
        frame["y"] = np.exp(0.7 * (score + random.normal(size=rows)))
    else:
        shifts = {"rare class": np.full(rows, -2.7), "subjects": random.normal(size=rows)[subject]}
        shift = shifts.get(kind, 0)
        frame["y"] = np.where(random.random(rows) < expit(score + shift), "yes", "no")
    group = None
    if kind == "subjects":
        frame[group := "subject"] = subject
    linear = "ridge" if kind == "skewed number" else "logistic"
    model = (linear, "boosting", linear, "tree")[seed % 4]
    return study_of(table_from_frame(frame, kind), "y", model, folds=5, group=group)


def false_drivers(files: int) -> Iterator[Goal]:
    with Engine(1) as engine:
        for kind in KINDS:
            wrong, found = 0, np.zeros(2, dtype=int)
            for seed in range(files):
                study = made_up(kind, seed)
                name = study.recipe.models[0].name
                results = engine.importance(Results(study, (ModelResult(name, name),), ""), name)
                named = {c for d in rank_drivers(results[name]) if d.clear for c in d.columns}
                real = set() if kind == "coin toss" else {"real 1", "real 2"}
                wrong += bool(named - real)
                found += [column in named & real for column in ("real 1", "real 2")]
            print(f"{kind}: the two real drivers were found in {found} of {files} files")
            yield Goal(f"Share of files in which noise is named, {kind}", wrong / files, most=0.05)


def times(churn: Table) -> Iterator[Goal]:
    picked = np.random.default_rng(0).integers(len(churn), size=NEW_ROWS)
    new = Table("new", tuple(column.at(picked) for column in churn.columns))
    with Engine(1) as engine:
        engine.run(study_of(churn, "Churn", sample=200))  # loads the libraries
        run, results = processor_seconds(lambda: engine.run(study_of(churn, "Churn")))
        print(f"The run: {run:.1f} s")
        for model in ("logistic", "boosting"):
            chosen = results.with_scoring(replace(results.recipe.judging, model=model))

            def explain(results: Results = chosen, model: str = model) -> object:
                analysis = analyse(engine.importance(results, model))
                return drivers_table(analysis), effects_table(analysis)

            seconds, _ = processor_seconds(explain)
            yield Goal(f"Drivers and effects over the run's time, {model}", seconds / run, most=1)
            seconds, (rows, _) = processor_seconds(
                lambda results=chosen: predict_rows(analyse(results), engine, new, reasons=3)  # type: ignore[misc]
            )
            if (rows["reason 3"] == "").any():
                sys.exit("A row lacks a reason.")
            yield Goal(
                f"Seconds for three reasons for {NEW_ROWS:,} rows, {model}", seconds, most=60
            )


def agreement(churn: Table) -> Iterator[Goal]:
    for model in ("logistic", "boosting", "forest"):
        explainer, inputs = first_fold_explainer(study_of(churn, "Churn", model))
        found = explainer.explain(inputs.take(np.arange(200)), 1)
        gap = np.abs(found.typical + found.values.sum(axis=1) - found.predicted).max()
        yield Goal(f"Largest gap of the sum from the probability, {model}", gap, most=1e-6)
    few = Table("few", tuple(churn[name] for name in (*_FEW_COLUMNS, "Churn")))
    explainer, inputs = first_fold_explainer(study_of(few, "Churn", "logistic"))
    raw = explainer.raw_contributions(inputs)[:10]
    wanted = np.array([against_training_rows(explainer, inputs, row, logit) for row in range(10)])
    gap = np.abs(raw[:, 1] - raw[:, 0] - wanted).max()
    yield Goal("Largest gap from enumeration in log-odds, logistic", gap, most=1e-4)
    ours, wanted = over_boosted_trees(study_of(few, "Churn", "boosting"), rows=10)
    gap = np.abs(ours - wanted).max()
    yield Goal("Largest gap from enumeration in log-odds, boosting", gap, most=1e-4)
    for model in ("forest", "knn"):
        explainer, inputs = first_fold_explainer(study_of(few, "Churn", model, sample=1_500))
        wanted = np.array([against_training_rows(explainer, inputs, row) for row in range(10)])
        gaps = 100 * np.abs(explainer.explain(inputs.take(np.arange(10)), 1).values - wanted)
        print(
            f"Sampled, {model}: {gaps.mean():.1f} points from enumeration, at most {gaps.max():.1f}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("churn")
    parser.add_argument("--files", type=int, default=60, help="of each kind")
    parser.add_argument("--only", choices=("noise", "time", "reference"))
    options = parser.parse_args()
    churn = load_table(options.churn)
    parts = {
        "time": times(churn),
        "reference": agreement(churn),
        "noise": false_drivers(options.files),
    }
    missed = 0
    for name, goals in parts.items():
        for goal in goals if options.only in (None, name) else ():
            print(goal, flush=True)
            missed += not goal.met
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
