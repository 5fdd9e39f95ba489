"""Whether the intervals, and the correction for picking the best, hold with the ensemble.

    python benchmarks/ensemble_honesty.py [DATA] [--samples N] [--folds K]

Prints the ensemble's table of docs/coverage.md. Exits with 1 if a goal is missed.
"""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from honesty import LEAST_COVERAGE, markdown
from honesty_trials import ADULT, METRICS, SETTINGS, Setting, Trial
from timing import Goal

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.execution.engine import Engine
from foldwise_core.models.catalogue import default_models
from foldwise_core.recipe import ENSEMBLE
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.scoring.scorecard import Scorecard

# Each setting, and whether its answers are shuffled.
TRIED = ((Setting(ADULT, 200), False), (SETTINGS[-1], False), (Setting(ADULT, 200), True))
TRUTH_ROWS = 5_000


def measure(trial: Trial, engine: Engine, folder: Path, folds: int) -> dict[str, object]:
    """The default models and the ensemble on one sample. The headline score is ROC AUC."""
    study = trial.study(folder)
    assert study.actual is not None
    recipe = replace(study.recipe, models=default_models(study.task), folds=folds)
    recipe = recipe.with_model(ENSEMBLE).with_scoring(metric="roc_auc")
    random, actual = np.random.default_rng(trial.number), study.actual.copy()
    rest = np.sort(random.choice(study.sealed_rows, TRUTH_ROWS, replace=False))
    if trial.shuffled:
        actual[rest] = random.permutation(actual[rest])
    results = engine.run(replace(study, recipe=recipe, sealed_rows=rest, actual=actual))
    run = Leaderboard(results)

    def truth(model: str) -> Scorecard:
        final = engine.final_test(results, model, look=1).final
        assert final is not None
        return Scorecard(final.predictions)

    assert run.best is not None and run.picking is not None
    card, covered = truth(ENSEMBLE), []
    for metric in METRICS:
        low, high = run.interval(ENSEMBLE, key := metric_key(run.scoring, metric))
        covered.append(low <= card.value(key) <= high)
    picked = truth(run.best).value(run.score)
    return {
        "Sample": trial.setting.title + (", shuffled" if trial.shuffled else ""),
        "Coverage": np.mean(covered),
        "Ensemble": run.value(ENSEMBLE) - card.value(run.score),
        "Best": run.value(run.best) - picked,
        "Best, corrected": run.picking[1] - picked,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    parser.add_argument("data", nargs="?", type=Path, default=beside, help="the public data")
    parser.add_argument("--samples", type=int, default=30, help="for each setting")
    parser.add_argument("--folds", type=int, default=5)
    asked = parser.parse_args()
    rows = []
    with Engine(workers=1) as engine:
        for number in range(asked.samples):
            for setting, shuffled in TRIED:
                trial = Trial(setting, number, shuffled)
                rows.append(measure(trial, engine, asked.data, asked.folds))
                print(rows[-1], file=sys.stderr, flush=True)
    seen = pd.DataFrame(rows)
    mean, error = (seen.groupby("Sample", sort=False).agg(how) for how in ("mean", "sem"))
    table = mean.map("{:+.3f}".format) + error.map(" ± {:.3f}".format)
    table["Coverage"] = mean["Coverage"].map("{:.1%}".format)
    print(markdown(table.reset_index()))
    flattery = (mean / error)["Best, corrected"].max()
    goals = (
        Goal("Coverage, over all samples", seen["Coverage"].mean(), least=LEAST_COVERAGE),
        Goal("Standard errors by which the corrected score flatters, at worst", flattery, most=2),
    )
    print(*goals, sep="\n")
    return int(not all(goal.met for goal in goals))


if __name__ == "__main__":
    sys.exit(main())
