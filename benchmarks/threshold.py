"""Time one move of the threshold on a million rows against recomputing with scikit-learn.

Run: python benchmarks/threshold.py
"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from foldwise_core.data.load import table_from_frame
from foldwise_core.external.results import results_from_predictions
from foldwise_core.jobs.catalogue import analyse
from foldwise_core.questions.figure_set import (
    at_threshold,
    make_figure,
)
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data

ROWS = 1_000_000
WANTED_SPEED_UP = 20


def median_seconds(move: Callable[[float], object], levels: Iterable[float]) -> float:
    seconds = []
    for level in levels:
        start = time.perf_counter()
        move(level)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> int:
    rng = np.random.default_rng(0)
    score = rng.beta(1, 3, ROWS)
    actual = (rng.random(ROWS) < score).astype(int)
    table = table_from_frame(pd.DataFrame({"actual": actual, "score": score}), "made up")
    recipe = Recipe(targets=("actual",), given=(PredictionColumns("model", score="score"),))
    analysis = analyse(results_from_predictions(make_study(Data(table), recipe)))

    def recomputed(level: float) -> np.ndarray:
        predicted = (score >= level).astype(int)
        precision_recall_fscore_support(actual, predicted, average="binary")
        return confusion_matrix(actual, predicted)

    make_figure(analysis, "confusion")  # as in the window, the matrix is on show before the drag
    first = median_seconds(partial(at_threshold, analysis), [0.3])
    ours = median_seconds(partial(at_threshold, analysis), np.linspace(0.05, 0.9, 200))
    theirs = median_seconds(recomputed, np.linspace(0.05, 0.9, 9))
    counts = at_threshold(analysis, 0.3).confusion.table["rows"].to_numpy().reshape(3, 3)
    if not np.array_equal(counts[:2, :2], recomputed(0.3)):
        sys.exit("The two matrices differ.")
    print(f"First move, which sorts the rows: {first * 1000:.0f} ms")
    print(f"Each later move:                  {ours * 1000:.2f} ms")
    print(f"sklearn.metrics:                  {theirs * 1000:.0f} ms")
    print(f"{theirs / ours:.0f} times as fast; at least {WANTED_SPEED_UP} is wanted.")
    return int(theirs / ours < WANTED_SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
