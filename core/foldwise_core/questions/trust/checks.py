"""What can only be noticed once there are scores."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.external.scores import other_class_fix
from foldwise_core.findings import Finding, Fix
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
)
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.row_losses import row_losses
from foldwise_core.wording import join_words, pluralise, quote

_REVERSED_AUC = 0.3  # or any AUC whose whole interval is under 0.5


def reversed_scores(run: Leaderboard) -> Iterator[Finding]:
    score = MetricKey("roc_auc", label=run.scoring.positive)
    asks = run.results.recipe.given and "reversed_score" not in run.results.recipe.overruled
    for model in run.candidates if asks else ():
        value = run.card(model).value(score)
        if value < 0.5 and (run.interval(model, score)[1] < 0.5 or value < _REVERSED_AUC):
            turn = other_class_fix(run.results, model)
            keep = Fix("Keep it as it is", extend={"overruled": ("reversed_score",)})
            yield Finding(
                "reversed_score",
                "serious",
                f"The score of {run.title(model)} may be for the other class.",
                f"Read the other way round, it would be {1 - value:.3f}.",
                "Check which class a high score stands for.",
                fix=turn,
                question=f"Does a high score of {run.title(model)} stand for {quote(score.label)}",
                choices=(turn, keep) if turn else (keep,),
                evidence=f"Read as a score for {quote(score.label)}, its ROC AUC is {value:.3f}, "
                "where guessing scores 0.5.",
            )


def one_threshold_for_all(run: Leaderboard) -> Iterator[Finding]:
    scored = [run.tested[model] for model in run.candidates if run.tested[model].scores is not None]
    if run.scoring.rule == "fixed" and len(scored) > 1 and not all(p.probabilities for p in scored):
        yield Finding(
            "threshold_scales",
            "warning",
            f"One threshold, {format_number(run.scoring.level)}, is applied to every model, but "
            "each model's scores have a scale of their own.",
            "It may suit only one of them, so do not compare their accuracy, precision or recall.",
            "A rule picks a threshold for each model.",
            fix=Fix(
                "Pick each model's threshold for the fewest mistakes", judging={"rule": "cost"}
            ),
        )


def never_predicted(run: Leaderboard) -> Iterator[Finding]:
    model = run.model
    card = run.card(model)
    if "predicted" in card.totals:
        never = (card.totals["predicted"][0] == 0) & (card.totals["actual"][0] > 0)
        if never.any():
            names = join_words(quote(card.predictions.classes[i]) for i in np.flatnonzero(never))
            yield Finding(
                "never_predicted",
                "note",
                f"{run.title(model)} never predicts {names}.",
                "Precision is undefined there, and counts as 0 in the averages.",
                "A lower threshold would make it try.",
            )


def heavy_tails(run: Leaderboard) -> Iterator[Finding]:
    model = run.model
    p = run.predictions(model)
    squares = np.sort(row_losses(p) ** 2)
    worst = max(1, len(p) // 100)
    if len(p) >= 30 and squares[-worst:].sum() > 0.35 * squares.sum():
        yield Finding(
            "heavy_tails",
            "warning",
            f"The worst {pluralise(worst / run.card(model).passes, 'row')} of {run.title(model)} "
            f"make up {format_percent(squares[-worst:].sum() / squares.sum())} of its squared "
            "error.",
            "RMSE, MSE and R² hang on a few rows, so their intervals may be too narrow.",
            "Look at those rows under Mistakes, and judge by MAE or the median error as well.",
        )


def spent_final_test(run: Leaderboard) -> Iterator[Finding]:
    final = run.results.final
    if final is not None and final.look > 1:
        yield Finding(
            "final_test_spent",
            "serious",
            f"The final test set is spent: it has been looked at {final.look} times.",
            "Choices made after the first look can fit its rows, so its score may be too high.",
            "A fresh final test needs new data.",
        )
