"""Time whole processes, and hold figures against their goals."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

HERE = Path(__file__).parent
_FOLDWISE = "import sys; from foldwise_gui.launch import main; sys.exit(main())"


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float  # the peak over all its processes; pages that they share count in each
    accuracy: dict[str, float]  # by model


@dataclass(frozen=True)
class Goal:
    title: str
    measured: float
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        high_enough = self.least is None or self.measured >= self.least
        return high_enough and (self.most is None or self.measured <= self.most)

    def __str__(self) -> str:
        wanted = f"at most {self.most:g}" if self.least is None else f"at least {self.least:g}"
        return f"{self.title}: {self.measured:.3g} ({wanted}){'' if self.met else '  MISSED'}"


def timed(*command: object) -> Timing:
    """Each line that it prints as `accuracy MODEL VALUE` is kept."""
    compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    ended, peak = threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.1):
            with suppress(psutil.Error):  # one ended meanwhile
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), env=compiled, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    ended.set()
    if done.returncode:
        sys.exit(f"{done.args} failed:\n{done.stderr}")
    said = (line.split() for line in done.stdout.splitlines() if line.startswith("accuracy "))
    return Timing(seconds, peak / 1e9, {model: float(value) for _, model, value in said})


def timed_foldwise(path: Path, target: str, *options: str) -> Timing:
    import pandas as pd  # here, so that feel.py times a window that has yet to import it

    with TemporaryDirectory() as out:
        command = ("evaluate", path, "--target", target, "--no-charts", "--out", out, *options)
        timing = timed(sys.executable, "-c", _FOLDWISE, *command)
        scores = pd.read_csv(Path(out, "scores.csv")).query("metric == 'accuracy'")
    if scores.empty or scores["value"].isna().any():
        sys.exit(f"A model gave no accuracy on {path.name}.")
    return replace(timing, accuracy=dict(zip(scores["model"], scores["value"], strict=True)))
