"""Everything that is learnt from a fold's training rows before a model sees them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from foldwise_core.preprocessing.encoders import (
    MOST_VALUES,
    CategoryEncoder,
    NumericScaler,
    TargetMatrix,
)
from foldwise_core.preprocessing.formats import InputFormat
from foldwise_core.preprocessing.inputs import Inputs
from foldwise_core.preprocessing.matrices import SplitMatrix, hstack_blocks, one_hot
from foldwise_core.preprocessing.reduction import REDUCTIONS, Reducer, fit_lsa
from foldwise_core.preprocessing.selection import select_features
from foldwise_core.preprocessing.text import Vocabulary
from foldwise_core.recipe import Recipe

DENSE_VALUES = 50  # of a category column, for a model that cannot take sparse inputs
SPARSE_FROM = 250  # category values, over all columns
MOST_DENSE_CELLS = 60_000_000


@dataclass(frozen=True)
class PreprocessingOptions:
    """The part of a recipe that preparation depends on."""

    select: int | None = None
    reduction: str | None = None
    components: int = 10
    tfidf: bool = True
    max_words: int = 50_000
    class_weights: bool = False
    seed: int = 0
    heed_skew: bool = False

    @classmethod
    def of(cls, recipe: Recipe) -> PreprocessingOptions:
        return cls(
            recipe.select,
            recipe.reduction,
            recipe.components,
            recipe.word_weights == "tfidf",
            recipe.max_words,
            recipe.class_weights,
            recipe.seed,
            recipe.heed_skew,
        )


class Preprocessor:
    """Sees only the training rows. Each form is worked out when a model first asks for it."""

    def __init__(
        self, training: Inputs, y: np.ndarray | None, classes: int, options: PreprocessingOptions
    ):
        self.training, self._y, self._classes, self._options = training, y, classes, options
        self.numbers = NumericScaler.fit(training.numbers, training.is_embedding)
        columns = (CategoryEncoder.fit(line, codes) for line, codes in enumerate(training.codes))
        self.levels = [column for column in columns if column.count > 1]
        self.vocabulary = Vocabulary.fit(training.counts, options.max_words, options.tfidf)
        if options.select and y is not None:
            self.numbers, self.levels, self.vocabulary = select_features(
                training, self._targets, self.numbers, self.levels, self.vocabulary, options.select
            )
        values = sum(column.count for column in self.levels)
        self._sparse = bool(
            len(self.vocabulary.kept)
            or values > max(SPARSE_FROM, self.numbers.width)
            or values * len(training) > MOST_DENSE_CELLS
        )

    @property
    def is_empty(self) -> bool:
        """No input varies in these rows."""
        return not (self.numbers.width or self.levels or len(self.vocabulary.kept))

    @property
    def is_reduced(self) -> bool:
        """The matrices hold components, each of which blends the inputs."""
        return bool(self._options.reduction)

    @property
    def words(self) -> np.ndarray:
        """The words that the last columns of the linear form stand for."""
        return self.vocabulary.kept[: 0 if self._options.reduction else None]

    def same_as(self, input_format: InputFormat) -> InputFormat:
        """The form whose matrix this one can share."""
        if self._options.reduction and input_format in ("linear", "trees"):
            return "dense"
        narrow = all(column.size <= DENSE_VALUES for column in self.levels)
        return "dense" if input_format == "linear" and narrow and not self._sparse else input_format

    def matrix(self, input_format: InputFormat, inputs: Inputs) -> Any:
        if input_format == "raw":
            return inputs
        if input_format == "none" or self.is_empty:
            return np.zeros((len(inputs), 0), np.float32)
        if self._options.reduction:
            reduced = self._reduction(self._linear(inputs)).astype(np.float32)
            nothing = sparse.csr_matrix((len(inputs), 0), dtype=np.float32)
            return (
                SplitMatrix(reduced, nothing, np.zeros(0), nothing)
                if input_format == "parts"
                else reduced
            )
        forms = {
            "linear": self._linear,
            "dense": self._dense,
            "trees": self._trees,
            "parts": self._parts,
        }
        return forms[input_format](inputs)

    def _linear(self, inputs: Inputs) -> Any:
        if not self._sparse:
            return self._spread_out(inputs, MOST_VALUES)
        return hstack_blocks(
            self.numbers.scaled(inputs.numbers),
            one_hot(*self._places(inputs, MOST_VALUES)),
            self.vocabulary.weighted(inputs.counts),
        )

    def _dense(self, inputs: Inputs) -> np.ndarray:
        columns = self._spread_out(inputs, DENSE_VALUES)
        if not len(self.vocabulary.kept):
            return columns
        return hstack_blocks(
            columns, self._word_directions(self.vocabulary.weighted(inputs.counts))
        )

    def _trees(self, inputs: Inputs) -> Any:
        numbers = self.numbers.for_trees(inputs.numbers)
        columns = np.empty((len(inputs), numbers.shape[1] + len(self.levels)), np.float32)
        columns[:, : numbers.shape[1]] = numbers
        for index, (column, ranks) in enumerate(zip(self.levels, self._ranks, strict=True)):
            columns[:, numbers.shape[1] + index] = ranks[column.of(inputs.codes)]
        return hstack_blocks(columns, self.vocabulary.counted(inputs.counts))

    def _parts(self, inputs: Inputs) -> SplitMatrix:
        binary = self.numbers.binary
        ticks = inputs.numbers[self.numbers.kept[binary]]
        sizes = np.array([column.count for column in self.levels] + [2] * len(ticks), dtype=int)
        slots = np.empty((len(sizes), len(inputs)), np.int32)
        for index, column in enumerate(self.levels):
            slots[index] = column.of(inputs.codes)
        slots[len(self.levels) :] = np.where(np.isnan(ticks), 2, ticks > 0.5)
        indices = np.where(slots < sizes[:, None], slots + (np.cumsum(sizes) - sizes)[:, None], -1)
        return SplitMatrix(
            self.numbers.only(~binary).standard(inputs.numbers),
            one_hot(indices, np.ones(len(sizes)), int(sizes.sum())),
            np.repeat(sizes, sizes),
            self.vocabulary.counted(inputs.counts),
        )

    def _places(self, inputs: Inputs, most: int) -> tuple[np.ndarray, np.ndarray, int]:
        """Where each category value is marked, with what height, and in how many columns."""
        indices = np.empty((len(self.levels), len(inputs)), np.int32)
        heights, width = np.ones(len(self.levels)), 0
        for index, column in enumerate(self.levels):
            lookup = np.full(column.size + 1, -1, np.int32)
            if column.count == 2 and not column.has_rare:
                # One column of height √2 gives the distances and penalties of two of height 1.
                lookup[1], heights[index] = width, np.sqrt(2)
            else:
                marked = min(column.size, most)
                lookup[:marked] = width + np.arange(marked)
            indices[index] = lookup[column.of(inputs.codes)]
            width = int(lookup.max()) + 1
        return indices, heights, width

    def _spread_out(self, inputs: Inputs, most: int) -> np.ndarray:
        indices, heights, width = self._places(inputs, most)
        first = self.numbers.width
        x = np.zeros((len(inputs), first + width), np.float32)
        x[:, :first] = self.numbers.scaled(inputs.numbers)
        starts = np.arange(len(inputs)) * x.shape[1] + first
        for line, height in zip(indices, heights, strict=True):
            x.ravel()[(starts + line)[line >= 0]] = height
        return x

    @cached_property
    def _targets(self) -> TargetMatrix:
        assert self._y is not None
        return TargetMatrix(self._y, self._classes)

    @cached_property
    def _ranks(self) -> list[np.ndarray]:
        return [column.ranks(self.training.codes, self._targets) for column in self.levels]

    @cached_property
    def _word_directions(self) -> Reducer:
        words = self.vocabulary.weighted(self.training.counts)
        return fit_lsa(words, self._options.seed)

    @cached_property
    def _reduction(self) -> Reducer:
        options = self._options
        reduce = REDUCTIONS[str(options.reduction)]
        return reduce(self._linear(self.training), options.components, options.seed)
