"""How often the ranges of numbers hold, and how soon the profit and its answers follow a key.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/decisions.py [DATA_FOLDER]

Exits with 1 if a goal is missed.
"""

from __future__ import annotations

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from threadpoolctl import threadpool_limits
from timing import Goal

import foldwise
from foldwise_gui.panels.profit import ProfitPanel
from foldwise_gui.shell.app import start_qt
from foldwise_gui.shell.window import Window

AMOUNTS = {"action_cost": "20", "success_value": "300", "success_rate": "30%", "budget": "500"}


def range_coverage(data: Path) -> Iterator[Goal]:
    known, new = (
        pd.read_parquet(data / f"strength/diamonds-{n}.parquet") for n in ("train", "test")
    )
    for model in ("ridge", "tree", "boosting"):
        run = foldwise.evaluate(
            known, target="price", models=model, folds=5, no_learning_curve=True, workers=1
        )
        rows = run.predict(new)
        thirds = pd.qcut(rows["predicted"], 3, labels=["lowest", "middle", "highest"])
        for third, part in rows.groupby(thirds):
            held = part["price"].between(part["low"], part["high"]).mean()
            width = (part["high"] - part["low"]).median()
            title = f"Diamonds, {model}, {third} third (median width {width:,.0f}), % held"
            yield Goal(title, 100 * held, least=85, most=95)


def wait(until: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: loop.quit() if until() else None)
    timer.start()
    loop.exec()


def redraw_times(data: Path) -> Iterator[Goal]:
    """In processor time, which other work on the machine does not lengthen."""
    threadpool_limits(1, "blas")  # as the app starts
    start_qt()
    window = Window()
    window.show()
    wait(lambda: window.workspace)
    assert window.workspace is not None
    space = window.workspace

    def idle() -> bool:
        return space.results_model.settled and not any(q.busy for q in space.session.queues)

    def milliseconds(key: Qt.Key) -> float:
        before, began = strip.answers, time.process_time()
        QTest.keyClick(panel.fields["action_cost"], key)
        wait(idle if key == Qt.Key.Key_Return else lambda: strip.answers is not before)
        space.stack.current.repaint()
        return 1000 * (time.process_time() - began)

    window.open_path(data / "classification" / "Telco-Customer-Churn.csv")
    wait(idle)
    window.commands["run"].trigger()
    wait(idle)
    space.stack.show_page("action")
    panel, strip = space.stack.current.findChildren(ProfitPanel)[0], space.stack.current.strip
    for name, text in AMOUNTS.items():
        QTest.keyClicks(panel.fields[name], text)
        QTest.keyClick(panel.fields[name], Qt.Key.Key_Return)
        wait(idle)
    chart, page = [], []
    for digit in [Qt.Key.Key_1, Qt.Key.Key_4, Qt.Key.Key_7] * 5:
        chart += [milliseconds(Qt.Key.Key_Backspace), milliseconds(digit)]
        page.append(milliseconds(Qt.Key.Key_Return))
    median = statistics.median(chart)
    title = f"Churn, from a key to the chart and its answers (median {median:.0f}), slowest ms"
    yield Goal(title, max(chart), most=100)
    print(f"From Enter to every score, check and answer: median {statistics.median(page):.0f} ms")
    window.close_without_asking()
    wait(lambda: not window.isVisible())


if __name__ == "__main__":
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder, met = Path(sys.argv[1]) if len(sys.argv) > 1 else beside, True
    with TemporaryDirectory() as scratch:
        os.environ["FOLDWISE_HOME"] = scratch
        for measure in (redraw_times, range_coverage):
            for goal in measure(folder):
                print(goal, flush=True)
                met &= goal.met
    sys.exit(not met)
