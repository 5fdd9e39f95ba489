"""Wording that several answers share."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context
from math import inf, isfinite, isnan

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.format_values import format_amount
from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
    format_rate,
    format_score,
    format_whole,
)
from foldwise_core.scoring.metrics.catalogue import METRICS, ConfusionCounts, MetricKey
from foldwise_core.scoring.metrics.positive_class import predictive_values
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.rules import positive_ranking
from foldwise_core.wording import pluralise, quote
from foldwise_core.wording import shorten as shorten


def per_hundred(share: float) -> str:
    """'55 of 100'. A share is never rounded to none or all unless it is that."""
    if 0 < share < 0.0005:
        return "under 1 of 1,000"
    if 0.9995 <= share < 1:
        return "over 999 of 1,000"
    if 0 < share < 0.01 or 0.99 < share < 1:
        return f"{share * 1000:.0f} of 1,000"
    return f"{share * 100:.0f} of 100"


def format_gap(ends: Sequence[float], of_shares: bool) -> str:
    """A difference or its interval: '4.3 points', '-1.2 to 9.8 points', or in its own units."""
    if not of_shares:
        return " to ".join(format_number(end, 2) for end in ends)
    text = " to ".join(format_amount(100 * end, 2 if abs(end) >= 0.01 else 1) for end in ends)
    return f"{text} {'point' if text == '1' else 'points'}"


_AVERAGE_MEANINGS = {
    "macro": "Macro: the plain mean over the classes, so a small class counts as much as a large.",
    "micro": "Micro: worked out from the counts of all classes added together.",
    "weighted": "Weighted: the mean over the classes, each counting by its number of rows.",
    "samples": "By row: worked out for each row's labels, then averaged.",
}


def describe_counts(cells: ConfusionCounts, rows: str) -> str:
    """'finds 5 of the 7 rows where ..., with 3 false alarms (62% of its picks are right)'."""
    found = f"finds {format_whole(cells.tp)} of the {format_whole(cells.tp + cells.fn)} {rows}"
    if cells.tp + cells.fp == 0:
        return f"{found}, as it never picks one"
    right = format_percent(cells.tp / (cells.tp + cells.fp))
    return (
        f"{found}, with {pluralise(float(cells.fp), 'false alarm')} ({right} of its picks are "
        "right)"
    )


def describe_real_share(cells: ConfusionCounts, scoring: ScoringOptions) -> str:
    """A sentence to follow the sample's own precision, where the user gave a prevalence."""
    if scoring.prevalence is None:
        return ""
    tp, fp, fn, tn = cells
    rates = safe_divide(tp, tp + fn), safe_divide(tn, tn + fp)
    right = float(predictive_values(*rates, scoring.prevalence)[0])
    return "" if isnan(right) else f" At the real share, {format_rate(right)} would be right."


def explain_metric(score: MetricKey, card: Scorecard, model: str) -> str:
    """What a score means, with the counts behind it where it is a plain share."""
    parts = [METRICS[score.metric].explanation, _AVERAGE_MEANINGS.get(score.average, "")]
    if isnan(card.value(score)):
        return " ".join(filter(None, parts))
    if score.metric == "accuracy":
        right = card.value(score) * card.cases
        parts.append(f"{model} gets {format_whole(right)} of {pluralise(card.cases, 'row')} right.")
    elif score.label is not None and score.metric in ("precision", "recall", "specificity"):
        c, label = card.sample.cells(score.label), quote(score.label)
        parts.append(
            {
                "precision": f"{model} says {label} for {pluralise(float(c.tp + c.fp), 'row')}, "
                f"and is right about {format_whole(c.tp)}.",
                "recall": f"{model} finds {format_whole(c.tp)} of the {format_whole(c.tp + c.fn)} "
                f"{label} rows.",
                "specificity": f"{model} keeps out {format_whole(c.tn)} of the "
                f"{format_whole(c.tn + c.fp)} rows that are not {label}.",
            }[score.metric]
        )
    return " ".join(filter(None, parts))


def describe_correction(run: Leaderboard) -> str:
    """What the top score comes to without the luck of having been picked."""
    if run.picking is None or run.best is None:
        return ""
    tried, corrected = run.picking
    shown = format_score(run.score, corrected)
    same = shown == format_score(run.score, run.value(run.best))
    earlier = tried - sum(name in run.candidates for name in run.ranked)
    return (
        f", {'the same' if same else 'or ' + shown} once corrected for picking the best of {tried}"
        + (f" (counting {earlier} from earlier runs)" if earlier else "")
    )


def typed_threshold(run: ScoredRun, model: str) -> float:
    """The model's threshold in few digits, rounded so that typing it flags the same rows."""
    level, c = run.threshold(model), positive_ranking(run.tested[model], run.scoring)
    assert level is not None
    if c is None or not isfinite(level) or float(f"{level:.5g}") == level:
        return level
    below = c.score.max(initial=-inf, where=c.score < level)
    rounded = (float(Context(n, ROUND_FLOOR).create_decimal(repr(level))) for n in range(3, 16))
    return next((value for value in rounded if value > below), level)


def describe_expected(run: ScoredRun, model: str, as_sampled: bool = True) -> str:
    """A sentence to follow a threshold's own counts, if these rows' outcomes chose it."""
    if run.optimism(model) is None:
        return ""
    card = run.expected_card(model)
    c = (card.sample if as_sampled else card).cells(str(run.scoring.positive))
    return (
        f" On new {run.noun.many}, expect {format_whole(c.tp)} found and "
        f"{pluralise(float(c.fp), 'false alarm')}."
    )
