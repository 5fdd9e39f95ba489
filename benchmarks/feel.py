"""How the real window feels: start-up, the first chart, stalls, Stop, and memory over fifty runs.

xvfb-run -s "-screen 0 1366x768x24" python benchmarks/feel.py [DATA_FOLDER]
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer

from foldwise_core.recipe import ModelChoice
from foldwise_gui import places
from foldwise_gui.app import start_qt
from foldwise_gui.window import Window

SIX = tuple(ModelChoice(k, k) for k in ("logistic", "bayes", "tree", "knn", "forest", "boosting"))
WELCOME = """
import os
from PySide6.QtCore import QTimer
from foldwise_gui import launch
from foldwise_gui.panels.welcome import Welcome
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

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, longest stall {1000 * self.stall:.0f} ms"


def measure(data: Path) -> None:
    start_qt()
    window, watch = Window(), Stopwatch()
    watch.time(window.show, lambda: window.workspace)
    print(f"Getting ready behind the welcome page: {watch}")
    assert window.workspace is not None
    space, session = window.workspace, window.workspace.session

    def idle() -> bool:
        return space.feed.settled and not any(lane.busy for lane in session.lanes)

    def pause(seconds: float) -> None:
        end = time.perf_counter() + seconds
        watch.time(lambda: None, lambda: time.perf_counter() > end)

    pause(4)  # as long as a person takes to find a file
    watch.time(lambda: window.open_path(data / "classification" / "adult-train.csv"), idle)
    print(f"Opening adult: {watch}")
    watch.time(lambda: session.edit(models=SIX), idle)
    charts: list[float] = []

    def note(key: str, *_: object) -> None:
        if key == "confusion" and space.views[key].chart is not None:
            charts.append(time.perf_counter())

    space.feed.drawn.connect(note)
    began = time.perf_counter()
    whole = watch.time(window.commands["run"].trigger, idle)
    first = charts[0] - began
    print(f"Running six models: {watch}; first chart after {first:.2f} s ({first / whole:.1%})")
    watch.time(window.commands["export"].trigger, idle)
    print(f"Exporting: {watch}")

    session.edit(models=(ModelChoice("svm", "svm"),))
    window.commands["run"].trigger()
    pause(3)
    watch.time(window.commands["stop"].trigger, lambda: session.activity is None)
    print(f"Stopping a support vector machine: {watch}")
    watch.time(lambda: session.begin(None), idle)

    watch.time(lambda: window.open_path(data / "classification" / "titanic.csv"), idle)
    for run in range(1, 51):
        session.edit(seed=run)  # so that every run fits anew
        watch.time(window.commands["run"].trigger, idle)
        if run % 10 == 0:
            print(f"Memory of all processes after run {run}: {megabytes():.0f} MB; the run {watch}")
    watch.time(window.close_without_asking, lambda: not window.isVisible())


if __name__ == "__main__":
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    with TemporaryDirectory() as scratch:
        os.environ["FOLDWISE_HOME"] = scratch
        places.documents = lambda: Path(scratch)
        print(f"Welcome page: {process_seconds(WELCOME):.2f} s")
        print(f"import pandas, sklearn.ensemble: {process_seconds(IMPORTS):.2f} s")
        measure(Path(sys.argv[1]) if len(sys.argv) > 1 else beside)
