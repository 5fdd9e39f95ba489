"""Processor time to forecast and back-test many monthly series, against AutoETS."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise_core.api import batch
from foldwise_core.execution import executors
from foldwise_core.splitting.origins import plan_origins

MONTHS, HORIZON = 120, 12


def made_up(count: int) -> np.ndarray:
    """Each has its own level, trend, season, wandering and noise."""
    random, month = np.random.default_rng(0), np.arange(MONTHS + HORIZON)

    def each(low: float, high: float) -> np.ndarray:
        return random.uniform(low, high, (count, 1))

    shocks = random.normal(size=(2, count, len(month)))
    season = each(0, 0.3) * np.sin(2 * np.pi * (month / 12 + each(0, 1)))
    level = each(3, 8) + each(-0.003, 0.008) * month + each(0, 0.03) * shocks[0].cumsum(axis=1)
    return np.exp(level + season + each(0.02, 0.15) * shocks[1]).round(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a virtual environment that has statsforecast")
    parser.add_argument("--series", type=int, default=1_000)
    args = parser.parse_args()
    past, future = np.split(made_up(args.series), [MONTHS], axis=1)
    names = [f"S{number:04}" for number in range(args.series)]
    months = pd.date_range("2015-01-01", periods=MONTHS, freq="MS")
    index = pd.MultiIndex.from_product([names, months], names=["series", "month"])
    table = pd.DataFrame({"sales": past.ravel()}, index)

    executors.LONG_FIT = np.inf  # every fit stays in this process, where it is timed
    started = time.process_time()
    analysis = batch.evaluate(table, {"target": "sales", "horizon": HORIZON, "workers": 1}).analysis
    print(analysis.verdict.text)
    ours = time.process_time() - started
    assert analysis.study.panel is not None
    origins = [*plan_origins(analysis.study.panel).origins, MONTHS]

    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "series.npy"), past)
        script = Path(__file__).with_name("rival_forecast.py")
        command = map(str, [args.peer / "bin/python", script, path, HORIZON, *origins])
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        theirs = float(subprocess.check_output(list(command), env=one_thread))
        peer = np.load(path)[-1]
    made = analysis.tables()["forecast"]
    predicted, low, high = (
        made[name].to_numpy().reshape(future.shape) for name in made.columns[3:]
    )
    ratio = np.abs(predicted - future).mean(axis=1) / np.abs(peer - future).mean(axis=1)
    print(f"{args.series:,} series, {len(origins)} origins: {ours:.0f} s; AutoETS {theirs:.0f} s")
    held = ((low <= future) & (future <= high)).mean()
    print(f"{np.exp(np.log(ratio).mean()):.2f} times its error; 90% ranges held {held:.0%}")


if __name__ == "__main__":
    main()
