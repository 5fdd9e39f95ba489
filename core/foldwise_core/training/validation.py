"""Validation rows inside a fold's training rows, for early stopping and for blending."""

from __future__ import annotations

import numpy as np

from foldwise_core.models.spec import ValidationSplit
from foldwise_core.splitting.splits import make_shuffled_folds, make_time_folds
from foldwise_core.splitting.stratify import SplitConstraints

_TIME_FOLDS, _LATEST_FOLDS = 5, 3


def make_validation_splits(
    constraints: SplitConstraints, size: int, seed: int, folds: int, count: int
) -> list[ValidationSplit]:
    """The first `count` of that many folds of `size` rows.

    With times they are the three latest sixths instead, the last first, each after training on
    all before it: one stretch may be a season in which nothing learnt earlier holds.
    No subject is on both sides, so there is no split if there is one subject or one moment.
    """
    rows = np.arange(size)
    if constraints.times is not None:
        splits = make_time_folds(rows, constraints, _TIME_FOLDS)[::-1][:_LATEST_FOLDS]
    else:
        splits = make_shuffled_folds(rows, constraints, folds, seed)[:count]
    pairs = ((split.train, split.test) for split in splits)
    return [(train, validation) for train, validation in pairs if len(train) and len(validation)]
