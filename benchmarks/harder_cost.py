"""The processor time that signs and harder tests add to a default run.

    python benchmarks/harder_cost.py [FILE:TARGET ...]

Made-up sound tables are measured first, then the files, then how the cost grows with the rows.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np
from trap_files import plain

from foldwise_core.api.editing import first_recipe
from foldwise_core.data.load import load_table, table_from_frame
from foldwise_core.data.table import Table
from foldwise_core.design.signs import find_signs
from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse, check_data
from foldwise_core.questions.trust.retesting import add_harder_tests
from foldwise_core.questions.trust.stored_signs import read_signs
from foldwise_core.study.build import make_study
from foldwise_core.study.near_copies import with_near_copies_together
from foldwise_core.study.study import Data, Study


def _seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def _study(table: Table, target: str) -> Study:
    return make_study(Data(table), first_recipe(table, [target]))


def _made_up(rows: int) -> Study:
    return _study(table_from_frame(plain(np.random.default_rng(0), rows, 12), "made up"), "y")


def added_cost(study: Study) -> str:
    """With one worker, the fits of so small a run are made in this process."""
    with Engine(workers=1) as engine:
        start = process_time()
        checked, results = check_data(study), engine.run(study)
        _ = analyse(results, checked).findings
        usual = process_time() - start
        results = add_harder_tests(results, checked, engine)
        added = process_time() - start - usual
    signs = ", ".join(sign.code for sign in read_signs(results)) or "none"
    name = f"{study.table.name}, {len(study.rows):,} rows"
    return f"{name}: {usual:.1f} s, and {added / usual:.1%} more. Signs: {signs}"


def growth(study: Study) -> str:
    signs = _seconds(lambda: find_signs(study, ()))
    fix = _seconds(lambda: with_near_copies_together(study))
    return f"{len(study.rows):,} rows: signs {signs:.1f} s, grouping near copies {fix:.1f} s"


def main() -> None:
    added_cost(_made_up(100))  # loads the libraries
    for rows in (500, 5_000):
        print(added_cost(_made_up(rows)), flush=True)
    for path, _, target in (argument.rpartition(":") for argument in sys.argv[1:]):
        print(added_cost(_study(load_table(Path(path)), target)), flush=True)
    for rows in (100_000, 1_000_000):
        print(growth(_made_up(rows)), flush=True)


if __name__ == "__main__":
    main()
