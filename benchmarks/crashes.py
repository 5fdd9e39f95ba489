"""Kill the app at random moments of a run and of a save, and check what it leaves.

    python benchmarks/crashes.py [--kills 50]

Each round opens the project that the last one left, in the real window, and runs and saves over it
until SIGKILL arrives. The project must then be the last one whose save finished, or the one that
was being saved, with every run readable, and the app's workers must have ended.
"""

from __future__ import annotations

import argparse
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

ROWS = 3_000


def work_until_killed(path: Path) -> None:
    """Says what it is doing, a line at a time."""

    from foldwise_gui.app import start_qt
    from foldwise_gui.window import Window

    def wait_until(condition: Callable[[], object]) -> None:
        while not condition():
            app.processEvents()
            time.sleep(0.001)

    app = start_qt()
    window = Window()
    window.show()
    window.open_path(path)
    wait_until(lambda: window.workspace and window.workspace.session.project)
    assert window.workspace is not None
    session = window.workspace.session

    def runs() -> int:
        assert session.project is not None
        return len(session.project.runs)

    while True:
        before = runs()
        session.use_recipe(replace(session.recipe, seed=before))  # or the fits come from the cache
        wait_until(window.commands["run"].isEnabled)
        print("running", before, flush=True)
        window.commands["run"].trigger()
        wait_until(lambda: runs() > before)  # noqa: B023
        print("saving", runs(), flush=True)
        window.commands["save"].trigger()
        wait_until(lambda: not session.unsaved)
        print("saved", runs(), flush=True)


@dataclass(frozen=True)
class Kill:
    moment: str
    allowed: set[int]  # the numbers of runs that the project may hold
    workers_left: int


def kill_once(path: Path, in_save: bool, chance: random.Random) -> Kill:
    draft = path.with_name(f".{path.name}.saving")
    stale = draft.stat().st_mtime_ns if draft.exists() else None

    def writing() -> bool:
        try:
            return draft.stat().st_mtime_ns != stale
        except FileNotFoundError:
            return False

    app = psutil.Popen(
        [sys.executable, __file__, "--work", path], stdout=subprocess.PIPE, text=True
    )
    watchdog = threading.Timer(300, app.kill)
    watchdog.start()
    said = [app.stdout.readline()]
    if in_save:
        said.append(app.stdout.readline())
    children = app.children(recursive=True)
    if in_save:  # a save is over in milliseconds, so a blind shot would seldom hit one
        saved_at = path.stat().st_mtime_ns
        while not writing() and path.stat().st_mtime_ns == saved_at and app.poll() is None:
            time.sleep(0.0002)
    time.sleep(chance.uniform(0, 0.02 if in_save else 2.0))
    assert app.poll() is None and children, "the app ended, or started no worker"
    app.kill()
    app.wait()
    watchdog.cancel()
    ending = time.monotonic() + 20
    while (left := sum(map(_is_alive, children))) and time.monotonic() < ending:
        time.sleep(0.05)
    lines = [line.split() for line in said + ([] if left else app.stdout.readlines())]
    last, count = lines[-1][0], int(lines[-1][1])
    if last != "saving":
        return Kill("in a run" if last == "running" else "just after a save", {count}, left)
    moment = "in a save, with the new file part written" if writing() else "elsewhere in a save"
    return Kill(moment, {count - 1, count}, left)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def readable_runs(path: Path) -> int:
    """Raises if any part of the project cannot be read."""
    from foldwise_core.project.archive import open_project
    from foldwise_core.project.shelf import Shelf

    with tempfile.TemporaryDirectory() as folder:
        shelf = Shelf(Path(folder))
        project = open_project(path, shelf)
        for run in project.runs:
            for model in shelf.results(run).models:
                assert model.test is not None and len(model.test) == ROWS
        return len(project.runs)


def first_project(folder: Path) -> Path:
    import numpy as np
    import pandas as pd

    from foldwise_gui.commands.arguments import run

    numbers = np.random.default_rng(0).normal(size=(ROWS, 20))
    frame = pd.DataFrame(numbers[:, 1:]).add_prefix("x")
    frame["left"] = np.where(numbers[:, :3].sum(axis=1) > 0, "yes", "no")
    frame.to_csv(folder / "data.csv", index=False)
    path = folder / "work.foldwise"
    asked = ["--target=left", "--models=bayes", "--folds=3", "--no-learning-curve", "--no-charts"]
    run(["evaluate", str(folder / "data.csv"), *asked, f"--out={folder / 'out'}", f"--save={path}"])
    return path


def trial(kills: int) -> bool:
    chance, moments, lost, left = random.Random(0), Counter[str](), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(FOLDWISE_HOME=folder, QT_QPA_PLATFORM="offscreen")
        path = first_project(Path(folder))
        for number in range(kills):
            kill = kill_once(path, number % 5 < 3, chance)
            runs = readable_runs(path)
            moments[kill.moment] += 1
            lost += runs not in kill.allowed
            left += kill.workers_left
            print(f"{number + 1}: killed {kill.moment}; the project holds {runs} runs", flush=True)
    print(*(f"{count:3} kills {moment}" for moment, count in moments.most_common()), sep="\n")
    print(f"{lost:3} saves lost\n{left:3} workers left")
    return not lost and not left


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work_until_killed(options.work)
    sys.exit(0 if trial(options.kills) else 1)
