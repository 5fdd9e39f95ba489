"""One set of training rows, prepared once for every model that learns from it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from foldwise_core.models.amounts import keep_sign
from foldwise_core.models.spec import FitData, FittedModel, ModelSpec
from foldwise_core.models.task_adapters import TASK_ADAPTERS
from foldwise_core.preprocessing.formats import InputFormat
from foldwise_core.preprocessing.preprocessor import Preprocessor
from foldwise_core.results import Predictions
from foldwise_core.scoring.pending import PENDING, pending_table
from foldwise_core.splitting.splits import Split
from foldwise_core.splitting.stratify import SplitConstraints, subsample
from foldwise_core.study.study import no_rows
from foldwise_core.training.bagging import Bagging
from foldwise_core.training.jobs import FitContext
from foldwise_core.training.validation import make_validation_splits

FoldPart = Literal["train", "test", "sample", "pending", "curve"]

_LARGE = 100_000  # rows
# Training rows that are scored: enough to see overfitting, and cheap to predict. The curve of a
# large table may have one fold, and must be steady without the others.
_SAMPLE, _SAMPLE_OF_LARGE = 1_000, 20_000


class Fold:
    def __init__(self, context: FitContext, split: Split, train: np.ndarray) -> None:
        self.context, self.split, self.train, self.test = context, split, train, split.test
        self.pending = split.pending
        self._matrices: dict[tuple[InputFormat, FoldPart], Any] = {}
        self._shared: dict[str, Any] = {}

    @cached_property
    def preprocessor(self) -> Preprocessor:
        context = self.context
        # A known grouping is there to judge clusters, and must not shape them.
        y = self.y if context.task in TASK_ADAPTERS else None
        training = context.inputs.take(self.train)
        return Preprocessor(training, y, len(context.classes), context.options)

    @cached_property
    def bagging(self) -> Bagging:
        return Bagging(self.context, self.train)

    @cached_property
    def sample(self) -> np.ndarray:
        size, strata = len(self.train), self.context.constraints.take(self.train).strata
        wanted = _SAMPLE if len(self.context.rows) < _LARGE else _SAMPLE_OF_LARGE
        if size <= wanted:
            return self.train
        return self.train[subsample(SplitConstraints(strata), size, wanted / size, seed=0)]

    @cached_property
    def curve(self) -> np.ndarray:
        return self.test[self.split.curve_places]

    @cached_property
    def has_two_classes(self) -> bool:
        """Among the training rows."""
        return bool(self.context.classes) and self.y.ndim == 1 and len(np.unique(self.y)) == 2

    def matrix(self, input_format: InputFormat, rows: FoldPart) -> Any:
        if rows == "curve" and self.split.curve_share == 1:
            rows = "test"  # the same rows, so one matrix serves
        indices = getattr(self, rows)
        if input_format == "none":
            return np.zeros((len(indices), 0))
        preprocessor = self.preprocessor
        input_format = preprocessor.same_as(input_format)
        if (input_format, rows) not in self._matrices:
            if len(self.train) > _LARGE:
                # All forms would take too much memory. The trees' stays, for LightGBM's bins.
                kept = (input_format, "trees")
                self._matrices = {key: x for key, x in self._matrices.items() if key[0] in kept}
            inputs = preprocessor.training if rows == "train" else self.context.inputs.take(indices)
            self._matrices[input_format, rows] = preprocessor.matrix(input_format, inputs)
        return self._matrices[input_format, rows]

    def fit(
        self, model: ModelSpec, settings: Mapping[str, Any], y: np.ndarray | None = None
    ) -> FittedModel:
        """`y` stands in for the outcomes of the training rows, as their logarithms may."""
        if model.members:
            return self.bagging.fit(model, settings)
        context = self.context
        x, options = self.matrix(model.input_format, "train"), context.options
        constraints = context.constraints.take(self.train)
        data = FitData(
            x=x,
            y=self.y if y is None else y,
            classes=len(context.classes),
            weight=context.weights(self.train),
            settings=settings,
            seed=options.seed,
            splitter=partial(make_validation_splits, constraints, len(self.train), options.seed),
            follow_up=None if context.design.durations is None else context.design.take(self.train),
            timed=constraints.times is not None,
            shared=self._shared,
        )
        fitted = TASK_ADAPTERS[context.task].fit(model, data, options.class_weights)
        return keep_sign(fitted, self.y) if context.heeds_skew and y is None else fitted

    def predictions(self, answers: np.ndarray, indices: np.ndarray, **fields: Any) -> Predictions:
        if not np.isfinite(answers).all():
            raise ArithmeticError("its answers grew too large to be numbers")
        predicted, scores = TASK_ADAPTERS[self.context.task].read(np.array(answers, dtype=float))
        return self.context.predictions(
            self.split, indices, predicted, scores=scores, size=len(self.train), **fields
        )

    def predicted(
        self, model: ModelSpec, fitted: FittedModel, rows: FoldPart, **fields: Any
    ) -> Predictions:
        answers = fitted.predict(self.matrix(model.input_format, rows))
        return self.predictions(answers, getattr(self, rows), **fields)

    def pending_tables(self, answers: np.ndarray) -> dict[str, pd.DataFrame]:
        """A row that has no outcome cannot fail a model: an answer too large is left out."""
        finite = np.isfinite(answers).reshape(len(answers), -1).all(axis=1)
        made = self.predictions(answers[finite], self.pending[finite])
        return {PENDING: pending_table(made.row, made.predicted, made.scores)}

    @cached_property
    def y(self) -> np.ndarray:
        assert self.context.actual is not None
        return self.context.actual[self.train]


def make_fold(context: FitContext, number: int, share: float) -> Fold:
    """The fold of one of the context's splits, with that share of its training rows."""
    split = context.splits[number]
    train = split.pool if split.pool is split.test else split.train
    if share < 1:
        seed = context.options.seed + number
        split = replace(
            split, test=split.test[split.curve_places], pending=no_rows(), curve_share=1
        )
        train = train[subsample(context.constraints.take(train), len(train), share, seed)]
    return Fold(context, split, train)
