"""The scores of each class, and what follows from drawing the line at a threshold."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.action.format_money import describe_success, format_profit
from foldwise_core.questions.action.new_rows import list_picks
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.drawing import Undrawable, stack_series, threshold_handle, viewed_model
from foldwise_core.questions.phrases import describe_expected, describe_real_share
from foldwise_core.questions.quality.confusion import matrix_figure
from foldwise_core.questions.quality.curves import of_sample
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
    format_total,
    metric_title,
    shorten,
)
from foldwise_core.scoring.metrics.catalogue import METRICS, ConfusionCounts, MetricKey
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.primary_metric import lacks_real_share
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.rules import (
    ThresholdSweep,
    matrix_counts,
    positive_ranking,
    total_cost,
)
from foldwise_core.wording import quote

_BINS = 40


@dataclass(frozen=True)
class AtThreshold:
    confusion: Figure
    summary: str


def _scored(run: Leaderboard, view: View) -> tuple[str, BinaryRanking]:
    model, card = viewed_model(run, view)
    binary = run.cached(("binary", model), lambda: positive_ranking(card.predictions, run.scoring))
    if binary is None:
        lacking = card.lacks(MetricKey("roc_auc", label=run.scoring.positive))
        raise Undrawable(lacking or "A threshold applies only to predicting a category.")
    return model, binary


def _summary(run: Leaderboard, cells: ConfusionCounts, accuracy: float) -> str:
    parts = [f"Picks {run.noun.count(float(cells.tp + cells.fp), 'tested')}"]
    for key in ("recall", "precision", "fbeta" if run.scoring.rule == "fbeta" else "f1"):
        share = METRICS[key].class_share
        assert share is not None
        value = float(safe_divide(*share(cells, run.scoring.beta)))
        shown = format_percent(value) if key in ("recall", "precision") else f"{value:.2f}"
        name = key if key in ("recall", "precision") else metric_title(key, run.scoring)
        parts.append(f"{name} {'undefined' if np.isnan(value) else shown}")
    parts.append(f"accuracy {format_percent(accuracy)}")
    if (amounts := Amounts.of(run.scoring)).priced and not list_picks(run):  # its profit leads
        profit = format_profit(run, amounts.profit(float(cells.tp + cells.fp), float(cells.tp)))
        parts.append(f"profit {profit} if {describe_success(amounts)}")
    unknown_mix = run.cached("lacks real share", lambda: lacks_real_share(run.study))
    if run.scoring.rule == "cost" or (
        run.scoring.has_costs and not (amounts.priced or unknown_mix)
    ):
        parts.append(f"cost {format_total(total_cost(cells, run.scoring))}")
    return f"{parts[0]}: {', '.join(parts[1:])}.{_mix(run, cells)}"


def _mix(run: Leaderboard, cells: ConfusionCounts) -> str:
    weighted = run.scoring.prevalence is not None and run.scoring.heed_real_share
    return of_sample(run) if weighted else describe_real_share(cells, run.scoring)


def at_threshold(run: Leaderboard, view: View, level: float) -> AtThreshold:
    model, _ = _scored(run, view)
    card, positive = run.card(model), str(run.scoring.positive)
    sweep, counted = (
        run.cached(("sweep", each), partial(ThresholdSweep, each, positive))
        for each in (card, card.sample)
    )
    matrix = sweep.matrix(level)
    summary = _summary(run, matrix_counts(matrix, sweep.place), matrix.trace() / matrix.sum())
    return AtThreshold(
        matrix_figure(run, view, model, sweep.classes, counted.matrix(level)),
        f"Threshold {format_number(level)}. {summary}",
    )


def threshold(run: Leaderboard, view: View) -> Figure:
    model, binary = _scored(run, view)
    card, positive = run.card(model), str(run.scoring.positive)
    p = card.predictions
    edges = np.histogram_bin_edges(binary.score, _BINS, (0, 1) if p.probabilities else None)
    others = [label for label in p.classes if label != positive]
    rest = others[0] if len(others) == 1 else f"not {positive}"
    pieces = {}
    for name, rows in ((rest, ~binary.truth), (positive, binary.truth)):
        side = binary.take(rows)
        counts = np.histogram(side.score, edges, weights=side.weight)[0] / card.passes
        pieces[name] = {"score": (edges[1:] + edges[:-1]) / 2, "rows": counts}
    if p.predicted is None:
        caption = f"Drag the line to choose a threshold: {run.noun.many} to its right are picked."
    else:
        plain = run.plain_card(model)
        caption = _summary(run, plain.cells(positive), plain.value(MetricKey("accuracy")))
        caption += describe_expected(run, model, as_sampled=False)
    handle = threshold_handle(run, model)
    guides: tuple[Guide, ...] = ()
    picks = list_picks(run) if model == run.chosen else None
    if limits_rows(run) and picks and picks.count:  # the line to drag is where the list ends
        ended, handle = handle or 0, float(picks.score[picks.picked].min())
        guides = (Guide("End of the tested list", ended, upright=True),)
        caption = (
            f"{picks.name} is cut at {format_number(handle)}. With a limit on how many to act on, "
            f"each list ends at its own score. The bars are the tested {run.noun.many}."
        )
    elif limits_rows(run):
        caption += " A new list ends at its own score, as the limit decides."
    return Figure(
        "threshold",
        "bars",
        f"Scores by actual class: {run.title(model)}",
        stack_series("actual", pieces),
        caption=caption,
        x=Axis("score", f"Score for {quote(positive)}", (float(edges[0]), float(edges[-1]))),
        y=Axis("rows", run.noun.heading),
        by="actual",
        series=(
            Series(rest, f"Actually {shorten(rest)}", NEUTRAL),
            Series(positive, f"Actually {shorten(positive)}", max(run.colour(model), 0)),
        ),
        hover=("actual", "score", "rows"),
        guides=guides,
        threshold=handle,
        undecided=p.predicted is None,
    )
