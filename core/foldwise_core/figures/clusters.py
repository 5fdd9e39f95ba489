"""Clusters: where they lie, what sets them apart, how many there are and what they match."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.cluster_profiles import Trait, column_traits, without_repeats
from foldwise_core.analysis.explanation import cluster_names, cluster_profiles
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.figures.common import (
    RowSelection,
    Undrawable,
    heatmap_table,
    make_control,
    model_series,
    offered_controls,
    sample_indices,
    stack_series,
    viewed_model,
)
from foldwise_core.format_values import are_years
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
    format_score,
    format_whole,
    shorten,
)
from foldwise_core.scoring.metrics import METRICS
from foldwise_core.scoring.sufficient_stats import get_y_pred, get_y_true, nanmean, safe_divide
from foldwise_core.wording import pluralise

_MOST_CLUSTERS = 20
_MOST_TRAITS = 8


def _largest(p: Predictions) -> tuple[list[int], str]:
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
    clusters, only = _largest(p)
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
        caption="Each cluster is set against all other rows.",
    )


def cluster_profile(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    clusters, only = _largest(card.predictions)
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


def cluster_count(run: Leaderboard, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    found = {name: stages for name in run.candidates if (stages := run.stages(name, "test"))}
    if not found:
        waiting = "Other numbers of clusters are tried once the scores are in."
        raise Undrawable(waiting if run.running else "No other numbers of clusters were tried.")
    told = model if model in found else next(iter(found))
    pick = max if METRICS[run.score.metric].higher_is_better else min
    best = pick(found[told], key=lambda stage: stage.value)
    pieces = {
        name: {"clusters": [x.step for x in stages], run.score_title: [x.value for x in stages]}
        for name, stages in found.items()
    }
    return Figure(
        "cluster_count",
        "lines",
        "Score against number of clusters",
        stack_series("model", pieces),
        caption=f"{run.title(told)} does best with {pluralise(best.step, 'cluster')} "
        f"({format_score(run.score, best.value)}). A flat line means that no number stands out.",
        x=Axis("clusters", "Number of clusters", whole=True),
        y=Axis(run.score_title, run.score_title),
        by="model",
        series=tuple(model_series(run, name, told, markers=True) for name in found),
        hover=("model", "clusters", run.score_title),
    )
