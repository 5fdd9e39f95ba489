"""Predictions, which are the only source of every score and curve."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from foldwise_core.data.table import Table
from foldwise_core.findings import Finding
from foldwise_core.recipe import Recipe, ScoringOptions
from foldwise_core.study.design import Design
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

Part = Literal["training", "test", "sealed"]
Scheme = Literal["folds", "single", "loo"]  # how the rows were held out

_PER_ROW = ("row", "repeat", "fold", "actual", "predicted", "scores", "points")
# By field, its name in a project.
_STORED_DESIGN = {
    "counts": "weight",
    "sampling": "sampling",
    "durations": "duration",
    "endings": "ending",
    "subjects": "group",
    "stretches": "stretch",
}


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model's answers for some rows. Rows, repeats and folds count from 0.

    `actual` and `predicted` are indices into `classes`, rows of booleans for several labels, or
    numbers. For clustering, `predicted` is the cluster (-1 for noise) and `actual` the known group
    (-1 where unknown).
    """

    task: Task
    classes: tuple[str, ...]
    row: np.ndarray  # in the study's table
    repeat: np.ndarray
    fold: np.ndarray
    actual: np.ndarray | None
    predicted: np.ndarray | None  # None where only scores that are not probabilities were given
    scores: np.ndarray | None = None  # float64, a column for each class; all NaN if it has none
    probabilities: bool = True
    design: Design = field(default_factory=Design)
    points: np.ndarray | None = None  # clustering: the prepared inputs, dense
    scheme: Scheme = "folds"
    part: Part = "test"
    size: int = 0  # training rows
    step: int = 0  # the place along a curve: see ModelResult
    # Once read at the real share: the part of `design.sampling` that the class looked for has, and
    # that of the others.
    class_weights: tuple[float, float] | None = None
    # Once read at a horizon: every row with its follow-up, those that left too early included.
    followed: Predictions | None = None

    def __len__(self) -> int:
        return len(self.row)

    def take(self, which: np.ndarray) -> Predictions:
        return replace(self, **row_fields({n: a[which] for n, a in self.columns().items()}))

    def at_horizon(self) -> Predictions:
        """With follow-up, the rows whose outcome is known, weighted to stand for all of them."""
        if self.design.durations is None:
            return self
        weighted = replace(self, design=self.design.at_horizon())
        return replace(weighted.take(weighted.weights > 0), followed=self)

    def columns(self) -> dict[str, np.ndarray]:
        """Every array that has an entry for each row, by the name that it is stored under."""
        every = {name: getattr(self, name) for name in _PER_ROW}
        every |= {stored: getattr(self.design, name) for name, stored in _STORED_DESIGN.items()}
        return {name: values for name, values in every.items() if values is not None}

    @property
    def weights(self) -> np.ndarray:
        return self.design.weights(len(self))


def row_fields(columns: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The fields of Predictions that its `columns` stand for."""
    arrays: dict[str, Any] = {name: columns.get(stored) for name, stored in _STORED_DESIGN.items()}
    design = Design(**arrays)
    return {name: columns.get(name) for name in _PER_ROW} | {"design": design, "followed": None}


def concat_predictions(pieces: Sequence[Predictions]) -> Predictions:
    each = [piece.columns() for piece in pieces]
    joined = {name: np.concatenate([columns[name] for columns in each]) for name in each[0]}
    return replace(pieces[0], **row_fields(joined))


@dataclass(frozen=True, eq=False)
class ModelResult:
    name: str  # forest_2
    title: str  # Random forest 2
    test: Predictions | None = None  # every finished fold; None before the first, or on failure
    training: Predictions | None = None  # a sample of the training rows of some folds
    # One piece for each fold, `step` and part. Learning curve: steps count from the smallest
    # training size up to the whole fold. Clustering: `step` is the number of clusters asked for.
    curve: tuple[Predictions, ...] = ()
    rounds: tuple[Predictions, ...] = ()  # the same, with the epoch or round as `step`
    resamples: tuple[Predictions, ...] = ()  # clustering, done again on part of the rows
    tuning: pd.DataFrame | None = None  # repeat, fold, setting, score, chosen
    words: pd.DataFrame | None = None  # class, column, word, weight
    importance: pd.DataFrame | None = None  # column, fold, drop (above 0 is worse), metric
    settings: dict[str, object] = field(default_factory=dict)  # as used, by their wording
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # later measurements, by name
    error: str = ""
    seconds: float = 0.0


@dataclass(frozen=True, eq=False)
class FinalTest:
    """One model scored on the sealed rows."""

    model: str
    predictions: Predictions
    look: int  # 1 for the first; from 2 on, the score is no longer independent


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """What a model says of new rows. No threshold, budget or amount changes it."""

    table: Table
    model: str
    positive: str | None  # the class that the reasons are about
    predictions: Predictions
    columns: dict[str, object]  # the ranges and the reasons
    findings: tuple[Finding, ...]
    unmet: np.ndarray  # for each row, why it gets no answer, or ""
    corrected: tuple[int, ...] = ()  # the rows whose corrected labels the model learnt from
    odds_factor: float = 1.0  # of the real share, at which the reasons are worded


@dataclass(frozen=True, eq=False)
class LaterRows:
    """One recheck: what the saved model said of later rows, and what came."""

    table: Table
    when: str  # ISO 8601, with the offset from UTC
    scoring: ScoringOptions  # as they stood then, with every default and the model resolved
    predictions: Predictions  # of the rows that get an answer, before any threshold
    # For each of those: whether its outcome is `known`, whether the list said to act (`acted`) or
    # kept it off (`held`), its `time`, and for a number its range from `low` to `high`.
    rows: pd.DataFrame
    findings: tuple[Finding, ...] = ()
    listed: str = ""  # the fingerprint of the saved list that the rows were on
    listed_under: ScoringOptions | None = None  # the options by which that list picked them
    trials: dict[str, Predictions] = field(default_factory=dict)  # of each way to train again


@dataclass(frozen=True, eq=False)
class Results:
    study: Study
    models: tuple[ModelResult, ...]  # the baseline first, then in the recipe's order
    method: str  # 10-fold stratified cross-validation, seed 0
    state: Literal["running", "stopped", "complete"] = "complete"
    findings: tuple[Finding, ...] = ()  # noticed while fitting, or while reading predictions
    final: FinalTest | None = None
    new_rows: ScoredRows | None = None  # the user's own list. A report holds only its totals
    rechecks: tuple[LaterRows, ...] = ()  # the latest is last

    @property
    def recipe(self) -> Recipe:
        return self.study.recipe

    def __getitem__(self, name: str) -> ModelResult:
        return {model.name: model for model in self.models}[name]

    def with_tables(self, model: str, **tables: pd.DataFrame) -> Results:
        """The same results, with more measurements of one model."""
        models = (
            replace(m, tables=m.tables | tables) if m.name == model else m for m in self.models
        )
        return replace(self, models=tuple(models))

    def with_scoring(self, scoring: ScoringOptions) -> Results:
        """The same predictions, read in another way."""
        return replace(self, study=self.study.with_scoring(scoring))
