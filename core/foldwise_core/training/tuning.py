"""Choose a model's settings from its training rows alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.models.spec import ModelSpec
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import concat_predictions
from foldwise_core.scoring.primary_metric import higher_is_better, primary_score
from foldwise_core.splitting.splits import Split, make_shuffled_folds, make_time_folds
from foldwise_core.training.fold import Fold


def inner_splits(fold: Fold) -> list[Split]:
    constraints, seed = fold.context.constraints, fold.context.options.seed
    if constraints.times is not None:
        splits = make_time_folds(fold.train, constraints, INNER_FOLDS)
    else:
        splits = make_shuffled_folds(fold.train, constraints, INNER_FOLDS, seed)
    return [split for split in splits if len(split.test) and len(split.train)]


def tune_hyperparameters(
    fold: Fold, model: ModelSpec, settings: Mapping[str, Any], scoring: ScoringOptions
) -> tuple[dict[str, Any], pd.DataFrame | None]:
    """The best settings and each one's score. If nothing can be scored, the given ones."""
    candidates = model.candidates()
    pieces: list[list] = [[] for _ in candidates]
    for split in inner_splits(fold):
        inner = Fold(fold.context, split, split.train)  # preparation is part of what is tested
        for its_pieces, candidate in zip(pieces, candidates, strict=True):
            fitted = inner.fit(model, {**settings, **candidate})
            its_pieces.append(inner.predicted(model, fitted, "test", scheme="folds"))
    scores = np.array(
        [primary_score(concat_predictions(p), scoring) if p else np.nan for p in pieces]
    )
    if np.isnan(scores).all():
        return dict(settings), None
    best = int(np.nanargmax(scores if higher_is_better(scoring) else -scores))
    names = [
        ", ".join(f"{label} {value:g}" for label, value in model.label_settings(candidate).items())
        for candidate in candidates
    ]
    table = pd.DataFrame(
        {
            "repeat": fold.split.repeat,
            "fold": fold.split.fold,
            "setting": names,
            "score": scores,
            "chosen": np.arange(len(names)) == best,
        }
    )
    return {**settings, **candidates[best]}, table


INNER_FOLDS = 3
