"""The exported tables that say why: drivers, effects and clusters."""

from __future__ import annotations

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.cluster_names import cluster_names
from foldwise_core.questions.why import drivers
from foldwise_core.questions.why.explanation import cluster_profiles, explanation_of


def drivers_table(analysis: Analysis) -> pd.DataFrame | None:
    found = explanation_of(analysis, analysis.chosen).drivers if analysis.chosen else []
    return drivers.drivers_table(found) if found else None


def effects_table(analysis: Analysis) -> pd.DataFrame | None:
    why = explanation_of(analysis, analysis.chosen) if analysis.chosen else None
    return why.effects_table.drop(columns="few_people") if why and why.drivers else None


def clusters_table(analysis: Analysis) -> pd.DataFrame | None:
    if analysis.chosen is None:
        return None
    names = cluster_names(analysis, analysis.chosen)
    rows = [
        (
            str(p.number + 1) if p.number >= 0 else "noise",
            names[p.number],
            p.rows,
            p.share,
            p.description,
        )
        for p in cluster_profiles(analysis, analysis.chosen)
    ]
    return pd.DataFrame(rows, columns=["cluster", "name", "rows", "share", "description"])
