"""Predictions as the exported tables that have a line for each row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.cluster_names import name_clusters
from foldwise_core.results import Predictions, concat_predictions
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.scoring.thresholds.rules import apply_threshold
from foldwise_core.study.rows import parse_numbers
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

CsvColumns = dict[str, Any]


_CELLS_AT_ONCE = 2_000_000


def _every_row(analysis: Analysis, model: str, p: Predictions | None = None) -> Predictions:
    """With follow-up, also the rows that left too early to tell, which have no outcome."""
    p = analysis.predictions(model) if p is None else p
    if (every := p.followed) is None:
        return p
    every = apply_threshold(every, analysis.scoring.positive, analysis.threshold(model))
    known, predicted = every.design.censoring_weights() > 0, every.predicted
    if predicted is not None and p.predicted is not None:
        predicted = predicted.copy()
        predicted[known] = p.predicted
    return replace(every, actual=np.where(known, get_y_true(every), -1), predicted=predicted)


def chosen_pieces(analysis: Analysis) -> Iterator[pd.DataFrame]:
    """The chosen model's first prediction for each tested row, with the IDs on the left."""
    model, final = str(analysis.chosen), analysis.results.final
    p = _every_row(analysis, model)
    parts = [p.take(np.unique(p.row, return_index=True)[1])]
    if final and final.model == model and analysis.final_predictions is not None:
        parts.append(_every_row(analysis, model, analysis.final_predictions))
    p = concat_predictions(parts)
    ids = sum(column.kind == "id" for column in analysis.study.table.columns)
    for piece in prediction_pieces(analysis.study, {model: replace(p, repeat=p.repeat * 0)}):
        row, *others = piece.drop(columns=["model", "repeat", "fold"]).columns
        end = len(others) - len(_amounts(analysis.study))
        yield piece[[row, *others[end - ids : end], *others[: end - ids], *others[end:]]]


def prediction_pieces(study: Study, models: dict[str, Predictions]) -> Iterator[pd.DataFrame]:
    ids = [column for column in study.table.columns if column.kind == "id"]
    amounts = _amounts(study)
    for model, everything in models.items():
        given = dict(study.recipe.judging.cluster_names)
        names = name_clusters(everything, given) if given and study.task is Task.CLUSTERING else {}
        order = np.lexsort((everything.row, everything.repeat))
        size = _CELLS_AT_ONCE // (8 + 3 * len(everything.classes))
        for start in range(0, len(order), size):
            p = replace(everything, points=None).take(order[start : start + size])
            columns = {
                "model": _named(np.zeros(len(p), dtype=int), (model,)),
                "row": study.row_numbers(p.row),
                "repeat": p.repeat.astype(int) + 1,
                "fold": p.fold.astype(int) + 1,
                **_OUTCOME_COLUMNS[p.task](p),
            }
            if names:
                columns["name"] = pd.Series(p.predicted).map(names).to_numpy()
            extras = [(column.name, column.values.array.take(p.row)) for column in ids]
            extras += [(name, values[p.row]) for name, values in amounts.items()]
            for name, values in extras:
                while name in columns:
                    name += " (data)"
                columns[name] = values
            yield pd.DataFrame(columns, copy=False)


def _amounts(study: Study) -> dict[str, np.ndarray]:
    """The last columns: what each row stands for."""
    weight = study.recipe.weight
    weights = parse_numbers(study.table[weight], "sampling weights") if weight else None
    amounts = {"count": study.design.counts, "weight": weights}
    return {name: values for name, values in amounts.items() if values is not None}


def _named(indices: np.ndarray | None, names: tuple[str, ...]) -> Any:
    return np.nan if indices is None else pd.Categorical.from_codes(indices, list(names))


def _scores(p: Predictions) -> CsvColumns:
    return {
        f"score: {name}": np.nan if p.scores is None else p.scores[:, index]
        for index, name in enumerate(p.classes)
    }


def _class_columns(p: Predictions) -> CsvColumns:
    actual, predicted = _named(p.actual, p.classes), _named(p.predicted, p.classes)
    return {"actual": actual, "predicted": predicted, **_scores(p)}


def _label_columns(p: Predictions) -> CsvColumns:
    ticks = {
        f"{part}: {name}": np.nan if values is None else values[:, index].astype(np.int8)
        for part, values in (("actual", p.actual), ("predicted", p.predicted))
        for index, name in enumerate(p.classes)
    }
    return ticks | _scores(p)


def _cluster_columns(p: Predictions) -> CsvColumns:
    assert p.predicted is not None
    names = ("noise", *(str(n + 1) for n in range(p.predicted.max() + 1)))
    return {"actual": _named(p.actual, p.classes), "predicted": _named(p.predicted + 1, names)}


_OUTCOME_COLUMNS: dict[Task, Callable[[Predictions], CsvColumns]] = {
    Task.CLASSIFICATION: _class_columns,
    Task.MULTILABEL: _label_columns,
    Task.REGRESSION: lambda p: {"actual": p.actual, "predicted": p.predicted},
    Task.CLUSTERING: _cluster_columns,
}


def row_files(analysis: Analysis) -> dict[str, Iterable[pd.DataFrame]]:
    study, final = analysis.study, analysis.results.final
    models = {name: _every_row(analysis, name) for name in analysis.tested}
    files: dict[str, Iterable[pd.DataFrame]] = {"predictions": prediction_pieces(study, models)}
    if final and (sealed := analysis.final_predictions):
        files["final_test_predictions"] = prediction_pieces(
            study, {final.model: _every_row(analysis, final.model, sealed)}
        )
    if analysis.chosen is not None:
        files["chosen_predictions"] = chosen_pieces(analysis)
    return files
