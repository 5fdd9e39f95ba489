"""Recalibrate a fitted classifier, from its training rows alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from foldwise_core.models.spec import FittedModel, ModelSpec
from foldwise_core.scoring.recalibration import fit_recalibration
from foldwise_core.training.fold import Fold
from foldwise_core.training.tuning import inner_splits


def recalibrate(
    fold: Fold, model: ModelSpec, settings: Mapping[str, Any], fitted: FittedModel
) -> FittedModel:
    """The map is learnt from inner folds, as a model is too sure of the rows that it has seen."""
    scores, rows = [], []
    for split in inner_splits(fold):
        inner = Fold(fold.context, split, split.train)
        scores.append(inner.fit(model, settings).predict(inner.matrix(model.input_format, "test")))
        rows.append(split.test)
    if not rows:
        return fitted
    assert fold.context.actual is not None
    held = np.concatenate(rows)
    mapped = fit_recalibration(
        np.concatenate(scores), fold.context.actual[held], fold.context.weights(held)
    )
    return fitted.mapped(mapped)
