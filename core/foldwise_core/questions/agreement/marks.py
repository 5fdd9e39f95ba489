"""Agreement between raters who give amounts: the intraclass correlation, and gaps between marks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr
from scipy.special import fdtri

from foldwise_core.questions.agreement.coefficients import Coefficient, ItemBootstrap


@dataclass(frozen=True, eq=False)
class Marks:
    """One entry for each mark that was given."""

    item: np.ndarray
    rater: np.ndarray
    value: np.ndarray
    items: int

    @staticmethod
    def of(codes: np.ndarray, amounts: np.ndarray) -> Marks:
        """`codes` is items by raters: a place in `amounts`, or -1 for a gap."""
        item, rater = np.nonzero(codes >= 0)
        return Marks(item, rater, amounts[codes[item, rater]], len(codes))

    def only(self, wanted: np.ndarray) -> Marks:
        return Marks(self.item[wanted], self.rater[wanted], self.value[wanted], self.items)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.item, minlength=self.items)

    @cached_property
    def totals(self) -> np.ndarray:
        return np.bincount(self.item, self.value, self.items)

    @cached_property
    def medians(self) -> np.ndarray:
        by_item = pd.Series(self.value).groupby(self.item).median()
        return by_item.reindex(range(self.items)).to_numpy()

    @cached_property
    def gap_totals(self) -> np.ndarray:
        """For each item, the sum of the absolute differences of all its pairs of marks."""
        order = np.lexsort((self.value, self.item))
        item, value = self.item[order], self.value[order]
        first = (self.counts.cumsum() - self.counts)[item]
        times = 2 * (np.arange(len(item)) - first) + 1 - self.counts[item]
        return np.bincount(item, times * (value - value[first]), self.items)

    @cached_property
    def gaps(self) -> np.ndarray:
        """For each item, the mean absolute difference of two of its marks. NaN without two."""
        pairs = self.counts * (self.counts - 1) / 2
        return self.gap_totals / np.where(pairs > 0, pairs, np.nan)


@dataclass(frozen=True)
class MarkTrial:
    """One rater against the others, on the items that it and two or more of them marked."""

    gap: Coefficient  # the mean absolute difference of its mark and another's
    others_gap: Coefficient  # the same between any two of the others
    difference: Coefficient


def intraclass_correlation(marks: Marks) -> Coefficient:
    """ICC(A,1), with the 95% interval of McGraw and Wong (1996), on items with two marks or more.

    With gaps, the mean squares are those of items after raters and of raters after items, and the
    counts are their expected multipliers (Henderson's third method).
    """
    marks = marks.only(marks.counts[marks.item] > 1)
    (item, items), (rater, raters) = pd.factorize(marks.item), pd.factorize(marks.rater)
    size, undefined = len(item), Coefficient(np.nan, np.nan, np.nan, len(items))
    if len(items) < 2 or not np.ptp(marks.value):
        return undefined
    value = (marks.value - marks.value.mean()) / np.ptp(marks.value)
    residual, rank = _two_way_fit(item, rater, value)
    df_items, df_raters, df_error = rank - len(raters), rank - len(items), size - rank
    if not df_error:
        return undefined
    between = max(_within(rater, value) - residual, 0) / df_items
    lean = max(_within(item, value) - residual, 0) / df_raters
    error = residual / df_error
    k, n = (size - len(raters)) / df_items, (size - len(items)) / df_raters
    if lean + error < 1e-20:
        return Coefficient(1.0, 1.0, 1.0, len(items))

    def at(mean_square: float) -> float:
        total = mean_square + (k - 1) * error + k / n * (lean - error)
        return max(float((mean_square - error) / total), -1) if total > 0 else -1.0

    icc = at(between)
    share = max(icc, 1e-9)  # Satterthwaite's degrees of freedom need positive terms
    a, b = k * share * lean, (n * (1 - share) + k * share * (n - 1)) * error
    df = (a + b) ** 2 / (a**2 / df_raters + b**2 / df_error)
    low, high = at(between / fdtri(df_items, df, 0.975)), at(between * fdtri(df, df_items, 0.975))
    return Coefficient(icc, low, high, len(items))


def mean_gap(bootstrap: ItemBootstrap, marks: Marks) -> Coefficient:
    items = np.flatnonzero(marks.counts > 1)
    return _mean(bootstrap, items, marks.gaps[items])


def leniency(bootstrap: ItemBootstrap, marks: Marks, rater: int) -> Coefficient:
    """How far the rater's marks lie above the others' mean for the same items."""
    own = marks.only((marks.rater == rater) & (marks.counts[marks.item] > 1))
    others = (marks.totals[own.item] - own.value) / (marks.counts[own.item] - 1)
    return _mean(bootstrap, own.item, own.value - others)


def try_marker(bootstrap: ItemBootstrap, marks: Marks, rater: int) -> MarkTrial | None:
    """None where no item allows the comparison."""
    others = marks.only(marks.rater != rater)
    items = np.flatnonzero((marks.counts > others.counts) & (others.counts > 1))
    if not len(items):
        return None
    own = (marks.gap_totals - others.gap_totals)[items] / others.counts[items]
    theirs = others.gaps[items]
    return MarkTrial(
        gap=_mean(bootstrap, items, own),
        others_gap=_mean(bootstrap, items, theirs),
        difference=_mean(bootstrap, items, own - theirs),
    )


def _mean(bootstrap: ItemBootstrap, items: np.ndarray, values: np.ndarray) -> Coefficient:
    draws = bootstrap.means(items, values[:, None])[:, 0]
    low, high = np.quantile(draws[1:], [0.025, 0.975])
    return Coefficient(float(draws[0]), float(low), float(high), len(items))


def _within(group: np.ndarray, value: np.ndarray) -> float:
    """The sum of squares about each group's mean."""
    return float(((value - (np.bincount(group, value) / np.bincount(group))[group]) ** 2).sum())


def _two_way_fit(item: np.ndarray, rater: np.ndarray, value: np.ndarray) -> tuple[float, int]:
    """The residual sum of squares of mark = item + rater, and that model's rank."""
    row, column = np.tile(np.arange(len(item)), 2), np.r_[item, item.max() + 1 + rater]
    # Columns of unit length let the solver finish in a few steps.
    design = sparse.csr_matrix((np.bincount(column)[column] ** -0.5, (row, column)))
    fitted = design @ lsqr(design, value, atol=1e-13, btol=1e-13)[0]
    apart = connected_components(design.T @ design, directed=False)[0]
    return float(((value - fitted) ** 2).sum()), design.shape[1] - apart
