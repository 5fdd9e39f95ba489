"""The score in each fold."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, View
from foldwise_core.questions.drawing import (
    Undrawable,
    model_series,
    stack_series,
    viewed_model,
)
from foldwise_core.scoring.format_scores import (
    format_score,
)


def fold_scores(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    folds = sorted({fold for name in run.tested for fold in run.card(name).folds})
    number = {fold: index for index, fold in enumerate(folds, start=1)}
    pieces = {}
    for name in run.candidates or run.tested:
        its, values = run.card(name).folds, run.card(name).by_fold(run.score)
        known = [fold for fold, value in zip(its, values, strict=True) if not np.isnan(value)]
        if known:
            pieces[name] = {
                "test": [number[fold] for fold in known],
                "repeat": [repeat + 1 for repeat, _ in known],
                "fold": [fold + 1 for _, fold in known],
                run.score_title: values[~np.isnan(values)],
            }
    if not pieces:
        raise Undrawable(card.note(run.score) or "The score is undefined in every fold.")
    caption = "Each fold is a separate test. Lines that cross often are models too close to call."
    if model in pieces:
        values = card.by_fold(run.score)
        low, high = (format_score(run.score, end(values)) for end in (np.nanmin, np.nanmax))
        caption = f"{run.title(model)} ranges from {low} to {high}. {caption}"
    return Figure(
        "fold_scores",
        "lines",
        f"{run.score_title} in each fold",
        stack_series("model", pieces),
        caption=caption,
        x=Axis("test", "Fold" if card.passes == 1 else "Fold, through all repeats", whole=True),
        y=Axis(run.score_title, run.score_title),
        by="model",
        series=tuple(model_series(run, name, model, markers=True) for name in pieces),
        hover=("model", "repeat", "fold", run.score_title),
    )
