"""New rows as a list to work through: likeliest first, to filter and to save."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.predicting import answer_name, decide_rows, joined_columns
from foldwise_core.data.steps import OPERATORS
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.errors import UserError
from foldwise_core.export.csv import to_clipboard_text
from foldwise_core.export.row_files import write_rows
from foldwise_core.findings import Finding
from foldwise_core.results import ScoredRows
from foldwise_core.wording import quote

_MOST_COPIED = 500_000  # cells
_COMPARISON = re.compile(r"(>=|<=|!=|>|<|=)?\s*(.*)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class RankedList:
    """Both frames have the same rows and columns, and are indexed from 0 in the order shown."""

    values: pd.DataFrame  # numbers and dates as such, so that they sort
    written: pd.DataFrame  # the user's cells as the file had them
    file_rows: np.ndarray  # where each row stands in its file, from 0
    subsets: dict[str, np.ndarray]  # wording: whether each row is in it
    summary: str
    findings: tuple[Finding, ...]


def ranked_list(analysis: Analysis, scored: ScoredRows) -> RankedList:
    """The rank and the IDs come first, then the answers, then the file's other columns."""
    decided, table = decide_rows(analysis, scored), scored.table
    answers = dict(decided.answers)
    if "cluster" in answers:
        del answers["predicted"]  # the same
    if not any(column.kind == "id" for column in table.columns) and "row" not in table:
        answers = {"row": np.arange(1, len(table) + 1)} | answers  # the way back to the file
    written, values = (joined_columns(table, answers, as_written) for as_written in (True, False))
    own = list(written.columns[: len(table.columns)])
    ids = [name for name, column in zip(own, table.columns, strict=True) if column.kind == "id"]
    scores = [name for name in answers if name.startswith("score: ")]
    late = [name for name in scores if name != f"score: {analysis.scoring.positive}"]
    early = [answer_name(table, name) for name in answers if name not in late]
    rank = [answer_name(table, "rank")] if "rank" in answers else []
    names = list(dict.fromkeys([*rank, *ids, *early, *own, *late]))
    order = (
        np.argsort(written[rank[0]].to_numpy(), kind="stable") if rank else np.arange(len(written))
    )
    return RankedList(
        values=values.iloc[order][names].reset_index(drop=True),
        file_rows=np.asarray(order),
        written=written.iloc[order][names].reset_index(drop=True),
        subsets={name: rows[order] for name, rows in decided.subsets.items()},
        summary=decided.summary,
        findings=tuple(f for f in decided.findings if f.level != "note" or f.code == "tied_rows"),
    )


def current_list(analysis: Analysis) -> RankedList | None:
    """The run's own list, unless it has none for its present model and class."""
    if (scored := analysis.new_rows) is None:
        return None
    return analysis.cached("ranked list", lambda: ranked_list(analysis, scored))


def filter_rows(
    ranked: RankedList, subset: str | None, column: str | None, text: str
) -> pd.DataFrame:
    """The rows of a subset whose cells hold the text. A column of numbers takes "> 50" too."""
    frame, text = ranked.values, text.strip()
    kept = np.ones(len(frame), dtype=bool) if subset is None else ranked.subsets[subset]
    if text and column is not None and frame[column].dtype.kind in "iuf":
        kept = kept & _compared(frame[column], text)
    elif text:
        names = frame.columns if column is None else [column]
        kept = kept & np.logical_or.reduce([_holds(ranked.written[name], text) for name in names])
    return frame[kept]


def _compared(numbers: pd.Series, text: str) -> np.ndarray:
    sign, number = _COMPARISON.findall(text)[0]
    limit = read_numbers(pa.array([number])).values[0]
    if np.isnan(limit):
        raise UserError(f"{quote(numbers.name)} holds numbers. Type one, or a test such as > 50.")
    return np.asarray(OPERATORS[sign or "="][1](numbers, limit) & numbers.notna())


def _holds(cells: pd.Series, text: str) -> np.ndarray:
    """A number is found only as a whole, or every score would hold nearly any digits."""
    if cells.dtype.kind in "iuf":
        return np.asarray(cells == pd.to_numeric(text, errors="coerce"))
    codes, distinct = pd.factorize(cells)
    found = pd.Series(distinct).astype("str").str.contains(text, case=False, regex=False)
    return np.append(found.to_numpy(dtype=bool), False)[codes]


def copied_text(rows: pd.DataFrame) -> str:
    """For the clipboard."""
    if rows.size > _MOST_COPIED:
        raise UserError(f"{len(rows):,} rows are too many to copy. Save them instead.")
    return to_clipboard_text(rows)


def save_rows(ranked: RankedList, rows: np.ndarray, path: Path, stop: Event | None = None) -> None:
    """Write some rows, by their index, as CSV or as the workbook that the extension names."""
    write_rows(ranked.written.iloc[rows], ranked.values.iloc[rows], path, stop)
