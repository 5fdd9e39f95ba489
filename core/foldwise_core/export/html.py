"""The report as a web page that holds its own pictures, and as rich text for the PDF."""

from __future__ import annotations

import base64
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise_core.export.brief import Brief
from foldwise_core.export.contents import ReportContents
from foldwise_core.export.renderer import Document
from foldwise_core.export.templates import fill_template, to_document
from foldwise_core.figure import Figure
from foldwise_core.format_values import format_as_percent, format_frame, is_number, make_formatter
from foldwise_core.scoring.format_scores import percent_titles
from foldwise_core.wording import shorten

_MOST_ROWS, _MOST_COLUMNS, _MOST_FINDINGS = 30, 12, 40
_LONGEST_CELL = 120
_CHARACTERS_ACROSS = 112  # of a table on a printed page
_MODELS_ACROSS = 5


@dataclass(frozen=True)
class Excerpt:
    """The corner of a table that fits a page."""

    heads: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    cut: bool


def render_html(contents: ReportContents) -> str:
    sources = {
        exhibit.stem: f"data:image/png;base64,{base64.b64encode(exhibit.png).decode()}"
        for exhibit in contents.exhibits
    }
    return _filled(contents, sources, paged=False)


def report_document(contents: ReportContents) -> Document:
    charts = {exhibit.stem: exhibit.figure for exhibit in contents.exhibits}
    return to_document(contents.title, _filled(contents, {}, paged=True), charts)


def brief_document(brief: Brief) -> Document:
    charts = {str(at): each.chart for at, each in enumerate(brief.sections) if each.chart}
    return to_document(brief.title, fill_template("brief.html", brief=brief), charts, one_page=True)


def _filled(contents: ReportContents, sources: dict[str, str], paged: bool) -> str:
    return fill_template(
        "report.html",
        report=contents,
        paged=paged,
        sources=sources,
        most_findings=_MOST_FINDINGS,
        score_tables=_score_tables(contents.scores),
        undefined=_undefined(contents.scores),
        excerpt=_excerpt,
    )


def _excerpt(figure: Figure) -> Excerpt:
    table = figure.table
    corner = table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    rows = [[_shortened(cell) for cell in row] for row in format_frame(corner, figure.percents)]
    heads = [_shortened(str(name)) for name in corner.columns]
    # Headings and long cells wrap; short cells do not.
    pieces = ([*head.split(), *cells] for head, *cells in zip(heads, *rows, strict=True))
    widths = np.cumsum([min(max(map(len, column), default=0), 24) + 2 for column in pieces])
    kept = max(1, int((widths <= _CHARACTERS_ACROSS).sum()))
    return Excerpt(
        heads[:kept],
        [is_number(column) for _, column in corner.items()],
        [row[:kept] for row in rows],
        cut=(len(rows), kept) != table.shape,
    )


def _shortened(text: str) -> str:
    return shorten(text, _LONGEST_CELL)


def _score_tables(scores: pd.DataFrame) -> list[tuple[list[str], list[tuple]]]:
    """Tables of a few models each: their names, and rows of score, meaning and cells."""
    cells: dict[tuple[str, str], dict[str, tuple[str, str]]] = {}
    for names, rows in scores.groupby(["score", "meaning"], sort=False):
        if rows["value"].notna().any():
            numbers = rows[["value", "low", "high"]]
            noise = numbers.abs() < 1e-6 * numbers.abs().max(axis=None)  # rounding errors of a 0
            rows = rows.assign(**numbers.mask(noise, 0.0))
            show = make_formatter(pd.Series(rows[["value", "low", "high"]].to_numpy(float).ravel()))
            show = format_as_percent if names[0] in percent_titles() else show
            cells[names] = {
                r.model: (
                    show(r.value),
                    "" if pd.isna(r.low) else f"{show(r.low)} to {show(r.high)}",
                )
                for r in rows.itertuples()
            }
    models = scores["model"].unique()
    return [
        (
            list(some),
            [(*names, [row.get(m, ("–", "")) for m in some]) for names, row in cells.items()],
        )
        for some in np.array_split(models, -(-len(models) // _MODELS_ACROSS) or 1)
        if len(some)
    ]


def _undefined(scores: pd.DataFrame) -> list[tuple[str, str]]:
    """Each reason for a missing score, with the scores that it applies to."""
    missing = scores[scores["value"].isna()]
    return [
        (", ".join(rows["score"].unique()), str(note))
        for note, rows in missing.groupby("note", sort=False)
    ]
