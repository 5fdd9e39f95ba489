"""Arithmetic on numbers that were written as decimals."""

from __future__ import annotations

import numpy as np

_DIGITS = 14
_MOST_DECIMALS = 22  # a higher power of ten is not exact
_NOISE = 2 * np.finfo(float).eps


def without_noise(values: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Each result as the short decimal that it misses only by floating-point error, if any.

    So 66.3 - 61.1 is 5.2, and 1 / 3 is left as it is. The error is in proportion to `size`: the
    result of a product, or the terms of a sum without their signs.
    """
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(_DIGITS - np.ceil(np.log10(size)), 0, _MOST_DECIMALS)
        rounded = np.rint(values * scale) / scale
        return np.where(np.abs(rounded - values) <= _NOISE * size, rounded + 0.0, values)
