"""Scores and counts as they read in a header or a sentence."""

from __future__ import annotations

from math import floor, isnan, log10

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.wording import shorten as shorten

AVERAGES = {"macro": "macro", "micro": "micro", "weighted": "weighted", "samples": "by row"}
PERCENT_METRICS = ("mape",)  # a share in the exported files, and a percentage wherever it is read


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
    if isnan(low) or low == high:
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


def format_threshold(level: float) -> str:
    """With every digit that it has, since one fewer could flag other rows."""
    short = format_number(level)
    return short if float(short.replace(",", "")) == level else f"{level:.15g}"


def format_p(p_value: float) -> str:
    return "p under 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
