"""Each cluster, and what sets it apart."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.cluster_names import cluster_names
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Axis, Figure, View
from foldwise_core.format_values import are_years
from foldwise_core.questions.drawing import (
    Undrawable,
    heatmap_table,
    viewed_model,
)
from foldwise_core.questions.quality.clusters import largest_clusters
from foldwise_core.questions.why.cluster_profiles import Trait, column_traits, without_repeats
from foldwise_core.questions.why.explanation import cluster_profiles
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
)
from foldwise_core.scoring.metrics.sufficient_stats import (
    get_y_pred,
    nanmean,
)

_MOST_TRAITS = 8


def cluster_groups(run: Leaderboard, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    names = cluster_names(run, model)
    rows = [
        (p.number + 1, names[p.number], p.rows, format_percent(p.share), p.description)
        for p in cluster_profiles(run, model)
    ]
    return Figure(
        key="cluster_groups",
        shape="table",
        title=f"The clusters of {run.title(model)}",
        table=pd.DataFrame(
            rows, columns=["Cluster", "Name", "Rows", "Share", "What sets it apart"]
        ),
        caption=f"Each is set against all other {run.noun.many}.",
    )


def cluster_profile(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    clusters, only = largest_clusters(card.predictions)
    p = card.predictions
    members = [np.flatnonzero(get_y_pred(p) == cluster) for cluster in clusters]
    sizes = np.array([len(rows) for rows in members])
    found = []
    for column in (run.study.table[name] for name in run.study.inputs):
        options = []
        for trait in column_traits(column, p.row, run.people):
            known = trait.per_row[~np.isnan(trait.per_row)]
            if len(known) and np.ptp(known):
                means = np.array([nanmean(trait.per_row[rows].astype(float)) for rows in members])
                gaps = (means - known.mean(dtype=float)) / known.std(dtype=float)
                options.append((round(float(np.nansum(sizes * gaps**2)), 3), trait, means, gaps))
        options.sort(key=lambda option: -option[0])
        # A second value of a column is shown only if it adds to the first.
        telling = len(options) > 2 and options[1][0] > options[0][0] / 2 > 0.05 * len(p)
        found += options[: _MOST_TRAITS if column.kind == "text" else 1 + telling]
    if not found:
        raise Undrawable("No column sets the clusters apart.")
    cells = {trait: (means, gaps) for _, trait, means, gaps in sorted(found, key=lambda x: -x[0])}
    kept = without_repeats(cells, _MOST_TRAITS)
    # Of two numbers that go together, a cluster's description may name either.
    kept += [t for t in cells if not t.value and t not in kept][: _MOST_TRAITS - len(kept)]
    traits, names = (
        [trait.title for trait in kept],
        [cluster_names(run, model)[c] for c in clusters],
    )
    means, gaps = (np.array([cells[trait][part] for trait in kept]) for part in (0, 1))
    text = [_mean_texts(trait, its) for trait, its in zip(kept, means, strict=True)]
    return Figure(
        "cluster_profile",
        "heatmap",
        f"What sets each cluster apart: {run.title(model)}",
        heatmap_table(
            ("column", traits), ("cluster", names), mean=means, deviations=gaps, text=text
        ),
        caption="Each cell is a cluster's average. Blue is above the average of all rows, and "
        f"orange is below.{only}",
        x=Axis("cluster"),
        y=Axis("column"),
        value="deviations",
        text="text",
        hover=("column", "cluster", "mean", "deviations"),
        diverging=True,
        few_people=np.tile(run.people.too_few_in(p.row[rows] for rows in members), len(kept)),
        pickable=True,
    )


def _mean_texts(trait: Trait, means: np.ndarray) -> list[str]:
    if trait.value:
        return [format_percent(mean) for mean in means]
    years = are_years(trait.per_row[~np.isnan(trait.per_row)])
    return ["" if np.isnan(m) else f"{m:.1f}" if years else format_number(m) for m in means]
