"""The report as an Excel workbook. Text is written as text, so none of it can run."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
import xlsxwriter

from foldwise_core.export.contents import ReportContents
from foldwise_core.export.readable_tables import heading
from foldwise_core.format_values import is_number, make_formatter
from foldwise_core.scoring.format_scores import percent_titles

_MOST_CELLS = 200_000  # on one sheet; the CSV files hold everything
_MOST_COLUMNS = 2_000
_PERCENTS = ("Share", "Share of the actual class")  # headings
_PROSE_WIDTH = 120  # characters
_PICTURE_WIDTH = 760  # pixels
_ROW_HEIGHT = 20  # pixels
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16},
    "heading": {"bold": True, "font_size": 12, "font_color": "#1769b5"},
    "prose": {"text_wrap": True, "valign": "top"},
    "muted": {"text_wrap": True, "valign": "top", "font_color": "#5a6575"},
    "serious": {"text_wrap": True, "valign": "top", "bold": True, "font_color": "#b3261e"},
    "head": {"bold": True, "bg_color": "#e2edf9", "bottom": 1, "indent": 1},
    "number head": {
        "bold": True,
        "bg_color": "#e2edf9",
        "bottom": 1,
        "align": "right",
        "indent": 2,
    },
    "cell": {"text_wrap": True, "valign": "top", "indent": 1},
    "whole": {"valign": "top", "num_format": "#,##0"},
    "percent": {"valign": "top", "num_format": "0.0%"},
    "tiny": {"valign": "top", "num_format": "0.0E+00"},
    "large": {"valign": "top", "num_format": "#,##0.0"},
    "fraction": {"valign": "top", "num_format": "#,##0.000"},
}


def make_workbook(contents: ReportContents, tables: Mapping[str, pd.DataFrame]) -> bytes:
    """`tables` are the public ones, by file stem."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": contents.title[:250]})
        styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        _summary(book.add_worksheet("Verdict"), styles, contents)
        charts = [exhibit for exhibit in contents.exhibits if exhibit.png]
        own = {
            e.stem: e.figure.table.rename(columns=heading) for e in contents.exhibits if not e.png
        }
        ranked = {
            e.stem: _leaderboard(e.figure.table) for e in charts if e.figure.key == "leaderboard"
        }
        for stem, table in ranked.items():
            _table(book.add_worksheet(_sheet_name(stem)), styles, table, stem)
        _charts(book.add_worksheet("Charts"), styles, contents)
        for stem, table in {**tables, **own}.items():
            _table(book.add_worksheet(_sheet_name(stem)), styles, table, stem)
    return content.getvalue()


def _leaderboard(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={"model": "Short name", "name": "Model"}).rename(columns=heading)


def _number_style(value: float, whole_column: bool) -> str:
    if whole_column:
        return "whole"
    if 0 < abs(value) < 0.001:  # a small p-value must not be shown as 0.000
        return "tiny"
    return "large" if abs(value) >= 100 else "fraction"


def _sheet_name(stem: str) -> str:
    return stem.replace("_", " ").capitalize()[:31]


def _prose(sheet: Any, row: int, text: str, style: Any) -> int:
    """Write a paragraph, and return the next row. A row holds at most 409 points."""
    lines = min(27, math.ceil(len(text) / (_PROSE_WIDTH - 10)) or 1)
    sheet.set_row_pixels(row, lines * _ROW_HEIGHT + 6)
    sheet.write_string(row, 0, text, style)
    return row + 1


def _prose_sheet(sheet: Any) -> None:
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _PROSE_WIDTH)
    sheet.fit_to_pages(1, 0)


def _summary(sheet: Any, styles: dict[str, Any], contents: ReportContents) -> None:
    _prose_sheet(sheet)
    findings = [(f"{f.level.capitalize()}: {f.message}", "prose") for f in contents.findings]
    paragraphs = [
        (contents.title, "title"),
        (contents.subtitle, "muted"),
        (contents.design, "prose"),
        *(
            line
            for section in contents.sections
            if section.answers
            for line in (
                (str(section.question), "heading"),
                *(
                    (
                        " ".join((a.full_text, *a.assumptions)),
                        "serious" if a.level == "bad" else "prose",
                    )
                    for a in section.answers
                ),
            )
        ),
        ("In technical terms", "heading"),
        *((sentence, "prose") for sentence in (*contents.details, *contents.failures)),
        ("Findings", "heading"),
        *(findings or [("The checks found nothing to report.", "prose")]),
        ("Methods", "heading"),
        (contents.methods, "prose"),
    ]
    row = 0
    for text, style in paragraphs:
        row = _prose(sheet, row + (style == "heading"), text, styles[style])


def _charts(sheet: Any, styles: dict[str, Any], contents: ReportContents) -> None:
    _prose_sheet(sheet)
    row = 0
    for exhibit in contents.exhibits:
        if exhibit.png:
            width, height = exhibit.dots
            # XlsxWriter sizes a picture by its dots for each inch.
            scale = _PICTURE_WIDTH / (width * 96 / exhibit.dots_an_inch)
            options = {"x_scale": scale, "y_scale": scale, "description": exhibit.figure.title}
            sheet.insert_image(
                row, 0, f"{exhibit.stem}.png", {"image_data": io.BytesIO(exhibit.png), **options}
            )
            row += math.ceil(height / width * _PICTURE_WIDTH / _ROW_HEIGHT)
            row = _prose(sheet, row, exhibit.figure.caption, styles["muted"]) + 1


def _table(sheet: Any, styles: dict[str, Any], whole: pd.DataFrame, stem: str) -> None:
    table = whole.iloc[:, :_MOST_COLUMNS]
    table = table.iloc[: _MOST_CELLS // len(table.columns)]
    percent_rows = table.get("Score", table.iloc[:, 0]).isin(percent_titles()).to_numpy()
    for index, (name, column) in enumerate(table.items()):
        whole_column = is_number(column) and not (column.dropna() % 1).any()
        show = make_formatter(column)
        in_percent = percent_rows | (name in _PERCENTS or name in percent_titles())
        widest = max([len(str(name)) + 3, *(len(show(value)) for value in column.iloc[:200])])
        sheet.set_column(index, index, min(widest, 80) + 2)
        sheet.write_string(
            0, index, str(name), styles["number head" if is_number(column) else "head"]
        )
        for row, value in enumerate(column.tolist(), start=1):
            if type(value) in (int, float) and math.isfinite(value):
                style = (
                    "percent"
                    if in_percent[row - 1] and not whole_column
                    else _number_style(value, whole_column)
                )
                sheet.write_number(row, index, value, styles[style])
            elif not pd.isna(value) and value != "":
                sheet.write_string(row, index, show(value), styles["cell"])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    if table.shape != whole.shape:
        sheet.write_string(len(table) + 2, 0, f"The whole table is in {stem}.csv.")
