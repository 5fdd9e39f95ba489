"""Tell raters' marks and measurements from numbers that only stand for classes."""

from __future__ import annotations

import numpy as np

_MOST_GRADES = 10  # different values
_FEWEST_AMOUNTS = 6
_MOST_CODES = 200


def are_amounts(values: np.ndarray, codes: np.ndarray) -> bool:
    """`codes` is items by raters: a place in `values`, or -1 for a gap."""
    rank = np.argsort(np.argsort(values))
    item, rater = np.nonzero(codes >= 0)
    given = rank[codes[item, rater]]
    if len(values) <= _MOST_GRADES:
        # So few marks cannot take many values, but they seldom repeat, and leave steps unused.
        return len(values) >= max(_FEWEST_AMOUNTS, len(given) / 2) and np.ptp(values) > len(given)
    if len(values) > _MOST_CODES or (values % 1).any():
        return True
    paired = item[1:] == item[:-1]
    return not _behave_as_codes(given[:-1][paired], given[1:][paired], given)


def _behave_as_codes(a: np.ndarray, b: np.ndarray, ranks: np.ndarray) -> bool:
    """Raters often give the very same code, and otherwise one that is no nearer than luck."""
    if not len(a):
        return False
    shares, steps = np.bincount(ranks) / len(ranks), np.abs(a - b)
    luck = shares @ shares
    if not steps.any() or (steps == 0).mean() - luck < 0.2 * (1 - luck):
        return False
    below = shares.cumsum()
    apart_by_luck = 2 * below @ (1 - below) / (1 - luck)
    return bool(steps[steps > 0].mean() > 0.7 * apart_by_luck)
