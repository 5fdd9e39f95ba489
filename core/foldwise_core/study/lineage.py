"""Which columns are worked out from which, by the steps of a recipe."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from foldwise_core.data.steps import columns_read
from foldwise_core.recipe import Derive, Recipe, Step, YesNo


def leaking_inputs(recipe: Recipe, inputs: Sequence[str]) -> dict[str, list[str]]:
    """The inputs that hold their own row's answer, each with the columns that it has it from."""
    sources, answers = _own_row_sources(recipe.steps), _answer_columns(recipe)
    held = {name: sorted(answers & {name, *sources.get(name, ())}) for name in inputs}
    return {name: columns for name, columns in held.items() if columns}


def inputs_making_target(recipe: Recipe, inputs: Sequence[str]) -> Iterator[list[str]]:
    """Inputs that hold both sides of a sum, difference, product or ratio to be predicted."""
    sources, answers = _own_row_sources(recipe.steps), _answer_columns(recipe)
    for step in recipe.steps:
        if isinstance(step, Derive) and step.name in answers and step.other:
            first, second = (
                [name for name in inputs if side in {name, *sources.get(name, ())}]
                for side in (step.column, step.other)
            )
            if first and second and step.operation != "days":
                yield list(dict.fromkeys(first + second))


def outcome_columns(recipe: Recipe) -> set[str]:
    """The columns that a new row cannot fill, as they need its outcome."""
    answers = _answer_columns(recipe)
    return answers | {n for n, read in _own_row_sources(recipe.steps).items() if read & answers}


def _answer_columns(recipe: Recipe) -> set[str]:
    """The targets, and the columns that cannot be known before them."""
    answers = set(recipe.targets)
    for step in reversed(recipe.steps):
        if not isinstance(step, YesNo | Derive) or step.name not in answers:
            continue
        if isinstance(step, YesNo) or (step.operation != "earlier" and not step.other):
            answers.add(step.column)
        elif step.operation == "days":
            answers.add(step.other)  # the first date is known in time, and the second is not
    return answers


def _own_row_sources(steps: Sequence[Step]) -> dict[str, set[str]]:
    """For each new column, every column whose cell in the same row goes into it."""
    sources: dict[str, set[str]] = {}
    for step in steps:
        if isinstance(step, YesNo | Derive):
            read = set(columns_read(step))
            if isinstance(step, Derive) and step.operation == "earlier":
                read = {step.subject, step.time}
            sources[step.name] = read.union(*(sources.get(name, ()) for name in read))
    return sources
