"""The exported tables with headings and names for people, as the workbook shows them."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.jobs.catalogue import describe

_HEADINGS = {
    "model_a": "Model",
    "model_b": "Compared with",
    "rater_a": "Rater",
    "rater_b": "Compared with",
    "metric": "Score",
    "low": "Low end (95%)",
    "high": "High end (95%)",
    "promised_low": "Promised, low end",
    "promised_high": "Promised, high end",
    "p_value": "p",
    "p_adjusted": "p, adjusted for all pairs",
    "p_too_low": "p, that the stated risk is too low",
    "method": "Test",
    "tp": "Found",
    "fp": "False alarms",
    "fn": "Missed",
    "tn": "Rightly not flagged",
    "distinct": "Different values",
    "min": "Lowest",
    "max": "Highest",
}


def heading(name: str) -> str:
    words = name if ":" in name else name.replace("_", " ")  # after a colon comes a class's name
    return _HEADINGS.get(name) or words[:1].upper() + words[1:]


def readable_tables(
    analysis: BaseAnalysis, tables: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """Short names such as `roc_auc` and `forest_2` become the titles that the window shows."""
    titles = describe(analysis).titles

    def readable(table: pd.DataFrame) -> pd.DataFrame:
        named = {
            name: table[name].map(titles[name]).fillna(table[name])
            for name in titles
            if name in table
        }
        if "metric" in named:
            named["metric"] = named["metric"].map(heading)
        return table.assign(**named).rename(columns=heading)

    return {stem: readable(table) for stem, table in tables.items()}
