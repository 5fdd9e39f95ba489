"""Predictions for rows whose outcome is not in yet, which can still be watched for drift."""

from __future__ import annotations

import numpy as np
import pandas as pd

PENDING = "pending"  # its key in ModelResult.tables


def pending_table(
    rows: np.ndarray, predicted: np.ndarray | None, scores: np.ndarray | None
) -> pd.DataFrame:
    """The stored form of these rows' answers."""
    table = pd.DataFrame({"row": rows})
    for name, values in (("predicted", predicted), ("scores", scores)):
        if values is not None:
            table = table.join(pd.DataFrame(values).add_prefix(f"{name} "))
    return table
