"""Results as Parquet files of predictions and the JSON that describes them."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cattrs
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise_core.data.table import Table
from foldwise_core.project.stored_tables import read_findings
from foldwise_core.recipe import Recipe, ScoringOptions
from foldwise_core.results import (
    FinalTest,
    LaterRows,
    ModelResult,
    Predictions,
    Results,
    ScoredRows,
    concat_predictions,
    row_fields,
)
from foldwise_core.scoring.stretches import with_design_of
from foldwise_core.study.design import Inference
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

_FACTS = ("task", "classes", "probabilities", "part", "size", "step")
_UNMET = "left out"
_SINGLE = ("test", "training")
_SEVERAL = ("curve", "rounds", "resamples")
_FRAMES = ("tuning", "words", "importance")


def write_results(results: Results, folder: Path) -> dict[str, Any]:
    about: dict[str, Any] = {
        "method": results.method,
        "state": results.state,
        "findings": [asdict(finding) for finding in results.findings],
        "models": [_write_model(m, folder / f"model_{i}") for i, m in enumerate(results.models)],
        "final": None,
        "asked": asdict(results.study.asked),
        "inferred": [asdict(each) for each in results.study.design.inferred],
        "stretches_by": results.study.design.stretches_by,
    }
    if final := results.final:
        pieces = _write_pieces((final.predictions,), folder / "final.parquet")
        about["final"] = {"model": final.model, "look": final.look, "pieces": pieces}
    return about


def read_results(about: dict[str, Any], folder: Path, study: Study, whole: bool) -> Results:
    """Unless `whole`, only the test predictions are read."""
    final = None
    if stored := about["final"]:
        (predictions,) = _read_pieces(stored["pieces"], folder / "final.parquet")
        final = FinalTest(stored["model"], predictions, stored["look"])
    if "asked" in about:  # from format 3
        inferred = cattrs.structure(about["inferred"], tuple[Inference, ...])
        original = cattrs.structure(about["asked"], Recipe)
        study = replace(study, design=replace(study.design, inferred=inferred), original=original)
    results = Results(
        replace(study, design=replace(study.design, stretches=None, stretches_by=None)),
        tuple(_read_model(m, folder / f"model_{i}", whole) for i, m in enumerate(about["models"])),
        about["method"],
        about["state"],
        read_findings(about["findings"]),
        final,
    )
    p = max((m.test for m in results.models if m.test is not None), key=len, default=None)
    if p is None or p.design.stretches is None:
        return results
    return with_design_of(results, p.row, p.design.stretches, about["stretches_by"])


def write_new_rows(scored: ScoredRows, folder: Path) -> dict[str, Any]:
    """All but the table of the rows themselves."""
    answers = pd.DataFrame(scored.columns | {_UNMET: scored.unmet})
    answers.to_parquet(folder / "new_rows_answers.parquet", index=False)
    return {
        "model": scored.model,
        "positive": scored.positive,
        "corrected": scored.corrected,
        "odds_factor": scored.odds_factor,
        "findings": [asdict(finding) for finding in scored.findings],
        "pieces": _write_pieces((scored.predictions,), folder / "new_rows.parquet"),
    }


def read_new_rows(about: dict[str, Any], folder: Path, table: Table) -> ScoredRows:
    answers = pd.read_parquet(folder / "new_rows_answers.parquet")
    return ScoredRows(
        table=table,
        model=about["model"],
        positive=about["positive"],
        corrected=tuple(about["corrected"]),
        odds_factor=about["odds_factor"],
        predictions=_read_pieces(about["pieces"], folder / "new_rows.parquet")[0],
        unmet=answers.pop(_UNMET).to_numpy(object),
        columns={str(name): cells.to_numpy() for name, cells in answers.items()},
        findings=read_findings(about["findings"]),
    )


def write_recheck(later: LaterRows, stem: Path) -> dict[str, Any]:
    """All but the table of the rows themselves."""
    later.rows.to_parquet(_file(stem, "rows"), index=False)
    trials = enumerate(later.trials.items())
    return {
        "when": later.when,
        "scoring": asdict(later.scoring),
        "listed": later.listed,
        "listed_under": later.listed_under and asdict(later.listed_under),
        "findings": [asdict(finding) for finding in later.findings],
        "pieces": _write_pieces((later.predictions,), _file(stem, "test")),
        "trials": {key: _write_pieces((p,), _file(stem, f"trial_{i}")) for i, (key, p) in trials},
    }


def read_recheck(about: dict[str, Any], stem: Path, table: Table) -> LaterRows:
    trials, under = enumerate(about["trials"].items()), about["listed_under"]
    return LaterRows(
        table=table,
        when=about["when"],
        scoring=cattrs.structure(about["scoring"], ScoringOptions),
        predictions=_read_pieces(about["pieces"], _file(stem, "test"))[0],
        rows=pd.read_parquet(_file(stem, "rows")),
        findings=read_findings(about["findings"]),
        listed=about["listed"],
        listed_under=cattrs.structure(under, ScoringOptions) if under else None,
        trials={key: _read_pieces(p, _file(stem, f"trial_{i}"))[0] for i, (key, p) in trials},
    )


def _file(stem: Path, part: str) -> Path:
    return stem.with_name(f"{stem.name}_{part}.parquet")


def _write_model(model: ModelResult, stem: Path) -> dict[str, Any]:
    pieces = {part: (getattr(model, part),) for part in _SINGLE if getattr(model, part) is not None}
    pieces |= {part: getattr(model, part) for part in _SEVERAL if getattr(model, part)}
    frames = [part for part in _FRAMES if getattr(model, part) is not None]
    for part in frames:
        getattr(model, part).to_parquet(_file(stem, part), index=False)
    for index, table in enumerate(model.tables.values()):
        table.to_parquet(_file(stem, f"table_{index}"), index=False)
    return {
        "name": model.name,
        "title": model.title,
        "settings": model.settings,
        "error": model.error,
        "seconds": model.seconds,
        "predictions": {part: _write_pieces(p, _file(stem, part)) for part, p in pieces.items()},
        "tables": frames,
        "named_tables": list(model.tables),
    }


def _read_model(about: dict[str, Any], stem: Path, whole: bool) -> ModelResult:
    parts: dict[str, Any] = {}
    for part in ("test", "training", *_SEVERAL) if whole else ("test",):
        if part in about["predictions"]:
            pieces = _read_pieces(about["predictions"][part], _file(stem, part))
            parts[part] = pieces[0] if part in _SINGLE else pieces
    if whole:
        parts |= {p: pd.read_parquet(_file(stem, p)) for p in _FRAMES if p in about["tables"]}
        names = enumerate(about.get("named_tables", ()))
        parts["tables"] = {name: pd.read_parquet(_file(stem, f"table_{i}")) for i, name in names}
    facts = {key: about[key] for key in ("name", "title", "settings", "error", "seconds")}
    return ModelResult(**facts, **parts)


def _write_pieces(pieces: tuple[Predictions, ...], path: Path) -> list[dict[str, Any]]:
    """One file holds the pieces end to end; a row of several values is a fixed-size list."""
    whole = pieces[0] if len(pieces) == 1 else concat_predictions(pieces)
    columns = {}
    for name, values in whole.columns().items():
        flat = pa.array(np.ravel(values))
        wide = values.ndim == 2
        columns[name] = pa.FixedSizeListArray.from_arrays(flat, values.shape[1]) if wide else flat
    pq.write_table(pa.table(columns), path)
    return [
        {"rows": len(p), "design": p.scheme} | {fact: getattr(p, fact) for fact in _FACTS}
        for p in pieces
    ]


def _read_pieces(about: list[dict[str, Any]], path: Path) -> tuple[Predictions, ...]:
    stored = pq.read_table(path)
    arrays = {name: _array(stored[name].combine_chunks()) for name in stored.column_names}
    pieces, start = [], 0
    for each in about:
        rows = slice(start, start := start + each["rows"])
        fields = row_fields({name: values[rows] for name, values in arrays.items()})
        fields |= {fact: each[fact] for fact in _FACTS}
        fields |= {"classes": tuple(each["classes"]), "task": Task(each["task"])}
        pieces.append(Predictions(**fields, scheme=each["design"]))
    return tuple(pieces)


def _array(column: pa.Array) -> np.ndarray:
    if pa.types.is_fixed_size_list(column.type):
        return _array(column.flatten()).reshape(len(column), column.type.list_size)
    return np.asarray(column.to_numpy(zero_copy_only=False, writable=True))
