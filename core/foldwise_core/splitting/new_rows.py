"""New rows to predict: line them up with the study's, and say where they differ from them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise_core.data.combining.combine import named_like
from foldwise_core.data.combining.parts import line_up_rows
from foldwise_core.data.steps import columns_read, describe_condition
from foldwise_core.data.table import Table
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.recipe import Derive, Keep, YesNo
from foldwise_core.splitting.splits import Split
from foldwise_core.study.build import reshape_table, with_test_rows
from foldwise_core.study.conditions import conditions, source_columns
from foldwise_core.study.corrections import corrected_labels, with_corrections
from foldwise_core.study.study import Data, Study
from foldwise_core.wording import join_words, pluralise, quote


def needed_columns(study: Study) -> tuple[set[str], set[str]]:
    """The columns that new rows must have, and those that are used if they have them."""
    needed, optional = set(study.inputs), set[str]()
    for step in reversed(study.recipe.steps):
        if isinstance(step, YesNo | Derive) and step.name in needed | optional:
            sources = set(columns_read(step))
            if isinstance(step, Derive) and step.operation == "earlier":
                optional.add(step.column)  # the rows that were learnt from hold earlier values
                sources.discard(step.column)
            (needed if step.name in needed else optional).update(sources)
    return needed, optional


def unmet_conditions(study: Study, new: Table) -> tuple[np.ndarray, list[Finding]]:
    """For each new row, the first condition for keeping rows that it fails, or "" if none."""
    recipe, unmet, findings = study.recipe, np.full(len(new), "", dtype=object), []
    known = with_test_rows(study.data, recipe) if conditions(recipe) else study.data.table
    new, needed = named_like(new, known.names), needed_columns(study)[0]
    # A column that no row fills, and that the model does not use, is one that is filled in later.
    given = {c.name for c in new.columns if c.kind != "empty" or c.name in needed}
    for condition in conditions(recipe):
        sources, words = source_columns(recipe, [condition.column]), describe_condition(condition)
        if lacking := sorted(sources - given):
            findings.append(
                Finding(
                    code="rows_left_out",
                    level="warning",
                    seen=f"The model learnt only from rows where {words}. That could not be "
                    f"checked, as {new.name} has no values of {join_words(map(quote, lacking))}.",
                    advice="Rely on the answers only for such rows.",
                )
            )
            continue
        steps = tuple(s for s in recipe.steps if s is condition or not isinstance(s, Keep))
        alone = replace(recipe, steps=steps, split="test_file", ignored=known.names)
        own = replace(new, columns=tuple(new[name] for name in sorted(sources)))
        kept = reshape_table(Data(known, own), alone)[1][len(known) :]
        unmet[~kept & (unmet == "")] = f"fails the condition that {words}"
    if count := np.count_nonzero(unmet):
        findings.append(
            Finding(
                code="rows_left_out",
                level="warning",
                seen=f"There is no answer for {count:,} of {pluralise(len(new), 'row')}, which the "
                "conditions for keeping rows leave out.",
                why="The model did not learn from such rows, and was not tested on them.",
                advice="For an answer, remove the condition and run again.",
            )
        )
    return unmet, findings


def with_new_rows(study: Study, new: Table) -> tuple[Study, Split]:
    """A split that trains on every row with an answer, and tests the new rows."""
    if not len(new):
        raise UserError(f"{new.name} has no rows to predict.")
    recipe, known = study.recipe, with_test_rows(study.data, study.recipe)
    needed, optional = needed_columns(study)
    new = line_up_rows(new, known, study.data.parts, needed)
    if lacking := [name for name in known.names if name in needed and name not in new]:
        raise UserError(
            f"{new.name} lacks {pluralise(len(lacking), 'column')} that the model needs: "
            f"{join_words(map(quote, lacking), 12)}. Use the same names as in {known.name}."
        )
    used = needed | optional
    new = replace(new, columns=tuple(column for column in new.columns if column.name in used))
    unused = tuple(name for name in known.names if name not in needed)
    table, _ = reshape_table(Data(known, new), replace(recipe, split="test_file", ignored=unused))
    if study.sources is not None:
        table = table.take(np.r_[study.sources, np.arange(len(known), len(table))])

    def padded(values: np.ndarray | None) -> np.ndarray | None:
        if values is None:
            return None
        return np.concatenate([values, np.zeros((len(new), *values.shape[1:]), values.dtype)])

    arrays: dict[str, Any] = {name: padded(each) for name, each in study.design.arrays().items()}
    longer = replace(
        study,
        table=table,
        actual=padded(study.actual),
        sources=None
        if study.sources is None
        else np.r_[study.sources, len(known) + np.arange(len(new))],
        design=replace(study.design, **arrays),
    )
    train = np.sort(np.r_[study.rows, study.test_rows, study.sealed_rows])
    longer = with_corrections(longer, corrected_labels(study))
    return longer, Split(0, 0, np.arange(len(study.table), len(table)), train)
