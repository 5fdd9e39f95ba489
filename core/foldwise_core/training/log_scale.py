"""Fit an amount on its own scale or on a log scale, whichever does better on inner folds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise_core.models.amounts import LogScale, suits_log_scale
from foldwise_core.models.spec import FittedModel, ModelSpec
from foldwise_core.training.fold import Fold
from foldwise_core.training.tuning import inner_splits

TRIAL_ROWS = 10_000  # the most that an inner fold learns from
_ENOUGH_HELD_OUT = 2_000  # rows, for the smearing factor
_LEAST_GAIN = 0.03  # in RMSE and MAE together


def fit_on_best_scale(fold: Fold, model: ModelSpec, settings: Mapping[str, Any]) -> FittedModel:
    """An ensemble's members, and any target but a skewed amount, are fitted as they are."""
    tried = fold.context.heeds_skew and model.input_format != "none" and not model.members
    if not tried or not suits_log_scale(fold.y):
        return fold.fit(model, settings)
    scale = LogScale.of(fold.y)
    smearing = _smearing_if_better(fold, model, settings, scale)
    if smearing is None:
        return fold.fit(model, settings)
    fitted = fold.fit(model, settings, scale.forward(fold.y))
    fitted = replace(fitted, log_sign=scale.sign, chosen=fitted.chosen | {"log_scale": True})
    return fitted.mapped(lambda logs: scale.back(logs, smearing))


def _smearing_if_better(
    fold: Fold, model: ModelSpec, settings: Mapping[str, Any], scale: LogScale
) -> float | None:
    """The last inner fold, which in time is the latest, decides. Small tables smear on all."""
    actual, held_out = fold.context.actual, []
    assert actual is not None
    for split in inner_splits(fold)[::-1]:
        train = split.train[:: -(-len(split.train) // TRIAL_ROWS)]
        test = fold.context.design.in_proportion(split.test, len(split.test))
        inner, y = Fold(fold.context, replace(split, test=test), train), actual[test]
        x = inner.matrix(model.input_format, "test")
        logs = inner.fit(model, settings, scale.forward(inner.y)).predict(x)
        held_out.append((y, logs))
        if len(held_out) == 1:
            logged, plain = scale.back(logs, scale.smearing(held_out)), inner.fit(model, settings)
            ours, theirs = _errors(logged - y), _errors(plain.predict(x) - y)
            if (ours >= theirs).any() or ours.prod() > (1 - _LEAST_GAIN) * theirs.prod():
                return None
        if sum(len(y) for y, _ in held_out) >= _ENOUGH_HELD_OUT:
            break
    return scale.smearing(held_out) if held_out else None


def _errors(error: np.ndarray) -> np.ndarray:
    """RMSE and MAE. The first alone would hang on a few large rows."""
    return np.array([np.sqrt(np.mean(error**2)), np.mean(np.abs(error))])
