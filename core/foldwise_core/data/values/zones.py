"""Move times to UTC, for new rows of a stored table that holds its own times in UTC."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells

# Hours ahead of UTC. CST, IST and BST have other meanings too, which are rarer in data.
_ZONES = {
    name: hours
    for hours, names in {
        -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt",
        -4: "edt ast", -3: "adt brt art", 1: "cet mez bst west wat", 2: "cest mesz eet sast cat",
        3: "eest msk eat", 4: "gst", 5: "pkt", 5.5: "ist", 7: "ict", 8: "sgt hkt awst pht",
        9: "jst kst", 9.5: "acst", 10: "aest", 10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
    }.items()
    for name in names.split()
}  # fmt: skip
_ZONE = re.compile(
    r"\d:\d\d(?:\.\d+)?\s*(?:[ap]\.?m\.?)?\s*([a-z]*)\s*(?:([-+−])(\d\d?):?(\d\d)?)?"
    r"(?:\s*\(.*\)|\s[a-z]+)?(?:\s\d{4})?$"
)


def move_to_utc(table: Table) -> Table:
    """The table with each time less the offset that it was written with."""
    return replace(table, columns=tuple(map(_move_column, table.columns)))


def _move_column(column: Column) -> Column:
    if column.kind != "date" or column.written is None:
        return column
    cells = TextCells.of_series(column.written)
    minutes = cells.by_row(np.array([_offset(text) for text in cells.texts.to_pylist()]), 0)
    return replace(column, values=column.values - pd.to_timedelta(minutes, "min").as_unit("us"))


def _offset(text: str) -> float:
    """The minutes by which a written time is ahead of UTC."""
    if not (found := _ZONE.search(text.lower())):
        return 0
    name, sign, hours, minutes = found.groups()
    if not sign:
        return 60 * _ZONES.get(name, 0)
    return (60 * int(hours) + int(minutes or 0)) * (1 if sign == "+" else -1)
