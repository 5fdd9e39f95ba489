"""Several labels a row: each label's scores, and which are mistaken for which."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, View
from foldwise_core.figures.common import (
    RowSelection,
    Undrawable,
    heatmap_table,
    unused_name,
    viewed_model,
)
from foldwise_core.scoring.format_scores import format_whole
from foldwise_core.scoring.metrics import METRICS, MetricKey, confusion_counts
from foldwise_core.scoring.scorecard import NO_THRESHOLD
from foldwise_core.scoring.scored_run import FEWEST_TO_JUDGE
from foldwise_core.scoring.sufficient_stats import get_y_pred, get_y_true
from foldwise_core.wording import pluralise, quote

_MOST_LABELS = 15
_CELLS = {
    "TP": "Found: rows that have the label and were given it.",
    "FP": "False alarms: rows that lack the label but were given it.",
    "FN": "Missed: rows that have the label but were not given it.",
    "TN": "Rightly not flagged: rows that lack the label and were not given it.",
}


def label_scores(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    labels, rare = card.predictions.classes, set(run.rare_labels(model))
    table = pd.DataFrame({"Label": labels, "Rows": np.rint(card.totals["actual"][0]).astype(int)})
    if card.predictions.predicted is not None:
        for name, counts in zip(_CELLS, confusion_counts(card.totals), strict=True):
            table[name] = counts[0] if card.passes > 1 else np.rint(counts[0]).astype(int)
    tips = dict(_CELLS)
    for key in ("precision", "recall", "f1", "roc_auc", "average_precision"):
        if not all(card.lacks(MetricKey(key, label=label)) for label in labels):
            table[METRICS[key].title] = [
                card.value(MetricKey(key, label=label)) for label in labels
            ]
            tips[METRICS[key].title] = METRICS[key].explanation
    caption = "Each line is one label's 2 by 2 matrix: found, false alarms, missed, the rest."
    if rare:
        table["Note"] = [("Too rare to judge" if label in rare else "") for label in labels]
        caption += (
            f" {pluralise(len(rare), 'label has', 'labels have')} under {FEWEST_TO_JUDGE} rows."
        )
    return Figure(
        "label_scores",
        "table",
        f"Scores by label: {run.title(model)}",
        table.sort_values("Rows", ascending=False, kind="stable", ignore_index=True),
        caption=caption,
        tips=tips,
        pickable=True,
    )


def rows_wrong_on_labels(
    run: Leaderboard, model: str, figure: Figure, picked: list[int]
) -> RowSelection:
    p, names = run.predictions(model), figure.table["Label"].iloc[picked].tolist()
    indices = [p.classes.index(name) for name in names]
    which = quote(names[0]) if len(names) == 1 else "these labels"
    if p.predicted is None:
        return get_y_true(p)[:, indices].sum(axis=1) > 0, f"With {which}"
    return (get_y_true(p) != p.predicted)[:, indices].any(axis=1), f"Mistakes on {which}"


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
    weight = p.weights[wrong]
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
