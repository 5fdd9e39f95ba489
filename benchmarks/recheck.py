"""How often a recheck calls a steady model broken, and how often it catches a fall.

Each seed judges existing predictions on one made-up file, and rechecks them on later ones.
Run: python benchmarks/recheck.py [SEEDS]
"""

from __future__ import annotations

import sys
from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from foldwise_core.api.projects import OpenProject, temporary_store
from foldwise_core.api.recheck import results_with_recheck
from foldwise_core.api.running import Engine
from foldwise_core.data.load import table_from_frame
from foldwise_core.data.table import Table
from foldwise_core.external.results import results_from_predictions
from foldwise_core.project.evaluation import Evaluation
from foldwise_core.project.project import Project, Setup
from foldwise_core.questions.promise.recheck_analysis import review_of
from foldwise_core.recipe import PredictionColumns, Recipe
from foldwise_core.study.build import make_study
from foldwise_core.tasks import Task

ROWS, AUC, FALL = 3_000, 0.8, 0.05
OF_CLASSES = Recipe(targets=("actual",), given=(PredictionColumns("model", score="said"),))
OF_AMOUNTS = Recipe(Task.REGRESSION, ("actual",), given=(PredictionColumns("model", ("said",)),))


def classes(random: np.random.Generator, share: float, fallen: bool) -> Table:
    """Binormal scores, as probabilities that are right until the fall."""
    promised, gap = np.sqrt(2) * ndtri([AUC, AUC - FALL * fallen])
    actual = random.random(ROWS) < share
    sign = random.normal(size=ROWS) + gap * (actual - share) + promised * share
    said = expit(logit(share) + promised * (sign - promised / 2))
    return table_from_frame(pd.DataFrame({"actual": actual * 1, "said": said}), "made up")


def amounts(random: np.random.Generator, freedom: float, fallen: bool) -> Table:
    """Errors from Student's t, which are 15% larger after the fall."""
    said = random.normal(50, 3, ROWS)
    actual = said + random.standard_t(freedom, ROWS) * (1 + 0.15 * fallen)
    return table_from_frame(pd.DataFrame({"actual": actual, "said": said}), "made up")


def main() -> None:
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    trials = {
        "Two classes, 30% of one": (classes, 0.3, OF_CLASSES),
        "Two classes, 10% of one": (classes, 0.1, OF_CLASSES),
        "An amount, heavy tails": (amounts, 5, OF_AMOUNTS),
    }
    store = temporary_store()
    print(f"{'':26}{'steady: broken':>16}{'fallen: broken':>16}{'by the score':>14}")
    with Engine(1) as engine:
        for title, (make, setting, recipe) in trials.items():
            counts = Counter[str]()
            for seed in range(seeds):
                random = np.random.default_rng(seed)
                setup = Setup.of(make(random, setting, False), recipe)
                results = results_from_predictions(make_study(setup.data, setup.recipe))
                opened = OpenProject(Project(setup), store, Evaluation(results, ()))
                opened.analysis.findings = ()  # the run's own checks play no part, and are slow
                for month in ("steady", "fallen"):
                    later = make(random, setting, month == "fallen")
                    (recheck,) = results_with_recheck(opened, engine, later).rechecks
                    review = review_of(opened.analysis, recheck)
                    counts[month] += review.state == "broken"
                counts["score"] += not review.headline.kept
            steady, fallen, score = (counts[key] / seeds for key in ("steady", "fallen", "score"))
            print(f"{title:26}{steady:>16.1%}{fallen:>16.1%}{score:>14.1%}")


if __name__ == "__main__":
    main()
