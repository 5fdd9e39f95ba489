"""Scores and counts as they read in a header or a sentence."""

from __future__ import annotations

from math import floor, isnan, log10

import numpy as np

from foldwise_core.recipe import Judging
from foldwise_core.scoring.metrics import METRICS, Cells, Score
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.wording import counted, quoted

AVERAGES = {"macro": "macro", "micro": "micro", "weighted": "weighted", "samples": "by row"}
_AVERAGE_MEANINGS = {
    "macro": "Macro: the plain mean over the classes, so a small class counts as much as a large.",
    "micro": "Micro: worked out from the counts of all classes added together.",
    "weighted": "Weighted: the mean over the classes, each counting by its number of rows.",
    "samples": "By row: worked out for each row's labels, then averaged.",
}


def amount(value: float | np.ndarray, digits: int = 3) -> str:
    """A number in any units, to about so many significant digits."""
    size = abs(float(value))
    if size == 0 or not 1e-4 <= size < 1e15:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - floor(log10(size)))}f}"


def whole(count: float | np.ndarray) -> str:
    return f"{round(float(count)):,}"


def sum_text(total: float | np.ndarray) -> str:
    """A cost, with decimals only where they matter."""
    return whole(total) if total % 1 == 0 else amount(total)


def percent(share: float | np.ndarray) -> str:
    """Never rounds a share to 0% or 100% unless it is that."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "under 1%" if share < 0.5 else "over 99%"
    return f"{share:.0%}"


def short(text: str, most: int = 18) -> str:
    return quoted(text, most)[1:-1]


def side_of(side: str, target: str) -> str:
    """An axis title: 'Actual Churn', but not 'Actual actual'."""
    return side if target.casefold() == "actual" else f"{side} {target}"


def score_text(score: Score, value: float, decimals: int = 3) -> str:
    if isnan(value):
        return "undefined"
    return amount(value) if METRICS[score.metric].log_scale else f"{value:z.{decimals}f}"


def with_interval(score: Score, value: float, low: float, high: float) -> str:
    """'0.845 (0.83 to 0.86)'."""
    if isnan(low):
        return score_text(score, value)
    # Two decimals are enough unless rounding would leave the value outside.
    decimals = 2 if round(low, 2) < value < round(high, 2) else 3
    ends = " to ".join(score_text(score, end, decimals) for end in (low, high))
    return f"{score_text(score, value)} ({ends})"


def metric_title(key: str, judging: Judging) -> str:
    return f"F{judging.beta:g}" if key == "fbeta" and judging.beta != 1 else METRICS[key].title


def score_title(score: Score, judging: Judging, brief: bool = False) -> str:
    """'Recall (Yes)', 'F1 (macro)'. Brief leaves the class out where both classes score alike."""
    title = metric_title(score.metric, judging)
    if score.label is not None and not brief:
        return f"{title} ({short(score.label)})"
    return f"{title} ({AVERAGES[score.average]})" if score.average else title


def catches(cells: Cells, rows: str) -> str:
    """'finds 5 of the 7 rows where ..., with 3 false alarms (62% of its flags are right)'."""
    found = f"finds {whole(cells.tp)} of the {whole(cells.tp + cells.fn)} {rows}"
    if cells.tp + cells.fp == 0:
        return f"{found}, as it never flags one"
    right = percent(cells.tp / (cells.tp + cells.fp))
    return (
        f"{found}, with {counted(float(cells.fp), 'false alarm')} ({right} of its flags are right)"
    )


def explained(score: Score, card: Scorecard, model: str) -> str:
    """What a score means, with the counts behind it where it is a plain share."""
    parts = [METRICS[score.metric].explanation, _AVERAGE_MEANINGS.get(score.average, "")]
    if isnan(card.value(score)):
        return " ".join(filter(None, parts))
    if score.metric == "accuracy":
        right = card.value(score) * card.cases
        parts.append(f"{model} gets {whole(right)} of {counted(card.cases, 'row')} right.")
    elif score.label is not None and score.metric in ("precision", "recall", "specificity"):
        c, label = card.cells(score.label), quoted(score.label)
        parts.append(
            {
                "precision": f"{model} says {label} for {counted(float(c.tp + c.fp), 'row')}, and "
                f"is right about {whole(c.tp)}.",
                "recall": f"{model} finds {whole(c.tp)} of the {whole(c.tp + c.fn)} {label} rows.",
                "specificity": f"{model} keeps out {whole(c.tn)} of the {whole(c.tn + c.fp)} rows "
                f"that are not {label}.",
            }[score.metric]
        )
    return " ".join(filter(None, parts))
