"""Time and peak memory of opening a large CSV file, beside pandas.read_csv.

    python benchmarks/loading.py

Each load has a process of its own. Times leave out imports; memory is the whole process's peak.
Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from timing import Goal


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float  # over all threads
    megabytes: float
    stall: float  # the longest that another thread, such as the window's, had to wait


def _measure(work: Callable[[], object]) -> Cost:
    process, thread = psutil.Process(), threading.Thread(target=work)
    peak, stall = 0, 0.0
    processor_start = time.process_time()
    start = last = time.perf_counter()
    thread.start()
    while thread.is_alive():
        thread.join(0.005)
        peak = max(peak, process.memory_info().rss)
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
    return Cost(last - start, time.process_time() - processor_start, peak / 1e6, stall)


def with_pandas(path: Path) -> Cost:
    import pandas as pd

    return _measure(lambda: pd.read_csv(path))


def with_foldwise(path: Path, notices: int = 0) -> Cost:
    from foldwise_core.data.load import load_table

    tables = []
    cost = _measure(lambda: tables.append(load_table(path)))
    assert len(tables[0].columns) == 20 and len(tables[0].findings) == notices
    return cost


def write(path: Path, rows: int) -> Path:
    from mixed_data import write_mixed_csv

    return write_mixed_csv(path, rows)


def spoil(path: Path) -> Path:
    """A copy with a word among the numbers, which makes that column slower to read."""
    lines = path.read_bytes().splitlines(keepends=True)
    late = len(lines) * 9 // 10
    first, _, rest = lines[late].split(b",", 2)
    lines[late] = b",".join((first, b"unknown", rest))
    (spoilt := path.with_stem("spoilt")).write_bytes(b"".join(lines))
    return spoilt


def _alone(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=9)
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        large = _alone(write, Path(folder, "large.csv"), asked.rows)
        small = _alone(write, Path(folder, "small.csv"), asked.rows // 10)
        print(f"{large.stat().st_size / 1e6:.0f} MB; medians of {asked.repeats}")
        jobs = (
            (with_pandas, large),
            (with_foldwise, large),
            (with_foldwise, small),
            (with_foldwise, _alone(spoil, large), 1),
        )
        rounds = [[_alone(*job) for job in jobs] for _ in range(asked.repeats)]
    pandas, whole, tenth, spoilt = (
        Cost(*map(median, zip(*map(astuple, costs), strict=True)))
        for costs in zip(*rounds, strict=True)
    )
    for title, rows, cost in (
        ("pandas.read_csv", asked.rows, pandas),
        ("Foldwise", asked.rows, whole),
        ("Foldwise", asked.rows // 10, tenth),
        ("With a word", asked.rows, spoilt),
    ):
        print(
            f"{title:16}{rows:>10,} rows{cost.seconds:7.2f} s"
            f"{cost.processor_seconds:7.2f} s of processor{cost.megabytes:6.0f} MB"
            f"   longest stall {cost.stall * 1000:.0f} ms"
        )
    goals = (
        Goal("Time, against pandas", whole.seconds / pandas.seconds, most=4),
        Goal("Memory, against pandas", whole.megabytes / pandas.megabytes, most=2),
        Goal("Time, against a tenth of the rows", whole.seconds / tenth.seconds, most=12),
    )
    print(*goals, sep="\n")
    return int(not all(goal.met for goal in goals))


if __name__ == "__main__":
    sys.exit(main())
