"""The terms and formulas of the metrics that are about the class looked for alone."""

from __future__ import annotations

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.logistic_fit import (
    bin_log_odds,
    fit_intercept,
    fit_slope,
    log_odds,
)
from foldwise_core.scoring.metrics.ranking import BinaryRanking, one_vs_rest
from foldwise_core.scoring.metrics.sufficient_stats import (
    RowStats,
    SparseStat,
    Totals,
    get_y_pred,
    get_y_true,
    safe_divide,
)

_FINE_BINS = 2**12  # so narrow that a fit to them agrees with one to the rows to five decimals


def class_ranking(p: Predictions, scoring: ScoringOptions) -> BinaryRanking:
    c = one_vs_rest(p, p.classes.index(str(scoring.positive)))
    assert c is not None
    return c


def flag_stats(p: Predictions, scoring: ScoringOptions) -> RowStats:
    """`cells` counts TN, FP, FN and TP, in that order."""
    place = p.classes.index(str(scoring.positive))
    cell = 2 * (get_y_true(p) == place) + (get_y_pred(p) == place)
    prevalence = np.array(np.nan if scoring.prevalence is None else scoring.prevalence)
    return RowStats({"cells": SparseStat(slice(None), cell, 4)}, {"prevalence": prevalence})


def rank_stats(p: Predictions, scoring: ScoringOptions) -> RowStats:
    return RowStats({"score_bins": class_ranking(p, scoring).binned()})


def risk_stats(p: Predictions, scoring: ScoringOptions) -> RowStats:
    c, threshold = class_ranking(p, scoring), benefit_threshold(scoring)
    harm = threshold / (1 - threshold) if 0 <= threshold < 1 else np.nan
    index, levels = bin_log_odds(log_odds(c.score))
    added: dict[str, np.ndarray | SparseStat] = {
        "events": c.truth if p.design.durations is None else c.truth * p.design.censoring_weights(),
        "expected": c.score,
        "squared": (c.score - c.truth) ** 2,
        "benefit": (c.score >= threshold) * np.where(c.truth, 1, -harm),
        "risk_bins": SparseStat(slice(None), index + len(levels) * c.truth, 2 * len(levels)),
    }
    return RowStats(added, {"log_odds": levels})


def benefit_threshold(scoring: ScoringOptions) -> float:
    """The risk at which acting starts to pay. It is the same for every model."""
    if scoring.rule == "fixed":
        return scoring.level
    costs = scoring.alarm_cost + scoring.miss_cost
    return scoring.alarm_cost / costs if costs else 0.5


def npv(s: Totals) -> np.ndarray:
    tn, _, fn, _ = s["cells"].T
    return safe_divide(tn, tn + fn)


def predictive_values(
    recall: np.ndarray, specificity: np.ndarray, prevalence: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Precision and NPV where that share of rows has the class, by Bayes' rule."""
    tp, fn = recall * prevalence, (1 - recall) * prevalence
    tn, fp = specificity * (1 - prevalence), (1 - specificity) * (1 - prevalence)
    return safe_divide(tp, tp + fp), safe_divide(tn, tn + fn)


def in_population(s: Totals) -> tuple[np.ndarray, np.ndarray]:
    tn, fp, fn, tp = s["cells"].T
    return predictive_values(safe_divide(tp, tp + fn), safe_divide(tn, tn + fp), s["prevalence"])


def likelihood_ratios(s: Totals) -> tuple[np.ndarray, np.ndarray]:
    """Of a flag, and of none."""
    tn, fp, fn, tp = s["cells"].T
    return safe_divide(tp * (fp + tn), fp * (tp + fn)), safe_divide(fn * (fp + tn), tn * (tp + fn))


def binned_ks(s: Totals) -> np.ndarray:
    found, alarms = (side.cumsum(-1) for side in np.split(s["score_bins"], 2, axis=-1))
    return (safe_divide(found, found[:, -1:]) - safe_divide(alarms, alarms[:, -1:])).max(-1)


def ks(c: BinaryRanking) -> float:
    """The Kolmogorov-Smirnov gap, counted only where recall is the higher."""
    positive, negative = c.sides()
    if not (positive.total and negative.total):
        return np.nan
    found, alarms = (side.reaching(positive.scores) / side.total for side in (positive, negative))
    return float((found - alarms).max())


def scaled_brier(s: Totals) -> np.ndarray:
    return 1 - safe_divide(s["squared"] * s["n"], s["events"] * (s["n"] - s["events"]))


def binned_intercept(s: Totals) -> np.ndarray:
    others, events = np.split(s["risk_bins"], 2, axis=-1)
    return fit_intercept(s["log_odds"], events, events + others)


def binned_slope(s: Totals) -> np.ndarray:
    others, events = np.split(s["risk_bins"], 2, axis=-1)
    return fit_slope(s["log_odds"], events, events + others)


def calibration_intercept(c: BinaryRanking) -> float:
    return float(fit_intercept(*_finely_binned(c))[0])


def calibration_slope(c: BinaryRanking) -> float:
    return float(fit_slope(*_finely_binned(c))[0])


def _finely_binned(c: BinaryRanking) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    x = log_odds(c.score)
    index = ((x - x.min()) * (_FINE_BINS / max(np.ptp(x), 1e-6))).astype(np.intp)
    index = 2 * index + c.truth  # each outcome keeps its own mean, on which the slope depends
    weight = np.ones(len(x)) if c.weight is None else c.weight
    cases, events, sums = (np.bincount(index, weight * term) for term in (1, c.truth, x))
    used = cases > 0
    return sums[used] / cases[used], events[None, used], cases[None, used]


def remark(key: str, p: Predictions, scoring: ScoringOptions) -> str:
    """What a reader must know beside a value."""
    if key == "net_benefit":
        return f"At a threshold of {benefit_threshold(scoring):.3g}."
    if key.endswith("_in_population"):
        return f"At a real share of {scoring.prevalence:.3g}."
    if key == "calibration_slope" and np.isin(class_ranking(p, scoring).score, (0, 1)).any():
        return "Probabilities of exactly 0 or 1 count as 1 in 100 million from it, and sway this."
    return ""
