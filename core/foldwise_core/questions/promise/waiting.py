"""Later rows whose outcome takes time: their follow-up, and those that are too recent to tell."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import Table
from foldwise_core.findings import Finding
from foldwise_core.study.design import Design
from foldwise_core.study.follow_up import FEWEST_AT_HORIZON, labels_of, read_follow_up
from foldwise_core.study.study import Study
from foldwise_core.wording import pluralise


def with_later_follow_up(
    study: Study, later: Table, design: Design, used: np.ndarray
) -> tuple[Design, np.ndarray, tuple[Finding, ...]]:
    """At the study's own horizon; and which rows were followed, if enough have reached it."""
    saved, recipe, nobody = study.follow_up, study.recipe, np.zeros(len(later), dtype=bool)
    assert saved is not None
    target = later[recipe.targets[0]]
    if not used.any() or target.values.isna().all():
        return replace(design, durations=nobody * 0.0, endings=nobody.astype(np.int8)), nobody, ()
    labels = {label.casefold() for label in labels_of(target)} if recipe.competing else set()
    competing = tuple(each for each in recipe.competing if each.casefold() in labels)
    recipe = replace(recipe, event=saved.classes[1], competing=competing)
    read = read_follow_up(later, recipe, used, np.arange(1, len(later) + 1))
    design = replace(
        design, durations=np.nan_to_num(read.durations) / saved.horizon, endings=read.endings
    )
    followed = used & (read.endings >= 0) & ~np.isnan(read.durations)
    reached = design.cases(np.flatnonzero(followed & (read.durations >= saved.horizon)))
    if reached >= FEWEST_AT_HORIZON:
        return design, followed, ()
    finding = Finding(
        code="missing_target",
        level="warning",
        seen=f"The promise is for {saved.span(saved.horizon)}, which {pluralise(reached, 'row')} "
        f"reached. It takes {FEWEST_AT_HORIZON} to tell who was free of the event.",
        advice="Recheck once they have been followed for that long.",
    )
    return design, nobody, (finding,)


def too_recent(study: Study, table: Table, start: int) -> np.ndarray:
    """For the rows from `start` on, whether the study's own wait for an outcome has yet to pass.

    A file that spans little more than that wait is taken to have been brought up to today.
    """
    recipe = study.recipe
    if recipe.settled_by is None:
        return np.zeros(len(table) - start, dtype=bool)
    old, new = (
        table[recipe.settled_by].values.iloc[part] for part in (slice(start), slice(start, None))
    )
    wait = old.max() - pd.Timestamp(recipe.settled_until)
    end = new.max() if new.max() - new.min() > 2 * wait else pd.Timestamp.now()
    return (new > end - wait).to_numpy()
