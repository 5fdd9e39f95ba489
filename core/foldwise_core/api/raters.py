"""Set up a comparison of raters."""

from __future__ import annotations

from dataclasses import replace
from types import SimpleNamespace

from foldwise_core.errors import UserError
from foldwise_core.jobs.raters import rater_recipe
from foldwise_core.project.project import Setup
from foldwise_core.recipe import RaterColumns, Recipe
from foldwise_core.scoring.metrics.ordinal import match_order
from foldwise_core.study.build import make_study
from foldwise_core.study.guess_raters import (
    could_hold_labels,
    guess_long_layout,
)
from foldwise_core.wording import quote, suggest_name

__all__ = ["could_hold_labels", "guess_long_layout", "rater_recipe", "with_rater_options"]


def with_rater_options(setup: Setup, options: SimpleNamespace) -> Setup:
    """The set-up that the options of `agree` describe."""
    table = setup.data.table
    names = [table[table.match_name(name)].name for name in options.rater]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"--rater names {quote(twice[0])} twice. Name each rater once.")
    if options.item or options.label:
        if not (options.item and options.label and len(names) == 1):
            raise UserError("With one row for each rating, give one --item, --rater and --label.")
        item, label = (table[table.match_name(n)].name for n in (options.item, options.label))
        layout = RaterColumns(is_long=True, item=item, rater=names[0], label=label)
    elif len(names) < 2:
        raise UserError(
            "Give --rater for each rater's column, at least two. With one row for each rating, "
            "give --item, --rater and --label."
        )
    else:
        layout = RaterColumns(raters=tuple(names))
    setup = replace(setup, recipe=Recipe(rating=layout))
    ratings = make_study(setup.data, setup.recipe).ratings
    assert ratings is not None
    on_trial = _match_rater(options.trial, ratings.raters) if options.trial else None
    order = match_order(options.order, ratings.labels) if options.order else ()
    return replace(
        setup,
        recipe=setup.recipe.with_scoring(on_trial=on_trial, order=order, margin=options.margin),
    )


def _match_rater(typed: str, raters: tuple[str, ...]) -> str:
    alike = [name for name in raters if name.casefold() == typed.strip().casefold()]
    if typed not in raters and len(alike) != 1:
        raise UserError(f"--trial names no rater: {quote(typed)}. {suggest_name(typed, raters)}")
    return typed if typed in raters else alike[0]
