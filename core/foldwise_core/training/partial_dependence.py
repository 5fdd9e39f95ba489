"""Partial dependence: a model's mean prediction with every row given one value of a column."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.mixing import mix_inputs
from foldwise_core.training.jobs import FitContext

_VALUES = 20  # of each column
_MOST_ROWS = 20_000  # that the values are picked from
_CELLS_AT_ONCE = 2_000_000

Donors = tuple[np.ndarray, np.ndarray]  # a row that holds each value, and the rows it stands for


def pick_donors(context: FitContext) -> dict[int, Donors]:
    """By input column, the same in every fold, and from tested rows. Free text has none."""
    tested = np.unique(np.concatenate([s.test for s in context.splits if s.test is not s.pool]))
    known = context.design.take(tested).at_horizon()
    tested = tested[known.in_proportion(np.arange(len(tested)), _MOST_ROWS)]
    tested = np.random.default_rng(0).permutation(tested)[:_MOST_ROWS]
    donors = {}
    for source, line in _lines(context.inputs.take(tested)).items():
        rows, sizes = _middles(line) if line.dtype.kind == "f" else _commonest(line)
        donors[source] = tested[rows], sizes
    return donors


def _lines(inputs: Inputs) -> dict[int, np.ndarray]:
    """Each column's codes or numbers. A date counts by its place in time, which comes first."""
    numbers = np.flatnonzero(~inputs.is_embedding)[::-1]
    lines = dict(zip(inputs.code_source.tolist(), inputs.codes, strict=True))
    return lines | {int(inputs.number_source[line]): inputs.numbers[line] for line in numbers}


def _commonest(codes: np.ndarray) -> Donors:
    _, first, sizes = np.unique(codes, return_index=True, return_counts=True)
    kept = np.argsort(-sizes, kind="stable")[:_VALUES]
    return first[kept], sizes[kept]


def _middles(values: np.ndarray) -> Donors:
    """Of each value or, where there are many, of each twentieth. Missing is a value."""
    order = np.argsort(values, kind="stable")
    known = values[order][: np.count_nonzero(~np.isnan(values))]
    tops = np.unique(known)
    if len(tops) > _VALUES:
        tops = known[np.arange(1, _VALUES) * len(known) // _VALUES]
    ends = np.unique(np.r_[0, known.searchsorted(tops, "right"), len(known), len(values)])
    return order[(ends[:-1] + ends[1:]) // 2], np.diff(ends)


def partial_dependence(
    context: FitContext,
    predict: Callable[[Inputs], np.ndarray],
    rows: np.ndarray,
    donors: dict[int, Donors],
    random: np.random.Generator,
) -> pd.DataFrame:
    """column, row (the donor, in the table), stands_for, and the mean of each output from "0".

    Only the change is measured on a sample of the rows. It is added to the mean of them all.
    """
    inputs = context.inputs
    columns = len(inputs.names)
    intact = predict(inputs.take(rows)).reshape(len(rows), -1)
    weight = context.design.take(rows).weights(len(rows))
    budget = max(2 * len(rows), 200) if columns <= 100 else max(len(rows) // 2, 40)
    shuffled, cells = random.permutation(len(rows)), []
    lines = _lines(inputs.take(rows[shuffled]))
    for source, values in donors.items():
        # Evenly through the column's own values, on which the change depends most.
        count = min(len(rows), budget // len(values[0]))
        places = ((np.arange(count) + random.random()) * len(rows) / count).astype(int)
        own = shuffled[np.argsort(lines[source], kind="stable")[places]]
        cells += [(source, *each, own) for each in zip(*values, strict=True)]
    if not cells:
        return pd.DataFrame(columns=["column", "row", "stands_for"])
    sources, lenders, sizes, owns = (list(each) for each in zip(*cells, strict=True))
    cell, own = np.repeat(np.arange(len(cells)), list(map(len, owns))), np.concatenate(owns)
    change = np.zeros((len(cells), intact.shape[1]))
    at_once = max(1, _CELLS_AT_ONCE // max(columns, 50))
    for start in range(0, len(cell), at_once):
        its, mine = cell[start : start + at_once], own[start : start + at_once]
        taken = np.take(sources, its)[:, None] == np.arange(columns)
        mixed = mix_inputs(inputs.take(rows[mine]), inputs.take(np.take(lenders, its)), taken)
        moved = predict(mixed).reshape(len(its), -1) - intact[mine]
        np.add.at(change, its, moved * weight[mine, None])
    means = np.average(intact, 0, weight) + change / np.bincount(cell, weight[own])[:, None]
    names = np.array(inputs.names, dtype=object)[sources]
    about = pd.DataFrame({"column": names, "row": context.rows[lenders], "stands_for": sizes})
    return about.join(pd.DataFrame(means).rename(columns=str))
