"""Whether a model does much better on its training rows than on others."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.scoring.intervals import interval_over_rows
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, metric_keys
from foldwise_core.wording import join_words

_OVERFIT_GAP = 0.1


def _training_and_test(run: ScoredRun, model: str) -> tuple[MetricKey, float, float] | None:
    training = run.training_card(model)
    if training is None:
        return None
    # The gap is judged on a score that runs up to 1.
    options = [run.score, MetricKey("r2"), MetricKey("roc_auc", "macro")]
    score = next(
        option
        for option in options
        if option.metric in metric_keys(run.study.task)
        and METRICS[option.metric].higher_is_better
        and METRICS[option.metric].bounds[1] == 1
    )
    seen, unseen = training.value(score), run.card(model).value(score)
    return score, seen, unseen


def training_gap(run: ScoredRun, model: str) -> tuple[MetricKey, float, float] | None:
    """The score on training rows and on test rows, where the first is far above the second."""
    found = _training_and_test(run, model)
    return found if found and found[1] - found[2] > _OVERFIT_GAP else None


def rules_out_overfitting(run: ScoredRun, model: str) -> bool:
    """Whether the test rows are enough for a wide gap to have shown."""
    found = _training_and_test(run, model)
    if found is None or training_gap(run, model):
        return False
    score, seen, _ = found
    return seen - interval_over_rows(run.card(model), score)[0] <= 2 * _OVERFIT_GAP


def overfitting_gap(run: ScoredRun, model: str) -> tuple[MetricKey, float, float] | None:
    """The training gap, where the luck of the test rows cannot explain it.

    Over few rows of a class, the spread of the folds may stretch the interval to the top of the
    range, which no training score could pass. So the interval over rows is used.
    """
    found = training_gap(run, model)
    if found is None:
        return None
    score, seen, _ = found
    return found if seen > interval_over_rows(run.card(model), score)[1] else None


def overfitting(run: Leaderboard) -> Iterator[Finding]:
    """One note for all models. The reported score is on other rows, so it holds all the same."""
    recipe, models = run.results.recipe, dict.fromkeys((run.model, *run.candidates))
    gaps = {model: gap for model in models if (gap := overfitting_gap(run, model))}
    if not gaps:
        return
    why = "It memorises details that do not carry over"
    if recipe.split in ("time", "test_file") or recipe.time is not None:
        why += ", or the test rows differ from those that it learned from"
    model, (score, seen, unseen) = next(iter(gaps.items()))
    others = [run.title(name) for name in gaps if name != model]
    also = f" So {'does' if len(others) == 1 else 'do'} {join_words(others)}." if others else ""
    more = " or more rows" if run.outlook(model) == "helps" else ""
    yield Finding(
        code="overfitting",
        level="note",
        seen=f"{run.title(model)} overfits, doing far better on the rows that it learned from than "
        "on others.",
        evidence=f"Its {run.title_of(score)} is {format_score(score, seen)} against "
        f"{format_score(score, unseen)}.{also}",
        why=f"{why}. Only the lower score is reported.",
        advice=f"Simpler settings{more} may raise it.",
    )
