"""Columns that are named as sampling weights."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from foldwise_core.data.table import Column
from foldwise_core.design.columns import leave_out
from foldwise_core.design.context import CheckContext
from foldwise_core.errors import UserError
from foldwise_core.external.names import split_name
from foldwise_core.findings import Finding, Fix
from foldwise_core.study.build import make_study
from foldwise_core.study.weights import WEIGHT_WORD, named_as_weight
from foldwise_core.wording import quote

_UNCLEAR = re.compile(rf"(final|case|row|obs)?{WEIGHT_WORD}")
_MOST_STRATA = 20


def weight_column(context: CheckContext) -> Iterator[Finding]:
    study, recipe = context.study, context.recipe
    used = {*recipe.ignored, *recipe.known, *(n for model in recipe.given for n in model.columns)}
    for column in () if recipe.weight else study.table.columns:
        spare = column.name not in used and study.role(column.name) in ("input", "ignored")
        if column.values.dtype != float or column.kind == "empty" or not spare:
            continue
        name = "".join(split_name(column.name))
        if named_as_weight(column.name):
            context.explained.add(column.name)
            yield _named(context, column)
            return
        if recipe.given and _UNCLEAR.fullmatch(name) and _is_by_stratum(context, column):
            yield _asked(column)
            return


def _use(column: Column) -> Fix:
    return Fix(f"Weight the rows by {quote(column.name, 30)}", settings={"weight": column.name})


def _named(context: CheckContext, column: Column) -> Finding:
    finding = Finding(
        code="weight_column",
        level="warning",
        seen=f"Column {quote(column.name)} is named as a sampling weight.",
        why="It says how much each row stands for, and nothing about a new row.",
        advice="Without it, scores and probabilities hold only for the sample's own mix.",
        column=column.name,
        fix=_use(column),
    )
    if not context.study.task.has_folds:
        return replace(finding, code="weights_unused", fix=leave_out([column.name]))
    try:
        make_study(context.study.data, replace(context.recipe, weight=column.name))
    except UserError as error:
        return replace(
            finding,
            level="serious",
            seen=f"{finding.seen} It cannot be used as one.",
            examples=str(error),
            advice="Weights must be numbers of 0 or more. Correct them in the file.",
            fix=leave_out([column.name]),
        )
    return finding


def _is_by_stratum(context: CheckContext, column: Column) -> bool:
    """A few positive values, far enough apart to matter, as those of a stratified sample are."""
    values = column.values.iloc[context.rows]
    few = values.nunique() <= min(_MOST_STRATA, len(values) / 10)
    return bool(few and 0 < 2 * values.min() <= values.max())


def _asked(column: Column) -> Finding:
    use, name = _use(column), quote(column.name, 30)
    return Finding(
        code="weight_column",
        level="warning",
        seen=f"Column {name} has a few positive values, as sampling weights do.",
        advice="Until you say, each row counts once.",
        column=column.name,
        fix=use,
        question=f"Does {name} say how much each row stands for",
        choices=(
            replace(use, label="Yes: weight the rows by it"),
            Fix("No: count each row once", extend={"known": (column.name,)}),
        ),
        doubts_score=True,
    )
