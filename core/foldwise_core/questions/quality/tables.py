"""The exported confusion matrices."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis


def confusion_table(analysis: Analysis) -> pd.DataFrame:
    parts = []
    for model in analysis.tested:
        card = analysis.card(model).sample
        p, n = card.predictions, len(card.predictions.classes)
        counts = np.full(n * n, np.nan)
        if p.actual is not None and p.predicted is not None:
            cells = p.actual.astype(np.int64) * n + p.predicted
            counts = np.bincount(cells, p.design.row_weights, n * n) / card.passes
        names = pd.DataFrame({"model": model, "actual": p.classes})
        columns = [f"predicted: {name}" for name in p.classes]
        parts.append(names.join(pd.DataFrame(counts.reshape(n, n), columns=columns)))
    return pd.concat(parts, ignore_index=True)


def label_confusion_table(analysis: Analysis) -> pd.DataFrame:
    rows = []
    for model in analysis.tested:
        card = analysis.card(model)
        p = card.predictions
        for label in p.classes:
            counts = [np.nan] * 4 if p.predicted is None else map(float, card.cells(label))
            rows.append((model, label, *counts))
    columns = ["model", "label", "tp", "fp", "fn", "tn"]
    return pd.DataFrame(rows, columns=columns)
