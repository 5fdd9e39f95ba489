"""The worst mistakes, and the classes or labels that are most often taken for each other."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.question import RowSelection
from foldwise_core.figure import Axis, Figure, View
from foldwise_core.questions.drawing import (
    Undrawable,
    first_pass,
    heatmap_table,
    unused_name,
    viewed_model,
)
from foldwise_core.questions.rows import rows_table, text_columns, top_score
from foldwise_core.scoring.format_scores import format_whole
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.scoring.row_losses import row_losses
from foldwise_core.scoring.scorecard import NO_THRESHOLD
from foldwise_core.scoring.thresholds.rules import confusion_matrix
from foldwise_core.wording import pluralise, quote

MOST_MISTAKES = 100


def mistakes(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    p = card.predictions
    if p.predicted is None:
        raise Undrawable(NO_THRESHOLD)
    indices = first_pass(card)
    loss = row_losses(p)[indices]
    if not loss.any():
        raise Undrawable(f"{run.title(model)} made no mistakes.")
    indices, badness = indices[loss > 0], loss[loss > 0]
    order = "with the largest errors" if not p.classes else "that it got wrong"
    if (confidence := top_score(p)) is not None:
        badness, order = np.nan_to_num(confidence[indices], nan=-np.inf), "most confidently wrong"
    worst = indices[np.argsort(-badness, kind="stable")[:MOST_MISTAKES]]
    return Figure(
        "mistakes",
        "table",
        f"Worst mistakes: {run.title(model)}",
        rows_table(run, model, p.take(worst)),
        caption=f"The {pluralise(len(worst), 'row')} {order}. Check that their data is right.",
        prose=text_columns(run),
    )


def confused_pairs(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    if card.predictions.predicted is None:
        raise Undrawable(NO_THRESHOLD)
    matrix, classes = confusion_matrix(run.card(model)), run.predictions(model).classes
    wrong = matrix - np.diag(matrix.diagonal())
    if not wrong.any():
        raise Undrawable(f"{run.title(model)} made no mistakes.")
    worst = np.argsort(-wrong, axis=None, kind="stable")[: min(50, np.count_nonzero(wrong))]
    actual, predicted = np.unravel_index(worst, wrong.shape)
    table = {
        "Actual": [classes[index] for index in actual],
        "Predicted": [classes[index] for index in predicted],
        "Rows": wrong[actual, predicted],
        "Share of the actual class": wrong[actual, predicted] / matrix.sum(axis=1)[actual],
        "Rows the other way": wrong[predicted, actual],
    }
    return Figure(
        "confused_pairs",
        "table",
        f"Most confused classes: {run.title(model)}",
        pd.DataFrame(table),
        caption="Classes that are taken for each other in both directions may overlap in meaning.",
        percents=("Share of the actual class",),
        pickable=True,
    )


_MOST_LABELS = 15


def _missed_and_added(run: Leaderboard, model: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Each with a last column for the rows that have none."""
    p = run.predictions(model)
    missed, added = (
        np.column_stack([ticks, ~ticks.any(axis=1)])
        for ticks in (get_y_true(p) & ~get_y_pred(p), get_y_pred(p) & ~get_y_true(p))
    )
    return [*p.classes, unused_name("None", p.classes)], missed, added


def label_confusion(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    p = card.predictions
    if p.predicted is None:
        raise Undrawable(NO_THRESHOLD)
    names, missed, added = _missed_and_added(run, model)
    wrong = np.flatnonzero(~(missed[:, -1] & added[:, -1]))
    if not len(wrong):
        raise Undrawable(f"{run.title(model)} made no mistakes.")
    mistakes = missed[:, :-1].sum(axis=0) + added[:, :-1].sum(axis=0)
    kept = np.append(np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_LABELS]), len(p.classes))
    weight = p.design.drawn(p.weights)[wrong]
    counts = (missed[np.ix_(wrong, kept)].T * weight) @ added[np.ix_(wrong, kept)] / card.passes
    shade = counts.copy()
    shade[-1], shade[:, -1] = np.nan, np.nan
    shown = [names[index] for index in kept]
    text = [[format_whole(count) if count else "" for count in row] for row in counts]
    only = f" The {_MOST_LABELS} labels with most mistakes are shown."
    return Figure(
        "label_confusion",
        "heatmap",
        f"Labels mistaken for each other: {run.title(model)}",
        heatmap_table(("missed", shown), ("added", shown), rows=counts, shade=shade, text=text),
        caption="Rows in which one label was missed while another was wrongly added."
        + (only if len(p.classes) > _MOST_LABELS else ""),
        x=Axis("added", "Wrongly added"),
        y=Axis("missed", "Missed"),
        value="shade",
        text="text",
        hover=("missed", "added", "rows"),
        pickable=True,
    )


def rows_with_swaps(
    run: Leaderboard, model: str, figure: Figure, picked: list[int]
) -> RowSelection:
    names, missed, added = _missed_and_added(run, model)
    pairs = figure.table.iloc[picked, :2].to_numpy().tolist()
    wanted = np.any(
        [missed[:, names.index(a)] & added[:, names.index(b)] for a, b in pairs], axis=0
    )
    title = f"Missed {quote(pairs[0][0])}, added {quote(pairs[0][1])}"
    return wanted & ~(missed[:, -1] & added[:, -1]), title if len(pairs) == 1 else "Selected"
