"""Set up time to an event."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from foldwise_core.data.table import Table
from foldwise_core.design.follow_up import likely_follow_up, with_follow_up
from foldwise_core.recipe import Recipe
from foldwise_core.study.follow_up import MOST_ENDINGS, labels_of, likely_event, unit_of

__all__ = ["event_values", "likely_event", "likely_follow_up", "timed", "unit_of", "untimed"]


def event_values(table: Table, target: str) -> list[str]:
    """None where the target has too many, as an end date has."""
    column = table[target]
    few = column.kind != "date" and column.values.nunique() <= MOST_ENDINGS
    return labels_of(column) if few else []


def timed(recipe: Recipe, in_use: Recipe, **changes: Any) -> Recipe:
    """The user's recipe with a change to its follow-up. What was inferred of it becomes theirs."""
    names = ("follow_up", "start", "horizon", "event", "competing")
    details = {name: getattr(in_use, name) for name in names} | changes
    column = details.pop("follow_up")
    taken = (column, details["start"])
    recipe = replace(recipe, ignored=tuple(name for name in recipe.ignored if name not in taken))
    if (recipe.trains and not in_use.follow_up) or details["event"] != in_use.event:
        recipe = recipe.with_scoring(positive=None, metric=None, order=())
    return with_follow_up(recipe, column, **details)


def untimed(recipe: Recipe, in_use: Recipe) -> Recipe:
    """Without follow-up, which is then not inferred either."""
    known = tuple(dict.fromkeys((*recipe.known, *filter(None, [in_use.follow_up]))))
    return replace(with_follow_up(recipe, None), known=known)
