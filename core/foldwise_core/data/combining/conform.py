"""Read a later file as a project's own data was read, so that equal things get equal values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.combining.combine import match_names, with_column
from foldwise_core.data.combining.conventions import with_conventions, with_shared_conventions
from foldwise_core.data.combining.percent_scale import with_percent_scale
from foldwise_core.data.inference import notices
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import (
    NA_WORDS,
    TextCells,
    is_na_marker,
    is_one_of,
    matches_regex,
    strings,
)
from foldwise_core.data.values.durations import read_durations
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import canonical, to_labels
from foldwise_core.data.values.zones import move_to_utc
from foldwise_core.findings import Finding
from foldwise_core.recipe import Kind
from foldwise_core.wording import quote

_YES = "1 true t yes y wahr ja vrai oui verdadero sí si vero verdadeiro sim waar"
_NO = "0 false f no n falsch nein faux non falso não onwaar nee"
_TRUTH_OF = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_MOST_SPELLINGS = 8  # in a column of yes and no


def conform_rows(
    table: Table, known: Table, files: Sequence[Table] = (), kinds: Mapping[str, Kind] | None = None
) -> Table:
    """New rows or test rows, read as `known` was. Each column keeps its name and written cells.

    `files` are those that `known` combines, and `kinds` those that the user gave its columns.
    """
    for name, theirs in match_names(table.names, known.names).items():
        if theirs in known and table[name].kind != "empty":
            model = convert_kind(known[theirs], (kinds or {}).get(theirs, known[theirs].kind))
            table = _with_kind(table, table[name], model, known.name)
    table = _with_scales(with_conventions(table, files or [known]), files or [known])
    return move_to_utc(table) if known.times_in_utc else table


def conform_stacked(tables: Sequence[Table]) -> list[Table]:
    """Files of rows, each read as those before it."""
    done: list[Table] = []
    for table in with_shared_conventions(tables):
        for name, (file, model) in _first_namesakes(table, done).items():
            if spellings := _truth_spellings(table[name], model):
                table = _respelled(table, table[name], model, spellings, file.name)
                table = with_column(table, replace(table[name], written=None))
        done.append(_with_scales(table, done))
    return done


def _first_namesakes(table: Table, files: Sequence[Table]) -> dict[str, tuple[Table, Column]]:
    """For each column that holds values, the first file that has values of that name."""
    found: dict[str, tuple[Table, Column]] = {}
    for file in files:
        for name, theirs in match_names(table.names, file.names).items():
            if theirs in file and "empty" not in (table[name].kind, file[theirs].kind):
                found.setdefault(name, (file, file[theirs]))
    return found


def _with_scales(table: Table, files: Sequence[Table]) -> Table:
    for name, (file, model) in _first_namesakes(table, files).items():
        if table[name].values.dtype == model.values.dtype == float:
            table = with_percent_scale(table, name, file, model)
            table = _with_time_scale(table, table[name], model)
    return table


def _with_time_scale(table: Table, column: Column, model: Column) -> Table:
    """12:30 is minutes and seconds, or hours and minutes, as among the model's cells."""
    if column.written is None or model.written is None:
        return table
    cells, theirs = TextCells.of_series(column.written), TextCells.of_series(model.written)
    if not matches_regex(cells.texts, r"^\d+:\d\d$").any():
        return table
    seconds = read_durations(pa.concat_arrays([cells.texts, theirs.texts]))[: len(cells.texts)]
    values = pd.Series(cells.by_row(seconds, np.nan)).fillna(column.values)
    if values.equals(column.values):
        return table
    notice = notices.converted(column.name, cells, ~np.isnan(seconds), seconds, " seconds")
    return _replaced(table, replace(column, values=values), [notice])


def _with_kind(table: Table, column: Column, model: Column, source: str) -> Table:
    if spellings := _truth_spellings(column, model):
        return _respelled(table, column, model, spellings, source)
    if model.values.dtype == "category" or model.kind == "id":
        if column.values.dtype == model.values.dtype == float:
            return table
        return _respelled(table, column, model, _code_spellings(column, model), source)
    if column.values.dtype == model.values.dtype:
        return table
    converted = convert_kind(column, model.kind)
    if converted.written is None or converted.values.isna().all():
        return table  # it is refused where the model needs it
    cells = TextCells.of_series(converted.written)
    unread = np.isin(np.arange(len(cells.texts)), cells.codes[converted.values.isna()])
    unread &= ~is_one_of(cells.texts, NA_WORDS)
    found = [notices.unreadable(column.name, cells, unread, model.kind)] if unread.any() else []
    return _replaced(table, converted, found)


def _replaced(table: Table, column: Column, findings: Sequence[Finding]) -> Table:
    """The table with the column, and these notices in place of those on how it was read."""
    outdated = {"converted", "kept_as_words", "na_kept", *(found.code for found in findings)}
    kept = (f for f in table.findings if f.column != column.name or f.code not in outdated)
    return replace(with_column(table, column), findings=(*kept, *findings))


def _truth_spellings(column: Column, model: Column) -> dict[str, str]:
    """How the model writes each yes and no of the column, where both hold nothing else."""
    if column.values.dtype != "category" and model.values.dtype != "category":
        return {}
    own, theirs = _truths(column), _truths(model)
    written = {truth: text for text, truth in reversed(theirs.items())}
    return {text: written[t] for text, t in own.items() if t in written and text not in theirs}


def _truths(column: Column) -> dict[str, bool]:
    """The meaning of each spelling, commonest first; none if anything is neither yes nor no."""
    if column.values.nunique() > _MOST_SPELLINGS:
        return {}
    counts = to_labels(column).value_counts()
    texts = strings(counts.index[counts > 0])
    words = texts.filter(~is_na_marker(texts)).to_pylist()
    is_truths = all(word.lower() in _TRUTH_OF for word in words)
    return {word: _TRUTH_OF[word.lower()] for word in words} if is_truths else {}


def _code_spellings(column: Column, model: Column) -> dict[str, str]:
    """The model's 007 for 7, and its 2.50 for 2.5, unless two codes of one file would be one."""
    own, theirs = _as_written(column).texts, TextCells.of_series(to_labels(model)).texts

    def by_number(texts: pa.Array) -> pd.Series:
        texts = texts.filter(matches_regex(texts, r"^\d+(\.\d+)?$"))
        bare = pc.replace_substring_regex(texts, r"^0*(\d+(?:\.\d*[1-9])?)(?:\.?0+)?$", r"\1")
        found = pd.Series(texts.to_pandas().array, bare.to_pandas())
        return found[~found.index.duplicated(keep=False)]

    mine = by_number(own)
    mine = mine[~mine.isin(theirs.to_pandas())]
    matched = by_number(theirs).reindex(mine.index).dropna() if len(mine) else mine
    return dict(zip(mine[matched.index], matched, strict=True))


def _as_written(column: Column) -> TextCells:
    """The cells as they would have been read in a column of words."""
    if column.written is None or column.values.dtype == "category":
        return TextCells.of_series(to_labels(column))
    return canonical(TextCells.of_series(column.written))


def _respelled(
    table: Table, column: Column, model: Column, spellings: dict[str, str], source: str
) -> Table:
    cells = _as_written(column)
    if not spellings:
        # 10% and 3/4/2024 are labels to a model that has them as such.
        theirs = to_labels(model).cat.categories
        known = cells.series().isin(theirs).sum() > to_labels(column).isin(theirs).sum()
        if not known:
            return table
    texts = cells.texts.to_pylist()
    labels = cells.respelled(strings(spellings.get(text, text) for text in texts)).series()
    words = Column(column.name, "id" if model.kind == "id" else "category", labels)
    if model.kind == "number":
        words = convert_kind(words, "number")
    found = [
        Finding(
            code="converted",
            level="note",
            seen=f"The values of {quote(column.name)} were taken as {source} writes them.",
            examples=f"{quote(old)} is {quote(new)}.",
            column=column.name,
        )
        for old, new in list(spellings.items())[:1]
    ]
    return _replaced(table, replace(words, written=cells.series()), found)
