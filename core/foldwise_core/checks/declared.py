"""The inputs to ask the user about, since no table shows when a column becomes known."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import CheckContext, column_values, is_coded, rank_transform
from foldwise_core.findings import Finding
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

_ASKED = 3  # columns, and as many as two of free text
_CELLS = 2_000_000
_BANDS = 8


def top_inputs(study: Study) -> tuple[str, ...]:
    """The inputs to ask about: those most closely tied to the target, each taken alone."""
    if study.actual is None or not study.task.needs_target or not len(study.rows):
        return ()
    most = int(np.clip(_CELLS // max(len(study.inputs), 1), 300, 5_000))
    rows = np.random.default_rng(0).choice(study.rows, min(most, len(study.rows)), replace=False)
    actual = study.actual[rows]
    if study.task == Task.REGRESSION:
        actual = rank_transform(actual)[:, None]
    elif study.task is Task.CLASSIFICATION:
        actual = actual[:, None] == np.unique(actual)
    target = actual[:, np.argsort(-actual.var(axis=0))[:10]].astype(float)
    target -= target.mean(axis=0)
    columns = [study.table[name] for name in study.inputs]
    ties = {c.name: _association(c, rows, target) for c in columns if c.kind != "text"}
    text = [column.name for column in columns if column.kind == "text"]
    late = [name for name in study.recipe.judging.late_inputs if name in study.table]
    top = sorted(ties, key=ties.__getitem__, reverse=True)[:_ASKED]
    return tuple(dict.fromkeys((*top, *text[:2], *late)))


def _association(column: Column, rows: np.ndarray, target: np.ndarray) -> float:
    """The variation of the centred target that the column's bands explain, less that of chance."""
    values = column_values(column, rows)
    if not is_coded(column):
        values = np.where(np.isnan(values), np.nan, np.floor(rank_transform(values) * _BANDS))
    band = pd.factorize(values, use_na_sentinel=False)[0]
    sizes = np.bincount(band)
    between = sum((np.bincount(band, each) ** 2 / sizes).sum() for each in target.T)
    return float(between - (len(sizes) - 1) * (target**2).sum() / len(rows))


def late_inputs(context: CheckContext) -> Iterator[Finding]:
    late = [name for name in context.recipe.judging.late_inputs if name in context.study.inputs]
    if late:
        context.explained.update(late)
        yield Finding(
            code="late_input",
            level="serious",
            seen=f"You would not have {join_words(map(quote, late))} when predicting.",
            why="A model that uses it may do much worse in use than in testing.",
            advice="Leave out what is only known afterwards.",
            column=late[0],
            fix=leave_out(late),
        )
