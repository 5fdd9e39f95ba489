"""The range of amounts whose errors can be scored."""

from __future__ import annotations

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.wording import quote

# An interval for the squared error takes fourth powers, which must stay within a float.
LARGEST, SMALLEST = 1e60, 1e-60


def check_not_huge(column: str, values: np.ndarray) -> None:
    largest = _largest(values)
    if abs(largest) > LARGEST:
        raise UserError(
            f"Column {quote(column)} holds {largest:.3g}, and errors cannot be worked out beyond "
            f"{LARGEST:g}. If that value stands for missing, blank it. Otherwise use a larger unit."
        )


def check_not_tiny(column: str, values: np.ndarray) -> None:
    largest = abs(_largest(values))
    if 0 < largest < SMALLEST:
        raise UserError(
            f"Column {quote(column)} holds nothing further from 0 than {largest:.3g}, and errors "
            f"cannot be worked out below {SMALLEST:g}. Multiply it up, by using a smaller unit."
        )


def _largest(values: np.ndarray) -> float:
    """The finite value that is furthest from zero."""
    finite = values[np.isfinite(values)]
    return float(finite[np.abs(finite).argmax()]) if len(finite) else 0.0
