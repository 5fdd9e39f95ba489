"""How often declines, gaps, weak segments and wrong labels are found, and falsely reported.

    python benchmarks/failures.py [--files N] [--only findings|labels|speed]

Prints the tables of docs/detection.md. Exits with 1 if a target is missed.
The data is invented.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import foldwise
from foldwise_core.analysis.analysis import Analysis
from foldwise_core.data.load import table_from_frame
from foldwise_core.execution.engine import Engine
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.failure import checks as subgroups
from foldwise_core.questions.failure.tables import suspect_labels_table
from foldwise_core.recipe import ModelChoice, PredictionColumns, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data
from foldwise_core.tasks import Task

MOST_FALSE_ALARMS = 0.05
LEAST_FOUND = 0.9
LEAST_PRECISION_AND_RECALL = 0.8
MOST_SECONDS = 30
CHECKS = (subgroups.score_decline, subgroups.group_gap, subgroups.weak_segment)


def monthly_scores(
    random: np.random.Generator,
    rows: int = 3_000,
    fault: str = "",
    intercept: float = -1.0,
    months: int = 12,
) -> pd.DataFrame:
    """A calibrated score with an AUC of 0.81, a date, sex, age, and two columns of noise."""
    month, woman = random.integers(months, size=rows), random.random(rows) < 0.5
    region = random.choice(["north", "south", "east", "west"], rows)
    risk = random.normal(size=rows)
    kept = np.ones(rows)  # the correlation of what the model sees with the true risk
    if fault == "decline":
        kept -= 0.41 * month / (months - 1)
    elif fault == "blind":
        kept[region == "north"] = 0
    seen = kept * risk + np.sqrt(1 - kept**2) * random.normal(size=rows)
    bias = (0.44 * woman - 0.08) * (fault == "gap")
    first_days = (np.datetime64("2024-01") + month).astype("datetime64[D]")
    return pd.DataFrame(
        {
            "scored_on": first_days + random.integers(28, size=rows),
            "sex": np.where(woman, "F", "M"),
            "age": random.integers(18, 80, rows),
            "region": region,
            "income": random.lognormal(10, 0.5, rows),
            "score": expit(intercept + 1.46 * seen + bias),
            "actual": np.where(random.random(rows) < expit(intercept + 1.46 * risk), "yes", "no"),
        }
    )


def monthly_amounts(random: np.random.Generator) -> pd.DataFrame:
    """Predictions of a number, whose errors have heavy tails."""
    frame = monthly_scores(random)
    predicted = 100 + 20 * random.normal(size=len(frame))
    return frame.assign(score=predicted, actual=predicted + 8 * random.standard_t(3, len(frame)))


def judge(frame: pd.DataFrame) -> Analysis:
    task, model = Task.CLASSIFICATION, PredictionColumns(name="vendor", score="score")
    if frame["actual"].dtype == float:
        task, model = Task.REGRESSION, PredictionColumns(name="vendor", predicted=("score",))
    recipe = Recipe(task=task, targets=("actual",), given=(model,))
    study = make_study(Data(table_from_frame(frame, "made-up")), recipe)
    return analyse(results_from_predictions(study))


@dataclass(frozen=True)
class Setting:
    title: str
    make: Callable[[np.random.Generator], pd.DataFrame]
    planted: str = ""  # the check that must fire


SETTINGS = (
    Setting("Steady and even, 3,000 rows", monthly_scores),
    Setting("Steady and even, 400 rows", lambda random: monthly_scores(random, 400)),
    Setting("Steady and even, 4% of rows in the class", lambda r: monthly_scores(r, intercept=-4)),
    Setting("Steady and even, a number with heavy tails", monthly_amounts),
    Setting(
        "AUC falls from 0.81 to 0.68", lambda r: monthly_scores(r, fault="decline"), "score_decline"
    ),
    Setting(
        "Flags 33% of women, 23% of men", lambda r: monthly_scores(r, fault="gap"), "group_gap"
    ),
    Setting(
        "The score is noise in one region",
        lambda r: monthly_scores(r, fault="blind"),
        "weak_segment",
    ),
)


def shown(value: float, met: bool) -> str:
    return f"{value:.1%}" if met else f"{value:.1%} MISSED"


def findings_table(files: int) -> list[list[str]]:
    table = [["File", *(f"`{check.__name__}`" for check in CHECKS)]]
    for setting in SETTINGS:
        runs = (judge(setting.make(np.random.default_rng(seed))) for seed in range(files))
        rates = np.mean([[any(check(run)) for check in CHECKS] for run in runs], axis=0)
        cells = []
        for check, rate in zip(CHECKS, rates, strict=True):
            if check.__name__ == setting.planted:
                cells.append(f"**{shown(rate, rate >= LEAST_FOUND)}**")
            else:
                cells.append(shown(rate, bool(setting.planted) or rate <= MOST_FALSE_ALARMS))
        table.append([setting.title, *cells])
    return table


def labelled(
    random: np.random.Generator, rows: int, classes: int, distance: float, flipped: float
) -> tuple[pd.DataFrame, np.ndarray]:
    """Round clouds whose centres are `distance` apart, and the numbers of the flipped rows."""
    truth = random.integers(classes, size=rows)
    points = random.normal(size=(rows, 6)) + distance / np.sqrt(2) * np.eye(6)[truth]
    wrong = random.choice(rows, round(flipped * rows), replace=False)
    truth[wrong] = (truth[wrong] + random.integers(1, classes, len(wrong))) % classes
    return pd.DataFrame(points).add_prefix("x").assign(label=[f"c{c}" for c in truth]), wrong + 1


def labels_table(files: int) -> list[list[str]]:
    table = [["Data", "Model", "Files with rows called wrong", "Precision", "Recall"]]
    settings = (
        ("2 separable classes, 500 rows, 5% flipped", 500, 2, 6.0, 0.05),
        ("4 separable classes, 2,000 rows, 5% flipped", 2_000, 4, 6.0, 0.05),
        ("2 classes that overlap by 2%, 2,000 rows, 5% flipped", 2_000, 2, 4.1, 0.05),
        ("2 classes that overlap by 7%, 500 rows, clean", 500, 2, 3.0, 0.0),
        ("2 classes that overlap by 20%, 500 rows, clean", 500, 2, 1.7, 0.0),
    )
    with Engine(workers=1) as engine:
        for title, rows, classes, distance, flipped in settings:
            for model in ("logistic", "boosting"):
                counts = np.zeros(4)
                for seed in range(files):
                    random = np.random.default_rng(seed)
                    frame, wrong = labelled(random, rows, classes, distance, flipped)
                    choice = (ModelChoice(key=model, name=model),)
                    recipe = Recipe(
                        targets=("label",), models=choice, folds=5, learning_curve=False
                    )
                    study = make_study(Data(table_from_frame(frame, "made-up")), recipe)
                    listed = suspect_labels_table(analyse(engine.run(study)))["row"]
                    counts += len(listed) > 0, listed.isin(wrong).sum(), len(listed), len(wrong)
                raised, hits, called, planted = counts.tolist()
                shares = [hits / max(called, 1), hits / planted] if planted else []
                cells = [shown(x, x >= LEAST_PRECISION_AND_RECALL) for x in shares] or ["–", "–"]
                table.append([title, model, f"{raised:.0f} of {files}", *cells])
    return table


def speed_table() -> list[list[str]]:
    """From a CSV file to the exported folder, without pictures."""
    random = np.random.default_rng(0)
    frame = monthly_scores(random, 1_000_000, "decline", months=36)
    frame["branch"] = random.choice([f"branch {n}" for n in range(1, 21)], len(frame))
    with tempfile.TemporaryDirectory() as folder:
        frame.round({"score": 4, "income": 4}).to_csv(
            path := Path(folder) / "scores.csv", index=False
        )
        began, wall = time.process_time(), time.perf_counter()
        run = foldwise.score(path, actual="actual", score="score", by=["scored_on", "branch"])
        run.export(Path(folder) / "out", no_charts=True)
        seconds, wall = time.process_time() - began, time.perf_counter() - wall
    took = f"{seconds:.1f} s" if seconds < MOST_SECONDS else f"{seconds:.1f} s MISSED"
    job = "1,000,000 rows by 36 months and 20 groups"
    return [["Job", "Processor time", "Wall time"], [job, took, f"{wall:.1f} s"]]


def markdown(table: list[list[str]]) -> str:
    rows = [table[0], ["---"] * len(table[0]), *table[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--files", type=int, default=200, help="for each setting; a tenth for labels"
    )
    parser.add_argument("--only", choices=("findings", "labels", "speed"))
    asked = parser.parse_args()
    parts = {
        "findings": lambda: findings_table(asked.files),
        "labels": lambda: labels_table(max(1, asked.files // 10)),
        "speed": speed_table,
    }
    text = "\n\n".join(
        markdown(make()) for name, make in parts.items() if asked.only in (None, name)
    )
    print(text)
    return int("MISSED" in text)


if __name__ == "__main__":
    sys.exit(main())
