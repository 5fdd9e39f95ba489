"""By when an outcome is known: the horizon of existing risks, and rows too recent to have one."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from foldwise_core.data.column_names import name_words
from foldwise_core.design.context import CheckContext
from foldwise_core.design.time_order import dates_the_row
from foldwise_core.findings import Finding, Fix
from foldwise_core.scoring.estimates import estimate_mean
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.study.follow_up import HAPPENED, likely_event
from foldwise_core.wording import pluralise, quote

_DAYS = {"day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}
_STRETCHES = 12
_FEWEST_DAYS = 90
_FALLEN, _FALLING = 1 / 3, 0.75  # of the earlier rate: the last stretch, and any that is left out
_TAKES_TIME = HAPPENED | {"churn", "attrition", "exited", "returned", "bad", "fraud", "paid"}
_TAKES_TIME |= {"repaid", "converted", "won", "renewed", "readmitted", "claim", "claimed"}
_TAKES_TIME |= {"actual", "outcome", "status", "chargeback", "complained", "lapsed", "resolved"}


def horizon_of_risks(context: CheckContext) -> Iterator[Finding]:
    """Existing risks are for one horizon, which their name may give, as in risk_5y."""
    recipe, follow_up = context.recipe, context.study.follow_up
    if follow_up is None or recipe.horizon is not None:
        return
    name = next(name for model in recipe.given for name in model.columns)
    said = re.search(
        r"(\d+)[ _-]?(d|days?|w|weeks?|m|mos?|months?|y|yrs?|years?)(?![a-z])", name.lower()
    )
    if said and follow_up.unit in _DAYS:
        days = int(said[1]) * next(n for unit, n in _DAYS.items() if unit[0] == said[2][0])
        horizon = float(
            round(days) if follow_up.unit == "day" else f"{days / _DAYS[follow_up.unit]:.4g}"
        )
        if 0 < horizon <= follow_up.longest:
            seen = f"By its name, {quote(name)} is the risk within {follow_up.span(horizon)}."
            fix = Fix("Use that horizon", settings={"horizon": horizon})
            yield Finding("guessed_horizon", "note", seen, column=name, fix=fix)
            return
    yield Finding(
        code="guessed_horizon",
        level="warning",
        seen=f"The risks are judged {follow_up.by_when}, which is a guess.",
        why="At another horizon than their own, sound risks look too high or too low.",
        advice="Give the horizon that they were made for.",
        column=name,
    )


def recent_outcomes(context: CheckContext) -> Iterator[Finding]:
    """The event's rate is steady at first, and falls away towards the last date."""
    study, recipe = context.study, context.recipe
    if recipe.follow_up or recipe.settled_by or len(study.classes) != 2 or len(study.test_rows):
        return
    target = study.table[recipe.targets[0]]
    words = {word for text in (target.name, *study.classes) for word in name_words(text)}
    if words.isdisjoint(_TAKES_TIME) or (event := likely_event(target)) not in study.classes:
        return
    assert study.actual is not None and event is not None
    had, design = (
        study.actual[study.rows] == study.classes.index(event),
        study.design.take(study.rows),
    )
    for column in study.table.columns:
        if column.kind != "date" or column.name in recipe.as_written or not dates_the_row(column):
            continue
        days = column.values.to_numpy()[study.rows].astype("datetime64[D]")
        if np.isnat(days).mean() > 0.05 or np.ptp(days[~np.isnat(days)]).astype(int) < _FEWEST_DAYS:
            continue
        known = np.sort(days[~np.isnat(days)])
        ends = np.unique(known[np.arange(1, _STRETCHES + 1) * len(known) // _STRETCHES - 1])
        if (count := len(ends)) < _STRETCHES / 2:
            continue
        stretch = ends.searchsorted(days)  # rows with no date make one more
        seen = estimate_mean(had, design, group=stretch, groups=count + 1)
        rates, half = seen.value[:count], count // 2
        usual = float(np.average(rates[:half], weights=seen.cases[:half]))
        first = max(half, int(np.flatnonzero(rates >= _FALLING * usual)[-1]) + 1)
        # A season or a swing has low spells earlier too, and a step has no slope.
        steady = (seen.high[:half] >= _FALLING * usual).all()
        fallen = rates[-1] <= _FALLEN * usual and seen.high[count - 1] < usual / 2
        sloping = first >= count - 2 or rates[-1] < rates[first : first + 2].mean() / 2
        if not (steady and fallen and sloping):
            continue
        until, late = str(ends[first - 1]), int(np.count_nonzero(days > ends[first - 1]))
        yield Finding(
            code="recent_outcomes",
            level="warning",
            seen=f"Recent outcomes seem not to be in yet: by {quote(column.name)}, the share of "
            f"{quote(event)} falls from {format_rate(usual)} to {format_rate(rates[-1])}.",
            why=f"The {pluralise(late, 'row')} after {until} may only have had less time.",
            advice="Leave them out, or give each row's follow-up.",
            column=column.name,
            fix=Fix(
                "Leave out the latest rows",
                ignore=(column.name,) if column.name in study.inputs and study.inputs[1:] else (),
                settings={"settled_by": column.name, "settled_until": until},
            ),
        )
        return
