"""Where the table allows two readings: the score under each, and the question that settles it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isnan

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.design.probe import falls
from foldwise_core.design.rules import LEAKS, columns_of
from foldwise_core.findings import Finding
from foldwise_core.questions.trust.stored_retests import read_retest, read_signs
from foldwise_core.scoring.format_scores import format_number, format_percent, format_score
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

_CAUTIOUS = {
    "near_copies": "With no near copies to learn from",
    "duplicates": "With one copy of each row",
    "row_order": "In the order of the file",
}


@dataclass(frozen=True, eq=False)
class OtherReading:
    """One model, tested under the reading that the run did not take."""

    finding: Finding
    condition: str  # how that test differs, as it opens a sentence
    model: str
    card: Scorecard
    differs: bool = True


def other_readings(run: Leaderboard) -> list[OtherReading]:
    return run.cached("other readings", lambda: list(_other_readings(run)))


def _other_readings(run: Leaderboard) -> Iterator[OtherReading]:
    for place, each in enumerate(run.study.design.inferred):
        if tested := _retested(run, str(place)):
            leak = each.finding.code in LEAKS
            condition = f"With {_named(columns_of(each.finding))}" if leak else "On shuffled rows"
            yield OtherReading(each.finding, condition, *tested)
    for sign in read_signs(run.results):
        if tested := _retested(run, sign.code):
            model, card = tested
            doubtful = sign.code == "possible_leak" or sign.sorted_by_input
            finding = replace(sign.finding("warning" if doubtful else "serious"), doubts_score=True)
            condition = _CAUTIOUS.get(sign.code) or f"Without {_named(sign.columns)}"
            yield OtherReading(
                finding, condition, *tested, falls(sign, run.tested[model], card.predictions)
            )


def _named(columns: tuple[str, ...]) -> str:
    return join_words((quote(name, 30, columns) for name in columns), 2)


def _retested(run: Leaderboard, key: str) -> tuple[str, Scorecard] | None:
    """The chosen model's second test, or else that of the best model that took it."""
    for model in (run.chosen, *run.ranked):
        if model and (predictions := read_retest(run.results, model, key)) is not None:
            card = run.card_for(predictions, model)
            return None if isnan(card.value(_plain_score(run))) else (model, card)
    return None


def with_both_figures(run: Leaderboard) -> Iterator[Finding]:
    for other in other_readings(run):
        if other.differs:
            finding = other.finding
            scores = (other.card.value(run.score), run.value(other.model))
            theirs, ours = (format_score(run.score, value) for value in scores)
            yield replace(
                finding,
                seen=f"{finding.seen} {other.condition}, {run.title(other.model)} "
                f"{_describe(run, other)}.",
                evidence=f"Its {run.score_title} is then {theirs}, against {ours}. "
                f"{finding.evidence}".strip(),
            )


def _plain_score(run: Leaderboard) -> MetricKey:
    """A score that can be put in everyday words."""
    if run.study.task is Task.REGRESSION:
        return MetricKey("mae")
    if run.two_classes:
        return MetricKey("roc_auc", label=run.scoring.positive)
    if run.study.task is Task.MULTILABEL:
        return MetricKey("roc_auc", "macro")
    return MetricKey("balanced_accuracy")


def _describe(run: Leaderboard, other: OtherReading) -> str:
    """'is off by 3 on average, against the 12 that is reported'."""
    score = _plain_score(run)
    show = format_number if score.metric == "mae" else format_percent
    theirs, ours = show(other.card.value(score)), show(run.card(other.model).value(score))
    rows = (
        f"{run.quote_class(score.label, 20)} {run.noun.many}" if score.label else "a label's rows"
    )
    does = {
        "mae": f"is off by {theirs} on average",
        "balanced_accuracy": f"finds {theirs} of each class on average",
        "roc_auc": f"ranks {rows} above others {theirs} of the time",
    }
    return f"{does[score.metric]}, against the {ours} reported here"
