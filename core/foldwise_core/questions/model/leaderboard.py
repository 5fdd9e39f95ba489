"""The models in order of their headline score."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, Series, View
from foldwise_core.questions.phrases import explain_metric
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task

_MOST_EXTRAS = 4
_EXTRAS: dict[Task, Callable[[Leaderboard], list[MetricKey]]] = {
    Task.CLASSIFICATION: lambda run: [
        MetricKey("c_index" if run.study.follow_up else "accuracy"),
        metric_key(
            run.scoring, "precision_in_population" if run.scoring.prevalence else "precision"
        ),
        *(metric_key(run.scoring, key) for key in ("recall", "f1", "roc_auc")),
        metric_key(run.scoring, "average_precision"),
    ],
    Task.MULTILABEL: lambda _: [
        *(MetricKey("f1", "micro"), MetricKey("roc_auc", "macro")),
        *(MetricKey("hamming_loss"), MetricKey("exact_match"), MetricKey("f1", "macro")),
    ],
    Task.REGRESSION: lambda _: [
        MetricKey(key) for key in ("mae", "median_error", "r2", "rmse", "mape")
    ],
    Task.CLUSTERING: lambda _: [
        MetricKey(key)
        for key in ("adjusted_rand", "v_measure", "silhouette", "stability", "davies_bouldin")
    ],
}


def _extras(run: Leaderboard) -> list[MetricKey]:
    cards = [run.card(name) for name in run.tested]
    of_grades = [MetricKey("gini"), MetricKey("ks")] if "grades" in run.figures else []
    return [
        score
        for score in (*of_grades, *_EXTRAS[run.results.recipe.task](run))
        if score != run.score and not (cards and all(card.lacks(score) for card in cards))
    ][:_MOST_EXTRAS]


def _card(run: Leaderboard, model: str, score: MetricKey) -> Scorecard:
    """Beside the first answer, a count's share is the one that it gives."""
    counted = run.two_classes and METRICS[score.metric].needs == "answers" and not score.average
    return run.expected_card(model) if counted else run.card(model)


def _note(run: Leaderboard, model: str) -> str:
    if model not in run.tested:
        error = run.results[model].error
        return (
            f"Failed: {error}" if error else "Waiting" if run.running else "Stopped before a result"
        )
    return run.card(model).note(run.score)


def _title(run: Leaderboard, model: str) -> str:
    """After Stop, a model that got through fewer folds than another says so."""
    if run.running or model not in run.tested:
        return run.title(model)
    done, most = len(run.card(model).folds), max(len(run.card(name).folds) for name in run.tested)
    return run.title(model) + (f" ({done} of {most} folds)" if done < most else "")


def leaderboard(run: Leaderboard, view: View) -> Figure:
    order = [*run.ranked, *(m.name for m in run.results.models if m.name not in run.ranked)]
    selected, extras = run.viewed(view), {run.title_of(score): score for score in _extras(run)}
    rows = []
    for model in order:
        row: dict[str, object] = {"model": model, "name": _title(run, model)}
        if model in run.tested:
            row[run.score_title] = run.value(model)
            row["low"], row["high"] = run.interval(model)
            row |= {title: _card(run, model, score).value(score) for title, score in extras.items()}
        rows.append(row | {"note": _note(run, model)})
    numbers = [run.score_title, "low", "high", *extras]
    table = pd.DataFrame(rows, columns=["model", "name", *numbers, "note"])
    tips = {}
    if selected is not None and selected in run.tested:
        every = {run.score_title: run.score, **extras}
        tips = {
            name: explain_metric(x, run.card(selected), run.title(selected))
            for name, x in every.items()
        }
    way = "Higher" if METRICS[run.score.metric].higher_is_better else "Lower"
    return Figure(
        "leaderboard",
        "ranges",
        f"Models by {run.score_title}",
        table.astype(dict.fromkeys(numbers, float)),
        caption=f"{way} is better. Whiskers are 95% intervals: where the true score likely lies.",
        x=Axis(run.score_title, run.score_title),
        y=Axis("name", "Model"),
        low="low",
        high="high",
        text="note",
        by="model",
        series=tuple(
            Series(name, colour=run.colour(name), strong=name == selected) for name in order
        ),
        extras=tuple(extras),
        tips=tips,
        hover=("name", *numbers[:3]),
    )
