"""New rows to predict: line them up with the study's, and say where they differ from them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.data.combine import append_table
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.recipe import YesNo
from foldwise_core.splitting.splits import Split
from foldwise_core.study.build import reshape_table
from foldwise_core.study.study import Data, Study
from foldwise_core.wording import join_words, pluralise, quote


def with_new_rows(study: Study, new: Table) -> tuple[Study, Split]:
    """A split that trains on every row with an answer, and tests the new rows."""
    recipe, known = study.recipe, study.data.table
    if not len(new):
        raise UserError(f"{new.name} has no rows to predict.")
    if study.data.test_table is not None and recipe.split == "test_file":
        known = append_table(known, study.data.test_table, optional=recipe.ignored)
    needed = set(study.inputs)
    for step in reversed(recipe.steps):
        if isinstance(step, YesNo) and step.name in needed:
            needed.add(step.column)
    if lacking := [name for name in known.names if name in needed and name not in new]:
        raise UserError(
            f"{new.name} lacks {pluralise(len(lacking), 'column')} that the model needs: "
            f"{join_words(map(quote, lacking), 12)}. Use the same names as in {known.name}."
        )
    new = replace(new, columns=tuple(column for column in new.columns if column.name in needed))
    unused = tuple(name for name in known.names if name not in needed)
    table, _ = reshape_table(Data(known, new), replace(recipe, split="test_file", ignored=unused))

    def padded(values: np.ndarray | None) -> np.ndarray | None:
        if values is None:
            return None
        return np.concatenate([values, np.zeros((len(new), *values.shape[1:]), values.dtype)])

    longer = replace(
        study,
        table=table,
        actual=padded(study.actual),
        groups=padded(study.groups),
        times=padded(study.times),
    )
    train = np.sort(np.r_[study.rows, study.test_rows, study.sealed_rows])
    return longer, Split(0, 0, np.arange(len(known), len(table)), train)
