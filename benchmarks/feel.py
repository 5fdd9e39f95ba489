"""How the real window feels: start-up, the first chart, stalls, Stop, and memory over fifty runs.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/feel.py [DATA_FOLDER]

Exits with 1 if a goal is missed.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from timing import Goal

from foldwise_core.recipe import ModelChoice
from foldwise_core.tasks import Task
from foldwise_gui.shell.app import start_qt
from foldwise_gui.shell.window import Window
from foldwise_gui.state import paths

SIX = tuple(ModelChoice(k, k) for k in ("logistic", "bayes", "tree", "knn", "forest", "boosting"))
WELCOME = """
import os
from PySide6.QtCore import QTimer
from foldwise_gui import launch
from foldwise_gui.shell.welcome import Welcome
Welcome.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
launch.main()
"""
IMPORTS = "import os, pandas, sklearn.ensemble; os._exit(0)"


def process_seconds(code: str) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(3))


def megabytes() -> float:
    me = psutil.Process()
    return sum(each.memory_info().rss for each in (me, *me.children(recursive=True))) / 1e6


class Stopwatch:
    """Waits in Qt's own event loop, and notes the longest gap between ticks of a fast timer."""

    def __init__(self) -> None:
        self.seconds = self.stall = 0.0

    def time(self, act: Callable[[], object], until: Callable[[], object]) -> float:
        loop, timer = QEventLoop(), QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        began = last = time.perf_counter()
        self.stall = 0.0

        def tick() -> None:
            nonlocal last
            now = time.perf_counter()
            self.stall, last = max(self.stall, now - last), now
            if until():
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        act()
        loop.exec()
        self.seconds = last - began
        return self.seconds

    def smooth(self, doing: str) -> Goal:
        return Goal(
            f"{doing} ({self.seconds:.1f} s), longest stall, ms", 1000 * self.stall, most=100
        )


def measure(data: Path) -> Iterator[Goal]:
    imports = process_seconds(IMPORTS)
    yield Goal("Welcome page, s, against the imports", process_seconds(WELCOME), most=imports)
    start_qt()
    window, watch = Window(), Stopwatch()
    watch.time(window.show, lambda: window.workspace)
    yield watch.smooth("Getting ready behind the welcome page")
    assert window.workspace is not None
    space, session = window.workspace, window.workspace.session

    def idle() -> bool:
        return space.results_model.settled and not any(queue.busy for queue in session.queues)

    def pause(seconds: float) -> None:
        end = time.perf_counter() + seconds
        watch.time(lambda: None, lambda: time.perf_counter() > end)

    pause(4)  # as long as a person takes to find a file
    watch.time(lambda: window.open_path(data / Task.CLASSIFICATION / "adult-train.csv"), idle)
    yield watch.smooth("Opening adult")
    watch.time(lambda: session.edit(models=SIX), idle)
    charts: list[float] = []

    def note(key: str, *_: object) -> None:
        if key == "confusion" and space.stack.pages["quality"].views[key].chart is not None:
            charts.append(time.perf_counter())

    space.results_model.drawn.connect(note)
    began = time.perf_counter()
    whole = watch.time(window.commands["run"].trigger, idle)
    first = charts[0] - began
    yield watch.smooth("Running six models")
    yield Goal(f"First chart ({first:.2f} s), % of the run", 100 * first / whole, most=5)
    watch.time(window.commands["export"].trigger, idle)
    yield watch.smooth("Exporting")

    session.edit(models=(ModelChoice("svm", "svm"),))
    window.commands["run"].trigger()
    pause(3)
    watch.time(window.commands["stop"].trigger, lambda: session.activity is None)
    yield Goal("Stopping a support vector machine, s", watch.seconds, most=0.5)
    watch.time(lambda: session.begin(None), idle)

    watch.time(lambda: window.open_path(data / Task.CLASSIFICATION / "titanic.csv"), idle)
    memory = []
    for run in range(1, 51):
        session.edit(seed=run)  # so that every run fits anew
        watch.time(window.commands["run"].trigger, idle)
        if run % 10 == 0:
            memory.append(megabytes())
            print(f"After run {run} on titanic ({watch.seconds:.1f} s): {memory[-1]:.0f} MB in all")
    # The fit cache is still filling at run 10, and the allocator keeps some of what is freed.
    yield Goal("Memory from run 10 to run 50, % more", 100 * (memory[-1] / memory[0] - 1), most=5)
    watch.time(window.close_without_asking, lambda: not window.isVisible())


if __name__ == "__main__":
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    with TemporaryDirectory() as scratch:
        os.environ["FOLDWISE_HOME"] = scratch
        paths.documents = lambda: Path(scratch)
        met = True
        for goal in measure(Path(sys.argv[1]) if len(sys.argv) > 1 else beside):
            print(goal, flush=True)
            met &= goal.met
    sys.exit(int(not met))
