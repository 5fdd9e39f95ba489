"""The exported tables whose names and columns are public."""

from __future__ import annotations

import pandas as pd

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.data.profile import profile_column
from foldwise_core.study.study import Study


def public_tables(analysis: BaseAnalysis) -> dict[str, pd.DataFrame]:
    """By file stem. Those with a line for each prediction are too long, and come separately."""
    of_data = {"columns": _columns(analysis.study), "findings": findings_table(analysis)}
    return analysis.tables() | of_data


def findings_table(analysis: BaseAnalysis) -> pd.DataFrame:
    rows = [(f.code, f.level, f.column, f.message) for f in analysis.findings]
    return pd.DataFrame(rows, columns=["code", "level", "column", "message"])


def _columns(study: Study) -> pd.DataFrame:
    rows = []
    for column in study.table.columns:
        p = profile_column(column)
        kind, role = column.kind, study.role(column.name)
        rows.append((column.name, kind, role, p.missing, p.distinct, p.mean, p.min, p.max))
    names = ["column", "kind", "role", "missing", "distinct", "mean", "min", "max"]
    return pd.DataFrame(rows, columns=names)
