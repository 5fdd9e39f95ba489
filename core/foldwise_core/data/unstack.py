"""Predictions that stand one model under another, put side by side."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.recipe import Unstack


def rows_by_case(table: Table, step: Unstack, kept: np.ndarray) -> np.ndarray:
    """A line for each case and a column for each model, holding its row, or -1 if it has none."""
    model = pd.Index(step.models).get_indexer(to_labels(table[step.column]).astype(object))
    rows = np.flatnonzero(kept & (model >= 0))
    named = pd.factorize(table[step.case].values.iloc[rows])[0] if step.case else 0 * rows
    turn = pd.Series(rows).groupby([model[rows], named]).cumcount().to_numpy()
    case = pd.factorize(named * len(table) + turn)[0]
    found = np.full((case.max(initial=-1) + 1, len(step.models)), -1)
    found[case, model[rows]] = rows
    return found


def unstack(table: Table, step: Unstack, kept: np.ndarray) -> tuple[Table, np.ndarray]:
    """The table with each model's own columns, and the one row of each case that is kept."""
    cases = rows_by_case(table, step, kept)
    home = cases[np.arange(len(cases)), (cases >= 0).argmax(axis=1)]
    made = []
    for model, theirs in zip(step.models, cases.T, strict=True):
        source = np.full(len(table), -1)
        source[home] = theirs
        for name in step.columns:
            column = table[name].at(source)
            made.append(
                replace(
                    column,
                    name=step.name(name, model),
                    values=column.values.where(source >= 0),
                    written=None if column.written is None else column.written.where(source >= 0),
                )
            )
    return replace(table, columns=(*table.columns, *made)), np.isin(np.arange(len(table)), home)
