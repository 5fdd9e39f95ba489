"""What knowing nothing would have predicted for the rows of a study, with its title."""

from __future__ import annotations

import numpy as np

from foldwise_core.external.parsed import ParsedPredictions, ParsedTable
from foldwise_core.study.study import Study
from foldwise_core.wording import quote


def _for_every_row(
    study: Study, predicted: np.ndarray, scores: np.ndarray | None = None
) -> ParsedPredictions:
    def spread(value: np.ndarray) -> np.ndarray:
        return np.broadcast_to(value, (len(study.table), *value.shape))

    everyone = spread(np.array(True))
    return ParsedPredictions(
        spread(predicted), everyone, None if scores is None else spread(scores)
    )


def _outcomes(study: Study) -> tuple[np.ndarray, np.ndarray | None]:
    assert study.actual is not None
    return study.actual[study.rows], study.design.take(study.rows).at_horizon().row_weights


def commonest_class(reading: ParsedTable) -> tuple[str, ParsedPredictions]:
    study = reading.study
    counts = np.bincount(*_outcomes(study), minlength=len(study.classes))
    top = np.array(counts.argmax(), dtype=np.int32)
    return f"Always {quote(study.classes[top])}", _for_every_row(study, top, counts / counts.sum())


def commonest_labels(reading: ParsedTable) -> tuple[str, ParsedPredictions]:
    actual, weights = _outcomes(reading.study)
    shares = np.average(actual, axis=0, weights=weights)
    return "Always the usual labels", _for_every_row(reading.study, shares > 0.5, shares)


def mean_amount(reading: ParsedTable) -> tuple[str, ParsedPredictions]:
    actual, weights = _outcomes(reading.study)
    mean = np.array(np.average(actual, weights=weights))
    return "Always the average", _for_every_row(reading.study, mean)


def random_clusters(reading: ParsedTable) -> tuple[str, ParsedPredictions]:
    study, first = reading.study, reading.answers[0]
    assert first.predicted is not None
    count = max(2, len(study.classes) or first.predicted.max() + 1)
    drawn = np.random.default_rng(study.recipe.seed).integers(count, size=len(study.table))
    return "Random clusters", ParsedPredictions(
        drawn.astype(np.int32), np.ones(len(drawn), dtype=bool)
    )
