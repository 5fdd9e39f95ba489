"""Findings stored by formats 1 and 2, which quote the data in the sentence itself."""

from __future__ import annotations

from typing import Any

from foldwise_core.wording import quote

# What a report says in place of each kind that could quote a cell.
_WITHOUT_EXAMPLES = {
    "assumed_date_order": "The dates{where} can be read in two ways.",
    "assumed_decimal": "The numbers{where} can be read in two ways.",
    "assumed_encoding": "The encoding of the text was guessed.",
    "cluster_numbers": "The clusters{where} are shown by number.",
    "converted": "Some cells{where} were converted as they were read.",
    "kept_as_words": "Some cells{where} kept a column from being read as numbers.",
    "missing_code": "A number{where} stands far from the other values.",
    "na_kept": "A word{where} that often means missing is kept as a value.",
    "no_header": "The first row looks like data, so the columns are numbered.",
    "only_predicted": "Some predictions{where} are of a value that no row has as its outcome.",
    "repeated_ids": "Some IDs{where} are on several rows.",
    "rows_skipped": "Some rows of the file were not read as data.",
    "uneven_rows": "The rows of the file do not all have one cell for each column.",
    "unmatched_ids": "Some IDs{where} have no exact match in the other file.",
    "unreadable_cells": "Some cells{where} could not be read, and count as missing.",
}


def with_examples_apart(stored: dict[str, Any]) -> dict[str, Any]:
    """The whole of the stored sentence is kept, as the examples."""
    if "examples" in stored or stored["code"] not in _WITHOUT_EXAMPLES:
        return stored
    where = f" in {quote(stored['column'])}" if stored["column"] else ""
    seen = _WITHOUT_EXAMPLES[stored["code"]].format(where=where)
    return stored | {"seen": seen, "examples": stored["seen"]}
