"""Find the columns by which two tables are most likely to be joined."""

from __future__ import annotations

import numpy as np

from foldwise_core.data.combining.combine import name_key
from foldwise_core.data.combining.keys import encode_keys
from foldwise_core.data.table import Column, Table

_MOST_TRIED = 4  # columns of each table, beside those whose names agree
_SAMPLE = 2_000


def likely_keys(table: Table, other: Table) -> list[tuple[str, str]]:
    """Pairs of a column of each table. A date joins the ID if the two tell the rows apart."""
    mine, theirs = _candidates(table), _candidates(other)
    by_name = {name_key(column.name): column for column in theirs}
    namesakes = [(c, by_name[name_key(c.name)]) for c in mine if name_key(c.name) in by_name]
    strangers = [(a, b) for a in mine[:_MOST_TRIED] for b in theirs[:_MOST_TRIED] if a.kind == "id"]
    rows = np.unique(np.linspace(0, len(table) - 1, _SAMPLE, dtype=int))

    def promise(pair: tuple[Column, Column]) -> float:
        keys = encode_keys([pair[0].at(rows)], [pair[1]])
        return len(np.unique(keys.left[keys.left_found]))

    for pairs in (namesakes[: 2 * _MOST_TRIED], strangers):
        scores = [promise(pair) for pair in pairs]
        if max(scores, default=0) > (2 if len(namesakes) > 1 or pairs is strangers else 0):
            best = pairs[int(np.argmax(scores))]
            break
    else:
        return []
    chosen = [best]
    if not _is_unique([best[0]]) and not _is_unique([best[1]]):
        seconds = (pair for pair in namesakes[: 2 * _MOST_TRIED] if pair[0] is not best[0])
        chosen += [pair for pair in seconds if _is_unique([best[1], pair[1]])][:1]
    return [(a.name, b.name) for a, b in chosen]


def _candidates(table: Table) -> list[Column]:
    """Columns that could identify rows, IDs first."""
    columns = [
        column
        for column in table.columns
        if column.kind not in ("text", "empty")
        and not (column.kind == "number" and (column.values.head(_SAMPLE) % 1 > 0).any())
    ]
    return sorted(columns, key=lambda column: (column.kind != "id", column.kind != "category"))


def _is_unique(columns: list[Column]) -> bool:
    codes = encode_keys(columns, columns).right
    return len(np.unique(codes)) == len(codes)
