"""The score in parts of the data: the weakest found, or each value of one column."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.data.table import Column
from foldwise_core.figure import Axis, Figure, Guide, Series, View
from foldwise_core.figures.common import RowSelection, Undrawable, make_control, viewed_model
from foldwise_core.results import Design, Predictions
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics import MetricKey
from foldwise_core.scoring.scorecard import NO_THRESHOLD, Scorecard
from foldwise_core.scoring.segments import ROW_LOSSES, Segment, bin_column, find_weak_segments
from foldwise_core.wording import pluralise

_MOST_SEARCHED = 200
_MOST_SHOWN = 6
_WEAKEST = ""  # no column has an empty name


def columns_to_split_by(run: Leaderboard) -> dict[str, Column]:
    """All but the answers themselves, inputs first."""
    recipe = run.results.recipe
    taken = {*recipe.targets, recipe.count}
    for model in recipe.given:
        taken.update(model.columns)
    usable = [
        column
        for column in run.study.table.columns
        if column.kind in ("number", "category", "date") and column.name not in taken
    ]
    inputs = set(run.study.inputs)
    return {c.name: c for c in sorted(usable, key=lambda c: c.name not in inputs)}


def _search(run: Leaderboard, model: str) -> tuple[list[Segment], int]:
    columns = dict(list(columns_to_split_by(run).items())[:_MOST_SEARCHED])
    return find_weak_segments(run.predictions(model), columns)


def _pooled(run: Leaderboard, p: Predictions) -> Scorecard:
    """A segment has too few rows in each fold to be scored fold by fold."""
    design: Design = "loo" if p.design == "loo" else "single"
    return Scorecard(replace(p, fold=p.fold * 0, design=design), run.scoring.beta)


def segments(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    p, columns = card.predictions, columns_to_split_by(run)
    choices = {_WEAKEST: "Weakest segments"} | {name: name for name in columns}
    shown = make_control(view, "segment_by", "Split by", choices)
    if run.running:
        raise Undrawable("Segments are scored when the run has ended.", (shown,))
    by_row = MetricKey(ROW_LOSSES[p.task][0])
    if shown.chosen == _WEAKEST:
        if p.predicted is None:
            raise Undrawable(NO_THRESHOLD, (shown,))
        found, tried = run.cached(("weakest", model), partial(_search, run, model))
        among = f"{pluralise(tried, 'segment')} tried"
        if not found:
            raise Undrawable(
                f"No weak spot: of the {among}, none does worse than luck explains. Choose a "
                "column to see the score for each of its values.",
                (shown,),
            )
        score, title = by_row, "Weakest segments"
        caption = f"Clearly worse than the other rows, even allowing for the {among}."
        wanted = [(x.column, x.band) for x in found[:_MOST_SHOWN]]
    else:
        score, title = run.score, f"Score by {shown.chosen}"
        caption = "Whiskers are 95% intervals."
        if score.metric in ("roc_auc", "r2"):
            caption += " This score is often lower among rows that are alike."
        wanted = [
            (shown.chosen, band) for band in range(bin_column(columns[shown.chosen], p.row).count)
        ]
    splits = {name: bin_column(columns[name], p.row) for name in dict(wanted)}
    parts = []
    for column, band in wanted:
        if len(inside := np.flatnonzero(splits[column].band == band)):
            name = (f"{column}: " if shown.chosen == _WEAKEST else "") + splits[column].name(band)
            parts.append((column, band, name, _pooled(run, p.take(inside))))
    if all(np.isnan(part.value(score)) for *_, part in parts):
        score = by_row
    measure = run.title_of(score)
    rows = [
        (
            *(
                name,
                column,
                band,
                round(part.cases),
                part.value(score),
                *confidence_interval(part, score),
            ),
            part.note(score) if np.isnan(part.value(score)) else "",
        )
        for column, band, name, part in parts
    ]
    headers = ["segment", "column", "band", "Rows", measure, "low", "high", "note"]
    overall = card.value(score)
    guide = Guide(f"All rows {format_score(score, overall)}", overall, upright=True)
    return Figure(
        "segments",
        "ranges",
        f"{title}: {run.title(model)}",
        pd.DataFrame(rows, columns=headers),
        caption=f"{caption} The dashed line is all rows.",
        x=Axis(measure, measure),
        y=Axis("segment"),
        low="low",
        high="high",
        text="note",
        by="column",
        series=tuple(Series(name, colour=run.colour(model)) for name in splits),
        guides=() if np.isnan(overall) else (guide,),
        extras=("Rows",),
        hover=("segment", "Rows", measure, "low", "high"),
        controls=(shown,),
        pickable=True,
    )


def rows_in_segments(
    run: Leaderboard, model: str, figure: Figure, picked: list[int]
) -> RowSelection:
    chosen, rows = figure.table.iloc[picked], run.predictions(model).row
    inside = [
        bin_column(run.study.table[column], rows).band == band
        for column, band in zip(chosen["column"], chosen["band"], strict=True)
    ]
    return np.any(inside, axis=0), chosen["segment"].iloc[0] if len(picked) == 1 else "Selected"
