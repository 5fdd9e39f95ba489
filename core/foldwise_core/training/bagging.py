"""Fit an ensemble's members on inner folds of a fold's training rows, and blend them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foldwise_core.models.amounts import keep_sign
from foldwise_core.models.ensemble import inner_folds
from foldwise_core.models.spec import FitData, FittedModel, ModelSpec, ValidationSplit
from foldwise_core.models.task_adapters import TASK_ADAPTERS, balance_classes
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.preprocessor import Preprocessor
from foldwise_core.training.jobs import FitContext
from foldwise_core.training.validation import make_validation_splits

Predictor = Callable[[Inputs], np.ndarray]


@dataclass(frozen=True, eq=False)
class FittedMember:
    held_out: np.ndarray | None  # for the validation rows of each inner fold in turn, if any
    predict: Predictor


class Bagging:
    """The inner folds of some training rows, each prepared afresh and shared by the members.

    A member is the mean of its fits on the inner folds. Under a time order such fits would lack
    the latest rows, so there it is fitted again on all rows.
    """

    def __init__(self, context: FitContext, train: np.ndarray) -> None:
        assert context.actual is not None
        self._context, self._train, self._y = context, train, context.actual[train]
        self._preprocessors: dict[int | None, Preprocessor] = {}

    @cached_property
    def splits(self) -> list[ValidationSplit]:
        constraints, size = self._context.constraints.take(self._train), len(self._train)
        seed = self._context.options.seed
        return make_validation_splits(constraints, size, seed, *inner_folds(size))

    def fit(self, model: ModelSpec, settings: Mapping[str, Any]) -> FittedModel:
        members = [self.fit_member(member, settings) for member in model.members]
        weights = self.weights(model, [member.held_out for member in members])
        used = [member.predict for member, w in zip(members, weights, strict=True) if w]
        return FittedModel(lambda x: blend([predict(x) for predict in used], weights[weights > 0]))

    def fit_member(self, member: ModelSpec, settings: Mapping[str, Any]) -> FittedMember:
        held_out, fits = [], []
        for number, split in enumerate(self.splits):
            fits.append(self._fit(member, settings, number, [split]))
            held_out.append(fits[-1](self._context.inputs.take(self._train[split[1]])))
        if not fits or self._context.constraints.times is not None:
            fits = [self._fit(member, settings, None, self.splits)]
        return FittedMember(
            held_out=np.concatenate(held_out) if held_out else None,
            predict=lambda inputs: np.mean([fit(inputs) for fit in fits], axis=0, dtype=float),
        )

    def weights(self, model: ModelSpec, held_out: Sequence[np.ndarray | None]) -> np.ndarray:
        """Equal, where no row could be held out."""
        if not self.splits:
            return np.full(len(held_out), 1 / len(held_out))
        rows = np.concatenate([validation for _, validation in self.splits])
        y, weight = self._y[rows], self._context.weights(self._train[rows])
        classes = len(self._context.classes)
        if not classes:  # in float32 a large offset would swallow the errors
            centre, spread = self._y.mean(), self._y.std() or 1.0
            y, held_out = (y - centre) / spread, [(p - centre) / spread for p in held_out]
        elif self._context.options.class_weights and y.ndim == 1:
            weight = balance_classes(y, weight)
        data = FitData(x=None, y=y, classes=classes, weight=weight, settings={}, seed=0)
        return model.fit(held_out, data)

    def _fit(
        self,
        member: ModelSpec,
        settings: Mapping[str, Any],
        number: int | None,
        splits: list[ValidationSplit],
    ) -> Predictor:
        """One fit for the inner fold `number`, or with None for all rows."""
        context, options = self._context, self._context.options
        classes, inputs = len(context.classes), context.inputs.take(self._train)
        if number not in self._preprocessors:
            rows = np.arange(len(inputs)) if number is None else splits[0][0]
            self._preprocessors[number] = Preprocessor(
                inputs.take(rows), self._y[rows], classes, options
            )
        preprocessor = self._preprocessors[number]
        data = FitData(
            x=preprocessor.matrix(member.input_format, inputs),
            y=self._y,
            classes=classes,
            weight=context.weights(self._train),
            settings={**settings, "refit": number is None},
            seed=(options.seed + (number or 0)) % 2**31,
            splitter=lambda folds, count: splits,
        )
        fitted = TASK_ADAPTERS[context.task].fit(member, data, options.class_weights)
        if context.heeds_skew:
            fitted = keep_sign(fitted, self._y)
        return lambda new: fitted.predict(preprocessor.matrix(member.input_format, new))


def blend(answers: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Their weighted mean. Clipping keeps rounding from taking a probability past 1."""
    mean = sum(weight * answer for weight, answer in zip(weights, answers, strict=True))
    return np.clip(mean, np.min(answers, axis=0), np.max(answers, axis=0))
