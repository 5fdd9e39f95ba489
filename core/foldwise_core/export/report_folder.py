"""Write the export folder: every table, the summary and, with a renderer, pictures and reports."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import pandas as pd

from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.data.source_file import SourceFile
from foldwise_core.errors import Cancelled, UserError
from foldwise_core.export.atomic_write import staging_folder
from foldwise_core.export.contents import Exhibit, report_contents
from foldwise_core.export.csv import write_pieces
from foldwise_core.export.destinations import (
    check_not_input,
    check_replaceable,
    check_writable_folder,
    files_of,
)
from foldwise_core.export.excel_table import fits_a_sheet
from foldwise_core.export.renderer import Renderer
from foldwise_core.export.row_files import write_rows
from foldwise_core.export.sendable import sendable_figure, sendable_tables
from foldwise_core.export.summary import make_summary
from foldwise_core.export.tables import public_tables
from foldwise_core.figure import Figure, View
from foldwise_core.jobs.catalogue import describe
from foldwise_core.questions.figure_set import exported_figures
from foldwise_core.wording import join_words

T = TypeVar("T")
SUMMARY = "summary.json"
_SUBFOLDERS = {".png": "charts", ".csv": "tables", ".json": "tables"}
_ALWAYS = ("scores.csv", "predictions.csv", "comparisons.csv", "columns.csv", "findings.csv")


def write_report_folder(
    analysis: BaseAnalysis,
    folder: Path | str,
    renderer: Renderer | None = None,
    view: View | None = None,
    stop: threading.Event | None = None,
    new_rows: tuple[pd.DataFrame, pd.DataFrame] | None = None,
    inputs: Sequence[SourceFile] = (),
    subfolders: bool = False,
) -> None:
    """Replaces any earlier export there, or raises UserError or Cancelled and changes nothing.

    It never replaces the files of the analysis's own data, nor the other `inputs`. `new_rows` is
    the list as it was written and as it was read. `subfolders` puts the charts and tables aside.
    """
    folder, study = Path(folder), analysis.results.study
    if not analysis.has_results:
        raise UserError(f"There is nothing to export. {analysis.verdict.text}")

    def unless_stopped(items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if stop is not None and stop.is_set():
                raise Cancelled
            yield item

    inputs = (*inputs, *files_of(study.data))
    check_folder(folder, inputs)
    with (
        staging_folder(folder, stale=_earlier_files(folder)) as new,
        ThreadPoolExecutor(1) as aside,
    ):
        # By far the longest files, so they are written while the scores are worked out.
        writing = [
            aside.submit(write_pieces, unless_stopped(pieces), new / f"{stem}.csv")
            for stem, pieces in describe(analysis).row_files.items()
        ]
        if new_rows is not None:
            write_pieces(new_rows[:1], new / "new_rows.csv")
            if renderer is not None and fits_a_sheet(new_rows[0]):
                write_rows(*new_rows, new / "list.xlsx", stop)
        tables = public_tables(analysis)
        for stem, table in tables.items():
            write_pieces([table], new / f"{stem}.csv")
        exhibits = []
        for stem, figure in unless_stopped(exported_figures(analysis, view or View()).items()):
            if not figure.empty and not figure.table.empty:
                exhibits.append(_exhibit(new, stem, figure, stem in tables, renderer))
        if renderer is not None:
            for name, make in unless_stopped(_reports(analysis, exhibits, tables, renderer)):
                (new / name).write_bytes(make())
        for each in writing:
            each.result()
        places = {name: _place(name, subfolders) for name in (*os.listdir(new), SUMMARY)}
        files = sorted(places.values())
        about = json.dumps(make_summary(analysis) | {"files": files}, indent=2, ensure_ascii=False)
        (new / SUMMARY).write_text(about + "\n", encoding="utf-8")
        for name, place in places.items():
            (new / place).parent.mkdir(exist_ok=True)
            (new / name).rename(new / place)
        check_folder(folder, inputs, unless_stopped(files))


def _place(name: str, subfolders: bool) -> str:
    subfolder = _SUBFOLDERS.get(Path(name).suffix)
    return f"{subfolder}/{name}" if subfolders and subfolder else name


def check_folder(
    folder: Path, inputs: Sequence[SourceFile], names: Iterable[str] = (*_ALWAYS, SUMMARY)
) -> None:
    """Refuses a folder that cannot be written, or where an input or a user's file would go."""
    check_writable_folder(folder)
    ours = _earlier_files(Path(os.path.realpath(folder)))
    for name in sorted(ours):
        check_not_input(folder / name, inputs, exported=True)
        check_replaceable(folder / name)
    if theirs := [name for name in names if name not in ours and os.path.lexists(folder / name)]:
        raise UserError(
            f"The export would replace {join_words(theirs)} in {folder}, which no earlier export "
            "wrote. Choose a new or empty folder. Nothing was changed."
        )


def _earlier_files(folder: Path) -> set[str]:
    """Only names that an export could have given, whatever its summary has been edited to say."""
    found: set[str] = set()
    for subfolders in (False, True):
        with suppress(OSError, ValueError, LookupError, TypeError):
            summary = folder / _place(SUMMARY, subfolders)
            about = json.loads(summary.read_text(encoding="utf-8-sig"))
            if "foldwise" in about["versions"]:
                ours = {_place(Path(name).name, subfolders) for name in about["files"]}
                found |= ours & set(about["files"]) - {"", ".."}
    return {name for name in found if os.path.lexists(folder / name)}


def _exhibit(
    new: Path, stem: str, figure: Figure, name_taken: bool, renderer: Renderer | None
) -> Exhibit:
    """The CSV file has the whole table. The picture and the exhibit have what may be sent."""
    shown = sendable_figure(figure)
    png = renderer.png(shown) if renderer and shown.shape != "table" and len(shown.table) else b""
    if png:
        (new / f"{stem}.png").write_bytes(png)
    if name_taken:
        stem += "_chart"
    write_pieces([figure.table], new / f"{stem}.csv")
    return Exhibit(stem, shown, png)


def _reports(
    analysis: BaseAnalysis,
    exhibits: list[Exhibit],
    tables: dict[str, pd.DataFrame],
    renderer: Renderer,
) -> list[tuple[str, Callable[[], bytes]]]:
    # An export without charts never loads Jinja, XlsxWriter or python-docx.
    from foldwise_core.export.brief import make_brief
    from foldwise_core.export.html import brief_document, render_html, report_document
    from foldwise_core.export.readable_tables import readable_tables
    from foldwise_core.export.word import make_word_document
    from foldwise_core.export.workbook import make_workbook

    report = report_contents(analysis, [each for each in exhibits if len(each.figure.table)])
    tables, brief = sendable_tables(analysis, tables), make_brief(analysis, report)
    return [
        ("report.html", lambda: render_html(report).encode()),
        ("report.pdf", lambda: renderer.pdf(report_document(report))),
        ("brief.pdf", lambda: renderer.pdf(brief_document(brief))),
        ("brief.docx", lambda: make_word_document(brief, renderer)),
        ("report.xlsx", lambda: make_workbook(report, readable_tables(analysis, tables))),
    ]
