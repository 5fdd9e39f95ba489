"""Rows of the data with a model's answers, such as those behind a figure."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.cluster_names import cluster_names
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.question import RowSelection
from foldwise_core.data.table import Column
from foldwise_core.data.values.labels import to_labels
from foldwise_core.figure import Figure
from foldwise_core.questions.drawing import unused_name
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise

RowColumns = dict[str, object]


def _named(indices: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    return np.array([*names, ""], dtype=object)[indices]


def top_score(p: Predictions) -> np.ndarray | None:
    """The score for the class that was predicted."""
    return None if p.scores is None else p.scores[np.arange(len(p)), get_y_pred(p)]


def _class_columns(p: Predictions) -> RowColumns:
    columns: RowColumns = {"Actual": _named(get_y_true(p), p.classes)}
    if p.predicted is not None:
        columns["Predicted"] = _named(p.predicted, p.classes)
        if p.scores is not None:
            columns["How sure" if p.probabilities else "Score"] = top_score(p)
    return columns


def _label_columns(p: Predictions) -> RowColumns:
    names, sides = np.array(p.classes, dtype=object), {"Actual": p.actual, "Predicted": p.predicted}
    return {
        side: ["; ".join(names[row]) for row in ticks]
        for side, ticks in sides.items()
        if ticks is not None
    }


_ANSWERS: dict[Task, Callable[[Predictions], RowColumns]] = {
    Task.CLASSIFICATION: _class_columns,
    Task.MULTILABEL: _label_columns,
    Task.REGRESSION: lambda p: {
        "Actual": p.actual,
        "Predicted": p.predicted,
        "Error": get_y_pred(p) - get_y_true(p),
    },
}


def column_cells(column: Column, rows: np.ndarray) -> object:
    """An ID is a name, even where it is written in digits."""
    if column.kind == "id":
        return to_labels(column.at(rows)).array
    return column.values.array.take(rows)


def rows_table(run: Leaderboard, model: str, p: Predictions) -> pd.DataFrame:
    table = run.study.table
    ours: RowColumns = {"Row": run.study.row_numbers(p.row)}
    if p.task == Task.CLUSTERING:
        ours["Cluster"] = list(map(cluster_names(run, model).get, get_y_pred(p).tolist()))
    else:
        ours |= _ANSWERS[p.task](p)
    theirs = {column.name: column_cells(column, p.row) for column in table.columns}
    return pd.DataFrame({unused_name(name, table.names): x for name, x in ours.items()} | theirs)


def text_columns(run: BaseAnalysis) -> tuple[str, ...]:
    return tuple(column.name for column in run.study.table.columns if column.kind == "text")


def rows_figure(run: Leaderboard, model: str, wanted: np.ndarray, title: str) -> Figure:
    p = run.predictions(model)
    indices = np.flatnonzero(wanted)
    indices = indices[np.unique(p.row[indices], return_index=True)[1]]
    repeats = ", in any of the repeats" if run.card(model).passes > 1 else ""
    return Figure(
        "rows",
        "table",
        f"{title}: {pluralise(len(indices), 'row')}",
        rows_table(run, model, p.take(indices)),
        caption=f"The answers of {run.title(model)}{repeats}, then the data's own columns.",
        prose=text_columns(run),
        empty="" if len(indices) else "No row falls here.",
    )


def rows_by_number(run: Leaderboard, model: str, figure: Figure, picked: list[int]) -> RowSelection:
    """For a figure whose first column is the row's number."""
    numbers = figure.table.iloc[picked, 0].to_numpy()
    return np.isin(run.study.row_numbers(run.predictions(model).row), numbers), "Selected"
