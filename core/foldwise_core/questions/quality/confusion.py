"""Which classes are taken for which."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.question import RowSelection
from foldwise_core.figure import Axis, Figure, View
from foldwise_core.questions.drawing import (
    Undrawable,
    heatmap_table,
    make_control,
    unused_name,
    viewed_model,
)
from foldwise_core.questions.phrases import describe_counts, describe_expected, describe_real_share
from foldwise_core.scoring.format_scores import axis_title, format_whole
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, safe_divide
from foldwise_core.scoring.scorecard import NO_THRESHOLD
from foldwise_core.scoring.thresholds.rules import confusion_matrix, matrix_counts
from foldwise_core.wording import pluralise, quote

MOST_CLASSES = 200
_SHARES = {
    "counts": "Counts",
    "actual": "Share of actual",
    "predicted": "Share of predicted",
    "all": "Share of all",
}
_CELL_NAMES = {
    (True, True): "found (TP)",
    (True, False): "missed (FN)",
    (False, True): "false alarm (FP)",
    (False, False): "rightly passed over (TN)",
}


def confusion(run: Leaderboard, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    card = run.plain_card(model)
    if card.predictions.predicted is None:
        raise Undrawable(NO_THRESHOLD)
    figure = matrix_figure(
        run, view, model, card.predictions.classes, confusion_matrix(card.sample)
    )
    expected = describe_expected(run, model) if len(card.predictions.classes) == 2 else ""
    return replace(figure, caption=figure.caption + expected)


def _largest(classes: Sequence[str], matrix: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Past MOST_CLASSES, the smallest classes share a row and a column."""
    if len(classes) <= MOST_CLASSES:
        return list(classes), matrix
    kept = np.sort(np.argsort(-matrix.sum(axis=1), kind="stable")[: MOST_CLASSES - 1])
    index = np.full(len(classes), len(kept))
    index[kept] = np.arange(len(kept))
    merge = np.eye(MOST_CLASSES)[index]
    return [*(classes[i] for i in kept), unused_name("Others", classes)], merge.T @ matrix @ merge


def matrix_figure(
    run: Leaderboard, view: View, model: str, classes: Sequence[str], matrix: np.ndarray
) -> Figure:
    shares = make_control(view, "shares", "Show", _SHARES)
    axes = make_control(view, "axes", "Rows", {"actual": "Actual", "predicted": "Predicted"})
    if set(classes) <= set(run.scoring.order):
        steps = np.argsort([run.scoring.order.index(name) for name in classes])
        classes, matrix = [classes[i] for i in steps], matrix[np.ix_(steps, steps)]
    names, inner = _largest(classes, matrix)
    counts = np.pad(inner, (0, 1)).astype(float)
    counts[-1] = counts.sum(axis=0)
    counts[:, -1] = counts.sum(axis=1)
    wholes = {"actual": counts[:, -1:], "predicted": counts[-1:], "all": counts[-1, -1]}
    # Counts are shaded by their share of the actual class, or a large class would hide the rest.
    share = safe_divide(counts, wholes.get(shares.chosen, wholes["actual"]))
    distinct, which = np.unique(counts, return_inverse=True)
    text = np.array([format_whole(count) for count in distinct], dtype=object)[which]
    if shares.chosen != "counts":
        decimals = int(len(names) <= 6)
        text[:-1, :-1] = [
            ["–" if np.isnan(x) else f"{x:.{decimals}%}" for x in row] for row in share[:-1, :-1]
        ]
    if len(names) > 8:
        text[:-1, :-1][inner == 0] = ""
    share[-1], share[:, -1] = np.nan, np.nan
    positive = run.scoring.positive
    if len(names) == 2 and positive in names:
        for i, j in np.ndindex(2, 2):
            text[i, j] += f"\n{_CELL_NAMES[names[i] == positive, names[j] == positive]}"
    names.append(unused_name("Total", classes))
    actual, predicted = (
        Axis("actual", axis_title("Actual", run.target)),
        Axis("predicted", "Predicted"),
    )
    swapped = axes.chosen == "predicted"
    return Figure(
        "confusion",
        "heatmap",
        f"Confusion matrix: {run.title(model)}",
        heatmap_table(("actual", names), ("predicted", names), rows=counts, share=share, text=text),
        caption=_caption(run, model, classes, matrix),
        x=actual if swapped else predicted,
        y=predicted if swapped else actual,
        value="share",
        text="text",
        hover=("actual", "predicted", "rows", "share"),
        controls=(shares, axes),
        pickable=True,
    )


def _caption(run: Leaderboard, model: str, classes: Sequence[str], matrix: np.ndarray) -> str:
    repeats = " Counts are means over the repeats." if run.card(model).passes > 1 else ""
    if len(classes) == 2 and run.scoring.positive in classes:
        cells = matrix_counts(matrix, classes.index(run.scoring.positive))
        repeats = describe_real_share(cells, run.scoring) + repeats
        rows = f"{run.quote_class(run.scoring.positive, 24)} {run.noun.many}"
        return f"It {describe_counts(cells, rows)}.{repeats}"
    right = (
        f"The diagonal is right: {format_whole(matrix.trace())} of {run.noun.count(matrix.sum())}."
    )
    wrong = matrix - np.diag(matrix.diagonal())
    if not wrong.any():
        return right + repeats
    i, j = np.unravel_index(wrong.argmax(), wrong.shape)
    return (
        f"{right} Most often, {quote(classes[i], 30, classes)} is taken for "
        f"{quote(classes[j], 30, classes)} "
        f"({pluralise(wrong[i, j], 'time')}).{repeats}"
    )


def rows_in_cells(run: Leaderboard, model: str, figure: Figure, picked: list[int]) -> RowSelection:
    """For any table whose first two columns name an actual and a predicted class."""
    table = figure.table.iloc[:, :2].set_axis(["actual", "predicted"], axis=1)
    card = run.plain_card(model) if figure.key == "confusion" else run.card(model)
    p, cells = card.predictions, table.iloc[picked]
    wanted = np.zeros(len(p), dtype=bool)
    if p.predicted is None:
        return wanted, "Rows"
    shown = set(table["actual"])

    def meant(name: str, answers: np.ndarray) -> np.ndarray:
        if name in p.classes:
            return answers == p.classes.index(name)
        is_total = name == unused_name("Total", p.classes)
        return np.array([is_total or label not in shown for label in p.classes])[answers]

    for actual, predicted in zip(cells["actual"], cells["predicted"], strict=True):
        wanted |= meant(actual, get_y_true(p)) & meant(predicted, get_y_pred(p))
    ends = [(side, cells[side].iloc[0]) for side in ("actual", "predicted")]
    title = ", ".join(f"{side} {run.quote_class(name)}" for side, name in ends if name in p.classes)
    return wanted, title.capitalize()[:1] + title[1:] if title and len(cells) == 1 else "Selected"
