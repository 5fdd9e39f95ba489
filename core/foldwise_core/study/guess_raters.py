"""Guess which columns of a table hold raters' labels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.recipe import RaterColumns
from foldwise_core.study.ratings import MOST_LABELS

_MOST_TRIED = 200  # columns
_ROWS_TRIED = 5_000
_RATER = re.compile(
    r"rater|annotator|coder|judge|reviewer|worker|reader|labell?er|grader|marker", re.I
)
_PERSON = re.compile(
    r"rater|annotator|(?<!en)coder|judge|reviewer|reader|labell?er|grader|person|human|expert", re.I
)
_TRUTH = re.compile(r"^(actual|truth|gold|expected|target|outcome|human$)|ground.?truth", re.I)
_MACHINE = re.compile(r"\b(ai|llm|model|machine|bot|auto\w*|predict\w*)\b|gpt", re.I)
_LABEL = re.compile(r"label|rating|class|category|grade|score|mark\b|answer|code\b|diagnosis", re.I)
_ITEM = re.compile(r"(\b|_)id\b|item|ticket|case|subject|unit|task|document|image|text", re.I)


def could_hold_labels(column: Column) -> bool:
    first = column.values.iloc[:_ROWS_TRIED]
    return column.kind == "number" or (column.kind == "category" and first.nunique() <= MOST_LABELS)


def looks_like_ratings(table: Table) -> bool:
    """Whether people's labels are named as such, and are most of what the table holds."""
    if not any(map(_PERSON.search, table.names)) or any(map(_TRUTH.search, table.names)):
        return False
    layout = guess_raters(table)
    usable = sum(could_hold_labels(column) for column in table.columns[:_MOST_TRIED])
    if layout.is_long:
        pairs = pd.DataFrame({name: table[name].values for name in layout.columns[:2] if name})
        repeats = pairs.iloc[:, 0].duplicated().mean() >= 0.4 and pairs.duplicated().mean() < 0.1
        return bool(_PERSON.search(str(layout.rater)) and len(table.columns) <= 5 and repeats)
    people = sum(bool(_PERSON.search(name)) for name in layout.raters)
    return people >= 2 and len(layout.raters) > 2 / 3 * usable


def guess_raters(table: Table) -> RaterColumns:
    """Columns that share most of their values or hold like amounts; else a long table's."""
    columns = [column for column in table.columns[:_MOST_TRIED] if could_hold_labels(column)]
    few = [c for c in columns if c.values.iloc[:_ROWS_TRIED].nunique() <= MOST_LABELS]
    values = {c.name: {name.casefold() for name in to_labels(c).cat.categories} for c in few}
    alike = (
        [name for name, theirs in values.items() if len(mine & theirs) > len(mine | theirs) / 2]
        for mine in values.values()
        if len(mine) > 1
    )
    raters = max(alike, key=len, default=[])
    if len(raters) < 2 or all(table[name].kind == "number" for name in raters):
        raters = max([raters, *_alike_amounts(columns)], key=len)
    long = guess_long_layout(table)
    if len(raters) < 2 and all(long.columns):
        return long
    return RaterColumns(raters=tuple(raters) if len(raters) > 1 else ())


def _alike_amounts(columns: Sequence[Column]) -> Iterator[list[str]]:
    """For each number column, those whose numbers lie close to its own, row for row."""
    numbers = pd.DataFrame(
        {c.name: c.values.iloc[:_ROWS_TRIED] for c in columns if c.kind == "number"}
    )
    for _, mine in numbers.items():
        close = numbers.sub(mine, axis=0).abs().mean() < 0.8 * mine.std()
        yield list(numbers.columns[close & (numbers.std() > mine.std() / 2)])


def guess_on_trial(raters: Sequence[str]) -> str | None:
    """The one rater whose name says that it is no person."""
    machines = [name for name in raters if _MACHINE.search(name.replace("_", " "))]
    return machines[0] if len(machines) == 1 else None


def guess_long_layout(table: Table) -> RaterColumns:
    taken: list[str | None] = []
    for pattern in (_RATER, _LABEL, _ITEM):
        taken.append(next((n for n in table.names if pattern.search(n) and n not in taken), None))
    rater, label, item = taken
    return RaterColumns(is_long=True, item=item, rater=rater, label=label)
