"""What can only be noticed once there are scores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import isnan

import numpy as np

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.external.scores import other_class_fix
from foldwise_core.findings import Finding, Fix
from foldwise_core.scoring.clusters import shapeless_silhouette
from foldwise_core.scoring.format_scores import amount, percent, score_text, with_interval
from foldwise_core.scoring.metrics import METRICS, Score
from foldwise_core.scoring.segments import row_losses
from foldwise_core.scoring.sufficient_stats import predicted_of
from foldwise_core.wording import counted, listed, quoted

_OVERFIT_GAP = 0.1
_REVERSED_AUC = 0.3  # or any AUC whose whole interval is under 0.5
_CLEAR_SILHOUETTE = 0.03  # above that of a cloud with no groups


def _no_better_than_guessing(s: Standings, model: str) -> Iterator[Finding]:
    test = s.against_guessing(model)
    if test is not None and not test.beaten:
        yield Finding(
            "no_better_than_baseline",
            "warning",
            f"{s.title(model)} is not clearly better than guessing, which scores {test.chance:g}: "
            f"its {s.title_of(test.score)} is "
            f"{with_interval(test.score, test.value, test.low, test.high)}.",
            "Its other scores could be luck, or only reflect what is commonest.",
            "Do not rely on it. Look for more telling inputs, or for more rows.",
        )


def overfit(s: Standings, model: str) -> tuple[Score, float, float] | None:
    """The score on training rows and on test rows, where the first is far above the second."""
    training = s.training_card(model)
    if training is None:
        return None
    # The gap is judged on a score that runs up to 1.
    options = [s.score, Score("r2"), Score("roc_auc", "macro")]
    score = next(
        option
        for option in options
        if option.metric in s.study.task.metrics
        and METRICS[option.metric].higher_is_better
        and METRICS[option.metric].bounds[1] == 1
    )
    seen, unseen = training.value(score), s.card(model).value(score)
    clear = seen - unseen > _OVERFIT_GAP and seen > s.interval(model, score)[1]
    return (score, seen, unseen) if clear else None


def _overfitting(s: Standings, chosen: str) -> Iterator[Finding]:
    for model in s.entrants:
        if found := overfit(s, model):
            score, seen, unseen = found
            yield Finding(
                "overfitting",
                "warning" if model == chosen else "note",
                f"{s.title(model)} overfits: its {s.title_of(score)} is {score_text(score, seen)} "
                f"on the rows that it learned from and {score_text(score, unseen)} on others.",
                "It memorises details that do not carry over. Only the lower score is reported.",
                "Simpler settings or more rows may raise it.",
            )


def _reversed_scores(s: Standings, chosen: str) -> Iterator[Finding]:
    score = Score("roc_auc", label=s.judging.positive)
    for model in s.entrants if s.results.recipe.given else ():
        value = s.card(model).value(score)
        if value < 0.5 and (s.interval(model, score)[1] < 0.5 or value < _REVERSED_AUC):
            yield Finding(
                "reversed_score",
                "serious",
                f"The score of {s.title(model)} may be for the other class: read as a score for "
                f"{quoted(score.label)}, its ROC AUC is {value:.3f}, where guessing scores 0.5.",
                f"Read the other way round, it would be {1 - value:.3f}.",
                "Check which class a high score stands for.",
                fix=other_class_fix(s.results, model),
            )


def _one_threshold_for_all(s: Standings, chosen: str) -> Iterator[Finding]:
    scored = [s.tested[model] for model in s.entrants if s.tested[model].scores is not None]
    if s.judging.rule == "fixed" and len(scored) > 1 and not all(p.probabilities for p in scored):
        yield Finding(
            "threshold_scales",
            "warning",
            f"One threshold, {amount(s.judging.level)}, is applied to every model, but each "
            "model's scores have a scale of their own.",
            "It may suit only one of them, so do not compare their accuracy, precision or recall.",
            "A rule picks a threshold for each model.",
            fix=Fix("Pick each model's threshold by the lowest cost", judging={"rule": "cost"}),
        )


def _never_predicted(s: Standings, model: str) -> Iterator[Finding]:
    card = s.card(model)
    if "predicted" in card.totals:
        never = (card.totals["predicted"][0] == 0) & (card.totals["actual"][0] > 0)
        if never.any():
            names = listed(quoted(card.predictions.classes[i]) for i in np.flatnonzero(never))
            yield Finding(
                "never_predicted",
                "note",
                f"{s.title(model)} never predicts {names}.",
                "Precision is undefined there, and counts as 0 in the averages.",
                "A lower threshold or class weights would make it try.",
            )


def _heavy_tails(s: Standings, model: str) -> Iterator[Finding]:
    p = s.predictions(model)
    squares = np.sort(row_losses(p) ** 2)
    worst = max(1, len(p) // 100)
    if len(p) >= 30 and squares[-worst:].sum() > 0.35 * squares.sum():
        yield Finding(
            "heavy_tails",
            "warning",
            f"The worst {counted(worst / s.card(model).passes, 'row')} of {s.title(model)} make up "
            f"{percent(squares[-worst:].sum() / squares.sum())} of its squared error.",
            "RMSE, MSE and R² hang on a few rows, so their intervals may be too narrow.",
            "Look at those rows under Mistakes, and judge by MAE or the median error as well.",
        )


def _no_structure(s: Standings, model: str) -> Iterator[Finding]:
    card = s.card(model)
    p, silhouette = card.predictions, card.value(Score("silhouette"))
    if p.points is None:
        return
    clustered = predicted_of(p) >= 0
    count = len(np.unique(predicted_of(p)[clustered]))
    if isnan(silhouette):
        seen = f"{s.title(model)} found {counted(count, 'cluster')}."
    else:
        shapeless = shapeless_silhouette(p.points[clustered], count)
        # Groups that match the known ones are real, however much they overlap.
        matches = s.against_guessing(model)
        if silhouette > shapeless + _CLEAR_SILHOUETTE or (matches and matches.low > 0.25):
            return
        seen = (
            f"The clusters of {s.title(model)} have a silhouette of {silhouette:.2f}, and cutting "
            f"up one cloud with no groups in it gives {shapeless:.2f}."
        )
    yield Finding(
        "no_structure",
        "warning",
        seen,
        "There is no sign of real groups: a method will cut up any data that it is given.",
        "Treat the clusters as convenient slices at most, or try other columns.",
    )


def _spent_final_test(s: Standings, chosen: str) -> Iterator[Finding]:
    final = s.results.final
    if final is not None and final.look > 1:
        yield Finding(
            "final_test_spent",
            "serious",
            f"The final test set is spent: it has been looked at {final.look} times.",
            "Choices made after the first look can fit its rows, so its score may be too high.",
            "A fresh final test needs new data.",
        )


Check = Callable[[Standings, str], Iterator[Finding]]
_SHARED: tuple[Check, ...] = (_spent_final_test, _no_better_than_guessing, _overfitting)
_CHECKS: dict[str, tuple[Check, ...]] = {
    "classification": (_reversed_scores, _one_threshold_for_all, *_SHARED, _never_predicted),
    "multilabel": (*_SHARED, _never_predicted),
    "regression": (*_SHARED, _heavy_tails),
    "clustering": (_no_structure, _no_better_than_guessing),
}


def after_run(s: Standings) -> list[Finding]:
    if s.running or s.chosen is None:
        return []
    return [found for check in _CHECKS[s.results.recipe.task] for found in check(s, s.chosen)]
