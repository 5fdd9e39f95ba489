"""From a model's scores for new rows to what to do with each: rank, flag, or send to a person."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding
from foldwise_core.questions.action.decision import automation, profit_model, range_shortfall
from foldwise_core.questions.action.selective import confidence
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import format_number, format_rate, format_whole
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.rules import LIMITED_RULES, apply_flags, apply_threshold
from foldwise_core.tasks import Task
from foldwise_core.wording import quote, shorten

ACTION, ACT, HOLD_BACK = "action", "act", "keep off"  # a column of the list, and its words


@dataclass(frozen=True, eq=False)
class DecidedRows:
    answers: dict[str, object]  # the columns to add, with the rows in the file's order
    summary: str
    subsets: dict[str, np.ndarray] = field(default_factory=dict)  # wording: its rows
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, eq=False)
class Picks:
    """The user's list, as far as it has answers: each row's score, and whether it is picked."""

    name: str
    rows: np.ndarray  # of its table
    score: np.ndarray
    picked: np.ndarray

    @property
    def count(self) -> int:
        return int(self.picked.sum())


def list_picks(run: ScoredRun) -> Picks | None:
    """None without a list, or where no one class is looked for in it."""

    def make() -> Picks | None:
        scored = run.new_rows
        if scored is None or profit_model(run, scored.model) is None:
            return None
        rows = np.flatnonzero(scored.unmet == "")
        if not len(rows) or scored.predictions.scores is None:
            return None
        _, score, _, picked = apply_saved_rule(
            run, scored.model, scored.predictions.take(rows), None
        )
        return Picks(shorten(scored.table.name, 40), rows, score, picked)

    return run.cached("picks", make)


def decide_new_rows(run: ScoredRun, model: str, p: Predictions, top: int | None) -> DecidedRows:
    """`top` flags exactly that many rows, in place of the run's own rule."""
    positive = run.scoring.positive
    if p.scores is None or positive not in p.classes:
        ranges = _describe_ranges(run, model) if p.task == Task.REGRESSION else ""
        return DecidedRows({"predicted": p.predicted}, f"{run.noun.count(len(p))}.{ranges}")
    p, score, rank, flagged = apply_saved_rule(run, model, p, top)
    limited = top is not None or run.scoring.rule in LIMITED_RULES
    decided = DecidedRows(
        answers=_class_answers(p) | {"rank": rank},
        summary=_describe_flagged(run, model, score[flagged], len(p)),
        subsets={f"Predicted {run.quote_class(positive, 24)}": flagged, "The others": ~flagged},
        findings=_tie(run, score, flagged) if limited else _old_rule(run, int(flagged.sum())),
    )
    if run.scoring.hold_back and p.task == Task.CLASSIFICATION:
        decided = _with_held_back(decided, row_actions(score, flagged, run.scoring.hold_back))
    return _with_automation(run, model, p, decided)


def row_actions(score: np.ndarray, picked: np.ndarray, share: float) -> np.ndarray:
    """What to do with each row, where that share of the picked ones is a control group.

    The draw is seeded by the scores, so it is the same for one list and differs for the next.
    """
    order = np.random.default_rng(zlib.crc32(score.round(6).tobytes())).permutation(len(score))
    actions = np.where(picked, ACT, "").astype(object)
    actions[order[picked[order]][: round(share * picked.sum())]] = HOLD_BACK
    return actions


def _with_held_back(decided: DecidedRows, actions: np.ndarray) -> DecidedRows:
    held = actions == HOLD_BACK
    return replace(
        decided,
        answers={ACTION: actions} | decided.answers,
        summary=f"{decided.summary} Leave alone the {held.sum():,} of them that are marked "
        f"{quote(HOLD_BACK)}.",
        subsets={"To act on": actions == ACT, "Kept off": held, "The others": actions == ""},
    )


def apply_saved_rule(
    run: ScoredRun, model: str, p: Predictions, top: int | None
) -> tuple[Predictions, np.ndarray, np.ndarray, np.ndarray]:
    """The predictions under the rule; and each row's score, its rank, and whether it is flagged."""
    p, positive = run.with_real_odds(p, model), str(run.scoring.positive)
    index = p.classes.index(positive)
    assert p.scores is not None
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
    return p, score, rank, flagged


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
    return profits.number_worthwhile(score, amounts)


def _class_answers(p: Predictions) -> dict[str, object]:
    assert p.predicted is not None and p.scores is not None
    classes, several = np.array(p.classes, dtype=object), p.task == Task.MULTILABEL
    named = ["; ".join(classes[row]) for row in p.predicted] if several else classes[p.predicted]
    return {"predicted": named, **{f"score: {c}": p.scores[:, i] for i, c in enumerate(classes)}}


def _describe_flagged(run: ScoredRun, model: str, scores: np.ndarray, rows: int) -> str:
    """What it earns is left to the answers, so that the page has one figure for it."""
    amounts, everyone = Amounts.of(run.scoring), run.noun.count(rows)
    lowest = f", down to a score of {format_number(scores.min())}" if len(scores) else ""
    if profit_model(run, model) is None or not amounts.priced:
        positive = run.quote_class(run.scoring.positive, 24)
        return f"{positive} is predicted for {len(scores):,} of {everyone}{lowest}."
    if not len(scores):
        return f"Act on none of the {everyone}."
    return f"Act on the top {len(scores):,} of {everyone}{lowest}."


def _tie(run: ScoredRun, score: np.ndarray, flagged: np.ndarray) -> tuple[Finding, ...]:
    tied = score == score[flagged].min(initial=np.inf)
    if not (tied & ~flagged).any():
        return ()
    return (
        Finding(
            code="tied_rows",
            level="note",
            seen=f"The list ends among {run.noun.count(tied.sum())} that have the same score, and "
            f"takes the first {(tied & flagged).sum():,} in the file.",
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
        f"{run.noun.count(len(p))}, and leaves {(~automatic).sum():,} to a person."
    )
    about_one_class = run.two_classes or run.scoring.rule != "default"
    return replace(
        decided,
        answers=decided.answers | {"decided by": np.where(automatic, "model", "person")},
        summary=f"{decided.summary} {words}" if about_one_class else words,
        subsets=decided.subsets | {"Decided by the model": automatic, "For a person": ~automatic},
    )
