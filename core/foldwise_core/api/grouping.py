"""Choose the columns, bands and reference groups that scores are broken down by."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from foldwise_core.data.table import Table
from foldwise_core.data.values.labels import match_label
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.errors import UserError
from foldwise_core.project.project import Setup
from foldwise_core.questions.failure.breakdown import groupings
from foldwise_core.questions.failure.group_figures import GROUP_BY, PERIOD
from foldwise_core.questions.failure.period_figures import PERIOD_AGAINST, PERIOD_BY
from foldwise_core.recipe import GroupBy, Recipe
from foldwise_core.scoring.groups.group_columns import has_fixed_groups, is_by_period, make_grouping
from foldwise_core.scoring.groups.grouping import format_edge
from foldwise_core.study.build import reshape_table
from foldwise_core.tasks import Task
from foldwise_core.wording import quote, suggest_name

__all__ = [
    "GROUP_BY",
    "PERIOD",
    "PERIOD_AGAINST",
    "PERIOD_BY",
    "chosen_group_by",
    "format_edges",
    "groupings",
    "parse_edges",
    "reference_choices",
    "with_group_by",
    "with_grouping_options",
    "without_group_by",
]


def parse_edges(text: str) -> tuple[float, ...]:
    """The rising numbers of "30,50", "1,000, 5,000" or "0,5; 1,5"."""
    text = text.strip()
    separator = ";" if ";" in text else r",?\s+" if re.search(r"\s", text) else ","
    parts = [part.strip() for part in re.split(separator, text) if part.strip()]
    edges = read_numbers(pa.array(parts, pa.string())).values if parts else np.empty(0)
    if not np.isfinite(edges).all() or (np.diff(edges) <= 0).any():
        raise UserError(
            f"{quote(text)} is not a list of rising numbers. Type the lowest value of each band, "
            "such as 30, 50, 65."
        )
    return tuple(edges.tolist())


def format_edges(edges: Sequence[float]) -> str:
    return ", ".join(map(format_edge, edges))


def chosen_group_by(recipe: Recipe, title: str) -> GroupBy | None:
    return next((by for by in recipe.judging.by if by.title == title), None)


def reference_choices(recipe: Recipe, table: Table, by: GroupBy) -> tuple[str, ...]:
    """The groups that can be named as the reference. Refuses a choice that cannot be applied."""
    if recipe.task is Task.CLUSTERING:
        raise UserError(
            "Clusters have no right answer in each row, so they have no scores by group."
        )
    if by.crossed == by.column:
        raise UserError(f"{quote(by.column)} cannot be crossed with itself. Choose another column.")
    for name, edges in zip(by.columns, (by.edges, by.crossed_edges), strict=False):
        if table[name].kind != "number" and edges:
            raise UserError(
                f"Column {quote(name)} does not hold numbers, so it cannot be cut into bands."
            )
        if name in recipe.targets:
            raise UserError(
                f"{quote(name)} is the outcome itself, and even a sound model looks biased in "
                "groups that are made from it. Choose another column, or the predictions."
            )
    names = make_grouping(by, table, recipe, np.arange(len(table)), recipe.judging.period).names
    return names if is_by_period(by, table, recipe) or has_fixed_groups(by, table, recipe) else ()


def with_group_by(recipe: Recipe, table: Table, by: GroupBy) -> Recipe:
    """Add a grouping, in the place of any by the same columns."""
    names = reference_choices(recipe, table, by)
    if by.reference is not None and by.reference not in names:
        if not names:
            raise UserError(
                f"The groups of {quote(by.title)} depend on the rows tested, so none can be the "
                "reference. Give your own bands, or leave the reference out."
            )
        raise UserError(
            f"{quote(by.title)} has no group called {quote(by.reference)}. "
            f"{suggest_name(by.reference, names)}"
        )
    chosen = {each.title: each for each in (*recipe.judging.by, by)}
    return recipe.with_scoring(by=tuple(chosen.values()))


def without_group_by(recipe: Recipe, title: str) -> Recipe:
    return recipe.with_scoring(by=tuple(by for by in recipe.judging.by if by.title != title))


def _columns_named(text: str, table: Table) -> tuple[str, ...]:
    """One column, or the two of "sex*race". A column's own name may hold the sign."""
    if text not in table:
        for sign in re.finditer(r"[*×]", text):
            first, second = text[: sign.start()].strip(), text[sign.end() :].strip()
            if first in table:
                return first, table[second].name
    return (table[text].name,)


def _split_setting(text: str, table: Table, example: str) -> tuple[tuple[str, ...], str]:
    """The columns and the value of "COLUMN=VALUE", either of which may hold an equals sign."""
    signs = [sign.start() for sign in re.finditer("=", text)]
    if not signs:
        raise UserError(f"{quote(text)} names no column. Write it as {example}.")
    at = next((at for at in signs if text[:at].strip() in table), signs[0])
    return _columns_named(text[:at].strip(), table), text[at + 1 :].strip()


def with_grouping_options(setup: Setup, options: SimpleNamespace) -> Setup:
    """Apply `by`, `bands`, `reference` and `period`, before anything is fitted."""
    recipe = setup.recipe.with_scoring(period=options.period)
    if options.by or options.bands or options.reference:
        table = reshape_table(setup.data, recipe)[0]
        recipe = with_typed_groupings(recipe, table, options.by, options.bands, options.reference)
    return replace(setup, recipe=recipe)


def with_typed_groupings(
    recipe: Recipe, table: Table, by: Sequence[str], bands: Sequence[str], references: Sequence[str]
) -> Recipe:
    """From the command line's spellings. Bands or a reference alone ask for their column too."""
    edges: dict[str, tuple[float, ...]] = {}
    for text in bands:
        columns, typed = _split_setting(text, table, "age=30,50")
        edges |= dict.fromkeys(columns, parse_edges(typed))
    reference = dict(_split_setting(text, table, "sex=female") for text in references)
    wanted = [*(_columns_named(text, table) for text in by), *reference]
    wanted += [(name,) for name in edges if not any(name in columns for columns in wanted)]
    for columns in dict.fromkeys(wanted):
        crossed = columns[1] if len(columns) > 1 else None
        choice = GroupBy(
            column=columns[0],
            edges=edges.get(columns[0], ()),
            crossed=crossed,
            crossed_edges=edges.get(crossed or "", ()),
        )
        if columns in reference:
            names = reference_choices(recipe, table, choice)
            choice = replace(choice, reference=match_label(reference[columns], names))
        recipe = with_group_by(recipe, table, choice)
    return recipe
