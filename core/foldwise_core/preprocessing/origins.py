"""Feature origins: which input column, and which part of it, each matrix column stands for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from foldwise_core.preprocessing.formats import InputFormat
from foldwise_core.preprocessing.preprocessor import Preprocessor


@dataclass(frozen=True)
class FeatureOrigin:
    source: int  # a place in `Inputs.names`
    kind: Literal["number", "missing", "category", "word"]
    line: int  # of `Inputs.numbers`, `Inputs.codes` or `Inputs.words`
    scale: float = 1.0  # linear format: how far the feature moves for one of the user's units
    slot: int = 0  # linear format: the category value that it marks, counted from the commonest


def feature_origins(
    preprocessor: Preprocessor, input_format: InputFormat
) -> list[FeatureOrigin] | None:
    """One for each column of the matrix. None where a matrix column blends several inputs."""
    if input_format not in ("linear", "trees") or preprocessor.is_reduced:
        return None
    inputs, numbers = preprocessor.training, preprocessor.numbers
    origins = [
        FeatureOrigin(int(inputs.number_source[line]), "number", int(line), scale=1 / spread)
        for line, spread in zip(numbers.kept, numbers.spread, strict=True)
    ]
    if input_format == "linear":
        origins += [
            FeatureOrigin(int(inputs.number_source[line]), "missing", int(line))
            for line in numbers.kept[numbers.gaps]
        ]
    for column in preprocessor.levels:
        source = int(inputs.code_source[column.line])
        if input_format == "trees":
            origins.append(FeatureOrigin(source, "category", column.line))
        elif column.count == 2 and not column.has_rare:
            origins.append(FeatureOrigin(source, "category", column.line, np.sqrt(2), slot=1))
        else:
            origins += [
                FeatureOrigin(source, "category", column.line, slot=slot)
                for slot in range(column.size)
            ]
    return origins + [
        FeatureOrigin(int(inputs.word_source[word]), "word", int(word))
        for word in preprocessor.vocabulary.kept
    ]
