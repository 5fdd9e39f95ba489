"""Foldwise's speed and memory, beside a plain scikit-learn script and Orange.

    python benchmarks/speed.py DATA_FOLDER [--orange ENVIRONMENT]

docs/speed.md says what the folder holds and how to make Orange's environment.
Exits with 1 if a goal is missed.
"""

from __future__ import annotations

import argparse
import compileall
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import pandas as pd
from mixed_data import TARGET, text_frame, write_mixed_csv
from timing import HERE, Goal, Timing, timed, timed_foldwise

SIX = ("logistic", "bayes", "tree", "knn", "forest", "boosting")
# The rivals' test: ten shuffled folds, whatever Foldwise would infer from the table.
SHUFFLED = ("--independent", "--split", "kfold", "--folds", "10")
RACED = (*SHUFFLED, "--models", ",".join(SIX), "--no-learning-curve")


@dataclass(frozen=True)
class DataSet:
    files: tuple[str, ...]
    target: str
    ignored: tuple[str, ...] = ()  # the rivals are told; Foldwise finds them itself
    headed: bool = True
    rivals: tuple[str, ...] = ("script", "orange")


DATA = {
    "churn": DataSet(("classification/Telco-Customer-Churn.csv",), "Churn", ("customerID",)),
    "adult": DataSet(
        ("classification/adult-train.csv", "classification/adult-test.csv"), "c14", headed=False
    ),
    "bank": DataSet(("formats/bank-full.parquet",), "y"),
    "letter": DataSet(("classification/letter-recognition.data",), "c0", (), False, ("script",)),
}


def file_of(name: str, asked: argparse.Namespace) -> Path:
    """Every runner reads the same file. Data without a header is first given one."""
    data = DATA[name]
    paths = [asked.folder / file for file in data.files]
    if data.headed:
        return paths[0]
    parts = (pd.read_csv(path, header=None, skipinitialspace=True) for path in paths)
    frame = pd.concat(parts).add_prefix("c")
    frame[data.target] = frame[data.target].str.rstrip(".")  # as adult's test file spells them
    frame.to_csv(path := asked.scratch / f"{name}.csv", index=False)
    return path


def middle(asked: argparse.Namespace, run: Callable[[], Timing]) -> Timing:
    runs = sorted((run() for _ in range(asked.repeats)), key=lambda timing: timing.seconds)
    return runs[len(runs) // 2]


def race(asked: argparse.Namespace) -> Iterator[Goal]:
    pythons = {"script": sys.executable}
    if asked.orange:
        pythons["orange"] = (
            asked.orange / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        )
    rivals = [rival for rival in pythons if rival in asked.rivals]
    ratios: dict[str, list[float]] = {rival: [] for rival in rivals}
    gaps = []
    print(f"| Data | Runner | Seconds | {' | '.join(SIX)} |\n{'|---' * (3 + len(SIX))}|")
    for name in asked.data:
        data, path = DATA[name], file_of(name, asked)

        def shown(runner: str, run: Callable[[], Timing], name: str = name) -> Timing:
            timing = middle(asked, run)
            accuracies = " | ".join(f"{timing.accuracy[model]:.4f}" for model in SIX)
            print(f"| {name} | {runner} | {timing.seconds:.1f} | {accuracies} |", flush=True)
            return timing

        ours = shown("foldwise", partial(timed_foldwise, path, data.target, *RACED))
        for rival in (rival for rival in rivals if rival in data.rivals):
            command = (pythons[rival], HERE / f"rival_{rival}.py", path, data.target, *data.ignored)
            theirs = shown(rival, partial(timed, *command))
            ratios[rival].append(theirs.seconds / ours.seconds)
            if rival == "script":
                gaps += [theirs.accuracy[model] - ours.accuracy[model] for model in SIX]
    if script := ratios.get("script"):
        yield Goal("Times the script's speed, geometric mean", geometric_mean(script), least=3.5)
        yield Goal("Times the script's speed, at worst", min(script), least=2)
        yield Goal("Accuracy under the script's, at worst", max(gaps), most=0.005)
    if orange := ratios.get("orange"):
        yield Goal("Times Orange's speed, geometric mean", geometric_mean(orange), least=8)


def curve(asked: argparse.Namespace) -> Iterator[Goal]:
    run = partial(timed_foldwise, file_of("adult", asked), DATA["adult"].target)
    without, drawn = (middle(asked, partial(run, *flags)).seconds for flags in (RACED, RACED[:-1]))
    print(f"adult: {without:.1f} s without the learning curve, {drawn:.1f} s with it")
    yield Goal("The learning curve adds, %", 100 * (drawn / without - 1), most=60)


def shares(asked: argparse.Namespace) -> Iterator[Goal]:
    """In this process, so start-up and writing files do not dilute the share."""
    from dataclasses import replace

    from foldwise_core.api.editing import first_recipe
    from foldwise_core.data.load import load_table
    from foldwise_core.execution.engine import Engine
    from foldwise_core.jobs.catalogue import analyse, check_data
    from foldwise_core.recipe import ModelChoice
    from foldwise_core.study.build import make_study
    from foldwise_core.study.study import Data
    from foldwise_core.thread_limits import preload_libraries

    preload_libraries()
    table = load_table(file_of("adult", asked))
    recipe = replace(
        first_recipe(table, [DATA["adult"].target], None),
        models=tuple(ModelChoice(key, key) for key in SIX),
        learning_curve=False,
    )
    study, marks = make_study(Data(table), recipe), [time.perf_counter()]
    with Engine() as engine:
        findings = check_data(study)
        marks.append(time.perf_counter())
        results = engine.run(study)
        marks.append(time.perf_counter())
        analysis = analyse(results, findings)
        _ = analysis.scores, analysis.comparisons, analysis.verdict
        marks.append(time.perf_counter())
        before = engine.fits
        seventh = ModelChoice("tree", "shallow", {"depth": 3})
        engine.run(make_study(Data(table), replace(recipe, models=(*recipe.models, seventh))))
        added = engine.fits - before
    checks, fits, scores = pd.Series(marks).diff().dropna()
    print(f"adult: checks {checks:.2f} s, fits {fits:.2f} s, scores with intervals {scores:.2f} s")
    yield Goal(
        "Checks and intervals, % of a run", 100 * (1 - fits / (marks[-1] - marks[0])), most=15
    )
    yield Goal(f"Fits for a seventh model, after {before}", added, most=10)


def scale(asked: argparse.Namespace) -> Iterator[Goal]:
    timings = []
    for rows in (100_000, 1_000_000):
        timings.append(timed_foldwise(write_mixed_csv(asked.scratch / "mixed.csv", rows), TARGET))
        print(f"{rows:,} rows: {timings[-1].seconds:.1f} s, {timings[-1].gigabytes:.2f} GB")
    tenth, whole = timings
    yield Goal("1,000,000 rows, GB", whole.gigabytes, most=3)
    yield Goal("1,000,000 rows, times the time of 100,000", whole.seconds / tenth.seconds, most=13)


def text(asked: argparse.Namespace) -> Iterator[Goal]:
    text_frame(100_000).to_csv(path := asked.scratch / "texts.csv", index=False)
    only_logistic = ("--models", "logistic", "--no-learning-curve")
    ours = middle(asked, partial(timed_foldwise, path, TARGET, *only_logistic))
    theirs = middle(
        asked, partial(timed, sys.executable, HERE / "rival_text.py", path, TARGET, "comment")
    )
    for runner, timing in (("foldwise", ours), ("script", theirs)):
        print(
            f"100,000 texts, {runner}: {timing.seconds:.1f} s, {timing.gigabytes:.2f} GB, "
            f"accuracy {timing.accuracy['logistic']:.4f}"
        )
    yield Goal("Texts, GB", ours.gigabytes, most=2)
    yield Goal("Texts, times the script's speed", theirs.seconds / ours.seconds, least=1)


def on_its_own(script: str, *arguments: object) -> Iterator[Goal]:
    """Such a script prints its own figures and goals."""
    done = subprocess.run([sys.executable, HERE / script, *map(str, arguments)])
    yield Goal(f"Exit status of {script}", abs(done.returncode), most=0)


PARTS: dict[str, Callable[[argparse.Namespace], Iterator[Goal]]] = {
    "race": race,
    "curve": curve,
    "shares": shares,
    "scale": scale,
    "text": text,
    "loading": lambda asked: on_its_own("loading.py"),
    "threshold": lambda asked: on_its_own("threshold.py"),
    "window": lambda asked: on_its_own("feel.py", asked.folder),
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, rivals = parser.add_argument, ("script", "orange")
    add("folder", type=Path, metavar="DATA_FOLDER")
    add("--orange", type=Path, metavar="ENVIRONMENT", help="without it, Orange does not run")
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    add("--data", nargs="+", choices=DATA, default=list(DATA), help="for the race; default: all")
    add("--rivals", nargs="*", choices=rivals, default=rivals, help="default: both")
    add("--repeats", type=int, default=1, help="take the median of so many, except for scale")
    asked = parser.parse_args()
    for package in ("core", "gui"):  # pip has compiled the libraries
        compileall.compile_dir(HERE.parent / package, quiet=1)
    met = True
    with TemporaryDirectory() as scratch:
        asked.scratch = Path(scratch)
        for part in asked.parts:
            print(f"\n{part}", flush=True)
            for goal in PARTS[part](asked):
                print(goal, flush=True)
                met &= goal.met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
