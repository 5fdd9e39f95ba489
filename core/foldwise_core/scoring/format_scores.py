"""Scores and counts as they read in a header or a sentence."""

from __future__ import annotations

from math import floor, isnan, log10

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.metrics import METRICS, ConfusionCounts, MetricKey
from foldwise_core.scoring.positive_class import predictive_values
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.sufficient_stats import safe_divide
from foldwise_core.wording import pluralise, quote
from foldwise_core.wording import shorten as shorten

AVERAGES = {"macro": "macro", "micro": "micro", "weighted": "weighted", "samples": "by row"}
PERCENT_METRICS = ("mape",)  # a share in the exported files, and a percentage wherever it is read
_AVERAGE_MEANINGS = {
    "macro": "Macro: the plain mean over the classes, so a small class counts as much as a large.",
    "micro": "Micro: worked out from the counts of all classes added together.",
    "weighted": "Weighted: the mean over the classes, each counting by its number of rows.",
    "samples": "By row: worked out for each row's labels, then averaged.",
}


def format_number(value: float | np.ndarray, digits: int = 3) -> str:
    """A number in any units, to about so many significant digits."""
    size = abs(float(value))
    if size == 0 or not 1e-4 <= size < 1e15:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - floor(log10(size)))}f}"


def format_whole(count: float | np.ndarray) -> str:
    return f"{round(float(count)):,}"


def format_total(total: float | np.ndarray) -> str:
    """A cost, with decimals only where they matter."""
    return format_whole(total) if total % 1 == 0 else format_number(total)


def format_percent(share: float | np.ndarray) -> str:
    """Never rounds a share to 0% or 100% unless it is that."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def format_rate(share: float | np.ndarray) -> str:
    """A percentage that keeps two digits of a rare outcome: '34%', '1.9%', '0.25%', '99.2%'."""
    edge = 100 * min(float(share), 1 - float(share))
    if 0 < edge < 0.005:
        return "under 0.01%" if share < 0.5 else "over 99.99%"
    decimals = 0 if edge >= 10 else 1 if edge >= 1 else 2
    return f"{round(100 * float(share), decimals):g}%"


def axis_title(side: str, target: str) -> str:
    """An axis title: 'Actual Churn', but not 'Actual actual'."""
    return side if target.casefold() == "actual" else f"{side} {target}"


def format_score(score: MetricKey, value: float, decimals: int = 3) -> str:
    if isnan(value):
        return "undefined"
    if score.metric in PERCENT_METRICS:
        return f"{value:,.1%}"
    return format_number(value) if METRICS[score.metric].log_scale else f"{value:z.{decimals}f}"


def format_interval(score: MetricKey, value: float, low: float, high: float) -> str:
    """'0.845 (0.83 to 0.86)'."""
    if isnan(low):
        return format_score(score, value)
    # Two decimals are enough unless rounding would leave the value outside.
    decimals = 2 if round(low, 2) < value < round(high, 2) else 3
    ends = " to ".join(format_score(score, end, decimals) for end in (low, high))
    return f"{format_score(score, value)} ({ends})"


def metric_title(key: str, scoring: ScoringOptions) -> str:
    return f"F{scoring.beta:g}" if key == "fbeta" and scoring.beta != 1 else METRICS[key].title


def percent_titles() -> tuple[str, ...]:
    return tuple(METRICS[key].title for key in PERCENT_METRICS)


def score_title(score: MetricKey, scoring: ScoringOptions, brief: bool = False) -> str:
    """'Recall (Yes)', 'F1 (macro)'. Brief leaves the class out where both classes score alike."""
    title = metric_title(score.metric, scoring)
    if score.label is not None and not brief:
        return f"{title} ({shorten(score.label)})"
    return f"{title} ({AVERAGES[score.average]})" if score.average else title


def describe_counts(cells: ConfusionCounts, rows: str) -> str:
    """'finds 5 of the 7 rows where ..., with 3 false alarms (62% of its flags are right)'."""
    found = f"finds {format_whole(cells.tp)} of the {format_whole(cells.tp + cells.fn)} {rows}"
    if cells.tp + cells.fp == 0:
        return f"{found}, as it never flags one"
    right = format_percent(cells.tp / (cells.tp + cells.fp))
    return (
        f"{found}, with {pluralise(float(cells.fp), 'false alarm')} ({right} of its flags are "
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
        c, label = card.cells(score.label), quote(score.label)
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
