"""The processor time that inferring the Design takes, beside that of a default run.

    python benchmarks/design_cost.py [FILE:TARGET ...]
    python benchmarks/design_cost.py --near-copies ROWS

Made-up sound tables are measured first, then the files.
"""

import sys
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from trap_files import plain

from foldwise_core.data.load import load_table, table_from_frame
from foldwise_core.data.table import Table
from foldwise_core.execution.engine import Engine
from foldwise_core.jobs.catalogue import analyse, prepare
from foldwise_core.jobs.training_recipe import first_recipe
from foldwise_core.study.build import make_study
from foldwise_core.study.study import Data


def cost(table: Table, target: str) -> str:
    """With one worker, the fits of so small a run are made in this process."""
    with Engine(workers=1) as engine:
        start = process_time()
        study, checked = prepare(Data(table), first_recipe(table, [target]))
        inferring = process_time() - start
        _ = analyse(engine.run(study), checked).findings
        whole = process_time() - start
    codes = ", ".join(each.finding.code for each in study.design.inferred) or "nothing"
    name = f"{table.name}, {len(study.rows):,} rows"
    return f"{name}: {whole:.1f} s, of which {inferring / whole:.1%} to check and infer {codes}"


def near_copies(rows: int) -> str:
    """Each row has a twin. The second study differs only in its seed."""
    half = plain(np.random.default_rng(0), rows // 2, 12)
    table = table_from_frame(pd.concat([half, half.round(2)]), "twins")
    recipe, marks = first_recipe(table, ["y"]), [process_time()]
    for seed in (0, 1):
        make_study(Data(table), replace(recipe, near_copies_together=True, seed=seed))
        marks.append(process_time())
    first, again = np.diff(marks)
    return f"Near copies among {rows:,} rows: {first:.1f} s, and {again:.2f} s after a change"


def main() -> None:
    threadpool_limits(1, "blas")  # as the app starts
    if sys.argv[1:2] == ["--near-copies"]:
        print(near_copies(int(sys.argv[2])))
        return
    made_up = [plain(np.random.default_rng(0), rows, 12) for rows in (100, 500, 5_000)]
    tables = [(table_from_frame(frame, "made up"), "y") for frame in made_up]
    cost(*tables.pop(0))  # loads the libraries
    files = (argument.rpartition(":") for argument in sys.argv[1:])
    for table, target in (*tables, *((load_table(Path(path)), name) for path, _, name in files)):
        print(cost(table, target), flush=True)


if __name__ == "__main__":
    main()
