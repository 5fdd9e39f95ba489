"""Each row's loss, and a column cut into a few bands for a summary."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foldwise_core.data.labels import to_labels
from foldwise_core.data.table import Column
from foldwise_core.results import Predictions
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.grouping import open_ended
from foldwise_core.scoring.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.study.targets import natural_order
from foldwise_core.tasks import Task

MOST_VALUES = 10
_BANDS = 5

# For each task, the metric that is a mean over rows, and each row's loss under it.
ROW_LOSSES: dict[Task, tuple[str, Callable[[np.ndarray, np.ndarray], np.ndarray]]] = {
    Task.CLASSIFICATION: ("accuracy", lambda actual, predicted: (actual != predicted) * 1.0),
    Task.MULTILABEL: ("hamming_loss", lambda actual, predicted: (actual != predicted).mean(axis=1)),
    Task.REGRESSION: ("mae", lambda actual, predicted: np.abs(predicted - actual)),
}


def row_losses(p: Predictions) -> np.ndarray:
    return ROW_LOSSES[p.task][1](get_y_true(p), get_y_pred(p))


@dataclass(frozen=True, eq=False)
class Bands:
    """Some rows sorted into a few values or ranges of one column."""

    count: int
    band: np.ndarray  # for each row, from 0
    name: Callable[[int], str]


def bin_column(column: Column, rows: np.ndarray) -> Bands:
    if column.values.dtype == "category":
        return _commonest(column, rows)
    values = column.values.to_numpy()[rows]
    missing = np.isnan(values)
    sample = np.sort(thin_evenly(values[~missing] if missing.any() else values, 20_000))
    levels = np.unique(sample)
    if len(levels) > MOST_VALUES:
        tops = sample[np.arange(1, _BANDS) * len(sample) // _BANDS]
        edges = np.unique(tops[tops < sample[-1]]) if tops[0] < sample[-1] else levels[-2:-1]
    else:
        edges = levels[:-1]
    band = sum((values > edge for edge in edges), missing * np.int8(len(edges) + 1))

    def name(index: int) -> str:
        whole = _range_name(values[band == index])
        return open_ended(whole, top=index > 0) if index in (0, len(edges)) else whole

    return Bands(len(edges) + 2, band.astype(np.intp), name)


def _range_name(values: np.ndarray) -> str:
    if np.isnan(values).all():
        return "(missing)"
    ends = [values.min(), values.max()]
    if values.dtype.kind == "M":
        names = [str(np.datetime_as_string(end, "D")) for end in ends]
    else:
        names = [f"{end:,.0f}" if 10_000 <= abs(end) < 1e15 else f"{end:.5g}" for end in ends]
    return " to ".join(dict.fromkeys(names))


def _commonest(column: Column, rows: np.ndarray) -> Bands:
    values = to_labels(column)
    codes, names = values.cat.codes.to_numpy()[rows], values.cat.categories
    sizes = np.bincount(codes[codes >= 0], minlength=len(names))
    largest = np.argsort(-sizes, kind="stable")[:MOST_VALUES]
    kept = sorted(largest[sizes[largest] > 0], key=lambda code: natural_order(str(names[code])))
    index = np.append(np.full(len(names), len(kept)), len(kept) + 1)
    index[kept] = np.arange(len(kept))
    shown = [*(str(names[code]) for code in kept), "(others)", "(missing)"]
    return Bands(len(shown), index[codes], shown.__getitem__)
