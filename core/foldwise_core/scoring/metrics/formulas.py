"""Formulas that turn sums over rows into scores, for classes and for numbers."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from foldwise_core.scoring.metrics.sufficient_stats import Totals, nanmean, safe_divide


def mean_of(term: str) -> Callable[[Totals], np.ndarray]:
    return lambda s: safe_divide(s[term], s["n"])


def _beyond_chance(s: Totals) -> tuple[np.ndarray, np.ndarray]:
    chance = (s["actual"] * s["predicted"]).sum(-1)
    return s["hits"].sum(-1) * s["n"] - chance, chance


def _variety(counts: np.ndarray) -> np.ndarray:
    return counts.sum(-1) ** 2 - (counts**2).sum(-1)


def mcc(s: Totals) -> np.ndarray:
    return safe_divide(
        _beyond_chance(s)[0], np.sqrt(_variety(s["actual"]) * _variety(s["predicted"]))
    )


def kappa(s: Totals) -> np.ndarray:
    gained, chance = _beyond_chance(s)
    return safe_divide(gained, s["n"] ** 2 - chance)


def r2(s: Totals) -> np.ndarray:
    spread = s["centred_squared"] - safe_divide(s["centred"] ** 2, s["n"])
    return 1 - safe_divide(s["squared"], np.where(spread > 1e-12 * s["centred_squared"], spread, 0))


def binned_median(s: Totals) -> np.ndarray:
    below = s["error_bins"].cumsum(-1)
    return s["error_levels"][(below >= below[:, -1:] / 2).argmax(-1)]


def average_classes(each: np.ndarray, sizes: np.ndarray, average: str) -> np.ndarray:
    """Over the classes that occur in the actual column."""
    return nanmean(each, sizes if average == "weighted" else sizes > 0)
