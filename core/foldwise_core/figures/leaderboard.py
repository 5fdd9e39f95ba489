"""The models in order of their headline score."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.figure import Axis, Figure, Series, View
from foldwise_core.scoring.format_scores import explained
from foldwise_core.scoring.metrics import METRICS, Score
from foldwise_core.scoring.primary_metric import score_for

_MOST_EXTRAS = 4
_EXTRAS: dict[str, Callable[[Standings], list[Score]]] = {
    "classification": lambda s: [
        Score("accuracy"),
        *(score_for(s.judging, key) for key in ("precision", "recall", "f1", "roc_auc")),
        score_for(s.judging, "average_precision"),
    ],
    "multilabel": lambda _: [
        *(Score("f1", "micro"), Score("roc_auc", "macro")),
        *(Score("hamming_loss"), Score("exact_match"), Score("f1", "macro")),
    ],
    "regression": lambda _: [Score(key) for key in ("mae", "median_error", "r2", "rmse", "mape")],
    "clustering": lambda _: [
        Score(key)
        for key in ("adjusted_rand", "v_measure", "silhouette", "stability", "davies_bouldin")
    ],
}


def _extras(s: Standings) -> list[Score]:
    cards = [s.card(name) for name in s.tested]
    return [
        score
        for score in _EXTRAS[s.results.recipe.task](s)
        if score != s.score and not (cards and all(card.lacks(score) for card in cards))
    ][:_MOST_EXTRAS]


def _note(s: Standings, model: str) -> str:
    if model not in s.tested:
        error = s.results[model].error
        return (
            f"Failed: {error}" if error else "Waiting" if s.running else "Stopped before a result"
        )
    return s.card(model).note(s.score)


def _title(s: Standings, model: str) -> str:
    """After Stop, a model that got through fewer folds than another says so."""
    if s.running or model not in s.tested:
        return s.title(model)
    done, most = len(s.card(model).folds), max(len(s.card(name).folds) for name in s.tested)
    return s.title(model) + f" ({done} of {most} folds)" * (done < most)


def leaderboard(s: Standings, view: View) -> Figure:
    order = [*s.ranked, *(m.name for m in s.results.models if m.name not in s.ranked)]
    selected, extras = s.viewed(view), {s.title_of(score): score for score in _extras(s)}
    rows = []
    for model in order:
        row: dict[str, object] = {"model": model, "name": _title(s, model)}
        if model in s.tested:
            row[s.score_title] = s.value(model)
            row["low"], row["high"] = s.interval(model)
            row |= {title: s.card(model).value(score) for title, score in extras.items()}
        rows.append(row | {"note": _note(s, model)})
    numbers = [s.score_title, "low", "high", *extras]
    table = pd.DataFrame(rows, columns=["model", "name", *numbers, "note"])
    tips = {}
    if selected is not None and selected in s.tested:
        every = {s.score_title: s.score, **extras}
        tips = {
            name: explained(x, s.card(selected), s.title(selected)) for name, x in every.items()
        }
    way = "Higher" if METRICS[s.score.metric].higher_is_better else "Lower"
    return Figure(
        "leaderboard",
        "ranges",
        f"Models by {s.score_title}",
        table.astype(dict.fromkeys(numbers, float)),
        caption=f"{way} is better. Whiskers are 95% intervals: where the true score likely lies.",
        x=Axis(s.score_title, s.score_title),
        y=Axis("name", "Model"),
        low="low",
        high="high",
        text="note",
        by="model",
        series=tuple(
            Series(name, colour=s.colour(name), strong=name == selected) for name in order
        ),
        extras=tuple(extras),
        tips=tips,
        hover=("name", *numbers[:3]),
    )
