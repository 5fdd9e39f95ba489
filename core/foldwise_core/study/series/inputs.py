"""The other columns that a forecast can use: those whose future values are given."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column

_MOST_LEVELS = 8
_GIVEN = 0.9  # of the series, for every period of the horizon


def read_inputs(
    columns: Sequence[Column], cells: np.ndarray, shape: tuple[int, int], horizon: int
) -> tuple[tuple[str, ...], np.ndarray]:
    """Their names, and their values by series, period and input.

    `cells` holds each row's place in `shape`, which includes the horizon, or -1.
    """
    rows = np.flatnonzero(cells >= 0)
    future = cells[rows] % shape[1] >= shape[1] - horizon

    def by_cell(values: np.ndarray) -> pd.DataFrame:
        means = pd.Series(values[rows], dtype=float).groupby(cells[rows]).mean()
        return pd.DataFrame(means.reindex(range(shape[0] * shape[1])).to_numpy().reshape(shape).T)

    names, planes = [], []
    for column in columns if future.any() else ():
        blank = column.values.isna().to_numpy()
        if blank[rows[~future]].mean() > 0.5:  # as a promotion that is only noted when it runs
            blank = np.zeros_like(blank)
        filled = by_cell(np.where(blank, np.nan, 1)).notna().to_numpy()
        running = filled[-2 * horizon - 1 :].any(axis=0)
        if not running.any() or filled[-horizon:, running].all(axis=0).mean() < _GIVEN:
            continue
        if column.kind == "number":
            encoded = [column.values.fillna(0).to_numpy()]
        else:
            codes = column.values.cat.codes.to_numpy()
            commonest = pd.Series(codes[rows]).value_counts().index[1 : _MOST_LEVELS + 1]
            encoded = [codes == code for code in commonest]
        names.append(column.name)
        for values in encoded:
            planes.append(by_cell(np.where(blank, np.nan, values)).ffill().bfill().fillna(0).T)
    return tuple(names), np.stack(planes, axis=2) if planes else np.zeros((*shape, 0))
