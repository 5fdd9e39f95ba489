"""The population stability index (PSI): how far one set of rows has moved from another."""

import numpy as np
from numpy.typing import ArrayLike

_BANDS = 10
_FEWEST_EXPECTED = 5
_EMPTY_BAND_COUNT = 0.5


def population_stability(
    reference: ArrayLike, current: ArrayLike, *, categories: bool | None = None, effect: float = 1
) -> tuple[float, float]:
    """PSI of `current` against `reference`, and the chance of such a difference without a shift.

    Numbers are counted in the reference's deciles. Category codes are counted one by one, with
    the rare ones pooled. Unless `categories` says otherwise, floats are numbers and integers are
    codes. NaN, or a negative code, is missing and has a band of its own. The p-value is Pearson's
    test of homogeneity, on counts that are divided by the design `effect` (Rao and Scott). Both
    are NaN if either side is empty.
    """
    before, after = np.asarray(reference), np.asarray(current)
    if not before.size or not after.size:
        return float("nan"), float("nan")
    if categories is None:
        categories = before.dtype.kind != "f" and after.dtype.kind != "f"
    counts = _code_counts(before, after) if categories else _decile_counts(before, after)
    counts = _pool_rare(counts) if categories else counts[:, counts.any(axis=0)]
    if counts.shape[1] < 2:
        return 0.0, 1.0
    # An empty band would make the index infinite.
    shares = np.where(counts > 0, counts, _EMPTY_BAND_COUNT) / counts.sum(axis=1, keepdims=True)
    psi = np.sum((shares[1] - shares[0]) * np.log(shares[1] / shares[0]))
    from scipy.stats import chi2_contingency  # here, since it is slow to load

    return float(psi), float(chi2_contingency(counts / effect).pvalue)


def _decile_counts(reference: np.ndarray, current: np.ndarray) -> np.ndarray:
    """Rows in each of the reference's deciles, then the missing rows: one line for each side."""
    sides = [reference.astype(float), current.astype(float)]
    known = sides[0][np.isfinite(sides[0])]
    edges = np.empty(0)
    if known.size:
        edges = np.quantile(known, np.arange(1, _BANDS) / _BANDS, method="inverted_cdf")
        # A value that fills several deciles is a band of its own, so a move either way shows.
        values, filled = np.unique(edges, return_counts=True)
        edges = np.union1d(values, np.nextafter(values[filled > 1], -np.inf))
    missing = edges.size + 1
    bands = [np.where(np.isnan(side), missing, np.searchsorted(edges, side)) for side in sides]
    return np.array([np.bincount(side, minlength=missing + 1) for side in bands])


def _code_counts(reference: np.ndarray, current: np.ndarray) -> np.ndarray:
    """Rows with each code, missing included: one line for each side."""
    both = np.nan_to_num(np.concatenate([reference, current]).astype(float), nan=-1.0)
    values, codes = np.unique(np.maximum(both, -1.0), return_inverse=True)
    sides = np.split(codes, [reference.size])
    return np.array([np.bincount(side, minlength=values.size) for side in sides])


def _pool_rare(counts: np.ndarray) -> np.ndarray:
    """Pool the codes that are too rare for the chi-squared test into one band."""
    expected = counts.sum(axis=0) * counts.sum(axis=1).min() / counts.sum()
    rare = expected < _FEWEST_EXPECTED
    pooled = np.column_stack([counts[:, ~rare], counts[:, rare].sum(axis=1)])
    return pooled[:, pooled.any(axis=0)]
