"""What the reader of each task makes of the given columns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise_core.findings import Finding
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote


@dataclass(frozen=True, eq=False)
class ParsedPredictions:
    """One model's answers for every row of the table, laid out as in Predictions."""

    predicted: np.ndarray | None
    known: np.ndarray  # whether the model answered for each row
    scores: np.ndarray | None = None
    probabilities: bool = True


@dataclass(frozen=True, eq=False)
class ParsedTable:
    study: Study  # with the classes that only the predictions have
    answers: tuple[ParsedPredictions, ...]  # in the order of the recipe's `given`
    findings: tuple[Finding, ...] = ()


def only_predicted(column: str, labels: list[str]) -> list[Finding]:
    if not labels:
        return []
    return [
        Finding(
            "only_predicted",
            "warning",
            f"Column {quote(column)} predicts {pluralise(len(labels), 'value')} that no row has "
            "as its actual outcome.",
            "Each such prediction counts as wrong.",
            "If it is another spelling of a class, rename it.",
            column,
            examples=f"It predicts {join_words(map(quote, labels))}.",
        )
    ]


def scored_but_absent(labels: list[str]) -> list[Finding]:
    if not labels:
        return []
    return [
        Finding(
            "scored_class_absent",
            "warning",
            f"There are scores for {join_words(map(quote, labels))}, but no row has that outcome.",
            "How well the model finds it cannot be judged.",
            "Check the spelling, or add rows that have it.",
        )
    ]
