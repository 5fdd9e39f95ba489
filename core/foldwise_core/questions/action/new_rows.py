"""From a model's scores for new rows to what to do with each: rank, flag, or send to a person."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding
from foldwise_core.questions.action.decision import automation, profit_model, range_shortfall
from foldwise_core.questions.action.format_money import describe_profit
from foldwise_core.questions.action.selective import confidence
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import format_rate, format_whole
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.rules import apply_flags, apply_threshold
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise


@dataclass(frozen=True, eq=False)
class DecidedRows:
    answers: dict[str, object]  # the columns to add, with the rows in the file's order
    summary: str
    subsets: dict[str, np.ndarray] = field(default_factory=dict)  # wording: its rows
    findings: tuple[Finding, ...] = ()


def decide_new_rows(run: ScoredRun, model: str, p: Predictions, top: int | None) -> DecidedRows:
    """`top` flags exactly that many rows, in place of the run's own rule."""
    positive = run.scoring.positive
    if p.scores is None or positive not in p.classes:
        ranges = _describe_ranges(run, model) if p.task == Task.REGRESSION else ""
        return DecidedRows({"predicted": p.predicted}, f"{pluralise(len(p), 'row')}.{ranges}")
    index = p.classes.index(positive)
    score = np.nan_to_num(p.scores[:, index])
    rank = np.empty(len(p), dtype=np.int64)
    rank[np.argsort(-score, kind="stable")] = np.arange(1, len(p) + 1)
    most = _number_to_flag(run, model, score) if top is None else top
    if most is not None:
        p = apply_flags(p, positive, rank <= most)
    elif p.task == Task.CLASSIFICATION:
        p = apply_threshold(p, positive, run.threshold(model))
    assert p.predicted is not None
    flagged = p.predicted[:, index] if p.task == Task.MULTILABEL else p.predicted == index
    decided = DecidedRows(
        answers=_class_answers(p) | {"rank": rank},
        summary=_describe_flagged(run, model, score[flagged], len(p)),
        subsets={f"Predicted {run.quote_class(positive, 24)}": flagged, "The other rows": ~flagged},
        findings=_tie(score, flagged) if most is not None else _old_rule(run, int(flagged.sum())),
    )
    return _with_automation(run, model, p, decided)


def _describe_ranges(run: ScoredRun, model: str) -> str:
    if (held := range_shortfall(run, model)) is None:
        return " Nine in ten should lie between low and high."
    return f" In the test on later rows, only {held:.0%} lay between low and high."


def _number_to_flag(run: ScoredRun, model: str, score: np.ndarray) -> int | None:
    """None where the rule is a threshold and no more."""
    scoring, amounts = run.scoring, Amounts.of(run.scoring)
    if scoring.rule == "top":
        return round(scoring.level)
    if scoring.rule != "profit" or (profits := profit_model(run, model)) is None:
        return None
    worthwhile = int((score >= profits.stopping_scores(amounts)[-1]).sum())
    return worthwhile if amounts.budget is None else min(worthwhile, amounts.budget)


def _class_answers(p: Predictions) -> dict[str, object]:
    assert p.predicted is not None and p.scores is not None
    classes, several = np.array(p.classes, dtype=object), p.task == Task.MULTILABEL
    named = ["; ".join(classes[row]) for row in p.predicted] if several else classes[p.predicted]
    return {"predicted": named, **{f"score: {c}": p.scores[:, i] for i, c in enumerate(classes)}}


def _describe_flagged(run: ScoredRun, model: str, scores: np.ndarray, rows: int) -> str:
    positive, amounts = run.quote_class(run.scoring.positive, 24), Amounts.of(run.scoring)
    profits = profit_model(run, model)
    if profits is None or not amounts.priced:
        return f"{positive} is predicted for {len(scores):,} of {pluralise(rows, 'row')}."
    if not len(scores):
        return f"Act on none of the {pluralise(rows, 'row')}."
    words = f"Act on the top {len(scores):,} of {pluralise(rows, 'row')}."
    if expected := profits.on_new_rows(scores, amounts):
        words += (
            f" If they are like the tested rows that scored as high, about "
            f"{format_whole(expected.found)} are {positive}, and that {describe_profit(expected)}."
        )
    if amounts.budget is not None and len(scores) > amounts.budget:
        words += f" Your threshold flags more than the budget of {amounts.budget:,}."
    return words


def _tie(score: np.ndarray, flagged: np.ndarray) -> tuple[Finding, ...]:
    tied = score == score[flagged].min(initial=np.inf)
    if not (tied & ~flagged).any():
        return ()
    return (
        Finding(
            code="tied_rows",
            level="note",
            seen=f"The list ends among {tied.sum():,} rows that have the same score, and takes the "
            f"first {(tied & flagged).sum():,} in the file.",
            why="The model cannot tell them apart, so the others would do as well.",
        ),
    )


def _old_rule(run: ScoredRun, flagged: int) -> tuple[Finding, ...]:
    if run.scoring.rule != "top_threshold":
        return ()
    top = format_whole(run.scoring.level)
    return (
        Finding(
            code="top_rows_threshold",
            level="warning",
            seen=f'This project\'s "top {top} rows" is the threshold that an earlier version of '
            f"Foldwise saved, and it flags {flagged:,} of these rows.",
            why="It is kept so that the project predicts what it did.",
            advice=f'To flag exactly {top}, choose "The top rows" under Threshold, or give --top.',
        ),
    )


def _with_automation(
    run: ScoredRun, model: str, p: Predictions, decided: DecidedRows
) -> DecidedRows:
    made, sure = automation(run, model), confidence(p)
    if made is None or sure is None:
        return decided
    automatic = sure >= made.cut
    words = (
        f"For {format_rate(made.wanted)} accuracy, the model decides {automatic.sum():,} of "
        f"{pluralise(len(p), 'row')}, and leaves {(~automatic).sum():,} to a person."
    )
    about_one_class = run.two_classes or run.scoring.rule != "default"
    return replace(
        decided,
        answers=decided.answers | {"decided by": np.where(automatic, "model", "person")},
        summary=f"{decided.summary} {words}" if about_one_class else words,
        subsets=decided.subsets | {"Decided by the model": automatic, "For a person": ~automatic},
    )
