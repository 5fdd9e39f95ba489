"""New rows to predict: line them up with the study's, and say where they differ from them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.data.parts import line_up_rows
from foldwise_core.data.steps import columns_read
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.recipe import Derive, YesNo
from foldwise_core.splitting.splits import Split
from foldwise_core.study.build import reshape_table, with_test_rows
from foldwise_core.study.study import Data, Study
from foldwise_core.wording import join_words, pluralise, quote


def needed_columns(study: Study) -> tuple[set[str], set[str]]:
    """The columns that new rows must have, and those that are used if they have them."""
    needed, optional = set(study.inputs), set[str]()
    for step in reversed(study.recipe.steps):
        if isinstance(step, YesNo | Derive) and step.name in needed | optional:
            sources = set(columns_read(step))
            if isinstance(step, Derive) and step.operation == "earlier":
                optional.add(step.column)  # the rows that were learnt from hold earlier values
                sources.discard(step.column)
            (needed if step.name in needed else optional).update(sources)
    return needed, optional


def with_new_rows(study: Study, new: Table) -> tuple[Study, Split]:
    """A split that trains on every row with an answer, and tests the new rows."""
    if not len(new):
        raise UserError(f"{new.name} has no rows to predict.")
    recipe, known = study.recipe, with_test_rows(study.data, study.recipe)
    needed, optional = needed_columns(study)
    new = line_up_rows(new, known, study.data.parts, needed)
    if lacking := [name for name in known.names if name in needed and name not in new]:
        raise UserError(
            f"{new.name} lacks {pluralise(len(lacking), 'column')} that the model needs: "
            f"{join_words(map(quote, lacking), 12)}. Use the same names as in {known.name}."
        )
    used = needed | optional
    new = replace(new, columns=tuple(column for column in new.columns if column.name in used))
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
