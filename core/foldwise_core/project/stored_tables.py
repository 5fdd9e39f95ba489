"""A table as one Parquet file of values and one JSON file that describes them."""

from __future__ import annotations

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_type_hints

import cattrs
import pandas as pd

from foldwise_core.data.source_file import SourceFile
from foldwise_core.data.table import Column, ImportOptions, Table
from foldwise_core.findings import Finding
from foldwise_core.project.old_findings import with_examples_apart
from foldwise_core.recipe import Recipe, ScoringOptions


def description(table: Table) -> dict[str, Any]:
    files = tuple(replace(file, path="") for file in table.files)
    about = asdict(replace(table, columns=(), files=files))
    return about | {"columns": [{"name": c.name, "kind": c.kind} for c in table.columns]}


def write_values(table: Table, path: Path) -> None:
    # Stored by position, since a user's column may have any name.
    values = {f"values_{i}": column.values for i, column in enumerate(table.columns)}
    written = {
        f"written_{i}": c.written for i, c in enumerate(table.columns) if c.written is not None
    }
    pd.DataFrame(values | written, copy=False).to_parquet(path, index=False, compression="zstd")


def read_table(about: dict[str, Any], path: Path) -> Table:
    frame = pd.read_parquet(path)
    columns = tuple(
        Column(
            each["name"], each["kind"], _restored(frame[f"values_{i}"]), frame.get(f"written_{i}")
        )
        for i, each in enumerate(about["columns"])
    )
    return Table(
        about["name"],
        columns,
        cattrs.structure(about["options"], ImportOptions),
        tuple(about["sheets"]),
        tuple(about["targets"]),
        tuple(about["ignored"]),
        read_findings(about["findings"]),
        cattrs.structure(about["asked"], ImportOptions),
        files=cattrs.structure(about.get("files", ()), tuple[SourceFile, ...]),
        times_in_utc=about.get("times_in_utc", True),  # as in every table stored without it
    )


def read_findings(stored: list[dict[str, Any]]) -> tuple[Finding, ...]:
    """A fix holds values for fields of the recipe, and they get those fields' types back."""

    def restore(fields: dict[str, Any], record: type) -> dict[str, Any]:
        types = get_type_hints(record)
        return {name: cattrs.structure(value, types[name]) for name, value in fields.items()}

    findings = []
    for finding in cattrs.structure([*map(with_examples_apart, stored)], tuple[Finding, ...]):
        if fix := finding.fix:
            settings, judging = restore(fix.settings, Recipe), restore(fix.judging, ScoringOptions)
            finding = replace(finding, fix=replace(fix, settings=settings, judging=judging))
        findings.append(finding)
    return tuple(findings)


def _restored(values: pd.Series) -> pd.Series:
    """Parquet forgets that a column with no values at all was categorical."""
    return values.astype("category") if values.dtype.kind == "O" else values
