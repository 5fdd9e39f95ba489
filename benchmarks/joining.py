"""Time of joining a million rows to another file, from tables that have been read.

    python benchmarks/joining.py

Processor time is over all threads. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from timing import Goal

from foldwise_core.data.combining.join import join_tables
from foldwise_core.data.combining.likely_keys import likely_keys
from foldwise_core.data.load import table_from_frame
from foldwise_core.recipe import Join, Summary

Case = tuple[str, pd.DataFrame, pd.DataFrame, tuple[Summary, ...]]


def cases(rows: int) -> Iterator[Case]:
    """The other file is in another order, lacks 2% of the IDs, and has ten more columns."""
    random = np.random.default_rng(0)
    numbers = pd.Series(random.permutation(rows) + 1)
    padded = numbers.astype(str).str.zfill(9)
    left = pd.DataFrame(random.normal(size=(rows, 10))).add_prefix("input ")
    right = pd.DataFrame(random.normal(size=(rows, 8))).add_prefix("measure ")
    right["plan"] = random.choice(["basic", "plus", "family"], rows)
    right["day"] = pd.Timestamp("2024") + pd.to_timedelta(random.integers(0, 365, rows), "D")

    def pair(
        mine: dict[str, object], theirs: dict[str, object]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        return left.assign(**mine), right.assign(**theirs).sample(frac=0.98, random_state=0)

    yield "Numbers as IDs", *pair({"id": numbers}, {"id": numbers}), ()
    yield "Text as IDs", *pair({"id": "C" + padded}, {"id": "C" + padded}), ()
    yield "00123 against 123", *pair({"id": padded}, {"id": numbers}), ()
    both = {"id": "C" + (numbers // 10).astype(str), "visit": numbers % 10}
    yield "Two ID columns", *pair(both, both), ()
    repeated = padded.sample(rows, replace=True, random_state=0).to_numpy()
    yield (
        "All four summaries",
        *pair({"id": padded}, {"id": repeated}),
        ("count", "sum", "mean", "latest"),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    goals = []
    for title, left, right, summaries in cases(parser.parse_args().rows):
        table, other = table_from_frame(left, "main"), table_from_frame(right, "other")
        start = time.process_time()
        on, other_on = zip(*likely_keys(table, other), strict=True)
        found = time.process_time()
        step = Join("other", on, other_on, summaries, "day" if summaries else None)
        join_tables(table, other, step)
        goals.append(Goal(f"{title}, processor seconds", time.process_time() - found, most=10))
        print(f"{goals[-1]}; {found - start:.2g} more to suggest {', '.join(on)}", flush=True)
    return 0 if all(goal.met for goal in goals) else 1


if __name__ == "__main__":
    sys.exit(main())
