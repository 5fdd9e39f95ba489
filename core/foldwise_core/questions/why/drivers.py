"""Drivers: grouped permutation importance, with intervals that allow for how many were tried."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from foldwise_core.results import ModelResult
from foldwise_core.wording import join_words, shorten

# The chance that a file's intervals name any column that is only noise, before the allowance below.
_FALSE_DRIVERS = 0.025
# Folds share their training rows, so their errors agree more than those of independent rows.
_FOLD_DEPENDENCE = 1.15
_SMALLEST = 0.002  # of the error of guessing


@dataclass(frozen=True)
class Driver:
    """`value` is the error that shuffling adds, as a share of the error of guessing."""

    columns: tuple[str, ...]  # they say the same thing; the one relied on most comes first
    value: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return bool(self.low > 0 and self.value >= _SMALLEST)

    @property
    def title(self) -> str:
        """'tenure', 'tenure and TotalCharges', 'InternetService and 7 more'."""
        names = [shorten(name, 30, self.columns) for name in self.columns]
        return join_words(names, 2 if len(names) == 2 else 1)


def rank_drivers(model: ModelResult) -> list[Driver]:
    """The clear ones first, each kind from the largest. Empty until they have been measured."""
    sums, groups = model.tables.get("driver_sums"), model.tables.get("driver_groups")
    if sums is None or groups is None:
        return []
    ordered = groups.sort_values("harm", ascending=False, kind="stable")
    members = ordered.groupby("group")["column"].agg(tuple)
    drivers = [
        Driver(members[group], *_estimate(folds, len(members)))
        for group, folds in sums.groupby("group")
    ]
    return sorted(drivers, key=lambda driver: (not driver.clear, -driver.value))


def drivers_table(drivers: list[Driver]) -> pd.DataFrame:
    rows = [
        (rank, "; ".join(d.columns), d.value, d.low, d.high, "yes" if d.clear else "no")
        for rank, d in enumerate(drivers, 1)
    ]
    return pd.DataFrame(rows, columns=["rank", "columns", "value", "low", "high", "clear"])


def _estimate(folds: pd.DataFrame, tried: int) -> tuple[float, float, float]:
    """The larger of two standard errors counts: over subjects or rows, and over folds."""
    total = folds.drop(columns=["group", "fold"]).sum()
    mean, guessing = total["harm"] / total["rows"], total["guessing"] / total["rows"]
    units = total["units"]
    if not guessing:
        return 0.0, np.nan, np.nan
    if units < 2:
        return mean / guessing, np.nan, np.nan
    squares = total["harm_harm"] - 2 * mean * total["harm_rows"] + mean**2 * total["rows_rows"]
    variance = max(squares, 0) * units / (units - 1) * _FOLD_DEPENDENCE**2
    if (count := len(folds)) > 1:
        between = ((folds["harm"] - mean * folds["rows"]) ** 2).sum()
        variance = max(variance, between * count / (count - 1))
    half = stdtrit(units - 1, 1 - _FALSE_DRIVERS / tried) * np.sqrt(variance) / total["rows"]
    return mean / guessing, (mean - half) / guessing, (mean + half) / guessing
