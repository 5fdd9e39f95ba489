"""What the catalogue knows about a model, and what a model is given and gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.preprocessing.formats import InputFormat
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

if TYPE_CHECKING:
    from foldwise_core.study.design import Design

# A tree's first splits as (feature, threshold), by the path to them: True is above a threshold.
TreeSplits = dict[tuple[bool, ...], tuple[int, float]]
# Indices of the rows to learn from, and of the rows that judge what was learnt.
ValidationSplit = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Hyperparameter:
    """A setting has the type of its default."""

    key: str
    label: str
    tip: str
    default: bool | int | float | str
    low: float = 0
    high: float = 0
    choices: dict[str, str] = field(default_factory=dict)  # value: its wording

    def checked(self, value: Any) -> Any:
        if self.choices:
            if value not in self.choices:
                raise UserError(
                    f"{self.label} must be one of {join_words(map(quote, self.choices))}."
                )
        elif not isinstance(self.default, bool) and not (
            isinstance(value, int | float) and self.low <= value <= self.high
        ):
            raise UserError(
                f"{self.label} is {quote(value)}. Set it between {self.low:g} and {self.high:g}."
            )
        return type(self.default)(value)


@dataclass(frozen=True, eq=False)
class FitData:
    """Training rows. With classes, `y` counts from 0 and every class occurs."""

    x: Any
    y: np.ndarray
    classes: int  # 0 for a number
    weight: np.ndarray | None  # how much each row counts in the loss
    settings: Mapping[str, Any]
    seed: int
    # (folds, count) -> at most `count` of that many folds, which respect groups and time.
    splitter: Callable[[int, int], list[ValidationSplit]] = lambda folds, count: []
    timed: bool = False  # the rows have a time order
    follow_up: Design | None = None  # `y` is then the event by the horizon, and `weight` is IPCW
    shared: dict[str, Any] = field(default_factory=dict)  # what one fit leaves for the fold's next

    def at(self, rows: np.ndarray) -> FitData:
        """These rows, which may repeat, each on its own side of every validation split."""

        def splitter(folds: int, count: int) -> list[ValidationSplit]:
            sides = (
                [np.flatnonzero(np.isin(rows, side)) for side in split]
                for split in self.splitter(folds, count)
            )
            return [(train, rest) for train, rest in sides if len(train) and len(rest)]

        return replace(self.take(rows), splitter=splitter, follow_up=None)

    def take(self, rows: np.ndarray) -> FitData:
        weight = None if self.weight is None else self.weight[rows]
        return replace(self, x=self.x[rows], y=self.y[rows], weight=weight)

    def validation_splits(self, folds: int, count: int) -> list[ValidationSplit]:
        """Every class is among the rows to learn from. There is none if no row can be spared."""
        splits = []
        for train, validation in self.splitter(folds, count):
            if self.classes and self.y.ndim == 1:
                known = np.bincount(self.y[train], minlength=self.classes) > 0
                if not known.all():
                    train = np.union1d(train, np.flatnonzero(~known[self.y]))
                    validation = validation[known[self.y[validation]]]
            if len(validation):
                splits.append((train, validation))
        return splits

    @property
    def targets(self) -> np.ndarray:
        """`y` as a matrix: a column for each class or label, or one of numbers."""
        if self.classes and self.y.ndim == 1:
            return np.eye(self.classes, dtype=np.float32)[self.y]
        return self.y.reshape(len(self.y), -1).astype(np.float32)

    def loss(self, predicted: np.ndarray) -> float:
        """The weighted log loss or squared error of predictions shaped like `targets`."""
        targets = self.targets
        if not self.classes:
            errors = (predicted - targets) ** 2
        elif self.y.ndim == 1:
            errors = -targets * np.log(predicted + 1e-6)
        else:
            errors = -np.log(np.abs(predicted + targets - 1) + 1e-6)
        return float(np.average(errors.sum(axis=1, dtype=float), weights=self.weight))


@dataclass(frozen=True, eq=False)
class FittedModel:
    """`predict` gives a probability for each class or label, a number, or a cluster."""

    predict: Callable[[Any], np.ndarray]
    converged: bool = True
    steps: tuple[int, ...] = ()  # the rounds or epochs for which `staged` predicts
    staged: Callable[[Any], list[np.ndarray]] = lambda x: []
    coefficients: np.ndarray | None = None  # a linear model: a row for each output
    chosen: dict[str, object] = field(default_factory=dict)  # settings that came from the data
    log_sign: int = 0  # of the amounts, where `coefficients` act on their signed logarithm
    # After recalibration, or for an amount: the predictions that `coefficients` and
    # `contributions` add up to, and the map from those to the ones of `predict`.
    uncalibrated: Callable[[Any], np.ndarray] | None = None
    calibration: Callable[[np.ndarray], np.ndarray] = np.asarray
    # For each output, each feature's part in each row's log-odds or number (TreeSHAP values).
    contributions: Callable[[Any], list[Any]] | None = None
    splits: Callable[[], list[TreeSplits]] | None = (
        None  # of a decision tree, or one for each label
    )

    def mapped(self, change: Callable[[np.ndarray], np.ndarray]) -> FittedModel:
        """With a rising map applied to its predictions, in a way that explanations can follow."""
        return replace(
            self,
            predict=lambda x: change(self.predict(x)),
            staged=lambda x: [change(stage) for stage in self.staged(x)],
            uncalibrated=self.uncalibrated or self.predict,
            calibration=lambda raw: change(self.calibration(raw)),
        )


@dataclass(frozen=True)
class DataSize:
    """What the cost of a fit depends on."""

    rows: float
    columns: float  # as trees see them
    width: float  # as the other models see them
    outputs: float  # 1 for a number or two classes, else the classes
    tries_log: bool = False  # the target is a skewed amount


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """A model of the catalogue: its wording, tasks, hyperparameters, cost and fit function."""

    key: str
    title: str
    explanation: str
    input_format: InputFormat
    fit: Callable[..., Any]  # FitData -> FittedModel; for clustering see `clusterers`
    # Seconds for one fit on one core, good to a factor of about three.
    seconds: Callable[[DataSize, Mapping[str, Any]], float]
    tasks: tuple[Task, ...]
    default_for: tuple[Task, ...] = ()  # the tasks whose quick run includes it
    complexity: int = 0  # in a tie, the model with the lowest is recommended
    settings: tuple[Hyperparameter, ...] = ()
    grid: dict[str, tuple[Any, ...]] = field(default_factory=dict)  # what tuning tries
    if_unconverged: str = "Raise its penalty."  # the advice when it can train no longer
    threaded: bool = True  # its fits release the interpreter, so threads run them side by side
    takes_weights: bool = False  # its fit heeds `FitData.weight`, as every predictor's must
    # With follow-up, a fit that also learns from rows that left too early; others go without.
    fit_hazard: Callable[[FitData], FittedModel] | None = None
    all_labels: bool = False  # one fit gives what a fit for each label would
    formula: Literal["coefficients", "rules"] | None = None  # how a fit can be read, if it can
    counts_clusters: bool = False  # it is told how many clusters to find
    sample: int | None = None  # clustering: the most rows that it learns from
    members: tuple[ModelSpec, ...] = ()  # an ensemble: what it blends. Its `fit` gives the weights

    @property
    def tunable(self) -> bool:
        return bool(self.grid)

    def resolve_settings(self, changed: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting's value. Refuses one that is out of range."""
        return {s.key: s.checked(changed.get(s.key, s.default)) for s in self.settings}

    def candidates(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, row, strict=True)) for row in product(*self.grid.values())]

    def label_settings(self, values: Mapping[str, Any]) -> dict[str, object]:
        mine = (setting for setting in self.settings if setting.key in values)
        return {s.label: s.choices.get(values[s.key], values[s.key]) for s in mine}


def penalty_setting(default: float) -> Hyperparameter:
    """The strength of regularisation, which several models share."""
    tip = "Higher keeps the model simpler, which helps when it overfits."
    return Hyperparameter(
        key="penalty", label="Penalty", tip=tip, default=default, low=0.0001, high=10_000
    )
