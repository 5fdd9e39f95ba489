"""Predictions, which are the only source of every score and curve."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from foldwise_core.findings import Finding
from foldwise_core.recipe import Recipe, ScoringOptions
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

Part = Literal["training", "test", "sealed"]
Design = Literal["folds", "single", "loo"]  # decides how intervals and comparisons are made

PER_ROW = ("row", "repeat", "fold", "actual", "predicted", "scores", "weight", "group", "points")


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
    weight: np.ndarray | None = None  # how many cases each row stands for
    group: np.ndarray | None = None
    points: np.ndarray | None = None  # clustering: the prepared inputs, dense
    design: Design = "folds"
    part: Part = "test"
    size: int = 0  # training rows
    step: int = 0  # the place along a curve: see ModelResult

    def __len__(self) -> int:
        return len(self.row)

    def take(self, which: np.ndarray) -> Predictions:
        arrays = {name: getattr(self, name) for name in PER_ROW}
        return replace(self, **{name: a[which] for name, a in arrays.items() if a is not None})


def concat_predictions(pieces: Sequence[Predictions]) -> Predictions:
    first = pieces[0]
    names = [name for name in PER_ROW if getattr(first, name) is not None]
    arrays = {name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in names}
    return replace(first, **arrays)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class ModelResult:
    name: str  # forest_2
    title: str  # Random forest 2
    test: Predictions | None = None  # every finished fold; None before the first, or on failure
    training: Predictions | None = None  # a sample of the training rows of the first folds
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
class Results:
    study: Study
    models: tuple[ModelResult, ...]  # the baseline first, then in the recipe's order
    method: str  # 10-fold stratified cross-validation, seed 0
    state: Literal["running", "stopped", "complete"] = "complete"
    findings: tuple[Finding, ...] = ()  # noticed while fitting, or while reading predictions
    final: FinalTest | None = None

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
        return replace(
            self, study=replace(self.study, recipe=replace(self.recipe, judging=scoring))
        )
