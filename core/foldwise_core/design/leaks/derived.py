"""Leaks that the recipe itself makes: inputs and a target that are worked out from each other."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.data.combining.join import joined_columns
from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import CheckContext, quote_whole
from foldwise_core.findings import Finding
from foldwise_core.study.lineage import inputs_making_target, leaking_inputs
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words


def derived_leaks(context: CheckContext) -> Iterator[Finding]:
    """Found from the steps alone, so that a faint trace of the answer counts as much as a copy."""
    recipe, inputs = context.recipe, context.study.inputs
    target = join_words(map(quote_whole, recipe.targets), 3)
    for name, answers in leaking_inputs(recipe, inputs).items():
        sources = join_words(map(quote_whole, answers))
        seen = f"Column {quote_whole(name)} is worked out from the same row's {sources}."
        if name in answers:
            seen = f"{target} is worked out from {quote_whole(name)}."
        yield _leak(context, [name], seen, "Leave it out.")
    for names in inputs_making_target(recipe, inputs):
        seen = f"{target} is worked out from {join_words(map(quote_whole, names))}."
        yield _leak(context, names, seen, "Leave out whichever is not known beforehand.")
    for name in _summaries_of_target(context.study):
        seen = f"Column {quote_whole(name)} sums up {target} over rows that include its own."
        yield _leak(context, [name], seen, "Leave it out.")


def _summaries_of_target(study: Study) -> Iterator[str]:
    """The inputs that come from joining the data to a summary of its own targets."""
    parts = study.data.parts
    for part in parts:
        if part.join is None:
            continue
        columns = joined_columns(part.table, part.join)
        names = [c.name for c in columns if c.summary and c.source in study.recipe.targets]
        if names and any(
            p.table.fingerprint == part.table.fingerprint for p in parts if not p.join
        ):
            yield from (name for name in names if name in study.inputs)


def _leak(context: CheckContext, names: list[str], seen: str, advice: str) -> Finding:
    context.explained.update(names)
    return Finding(
        code="leak",
        level="serious",
        seen=seen,
        why="The inputs then hold the answer, which is not known when you predict.",
        advice=advice,
        column=names[0],
        fix=leave_out(names),
    )
