"""The exported tables whose names and columns are public."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.cluster_profiles import name_clusters
from foldwise_core.analysis.decision import decision_table
from foldwise_core.analysis.raters import RaterAnalysis
from foldwise_core.data.profile import profile_column
from foldwise_core.export.explanation_tables import clusters_table, drivers_table, effects_table
from foldwise_core.export.group_tables import groups_table, suspect_labels_table
from foldwise_core.export.rater_tables import consensus_table
from foldwise_core.figures.calibration import calibration_table
from foldwise_core.results import Predictions, concat_predictions
from foldwise_core.study.study import Study
from foldwise_core.tasks import ALL_TASKS, SUPERVISED, Task

CsvColumns = dict[str, Any]
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class TableSpec:
    """A CSV file of the export. `make` gives None where the results have nothing for it."""

    stem: str
    make: Callable[[Analysis], pd.DataFrame | None]
    tasks: tuple[Task, ...] = ALL_TASKS


def public_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """By file stem. The predictions are too long to hold at once, and come separately."""
    if isinstance(analysis, RaterAnalysis):
        return {
            "agreement": analysis.agreement,
            "consensus": consensus_table(analysis),
            "columns": _columns(analysis.study),
            "findings": findings_table(analysis),
        }
    tables = (
        (spec.stem, spec.make(analysis)) for spec in TABLES if analysis.study.task in spec.tasks
    )
    return {stem: table for stem, table in tables if table is not None}


def findings_table(analysis: Analysis) -> pd.DataFrame:
    rows = [(f.code, f.level, f.column, f.message) for f in analysis.findings]
    return pd.DataFrame(rows, columns=["code", "level", "column", "message"])


def predictions_table(analysis: Analysis) -> pd.DataFrame:
    """All of predictions.csv at once."""
    models = {name: analysis.predictions(name) for name in analysis.tested}
    pieces = list(prediction_pieces(analysis.study, models))
    return pd.concat(pieces, ignore_index=True) if pieces else pd.DataFrame()


def chosen_pieces(analysis: Analysis) -> Iterator[pd.DataFrame]:
    """The chosen model's first prediction for each tested row, with the IDs on the left."""
    model, final = str(analysis.chosen), analysis.results.final
    p = analysis.predictions(model)
    parts = [p.take(np.unique(p.row, return_index=True)[1])]
    if final and final.model == model and analysis.final_predictions is not None:
        parts.append(analysis.final_predictions)
    p = concat_predictions(parts)
    ids = sum(column.kind == "id" for column in analysis.study.table.columns)
    for piece in prediction_pieces(analysis.study, {model: replace(p, repeat=p.repeat * 0)}):
        row, *others = piece.drop(columns=["model", "repeat", "fold"]).columns
        end = len(others) - (analysis.study.design.counts is not None)
        yield piece[[row, *others[end - ids : end], *others[: end - ids], *others[end:]]]


def prediction_pieces(study: Study, models: dict[str, Predictions]) -> Iterator[pd.DataFrame]:
    ids = [column for column in study.table.columns if column.kind == "id"]
    for model, everything in models.items():
        given = dict(study.recipe.judging.cluster_names)
        names = name_clusters(everything, given) if given and not study.task.has_folds else {}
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
            if study.design.counts is not None:
                extras.append(("count", study.design.counts[p.row]))
            for name, values in extras:
                while name in columns:
                    name += " (data)"
                columns[name] = values
            yield pd.DataFrame(columns, copy=False)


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


def _confusion(analysis: Analysis) -> pd.DataFrame:
    parts = []
    for model in analysis.tested:
        card = analysis.card(model)
        p, n = card.predictions, len(card.predictions.classes)
        counts = np.full(n * n, np.nan)
        if p.actual is not None and p.predicted is not None:
            cells = p.actual.astype(np.int64) * n + p.predicted
            counts = np.bincount(cells, p.design.counts, n * n) / card.passes
        names = pd.DataFrame({"model": model, "actual": p.classes})
        columns = [f"predicted: {name}" for name in p.classes]
        parts.append(names.join(pd.DataFrame(counts.reshape(n, n), columns=columns)))
    return pd.concat(parts, ignore_index=True)


def _confusion_by_label(analysis: Analysis) -> pd.DataFrame:
    rows = []
    for model in analysis.tested:
        card = analysis.card(model)
        p = card.predictions
        for label in p.classes:
            counts = [np.nan] * 4 if p.predicted is None else map(float, card.cells(label))
            rows.append((model, label, *counts))
    columns = ["model", "label", "tp", "fp", "fn", "tn"]
    return pd.DataFrame(rows, columns=columns)


def _columns(study: Study) -> pd.DataFrame:
    rows = []
    for column in study.table.columns:
        p = profile_column(column)
        kind, role = column.kind, study.role(column.name)
        rows.append((column.name, kind, role, p.missing, p.distinct, p.mean, p.min, p.max))
    names = ["column", "kind", "role", "missing", "distinct", "mean", "min", "max"]
    return pd.DataFrame(rows, columns=names)


TABLES = (
    TableSpec("scores", lambda analysis: analysis.scores),
    TableSpec("comparisons", lambda analysis: analysis.comparisons),
    TableSpec("confusion", _confusion, (Task.CLASSIFICATION,)),
    TableSpec("confusion_by_label", _confusion_by_label, (Task.MULTILABEL,)),
    TableSpec("calibration", calibration_table, (Task.CLASSIFICATION,)),
    TableSpec("decision", decision_table, (Task.CLASSIFICATION,)),
    TableSpec("drivers", drivers_table),
    TableSpec("effects", effects_table),
    TableSpec("clusters", clusters_table, (Task.CLUSTERING,)),
    TableSpec("groups", groups_table, SUPERVISED),
    TableSpec("suspect_labels", suspect_labels_table, (Task.CLASSIFICATION,)),
    TableSpec("columns", lambda analysis: _columns(analysis.study)),
    TableSpec("findings", findings_table),
)
