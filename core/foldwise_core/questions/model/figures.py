"""What the choice of a model rests on: its pairs, its tuning and its number of clusters."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, Series, View
from foldwise_core.questions.drawing import (
    Undrawable,
    model_series,
    stack_series,
    viewed_model,
)
from foldwise_core.questions.quality.last_value import beats_last_value
from foldwise_core.questions.why.importance_figures import own_or_first
from foldwise_core.recipe import BASELINE, LAST_VALUE
from foldwise_core.scoring.comparison import Comparison
from foldwise_core.scoring.format_scores import (
    format_score,
)
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.wording import pluralise


def cluster_count(run: Leaderboard, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    found = {name: stages for name in run.candidates if (stages := run.stages(name, "test"))}
    if not found:
        waiting = "Other numbers of clusters are tried once the scores are in."
        raise Undrawable(waiting if run.running else "No other numbers of clusters were tried.")
    told = model if model in found else next(iter(found))
    pick = max if METRICS[run.score.metric].higher_is_better else min
    best = pick(found[told], key=lambda stage: stage.value)
    pieces = {
        name: {"clusters": [x.step for x in stages], run.score_title: [x.value for x in stages]}
        for name, stages in found.items()
    }
    return Figure(
        "cluster_count",
        "lines",
        "Score against number of clusters",
        stack_series("model", pieces),
        caption=f"{run.title(told)} does best with {pluralise(best.step, 'cluster')} "
        f"({format_score(run.score, best.value)}). A flat line means that no number stands out.",
        x=Axis("clusters", "Number of clusters", whole=True),
        y=Axis(run.score_title, run.score_title),
        by="model",
        series=tuple(model_series(run, name, told, markers=True) for name in found),
        hover=("model", "clusters", run.score_title),
    )


def tuning(run: Leaderboard, view: View) -> Figure:
    tables = {model.name: model.tuning for model in run.results.models}
    model, tried = own_or_first(run, view, tables, "Settings appear here once a fold is tuned.")
    by_setting = tried.groupby("setting", sort=False)
    mean, spread, wins = (
        by_setting["score"].mean(),
        by_setting["score"].std(),
        by_setting["chosen"].sum(),
    )
    columns = {"score": mean, "low": mean - spread, "high": mean + spread, "Times chosen": wins}
    table = pd.DataFrame(columns).reset_index().assign(model=model)
    return Figure(
        "tuning",
        "ranges",
        f"Settings tried: {run.title(model)}",
        table,
        caption=f"Chosen in {wins.max()} of {pluralise(wins.sum(), 'fold')}: {wins.idxmax()}. "
        "These scores come from within the training rows; whiskers are the spread over folds.",
        x=Axis("score", run.score_title),
        y=Axis("setting"),
        low="low",
        high="high",
        by="model",
        series=(Series(model, colour=run.colour(model)),),
        extras=("Times chosen",),
        hover=("setting", "score", "Times chosen"),
    )


_PLANNED = "Clear by its own test"
_TINIEST = 1e-300  # a p-value that underflows is still not 0


def _rank_alike(a: MetricKey, b: MetricKey) -> bool:
    return a == b or {a.metric, b.metric} <= {"r2", "rmse", "mse"}


def _reading(run: Leaderboard, pair: Comparison) -> str:
    """The verdict rests on one planned test against each baseline, so the table says so too."""
    if pair.clear:
        return "Clear"
    if pair.model_b == LAST_VALUE and beats_last_value(run, pair.model_a):
        return _PLANNED
    guessing = run.against_guessing(pair.model_a) if pair.model_b == BASELINE else None
    if guessing and guessing.beaten and _rank_alike(guessing.score, run.score):
        return _PLANNED
    return "Not tested" if np.isnan(pair.p_value) else "Too close to call"


def _gap_ends(run: Leaderboard, pair: Comparison) -> str:
    ends = (pair.low, pair.high) if pair.difference >= 0 else (-pair.high, -pair.low)
    return "" if np.isnan(pair.low) else " to ".join(format_score(run.score, end) for end in ends)


def comparisons(run: Leaderboard, view: View) -> Figure:
    if not run.pairs:
        waiting = "Models are compared when the run has ended."
        raise Undrawable(waiting if run.running else "It takes two models with a score to compare.")
    rows = [
        (
            *(run.title(pair.model_a), run.title(pair.model_b), abs(pair.difference)),
            _gap_ends(run, pair),
            _reading(run, pair),
            max(pair.p_adjusted, _TINIEST),
        )
        for pair in run.pairs
    ]
    methods = " and ".join(dict.fromkeys(pair.method for pair in run.pairs))
    folds = max(len(run.card(name).folds) for name in run.ranked)
    few = f" With {folds} folds, even a large gap may be too close to call."
    return Figure(
        "comparisons",
        "table",
        f"Which gaps in {run.score_title} are clear",
        pd.DataFrame(rows, columns=["Ahead", "Behind", "Gap", "95% interval", "Verdict", "p"]),
        caption=f"A gap is clear when luck would rarely give it (p under 0.05). Test: {methods}, "
        f"allowing for the number of pairs.{few if 1 < folds < 5 else ''}",
        tips={
            "Gap": f"The difference in {run.score_title}.",
            "95% interval": "Of this gap alone, with no allowance for the number of pairs.",
            "Verdict": "Beating a baseline also has a test of its own, which needs no adjustment "
            "for the number of pairs.",
            "p": "How often luck alone would give so large a gap in any of these pairs.",
        },
    )
