"""The recipe that a file starts with."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from foldwise_core.data.table import Column, Table
from foldwise_core.study.targets import MOST_CLASSES, is_yes_no, split_tags
from foldwise_core.study.weights import named_as_weight
from foldwise_core.tasks import Task

_PLAIN_NAMES = r"target|label|labels|tags|class|outcome|y|response|actual|truth"
_LIKELY_NAMES = (
    r"churn\w*|surviv\w*|species|diagnosis|fraud\w*|attrition|spam|default\w*|result|status|"
    r"converted|approved|exited|quality|price|saleprice|grade|genres|target|class|label|outcome"
)
_EVENT_NAMES = r"event|died|dead|death"
_MOST_WITH_DRAWS = 5  # different values
_DRAW_SHARE = 0.1


def infer_task(columns: Sequence[Column]) -> Task:
    if not columns:
        return Task.CLUSTERING
    if len(columns) > 1 or _holds_tags(columns[0]):
        return Task.MULTILABEL
    if columns[0].values.dtype == float:
        values = columns[0].values.dropna().to_numpy()
        distinct = len(np.unique(values))
        if _is_two_way_with_draws(values):
            return Task.CLASSIFICATION
        if (values % 1).any() or distinct > 20 or distinct > max(2, len(values) / 2):
            return Task.REGRESSION
        if (distinct > 12 and len(values) < 10 * distinct) or (
            distinct > 5 and _has_unit(columns[0])
        ):
            return Task.REGRESSION
    return Task.CLASSIFICATION


def _is_two_way_with_draws(values: np.ndarray) -> bool:
    """Whether nearly all are one of two whole numbers, and the few others lie between them."""
    distinct, counts = np.unique(values, return_counts=True)
    if not 3 <= len(distinct) <= _MOST_WITH_DRAWS or (distinct[[0, -1]] % 1).any():
        return False
    return bool(counts[1:-1].sum() < min(counts[0], counts[-1], _DRAW_SHARE * len(values)))


def _has_unit(column: Column) -> bool:
    """Whether the numbers were written with a percent or currency sign, or as times."""
    written = () if column.written is None else column.written.cat.categories
    return sum(bool(re.search(r"[%$€£¥:]", text)) for text in written) > len(written) / 2


def guess_targets(table: Table) -> tuple[str, ...]:
    """A column with a telling name, else the last one, unless only the first looks like classes."""
    usable = [column for column in table.columns if _could_be_target(column)]
    usable = [column for column in usable if column.name not in table.ignored] or usable
    if not usable:
        return ()
    ticks = [
        c.name for c in usable if re.match(r"(label|tag)[_:. ]", c.name, re.I) and is_yes_no(c)
    ]
    if len(ticks) > 1:
        return tuple(ticks)
    events = [c for c in usable if re.fullmatch(_EVENT_NAMES, c.name, re.I) and is_yes_no(c)]
    for pattern in (
        _PLAIN_NAMES,
        *(re.escape(c.name) for c in events),
        rf"(.*[_ ])?({_LIKELY_NAMES})\??",
    ):
        for column in reversed(usable):
            if re.fullmatch(pattern, column.name, re.I):
                return (column.name,)
    first, *others = usable
    only_first_has_classes = first.kind == "category" and all(c.kind == "number" for c in others)
    if only_first_has_classes and others and first.values.nunique() > others[-1].values.nunique():
        return (first.name,)
    return (usable[-1].name,)


def named_as_outcome(name: str) -> bool:
    return bool(re.fullmatch(rf"{_PLAIN_NAMES}|(.*[_ ])?({_LIKELY_NAMES})\??", name, re.I))


def _could_be_target(column: Column) -> bool:
    if named_as_weight(column.name):
        return False
    distinct = column.values.nunique()
    if column.kind == "category":
        return 1 < distinct <= MOST_CLASSES or _holds_tags(column)
    return distinct > 1 and (column.kind == "number" or _holds_tags(column))


def _holds_tags(column: Column) -> bool:
    """Lists whose items recur in other lists, unlike classes that happen to hold a comma."""
    if column.kind not in ("category", "text"):
        return False
    rows = split_tags([str(cell) for cell in column.values.cat.categories[:2000]])
    lists = [row for row in rows if len(row) > 1]
    tags = {tag for row in rows for tag in row}
    lengths_differ = len({len(row) for row in rows}) > 1
    return len(lists) >= 2 and lengths_differ and len(tags) < len(rows)
