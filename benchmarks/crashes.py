"""Kill the app at random moments of a run and of a save, and check what it leaves.

    python benchmarks/crashes.py [--kills 50]

Each round opens the project that the last one left, in the real window, and changes, runs and
saves it until SIGKILL arrives. A save is short, so most rounds leave out the run in order to hit
one. The project must then be the last one whose save finished, or the one that was being saved,
with every run readable, and the app's workers must have ended.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

if TYPE_CHECKING:
    from foldwise_core.project.project import Project

ROWS = 3_000
PATIENCE = 300  # seconds
State = tuple[int, int]  # the seed, which changes before every save, and the number of runs


def state_of(project: Project | None) -> State:
    assert project is not None
    return project.setup.recipe.seed, len(project.runs)


def work_until_killed(path: Path, with_runs: bool, pipe: Connection) -> None:
    from foldwise_gui.shell.app import start_qt
    from foldwise_gui.shell.window import Window
    from foldwise_gui.state.preferences import Preferences

    def wait_until(condition: Callable[[], object]) -> None:
        while not condition():
            app.processEvents()
            time.sleep(0.003)

    app = start_qt()
    Preferences().set("workers", 1)
    window = Window()
    window.show()
    window.open_path(path)
    wait_until(lambda: window.workspace and window.workspace.session.project)
    assert window.workspace is not None
    session = window.workspace.session
    while True:
        session.use_recipe(replace(session.recipe, seed=session.recipe.seed + 1))
        if with_runs:
            pipe.send(("running", None))
            window.commands["run"].trigger()
            wait_until(lambda: session.activity is None and not session.stale)
        pipe.send(("saving", state_of(session.project)))
        window.commands["save"].trigger()
        wait_until(lambda: not session.unsaved)
        pipe.send(("saved", state_of(session.project)))


@dataclass(frozen=True)
class Kill:
    moment: str
    allowed: set[State]
    workers_left: int


def kill_once(path: Path, with_runs: bool, chance: random.Random) -> Kill:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        ["foldwise_gui.shell.workspace"]
    )  # imported once, not in each round
    mine, its = context.Pipe(duplex=False)
    app = context.Process(target=work_until_killed, args=(path, with_runs, its))
    app.start()
    its.close()
    said: list[tuple[str, State]] = []
    try:
        began = time.monotonic()
        while not said or said[-1][0] != "saved":  # the first turn also starts the worker
            assert mine.poll(PATIENCE), "the app hangs"
            said.append(mine.recv())
            began = time.monotonic() if len(said) == 1 else began
        time.sleep(chance.uniform(0, min(time.monotonic() - began, 1.5)))
        children = psutil.Process(app.pid).children(recursive=True)
        assert app.is_alive() and children, "the app ended, or started no worker"
    finally:
        app.kill()
        app.join()
    ending = time.monotonic() + 20
    while (left := sum(map(_is_alive, children))) and time.monotonic() < ending:
        time.sleep(0.05)
    with suppress(EOFError):
        while mine.poll():
            said.append(mine.recv())
    saved = next(state for step, state in reversed(said) if step == "saved")
    step, state = said[-1]
    if step != "saving":
        return Kill("in a run" if step == "running" else "between saves", {saved}, left)
    # Each round finishes a save, which uses up any draft that an earlier one left.
    writing = any(path.parent.glob(f".{path.name}*"))
    moment = "in a save, while the new file was written" if writing else "elsewhere in a save"
    return Kill(moment, {saved, state}, left)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def read_whole(path: Path) -> State:
    """Raises if any part of the project cannot be read."""
    from foldwise_core.project.archive import open_project
    from foldwise_core.project.store import ProjectStore

    with tempfile.TemporaryDirectory() as folder:
        store = ProjectStore(Path(folder))
        project = open_project(path, store)
        for run in project.runs:
            for model in store.results(run).models:
                assert model.test is not None and len(model.test) == ROWS
        return state_of(project)


def first_project(folder: Path) -> Path:
    import numpy as np
    import pandas as pd

    from foldwise_gui.cli.main import run_command

    numbers = np.random.default_rng(0).normal(size=(ROWS, 20))
    frame = pd.DataFrame(numbers[:, 1:]).add_prefix("x")
    frame["left"] = np.where(numbers[:, :3].sum(axis=1) > 0, "yes", "no")
    frame.to_csv(folder / "data.csv", index=False)
    path = folder / "work.foldwise"
    asked = ["--target=left", "--models=bayes", "--folds=3", "--no-learning-curve", "--no-charts"]
    run_command(
        ["evaluate", str(folder / "data.csv"), *asked, f"--out={folder / 'out'}", f"--save={path}"]
    )
    return path


def trial(kills: int) -> bool:
    chance, moments, lost, left = random.Random(0), Counter[str](), 0, 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(FOLDWISE_HOME=folder, QT_QPA_PLATFORM="offscreen")
        path = first_project(Path(folder))
        for number in range(kills):
            kill = kill_once(path, number % 5 < 2, chance)
            state = read_whole(path)
            moments[kill.moment] += 1
            lost += state not in kill.allowed
            left += kill.workers_left
            print(f"{number + 1}: killed {kill.moment}; save {state[0]} is whole", flush=True)
    print(*(f"{count:3} kills {moment}" for moment, count in moments.most_common()), sep="\n")
    print(f"{lost:3} saves lost\n{left:3} workers left")
    return not lost and not left


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    sys.exit(0 if trial(parser.parse_args().kills) else 1)
