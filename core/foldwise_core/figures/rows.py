"""Rows of the data with a model's answers: those behind a figure, and the worst mistakes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.figure import Figure, View
from foldwise_core.figures.common import (
    Behind,
    Undrawable,
    control,
    first_pass,
    offered,
    subject,
    unused,
)
from foldwise_core.figures.confusion import rows_in_cells
from foldwise_core.results import Predictions
from foldwise_core.scoring.scorecard import NO_THRESHOLD
from foldwise_core.scoring.segments import row_losses
from foldwise_core.scoring.sufficient_stats import actual_of, predicted_of
from foldwise_core.scoring.threshold import confusion_matrix
from foldwise_core.wording import counted

MOST_MISTAKES = 100
Columns = dict[str, object]


def _named(places: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    return np.array([*names, ""], dtype=object)[places]


def _confidence(p: Predictions) -> np.ndarray | None:
    """The score for the class that was predicted."""
    return None if p.scores is None else p.scores[np.arange(len(p)), predicted_of(p)]


def _class_columns(p: Predictions) -> Columns:
    columns: Columns = {"Actual": _named(actual_of(p), p.classes)}
    if p.predicted is not None:
        columns["Predicted"] = _named(p.predicted, p.classes)
        if p.scores is not None:
            columns["Its score"] = _confidence(p)
    return columns


def _label_columns(p: Predictions) -> Columns:
    names, sides = np.array(p.classes, dtype=object), {"Actual": p.actual, "Predicted": p.predicted}
    return {
        side: ["; ".join(names[row]) for row in ticks]
        for side, ticks in sides.items()
        if ticks is not None
    }


def cluster_name(cluster: int) -> str:
    return "Noise" if cluster < 0 else f"Cluster {cluster + 1}"


_ANSWERS: dict[str, Callable[[Predictions], Columns]] = {
    "classification": _class_columns,
    "multilabel": _label_columns,
    "regression": lambda p: {
        "Actual": p.actual,
        "Predicted": p.predicted,
        "Error": predicted_of(p) - actual_of(p),
    },
    "clustering": lambda p: {"Cluster": [cluster_name(c) for c in predicted_of(p).tolist()]},
}


def _table(s: Standings, p: Predictions) -> pd.DataFrame:
    table = s.study.table
    ours: Columns = {"Row": s.study.row_numbers(p.row), **_ANSWERS[p.task](p)}
    theirs = {column.name: column.values.array.take(p.row) for column in table.columns}
    return pd.DataFrame({unused(name, table.names): x for name, x in ours.items()} | theirs)


def listing(s: Standings, model: str, wanted: np.ndarray, title: str) -> Figure:
    p = s.predictions(model)
    places = np.flatnonzero(wanted)
    places = places[np.unique(p.row[places], return_index=True)[1]]
    repeats = ", in any of the repeats" if s.card(model).passes > 1 else ""
    return Figure(
        "rows",
        "table",
        f"{title}: {counted(len(places), 'row')}",
        _table(s, p.take(places)),
        caption=f"The answers of {s.title(model)}{repeats}, then the data's own columns.",
        empty="" if len(places) else "No row falls here.",
    )


def rows_by_number(s: Standings, model: str, figure: Figure, picked: list[int]) -> Behind:
    """For a figure whose first column is the row's number."""
    numbers = figure.table.iloc[picked, 0].to_numpy()
    return np.isin(s.study.row_numbers(s.predictions(model).row), numbers), "Selected"


def mistakes(s: Standings, view: View) -> Figure:
    model, card = subject(s, view)
    p = card.predictions
    if p.predicted is None:
        raise Undrawable(NO_THRESHOLD)
    choices = {"rows": "Worst rows"}
    if len(p.classes) > 2:
        choices["pairs"] = "Confused pairs"
    shown = control(view, "mistakes", "Show", choices)
    places = first_pass(card)
    loss = row_losses(p)[places]
    if not loss.any():
        raise Undrawable(f"{s.title(model)} made no mistakes.")
    if shown.chosen == "pairs":
        return replace(_confused_pairs(s, model), controls=(shown,))
    places, badness = places[loss > 0], loss[loss > 0]
    order = "with the largest errors" if not p.classes else "that it got wrong"
    if (confidence := _confidence(p)) is not None:
        badness, order = np.nan_to_num(confidence[places], nan=-np.inf), "most confidently wrong"
    worst = places[np.argsort(-badness, kind="stable")[:MOST_MISTAKES]]
    return Figure(
        "mistakes",
        "table",
        f"Worst mistakes: {s.title(model)}",
        _table(s, p.take(worst)),
        caption=f"The {counted(len(worst), 'row')} {order}. Check that their data is right.",
        controls=offered(shown),
    )


def _confused_pairs(s: Standings, model: str) -> Figure:
    matrix, classes = confusion_matrix(s.card(model)), s.predictions(model).classes
    wrong = matrix - np.diag(matrix.diagonal())
    worst = np.argsort(-wrong, axis=None, kind="stable")[: min(50, np.count_nonzero(wrong))]
    actual, predicted = np.unravel_index(worst, wrong.shape)
    table = {
        "Actual": _named(actual, classes),
        "Predicted": _named(predicted, classes),
        "Rows": wrong[actual, predicted],
        "Share of the actual class": wrong[actual, predicted] / matrix.sum(axis=1)[actual],
        "Rows the other way": wrong[predicted, actual],
    }
    return Figure(
        "mistakes",
        "table",
        f"Most confused classes: {s.title(model)}",
        pd.DataFrame(table),
        caption="Classes that are taken for each other in both directions may overlap in meaning.",
        pickable=True,
    )


def rows_of_mistakes(s: Standings, model: str, figure: Figure, picked: list[int]) -> Behind:
    return (rows_in_cells if figure.pickable else rows_by_number)(s, model, figure, picked)
