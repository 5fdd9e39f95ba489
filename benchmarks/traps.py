"""How many traps the checks catch, and how many sound files they warn of.

    python benchmarks/traps.py [--seeds 51] [--kind WORD]

Prints the tables of docs/detection.md. The seeds of a kind take the sizes in turn. A trap's cost is
the cross-validated ROC AUC less that of the same model on fair rows.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from honesty import markdown
from sklearn.metrics import roc_auc_score
from trap_files import SOUND, TRAPS, Drawn, Random, plain

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.api.editing import first_recipe
from foldwise_core.api.predicting import predict_table
from foldwise_core.api.running import Engine, run_setup
from foldwise_core.data.load import table_from_frame
from foldwise_core.data.table import Table
from foldwise_core.findings import Finding
from foldwise_core.project.project import Setup
from foldwise_core.recipe import ModelChoice
from foldwise_core.splitting.new_rows import with_new_rows

SIZES = (200, 500, 1_000)
NEW_ROWS = (30, 200, 1_000)
COSTLY = 0.10
ALARMS = {
    "near_copies",
    "row_order",
    "possible_leak",
    "leak",
    "spelt_out",
    "repeated_subjects",
    "time_order",
}
FOREST = ModelChoice("forest", "forest", {"trees": 10})  # quick, and able to memorise

Move = Callable[[Random, pd.DataFrame], pd.DataFrame]
SHIFTS: dict[str, Move] = {
    "The same population": lambda random, new: new,
    "One input moved by 1 SD": lambda random, new: new.assign(x0=new.x0 + 1),
    "The inputs that matter moved by 0.5 SD": lambda random, new: new.assign(
        x0=new.x0 + 0.5, x1=new.x1 - 0.5
    ),
    "A tenth in other units": lambda random, new: new.assign(
        x0=new.x0 * np.where(np.arange(len(new)) % 10, 1, 1_000)
    ),
}


def _table(frame: pd.DataFrame) -> Table:
    return table_from_frame(frame.reset_index(drop=True), "made up")


def _run(frame: pd.DataFrame, engine: Engine) -> tuple[ScoredRun, list[Finding]]:
    """A run, with the findings of its data."""
    table = _table(frame)
    recipe = replace(first_recipe(table, ["y"]), models=(FOREST,), folds=5, learning_curve=False)
    evaluation = run_setup(Setup.of(table, recipe, ""), engine)
    run = Leaderboard(evaluation.results)
    return run, list(evaluation.findings)


def trial(drawn: Drawn, engine: Engine) -> dict[str, float]:
    run, findings = _run(drawn.table, engine)
    warned = any(f.code in ALARMS and (f.done or f.level != "note") for f in findings)
    found = {"warned": warned, "left": np.nan}
    if drawn.fair is not None and drawn.fair.y.nunique() == 2:
        longer, split = with_new_rows(run.study, _table(drawn.fair))
        predictions = engine.predict(longer, FOREST.name, split)
        assert predictions.scores is not None
        scores = predictions.scores[:, predictions.classes.index("yes")]
        found["left"] = run.value(FOREST.name) - roc_auc_score(drawn.fair.y == "yes", scores)
    return found


def _counts(trials: pd.DataFrame, by: str) -> pd.DataFrame:
    """For each kind, "warned of all" at each size and overall."""
    trials = pd.concat([trials.astype({by: str}), trials.assign(**{by: "All"})])
    trials = pd.concat([trials, trials.assign(Kind="All")])
    cells = trials.groupby(["Kind", by], sort=False).warned.agg(lambda w: f"{w.sum()} of {len(w)}")
    return cells.unstack(sort=False).fillna("none").reset_index()


def measure_files(kinds: dict, seeds: int, engine: Engine) -> pd.DataFrame:
    trials = []
    for kind, draw in kinds.items():
        print(kind, file=sys.stderr)
        for seed in range(seeds):
            rows = SIZES[seed % len(SIZES)]
            drawn = draw(np.random.default_rng(seed), rows)
            trials.append({"Kind": kind, "rows": rows, **trial(drawn, engine)})
    return pd.DataFrame(trials)


def measure_shifts(seeds: int, engine: Engine) -> pd.DataFrame:
    trials = []
    for seed in range(seeds):
        random, rows = np.random.default_rng(seed), NEW_ROWS[seed % len(NEW_ROWS)]
        run, _ = _run(plain(random, 700, strength=1.0), engine)
        for kind, move in SHIFTS.items():
            new, tested = _table(move(random, plain(random, rows))), run.tested[FOREST.name]
            _, findings = predict_table(run.study, FOREST.name, new, engine, tested=tested)
            warned = any(f.code == "drift" and f.level != "note" for f in findings)
            trials.append({"Kind": kind, "rows": rows, "warned": warned})
    return pd.DataFrame(trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=51, help="for each kind")
    parser.add_argument("--kind", default="", help="only the kinds whose name holds this")
    asked = parser.parse_args()
    traps, sound = ({k: v for k, v in each.items() if asked.kind in k} for each in (TRAPS, SOUND))
    with Engine(workers=1) as engine:
        if traps:
            trials = measure_files(traps, asked.seeds, engine)
            print("Traps that are dealt with, or that cost little, by rows\n")
            safe = trials.assign(warned=trials.warned | (trials.left < COSTLY))
            print(markdown(_counts(safe, "rows")))
            left = trials.groupby("Kind", sort=False).left.mean().map("{:.3f}".format)
            print(f"\nThe mean cost that is left\n\n{markdown(left.reset_index())}", flush=True)
        if sound:
            trials = measure_files(sound, asked.seeds, engine)
            print("\nSound files in which something was needlessly inferred, by rows\n")
            print(markdown(_counts(trials, "rows")), flush=True)
        if asked.kind in "shift":
            shifts = _counts(measure_shifts(asked.seeds, engine), "rows")
            print(f"\nWarnings of drift, by new rows\n\n{markdown(shifts[shifts.Kind != 'All'])}")


if __name__ == "__main__":
    main()
