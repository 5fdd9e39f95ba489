"""One set of training rows, prepared once for every model that learns from it."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from foldwise_core.models.spec import Fitted, Lesson, Model
from foldwise_core.models.task_adapters import ANSWERING
from foldwise_core.preprocessing.formats import Form
from foldwise_core.preprocessing.preprocessor import Preparation
from foldwise_core.results import Predictions
from foldwise_core.splitting.splits import Split
from foldwise_core.splitting.stratify import Ties, subset
from foldwise_core.training.jobs import Problem

Rows = Literal["train", "test", "sample"]

TRAINING_SAMPLE = 1_000  # rows; enough to see overfitting, and cheap to predict


class Fold:
    def __init__(self, problem: Problem, split: Split, train: np.ndarray) -> None:
        self.problem, self.split, self.train, self.test = problem, split, train, split.test
        self._matrices: dict[tuple[Form, Rows], Any] = {}

    @cached_property
    def preparation(self) -> Preparation:
        problem = self.problem
        # A known grouping is there to judge clusters, and must not shape them.
        y = self._y if problem.task in ANSWERING else None
        training = problem.inputs.take(self.train)
        return Preparation(training, y, len(problem.classes), problem.options)

    @cached_property
    def sample(self) -> np.ndarray:
        size, strata = len(self.train), self.problem.ties.take(self.train).strata
        if size <= TRAINING_SAMPLE:
            return self.train
        return self.train[subset(Ties(strata), size, TRAINING_SAMPLE / size, seed=0)]

    def matrix(self, form: Form, rows: Rows) -> Any:
        places = getattr(self, rows)
        if form == "none":
            return np.zeros((len(places), 0))
        prepared = self.preparation
        form = prepared.same_as(form)
        if (form, rows) not in self._matrices:
            inputs = prepared.training if rows == "train" else self.problem.inputs.take(places)
            self._matrices[form, rows] = prepared.matrix(form, inputs)
        return self._matrices[form, rows]

    def fit(self, model: Model, settings: Mapping[str, Any]) -> Fitted:
        problem = self.problem
        x, options = self.matrix(model.form, "train"), problem.options
        lesson = Lesson(x, self._y, len(problem.classes), None, settings, options.seed)
        return ANSWERING[problem.task].fit(model, lesson, options.class_weights)

    def predictions(self, answers: np.ndarray, places: np.ndarray, **fields: Any) -> Predictions:
        if not np.isfinite(answers).all():
            raise ArithmeticError("its answers grew too large to be numbers")
        predicted, scores = ANSWERING[self.problem.task].read(np.array(answers, dtype=float))
        return self.problem.predictions(
            self.split, places, predicted, scores=scores, size=len(self.train), **fields
        )

    def predicted(self, model: Model, fitted: Fitted, rows: Rows, **fields: Any) -> Predictions:
        answers = fitted.predict(self.matrix(model.form, rows))
        return self.predictions(answers, getattr(self, rows), **fields)

    @cached_property
    def _y(self) -> np.ndarray:
        assert self.problem.actual is not None
        return self.problem.actual[self.train]
