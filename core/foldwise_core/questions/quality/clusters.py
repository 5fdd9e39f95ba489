"""Where the clusters lie, and which known groups they match."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.cluster_names import cluster_names
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.question import RowSelection
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.questions.drawing import (
    Undrawable,
    heatmap_table,
    make_control,
    offered_controls,
    sample_indices,
    viewed_model,
)
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import (
    format_percent,
    format_whole,
    shorten,
)
from foldwise_core.scoring.metrics.sufficient_stats import (
    get_y_pred,
    get_y_true,
    safe_divide,
)

_MOST_CLUSTERS = 20


def largest_clusters(p: Predictions) -> tuple[list[int], str]:
    """The clusters to show, noise last, and a sentence if they are not all."""
    clusters, sizes = np.unique(get_y_pred(p), return_counts=True)
    kept = clusters[np.argsort(-sizes, kind="stable")[:_MOST_CLUSTERS]].tolist()
    only = f" The largest {len(kept)} of {len(clusters):,} clusters are shown."
    return sorted(kept, key=lambda c: (c < 0, c)), (only if len(kept) < len(clusters) else "")


def cluster_map(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    if card.predictions.points is None:
        raise Undrawable("A map needs the inputs that were clustered.")
    p = card.predictions.take(sample_indices(np.arange(len(card.predictions))))
    assert p.points is not None
    centred = (p.points - p.points.mean(axis=0)).astype(float)
    spread, directions = np.linalg.eigh(centred.T @ centred)
    flat = np.pad(centred @ directions[:, ::-1][:, :2], ((0, 0), (0, 1)))
    choices = {"cluster": "Cluster"} | ({} if p.actual is None else {"known": run.target})
    shown = make_control(view, "colour_by", "Colour by", choices)
    table = pd.DataFrame(
        {"row": run.study.row_numbers(p.row), "across": flat[:, 0], "up": flat[:, 1]}
    )
    table["cluster"] = list(map(cluster_names(run, model).get, get_y_pred(p).tolist()))
    if p.actual is not None:
        table["known"] = np.array([*p.classes, "(missing)"], dtype=object)[p.actual]
    codes = get_y_pred(p) if shown.chosen == "cluster" else get_y_true(p)
    names = dict(sorted(zip(codes.tolist(), table[shown.chosen], strict=True)))
    thinning = f" {len(p):,} rows are drawn." if len(p) < len(card.predictions) else ""
    kept = float(np.nan_to_num(safe_divide(spread[-2:].sum(), spread.sum())))
    return Figure(
        "cluster_map",
        "points",
        f"Map of the clusters: {run.title(model)}",
        table,
        caption=f"This flat view (PCA) keeps {format_percent(min(kept, 1))} of the differences "
        f"between rows; the rest can part rows that look close.{thinning}",
        x=Axis("across", "Main direction"),
        y=Axis("up", "Second direction"),
        by=shown.chosen,
        series=tuple(
            Series(name, (shorten(name) if len(names) <= 10 else ""), NEUTRAL if code < 0 else code)
            for code, name in names.items()
        ),
        hover=("row", *choices),
        controls=offered_controls(shown),
        pickable=True,
    )


def cluster_classes(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    p = card.predictions
    clusters, only = largest_clusters(p)
    weight = p.weights
    inside = ((get_y_pred(p) == cluster) & (get_y_true(p) >= 0) for cluster in clusters)
    counts = np.array([np.bincount(get_y_true(p)[r], weight[r], len(p.classes)) for r in inside])
    return Figure(
        "cluster_classes",
        "heatmap",
        f"Clusters against {run.target}: {run.title(model)}",
        heatmap_table(
            ("cluster", [cluster_names(run, model)[cluster] for cluster in clusters]),
            ("known", p.classes),
            rows=counts,
            share=safe_divide(counts, counts.sum(axis=1, keepdims=True)),
            text=[[format_whole(count) for count in row] for row in counts],
        ),
        caption=f"In a perfect match, each cluster holds the whole of one known group.{only}",
        x=Axis("known", run.target),
        y=Axis("cluster"),
        value="share",
        text="text",
        hover=("cluster", "known", "rows", "share"),
        pickable=True,
    )


def rows_in_clusters(
    run: Leaderboard, model: str, figure: Figure, picked: list[int]
) -> RowSelection:
    p = run.predictions(model)
    clusters = {name: cluster for cluster, name in cluster_names(run, model).items()}
    wanted, title = np.zeros(len(p), dtype=bool), "Selected"
    for cell in figure.table.iloc[picked].to_dict("records"):
        inside = get_y_pred(p) == clusters[cell["cluster"]]
        if "known" in cell:
            inside &= get_y_true(p) == p.classes.index(cell["known"])
        wanted |= inside
        if len(picked) == 1:
            title = ", ".join(cell[key] for key in ("cluster", "known") if key in cell)
    return wanted, title
