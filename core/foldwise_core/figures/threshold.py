"""The scores of each class, and what follows from drawing the line at a threshold."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.figures.common import Undrawable, stacked, subject
from foldwise_core.figures.confusion import matrix_figure
from foldwise_core.recipe import BASELINE
from foldwise_core.scoring.format_scores import amount, metric_title, percent, short, sum_text
from foldwise_core.scoring.metrics import METRICS, Cells, Score
from foldwise_core.scoring.ranking import Contest
from foldwise_core.scoring.sufficient_stats import ratio
from foldwise_core.scoring.threshold import PICKED_RULES, Sweep, contest_for, cost, matrix_cells
from foldwise_core.wording import counted, quoted

_BINS = 40


@dataclass(frozen=True)
class AtThreshold:
    confusion: Figure
    summary: str


def handle(s: Standings, model: str) -> float | None:
    """Where the threshold is drawn; None where there is none to drag."""
    p = s.predictions(model)
    contest = None if model == BASELINE else contest_for(p, s.judging)
    if contest is None:
        return None
    at = s.threshold(model)
    if at is None:
        return 0.5 if p.probabilities else float(np.median(contest.score))
    return at if np.isfinite(at) else float(np.nextafter(contest.score.max(), np.inf))


def _scored(s: Standings, view: View) -> tuple[str, Contest]:
    model, card = subject(s, view)
    contest = s.kept(("contest", model), lambda: contest_for(card.predictions, s.judging))
    if contest is None:
        lacking = card.lacks(Score("roc_auc", label=s.judging.positive))
        raise Undrawable(lacking or "A threshold applies only to predicting a category.")
    return model, contest


def _summary(s: Standings, cells: Cells, accuracy: float) -> str:
    parts = [f"Flags {counted(float(cells.tp + cells.fp), 'row')}"]
    for key in ("recall", "precision", "fbeta" if s.judging.rule == "fbeta" else "f1"):
        share = METRICS[key].class_share
        assert share is not None
        value = float(ratio(*share(cells, s.judging.beta)))
        shown = percent(value) if key in ("recall", "precision") else f"{value:.2f}"
        name = key if key in ("recall", "precision") else metric_title(key, s.judging)
        parts.append(f"{name} {'undefined' if np.isnan(value) else shown}")
    parts += [f"accuracy {percent(accuracy)}", f"cost {sum_text(cost(cells, s.judging))}"]
    return f"{parts[0]}: {', '.join(parts[1:])}."


def at_threshold(s: Standings, view: View, level: float) -> AtThreshold:
    model, _ = _scored(s, view)
    sweep = s.kept(("sweep", model), lambda: Sweep(s.card(model), str(s.judging.positive)))
    matrix = sweep.matrix(level)
    summary = _summary(s, matrix_cells(matrix, sweep.place), matrix.trace() / matrix.sum())
    return AtThreshold(
        matrix_figure(s, view, model, sweep.classes, matrix),
        f"Threshold {amount(level)}. {summary}",
    )


def threshold(s: Standings, view: View) -> Figure:
    model, contest = _scored(s, view)
    card, positive = s.card(model), str(s.judging.positive)
    p = card.predictions
    edges = np.histogram_bin_edges(contest.score, _BINS, (0, 1) if p.probabilities else None)
    others = [label for label in p.classes if label != positive]
    rest = others[0] if len(others) == 1 else f"not {positive}"
    pieces = {}
    for name, rows in ((rest, ~contest.truth), (positive, contest.truth)):
        side = contest.take(rows)
        counts = np.histogram(side.score, edges, weights=side.weight)[0] / card.passes
        pieces[name] = {"score": (edges[1:] + edges[:-1]) / 2, "rows": counts}
    if p.predicted is None:
        caption = "Drag the line to choose a threshold: rows to its right are flagged."
    else:
        caption = _summary(s, card.cells(positive), card.value(Score("accuracy")))
        if s.judging.rule in PICKED_RULES:
            caption += " Each row was judged by a threshold picked on other rows."
    return Figure(
        "threshold",
        "bars",
        f"Scores by actual class: {s.title(model)}",
        stacked("actual", pieces),
        caption=caption,
        x=Axis("score", f"Score for {quoted(positive)}", (float(edges[0]), float(edges[-1]))),
        y=Axis("rows", "Rows"),
        by="actual",
        series=(
            Series(rest, f"Actually {short(rest)}", NEUTRAL),
            Series(positive, f"Actually {short(positive)}", max(s.colour(model), 0)),
        ),
        hover=("actual", "score", "rows"),
        threshold=handle(s, model),
        undecided=p.predicted is None,
    )
