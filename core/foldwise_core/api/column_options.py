"""Match the column names that a user typed in options to those of the table."""

from __future__ import annotations

from types import SimpleNamespace

from foldwise_core.data.table import Table

_ONE_NAME = (
    "group",
    "time",
    "fold_column",
    "count",
    "weight",
    "model_column",
    "grade",
    "adds",
    "follow_up",
    "start",
)
_SEVERAL_NAMES = ("target", "ignore", "actual", "predicted", "series", "by")


def match_column_options(table: Table, options: SimpleNamespace) -> SimpleNamespace:
    """The options with each column spelled as in the table, whatever case it was typed in."""
    naming = (*_ONE_NAME, *_SEVERAL_NAMES, "score")
    given = {key: value for key, value in vars(options).items() if key in naming and value}
    matched: dict[str, object] = {}
    for key, value in given.items():
        if key in _ONE_NAME:
            matched[key] = table.match_name(value)
        elif key in _SEVERAL_NAMES:
            matched[key] = type(value)(map(table.match_name, value))
        elif key == "score":
            matched[key] = type(value)(_match_score(table, text) for text in value)
    return SimpleNamespace(**(vars(options) | matched))


def _match_score(table: Table, text: str) -> str:
    """For COLUMN or CLASS=COLUMN."""
    if (whole := table.match_name(text)) in table:
        return whole
    label, sign, column = text.rpartition("=")
    return label + sign + table.match_name(column)
