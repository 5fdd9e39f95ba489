"""The lines of a model's formula that are about too few people for a report.

A formula is stored in words, so a line is judged by its count of rows and the values that it names.
"""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from foldwise_core.analysis.people import People
from foldwise_core.data.table import Column


def terms_of_few(people: People, terms: pd.DataFrame) -> np.ndarray:
    few = people.could_be_too_few(terms["rows"].to_numpy())
    for name, places in terms.groupby("column").indices.items():
        column = people.study.table[str(name)]
        if column.kind == "category":
            common = people.common_values(column)
            for place in places:
                value, _, usual = terms["change"].iloc[place].partition(", against ")
                unsure = few[place] if value == "missing" else value not in common
                few[place] = unsure or usual not in {*common, "missing"}
    return few


def rules_of_few(people: People, rules: pd.DataFrame) -> np.ndarray:
    few = people.could_be_too_few(rules["rows"].to_numpy())
    for column in (people.study.table[name] for name in people.study.inputs):
        name = " ".join(column.name.split())
        about = [[line for line in rule.split("\n") if name in line] for rule in rules["rule"]]
        if any(about):
            rare = _rare_phrases(people, column, [line for lines in about for line in lines])
            few |= [
                any(phrase in f"{line}," for line in lines for phrase in rare) for lines in about
            ]
    return few


def _rare_phrases(people: People, column: Column, lines: list[str]) -> list[str]:
    """The column's rare words or values, as a condition would write them."""
    if column.kind == "text":
        words = re.findall(r'"([^"]+)"', " ".join(lines))
        return [f'"{word}"' for word in people.rare_words(column, words)]
    if column.kind != "category":
        return []
    rare = set(column.values.cat.categories) - people.common_values(column)
    return [f" {' '.join(value.split())}{end}" for value in rare for end in (",", " or ")]
