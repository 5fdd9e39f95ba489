"""All that a worker needs to do a run's fits, and the records that pass to and from it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from foldwise_core.preprocessing.inputs import Inputs, read_inputs
from foldwise_core.preprocessing.preprocessor import PreprocessingOptions
from foldwise_core.preprocessing.sentences.embedding import OnEncoded
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions, Scheme
from foldwise_core.splitting.splits import Split, split_constraints
from foldwise_core.splitting.stratify import SplitConstraints
from foldwise_core.study.design import Design
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.training.forecast_fits import ForecastContext
from foldwise_core.training.requests import Request


@dataclass(frozen=True, eq=False)
class FitContext:
    """Only the rows that the splits name are here, so sealed rows never reach a worker.

    Every array, and every split, counts indices into `rows`.
    """

    key: str
    task: Task
    classes: tuple[str, ...]
    rows: np.ndarray  # in the study's table
    inputs: Inputs
    actual: np.ndarray | None
    constraints: SplitConstraints
    splits: tuple[Split, ...]
    scheme: Scheme
    options: PreprocessingOptions
    clusters: int | None
    design: Design

    def weights(self, indices: np.ndarray) -> np.ndarray | None:
        """How much each row's outcome counts, with a mean of 1; None where all count alike."""
        weight = self.design.take(indices).at_horizon().row_weights
        return None if weight is None or not np.ptp(weight) else weight / weight.mean()

    @property
    def heeds_skew(self) -> bool:
        return self.task is Task.REGRESSION and self.options.heed_skew

    def predictions(
        self, split: Split, indices: np.ndarray, predicted: np.ndarray, **fields: Any
    ) -> Predictions:
        return Predictions(
            self.task,
            self.classes,
            self.rows[indices],
            np.full(len(indices), split.repeat, np.int32),
            np.full(len(indices), split.fold, np.int32),
            None if self.actual is None else self.actual[indices],
            predicted,
            design=replace(self.design, subjects=self.constraints.subjects).take(indices),
            **{"scheme": self.scheme, **fields},
        )


Context = FitContext | ForecastContext


@dataclass(frozen=True)
class FitJob:
    """One fit. With its context's key, it is the key of that fit."""

    kind: Literal["score", "cluster", "forecast"]
    model: str  # in the catalogue
    settings: tuple[tuple[str, Any], ...]
    split: int  # for a forecast, its origin
    share: float = 1.0  # of the split's training rows
    tune: ScoringOptions | None = None
    request: Request | None = None  # answered with tables, in place of predictions
    recalibrate: bool = False
    record_training_scores: bool = False  # also predict some training rows, and after each round
    member: int | None = None  # fit only this member of an ensemble, or batch of series
    seconds: float = field(default=0.0, compare=False)  # as estimated


@dataclass(frozen=True, eq=False)
class MemberAnswers:
    """What one member of an ensemble predicts for a fold's validation rows and its parts."""

    held_out: np.ndarray | None
    test: np.ndarray
    sample: np.ndarray | None
    pending: np.ndarray | None


@dataclass(frozen=True, eq=False)
class FitResult:
    """The fields mean what they do in `ModelResult`."""

    test: Predictions | None = None
    training: Predictions | None = None
    curve: tuple[Predictions, ...] = ()
    rounds: tuple[Predictions, ...] = ()
    resamples: tuple[Predictions, ...] = ()
    tuning: pd.DataFrame | None = None
    words: pd.DataFrame | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # a request's, or by the fold
    settings: dict[str, Any] = field(default_factory=dict)  # by key
    member: MemberAnswers | None = None
    converged: bool = True
    error: str = ""
    seconds: float = 0.0


def concat_tables(fits: Sequence[FitResult]) -> dict[str, pd.DataFrame]:
    """The fits' tables of each name, as one."""
    names = dict.fromkeys(name for fit in fits for name in fit.tables)
    return {
        name: pd.concat([fit.tables[name] for fit in fits if name in fit.tables], ignore_index=True)
        for name in names
    }


def context_key(study: Study, splits: Sequence[Split], scheme: Scheme) -> str:
    recipe, constraints = study.recipe, split_constraints(study)
    named = (
        recipe.task,
        study.inputs,
        study.classes,
        PreprocessingOptions.of(recipe),
        recipe.clusters,
        recipe.text_model,
        scheme,
    )
    digest = hashlib.sha256(
        repr((study.table.fingerprint, named, constraints.strata is None)).encode()
    )
    pools = {id(split.pool): split.pool for split in splits}
    tests = (rows for split in splits for rows in (split.test, split.pending))
    rules = constraints.subjects, constraints.times, *_of_outcomes(study).arrays().values()
    for array in (study.actual, *rules, *pools.values(), *tests):
        digest.update(b"|" if array is None else np.ascontiguousarray(array).data)
        digest.update(b";")
    digest.update(repr([(s.repeat, s.fold, s.curve_share) for s in splits]).encode())
    return digest.hexdigest()


def make_context(
    study: Study,
    splits: Sequence[Split],
    scheme: Scheme,
    key: str,
    stopped: Callable[[], bool],
    report: OnEncoded | None = None,
) -> FitContext:
    arrays = {id(rows): rows for s in splits for rows in (s.pool, s.test, s.pending)}
    used = np.zeros(len(study.table), dtype=bool)
    for named in arrays.values():
        used[named] = True
    rows, index = np.flatnonzero(used), (np.cumsum(used) - 1).astype(np.int32)
    local = {name: index[named] for name, named in arrays.items()}  # a shared pool stays shared
    columns = [study.table[name] for name in study.inputs]
    return FitContext(
        key,
        study.recipe.task,
        study.classes,
        rows,
        read_inputs(columns, rows, stopped, study.recipe.text_model, report),
        None if study.actual is None else study.actual[rows],
        split_constraints(study).take(rows),
        tuple(
            replace(s, test=local[id(s.test)], pool=local[id(s.pool)], pending=local[id(s.pending)])
            for s in splits
        ),
        scheme,
        PreprocessingOptions.of(study.recipe),
        study.recipe.clusters,
        _of_outcomes(study).take(rows),
    )


def _of_outcomes(study: Study) -> Design:
    """The part of the Design that says how much each outcome counts."""
    d = study.design
    return Design(counts=d.counts, sampling=d.sampling, durations=d.durations, endings=d.endings)
