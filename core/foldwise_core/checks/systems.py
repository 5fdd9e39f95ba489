"""What could mislead in systems' results."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise_core.checks.raters import FEWEST_ITEMS
from foldwise_core.data.table import Column
from foldwise_core.design.context import go_together
from foldwise_core.external.names import name_contains, word_set
from foldwise_core.findings import Finding, Fix
from foldwise_core.study.study import Study
from foldwise_core.study.systems import CATEGORY_WORDS, SystemResults
from foldwise_core.wording import join_words, pluralise, quote

# Items come in sets of these, and none of them is a person.
SET_WORDS = word_set("task passage document doc context article story repo template set scenario")
FEWEST_SETS = 10
_MANY_GAPS = 0.02  # of a system's items


def check_systems(study: Study) -> Iterator[Finding]:
    systems = study.systems
    assert systems is not None
    yield from _gaps(systems)
    yield from _sets(study, systems)
    sets = (
        len(np.unique(study.design.subjects[systems.rows]))
        if study.design.subjects is not None
        else FEWEST_SETS
    )
    if len(systems.rows) < FEWEST_ITEMS:
        seen = f"There are only {pluralise(len(systems.rows), 'item')}, so every figure is rough."
        yield Finding("few_rows", "warning", seen, advice="Test the systems on more items.")
    elif sets < FEWEST_SETS:
        seen = f"The items come in only {sets} sets, so every figure is rough."
        yield Finding("few_rows", "warning", seen, advice="Add items from other sets.")
    if systems.unplaced:
        seen = (
            f"Foldwise leaves out {pluralise(systems.unplaced, 'result')} with no item or system."
        )
        yield Finding("rows_left_out", "warning", seen, advice="Fill those cells in.")


def item_columns(study: Study) -> list[Column]:
    """The columns that sort the items into groups, such as their category."""
    systems, layout = study.systems, study.recipe.systems
    assert systems is not None and layout is not None
    return [
        column
        for column in study.table.columns
        if column.name not in (*layout.columns, *layout.costs)
        and 1 < column.values.iloc[systems.rows].nunique() <= len(systems.rows) / 2
        and systems.describes_items(column)
    ]


def _gaps(systems: SystemResults) -> Iterator[Finding]:
    items = len(systems.rows)
    gaps = dict(zip(systems.names, np.isnan(systems.scores).sum(axis=0), strict=True))
    gaps |= dict.fromkeys(systems.idle, items)
    lacking = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])
    each = join_words((f"{quote(name, 30, gaps)} lacks {gaps[name]:,}" for name in lacking), 3)
    seen = [f"Of the {pluralise(items, 'item')}, {each}."] if lacking else []
    if systems.unread:
        seen.append(f"No result can be read in {pluralise(systems.unread, 'cell')}.")
    if seen:
        many = max(*gaps.values(), systems.unread) >= _MANY_GAPS * items
        yield Finding(
            code="missing_results",
            level="warning" if many else "note",
            seen=f"{' '.join(seen)} No gap counts as a failure.",
            why="Two systems are compared on the items that both have. One that skipped the hard "
            "items has too good a score.",
            advice="Run those items again. If a gap means a failure, write that in.",
        )


def _sets(study: Study, systems: SystemResults) -> Iterator[Finding]:
    """A category is no set: later items will be of the same categories."""
    recipe = study.recipe
    if recipe.group or "repeated_subjects" in recipe.overruled:
        return
    ease = np.nanmean(systems.scores, axis=1)
    own = np.nan_to_num(systems.scores - ease[:, None]).T
    signals, found = np.vstack([ease, own]), []
    for column in item_columns(study):
        codes = pd.factorize(column.values.iloc[systems.rows])[0]
        named = name_contains(column.name, SET_WORDS)
        likely = named or (
            column.kind != "number" and not name_contains(column.name, CATEGORY_WORDS)
        )
        known = codes >= 0
        if not likely or codes.max() < FEWEST_SETS - 1:
            continue
        if go_together(signals[:, known], codes[known], least=1.25, chance=0.01):
            found.append((not named, int(codes.max()) + 1, column.name))
    if found:
        _, sets, name = min(found)
        yield Finding(
            code="repeated_subjects",
            level="warning",
            seen=f"The items come in {sets:,} sets by {quote(name)}, and "
            "the items of a set fare alike.",
            why="They are less evidence than as many separate items.",
            column=name,
            fix=Fix(f"Keep items together by {quote(name)}", settings={"group": name}),
        )
