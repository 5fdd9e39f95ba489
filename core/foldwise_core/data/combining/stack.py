"""Put the rows of several files or sheets into one table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.combining.combine import blank_column, match_names, named_like, stack_labels
from foldwise_core.data.combining.conform import conform_stacked
from foldwise_core.data.combining.keys import plain_ids
from foldwise_core.data.inference.columns import LocaleHints, infer_column
from foldwise_core.data.limits import check_shape
from foldwise_core.data.readers.raw import RawColumn
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells, matches_regex, strings
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.recipe import Kind
from foldwise_core.wording import join_words, quote

SOURCE = "source file"
_SHARED = {"day_first", "decimal", "keep_totals"}  # import options that suit every file
_KINDS: dict[Kind, str] = {"category": "words", "text": "words", "id": "IDs"}


def table_title(table: Table) -> str:
    """The file's name, with the sheet if it has several."""
    return f"{table.name} ({table.options.sheet})" if len(table.sheets) > 1 else table.name


def same_layout(first: Table, second: Table) -> bool:
    """Whether most of the columns of each table are in the other."""
    shared = sum(name in first for name in match_names(second.names, first.names).values())
    return shared > max(len(first.columns), len(second.columns)) / 2


def source_name(tables: Sequence[Table]) -> str:
    """The name of the column that says which table each row came from."""
    name = SOURCE
    while any(table.match_name(name) in table for table in tables):
        name += " (added)"
    return name


def stack_tables(tables: Sequence[Table]) -> Table:
    """Every row and every column of the tables. A column that a table lacks is blank there."""
    tables = conform_stacked(tables)
    first, titles = tables[0], [table_title(table) for table in tables]
    name = f"{titles[0]} and {len(tables) - 1:,} more"
    # Numbered, so that the order in which the files were given is also their order in time.
    sources = [f"{number}. {title}" for number, title in enumerate(titles, 1)]
    if len(set(titles)) < len(titles):  # as when each month has a folder
        titles = [f"{title} (file {number})" for number, title in enumerate(titles, 1)]
    names, aligned = dict.fromkeys(first.names), [first]
    for table in tables[1:]:
        aligned.append(named_like(table, names))
        names |= dict.fromkeys(aligned[-1].names)
    check_shape(name, sum(map(len, tables)), len(names))
    _refuse_strangers(aligned, titles)
    findings = [*_lacking(aligned, titles), *_respelled(tables, aligned, titles)]
    columns = []
    for each in names:
        pieces = [t[each] if each in t else blank_column(each, len(t)) for t in aligned]
        column, noticed = _stack_column(pieces, titles)
        columns.append(column)
        findings += noticed
    codes = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    source = Column(source_name(tables), "category", TextCells(strings(sources), codes).series())
    return replace(
        first,
        name=name,
        columns=(*columns, source),
        options=replace(first.options, sheet=None),
        sheets=(),
        ignored=(*first.ignored, source.name),
        findings=(*findings, *_reading_findings(tables, aligned, titles)),
    )


def _refuse_strangers(tables: Sequence[Table], titles: Sequence[str]) -> None:
    for index, (table, title) in enumerate(zip(tables, titles, strict=True)):
        if not any(name in tables[0] for name in table.names):
            raise UserError(
                f"{title} has none of the columns of {titles[0]}, so its rows cannot be added. "
                f"Its columns are {join_words(map(quote, table.names))}."
            )
        for earlier, earlier_title in zip(tables[:index], titles, strict=False):
            if len(earlier) == len(table) and _content(earlier) == _content(table):
                raise UserError(
                    f"{title} holds the same rows as {earlier_title}, so each would count twice. "
                    "Add only one of them."
                )


def _content(table: Table) -> str:
    """A fingerprint that does not depend on the order of the columns."""
    return replace(table, columns=tuple(map(table.__getitem__, sorted(table.names)))).fingerprint


def _lacking(tables: Sequence[Table], titles: Sequence[str]) -> Iterator[Finding]:
    by_files = defaultdict(list)
    filled = (c.name for table in tables for c in table.columns if c.kind != "empty")
    for name in dict.fromkeys(filled):
        without = tuple(title for t, title in zip(tables, titles, strict=True) if name not in t)
        if without:
            by_files[without].append(name)
    for without, names in by_files.items():
        yield Finding(
            code="different_columns",
            level="warning",
            seen=f"{join_words(without)} {'has' if len(without) == 1 else 'have'} no column "
            f"{join_words(map(quote, names), 8)}, so those cells are blank.",
            why="A model can take the blanks as a sign of which file a row came from.",
            advice="If the column is there under another name, give it one name in every file.",
            column=names[0],
        )


def _respelled(
    tables: Sequence[Table], aligned: Sequence[Table], titles: Sequence[str]
) -> Iterator[Finding]:
    pairs = {
        f"{quote(old)} is {quote(new)}": title
        for table, renamed, title in zip(tables, aligned, titles, strict=True)
        for old, new in zip(table.names, renamed.names, strict=True)
        if old != new
    }
    if pairs:
        where = join_words(dict.fromkeys(pairs.values()), 3)
        seen = f"Names are spelled differently in {where}: {join_words(pairs)}."
        yield Finding(code="different_columns", level="note", seen=seen)


def _stack_column(pieces: Sequence[Column], titles: Sequence[str]) -> tuple[Column, list[Finding]]:
    name = pieces[0].name
    filled = {t: c for t, c in zip(titles, pieces, strict=True) if c.kind != "empty"}
    kinds = {column.kind for column in pieces} - {"empty"} or {"empty"}
    dtypes = {str(column.values.dtype) for column in pieces if column.kind != "empty"}
    if len(dtypes) == 1 and dtypes != {"category"}:
        dtype = next(iter(dtypes))
        parts = (
            pd.Series(index=c.values.index, dtype=dtype) if c.kind == "empty" else c.values
            for c in pieces
        )
        written = None
        if any(column.written is not None for column in pieces):
            written = stack_labels(
                [to_labels(c) if c.written is None else c.written for c in pieces]
            )
        kind: Kind = max(filled.values(), key=lambda column: len(column.values)).kind
        return Column(name, kind, pd.concat(parts, ignore_index=True), written), []
    labels = stack_labels([to_labels(column) for column in pieces])
    restored = _with_leading_zeros(labels, pieces)
    if len(kinds) == len(dtypes or kinds) == 1 and restored is labels:
        return Column(name, next(iter(kinds)), labels), []
    # The files disagree, so the column is read as it would be if they were one file.
    hints = LocaleHints(sure_of_decimal=True)
    inferred = infer_column(RawColumn.of(name, restored), hints)
    findings = [replace(f, fix=None) if f.fix and f.fix.reread else f for f in inferred.findings]
    holds = {_KINDS.get(column.kind, f"{column.kind}s"): title for title, column in filled.items()}
    if restored is not labels:
        seen = f"Some files drop the leading zeros of {quote(name)}. They were put back."
        findings.append(Finding(code="different_columns", level="note", seen=seen, column=name))
    elif len(dtypes) > 1 and len(holds) > 1 and "IDs" not in holds:
        findings.append(
            Finding(
                code="different_columns",
                level="warning",
                seen=f"Column {quote(name)} holds "
                f"{join_words(f'{what} in {title}' for what, title in holds.items())}.",
                why="The same thing written in two ways counts as two things.",
                advice="Check that the column means the same in every file.",
                column=name,
            )
        )
    return inferred.column, findings


def _with_leading_zeros(labels: pd.Series, pieces: Sequence[Column]) -> pd.Series:
    """123 becomes 00123 where another row has that, and nothing else that it could stand for."""
    cells = TextCells.of_series(labels)
    zeroed = matches_regex(cells.texts, r"^0\d+$")
    own = (TextCells.of_series(to_labels(c)).texts for c in pieces if c.kind != "empty")
    if not zeroed.any() or all(matches_regex(texts, r"^0\d+$").any() for texts in own):
        return labels
    texts, plain = cells.texts.to_pandas(), plain_ids(cells.texts).to_pandas()
    padded = pd.Series(texts[zeroed].to_numpy(), plain[zeroed])
    restored = texts.map(padded[~padded.index.duplicated(keep=False)]).astype("str").fillna(texts)
    return labels if (restored == texts).all() else cells.respelled(strings(restored)).series()


def _reading_findings(
    tables: Sequence[Table], aligned: Sequence[Table], titles: Sequence[str]
) -> Iterator[Finding]:
    """What reading each file brought up. What several files share is said once."""
    alike: dict[tuple[object, ...], list[tuple[str, Finding]]] = defaultdict(list)
    for table, renamed, title in zip(tables, aligned, titles, strict=True):
        names = dict(zip(table.names, renamed.names, strict=True))
        for finding in table.findings:
            if finding.code == "other_sheets" and sum(t.name == table.name for t in tables) > 1:
                continue
            column = names.get(finding.column, finding.column)
            if column != finding.column:
                finding = replace(finding, column=column, fix=None)
            if table is not tables[0] and finding.fix and finding.fix.reread.keys() - _SHARED:
                finding = replace(finding, fix=None)  # it would change how the first file is read
            label = finding.fix and finding.fix.label
            alike[finding.code, finding.level, column, label].append((title, finding))
    for (title, finding), *others in alike.values():
        elsewhere = join_words(dict.fromkeys(other for other, _ in others if other != title), 3)
        also = f" The like holds for {elsewhere}." if elsewhere else ""
        yield replace(finding, seen=f"In {title}: {finding.seen}{also}")
        yield from (replace(f, seen=f"In {title}: {f.seen}") for t, f in others if t == title)
