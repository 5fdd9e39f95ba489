"""Several labels a row: each label's scores."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.question import RowSelection
from foldwise_core.analysis.scored_run import FEWEST_TO_JUDGE
from foldwise_core.figure import Figure, View
from foldwise_core.questions.drawing import viewed_model
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, confusion_counts
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.wording import pluralise, quote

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
