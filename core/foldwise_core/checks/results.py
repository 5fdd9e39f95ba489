"""What can only be noticed once there are scores."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from foldwise_core.checks import declared
from foldwise_core.checks.cluster_structure import no_structure
from foldwise_core.checks.guessed_class import guessed_class
from foldwise_core.checks.harder_tests import harder_test_findings
from foldwise_core.checks.last_value import no_better_than_last_value
from foldwise_core.checks.new_rows import drift_of_test_file
from foldwise_core.checks.ordered_classes import ordered_classes
from foldwise_core.checks.overfitting import overfitting
from foldwise_core.checks.probabilities import miscalibrated
from foldwise_core.checks.subgroups import SUBGROUP_CHECKS
from foldwise_core.external.scores import other_class_fix
from foldwise_core.findings import Finding, Fix
from foldwise_core.scoring.format_scores import (
    format_interval,
    format_number,
    format_percent,
)
from foldwise_core.scoring.metrics import MetricKey
from foldwise_core.scoring.scored_run import ScoredRun
from foldwise_core.scoring.segments import row_losses
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

_REVERSED_AUC = 0.3  # or any AUC whose whole interval is under 0.5


def _no_better_than_guessing(run: ScoredRun, model: str) -> Iterator[Finding]:
    test = run.against_guessing(model)
    if test is not None and not test.beaten:
        yield Finding(
            "no_better_than_baseline",
            "warning",
            f"{run.title(model)} is not clearly better than guessing, which scores "
            f"{test.chance:g}: its {run.title_of(test.score)} is "
            f"{format_interval(test.score, test.value, test.low, test.high)}.",
            "Its other scores could be luck, or only reflect what is commonest.",
            "Do not rely on it. Look for more telling inputs, or for more rows.",
        )


def _reversed_scores(run: ScoredRun, chosen: str) -> Iterator[Finding]:
    score = MetricKey("roc_auc", label=run.scoring.positive)
    for model in run.candidates if run.results.recipe.given else ():
        value = run.card(model).value(score)
        if value < 0.5 and (run.interval(model, score)[1] < 0.5 or value < _REVERSED_AUC):
            yield Finding(
                "reversed_score",
                "serious",
                f"The score of {run.title(model)} may be for the other class: read as a score for "
                f"{quote(score.label)}, its ROC AUC is {value:.3f}, where guessing scores 0.5.",
                f"Read the other way round, it would be {1 - value:.3f}.",
                "Check which class a high score stands for.",
                fix=other_class_fix(run.results, model),
            )


def _one_threshold_for_all(run: ScoredRun, chosen: str) -> Iterator[Finding]:
    scored = [run.tested[model] for model in run.candidates if run.tested[model].scores is not None]
    if run.scoring.rule == "fixed" and len(scored) > 1 and not all(p.probabilities for p in scored):
        yield Finding(
            "threshold_scales",
            "warning",
            f"One threshold, {format_number(run.scoring.level)}, is applied to every model, but "
            "each model's scores have a scale of their own.",
            "It may suit only one of them, so do not compare their accuracy, precision or recall.",
            "A rule picks a threshold for each model.",
            fix=Fix("Pick each model's threshold by the lowest cost", judging={"rule": "cost"}),
        )


def _never_predicted(run: ScoredRun, model: str) -> Iterator[Finding]:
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


def _heavy_tails(run: ScoredRun, model: str) -> Iterator[Finding]:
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


def _spent_final_test(run: ScoredRun, chosen: str) -> Iterator[Finding]:
    final = run.results.final
    if final is not None and final.look > 1:
        yield Finding(
            "final_test_spent",
            "serious",
            f"The final test set is spent: it has been looked at {final.look} times.",
            "Choices made after the first look can fit its rows, so its score may be too high.",
            "A fresh final test needs new data.",
        )


ResultCheck = Callable[[ScoredRun, str], Iterator[Finding]]
_SHARED: tuple[ResultCheck, ...] = (
    _spent_final_test,
    harder_test_findings,
    drift_of_test_file,
    declared.late_inputs,
    declared.picked_inputs,
    _no_better_than_guessing,
    overfitting,
    *SUBGROUP_CHECKS,
)
_CHECKS: dict[Task, tuple[ResultCheck, ...]] = {
    Task.CLASSIFICATION: (
        guessed_class,
        _reversed_scores,
        _one_threshold_for_all,
        declared.balanced_classes,
        *_SHARED,
        miscalibrated,
        ordered_classes,
        _never_predicted,
    ),
    Task.MULTILABEL: (*_SHARED, _never_predicted),
    Task.REGRESSION: (*_SHARED, no_better_than_last_value, _heavy_tails),
    Task.CLUSTERING: (no_structure, _no_better_than_guessing),
}


def check_results(run: ScoredRun, chosen: str | None) -> list[Finding]:
    if run.running or chosen is None:
        return []
    return [found for check in _CHECKS[run.results.recipe.task] for found in check(run, chosen)]
