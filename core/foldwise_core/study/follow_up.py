"""Follow-up: how long each row was watched, how that ended, and the horizon that judges it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.kinds import to_labels
from foldwise_core.data.values.labels import match_label
from foldwise_core.errors import UserError
from foldwise_core.format_values import format_amount
from foldwise_core.recipe import Recipe
from foldwise_core.study.design import CENSORED, COMPETING, EVENT
from foldwise_core.study.rows import parse_numbers
from foldwise_core.study.targets import NO, YES, natural_order
from foldwise_core.study.weights import refuse_odd
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise, quote, shorten, suggest_name

FEWEST_AT_HORIZON = 20  # rows
MOST_ENDINGS = 20
_HAPPENED = (
    "event dead death died deceased relapse relapsed recurrence recurred progression failed "
    "failure churned left default defaulted cancelled canceled"
)
_NOT_YET = "censored censor alive living survived active current ongoing running stayed none"
HAPPENED, NOT_YET = frozenset(_HAPPENED.split()), frozenset(_NOT_YET.split())
# Horizons that people ask for, by unit. Any other unit has 1, 2, 5, 10 and so on.
_ROUND = {
    "day": (1, 2, 3, 7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "week": (1, 2, 4, 8, 13, 26, 52, 104, 156, 260),
    "month": (1, 2, 3, 6, 12, 24, 36, 60, 120, 240),
    "year": (1, 2, 3, 5, 10, 15, 20, 25),
}
UNITS = (*_ROUND, "hour", "minute", "cycle", "mile")
_NEVER = np.datetime64("2200-01-01")  # 9999-12-31 stands for no end


@dataclass(frozen=True, eq=False)
class FollowUp:
    """The arrays span the table."""

    column: str
    unit: str  # singular, or "" where the name gives none
    classes: tuple[str, str]  # free of the event, and the event
    durations: np.ndarray  # NaN where missing
    endings: np.ndarray  # -1 where missing
    until: str = ""  # the day up to which a row with no end date counts as watched
    horizon: float = math.nan
    longest: float = math.nan  # the longest horizon that would do

    def span(self, time: float) -> str:
        """'5 years', or with no unit, 'time 365'."""
        number = format_amount(time)
        if not self.unit:
            return f"{shorten(self.column, 24)} {number}"
        return f"{number} {self.unit if time == 1 else self.unit + 's'}"

    @property
    def by_when(self) -> str:
        return f"{'within' if self.unit else 'by'} {self.span(self.horizon)}"


def unit_of(name: str) -> str:
    words = [{"yrs": "year", "mos": "month"}.get(w, w.removesuffix("s")) for w in name_words(name)]
    return next((word for word in words if word in UNITS), "")


def labels_of(column: Column) -> list[str]:
    return sorted(map(str, to_labels(column).dropna().unique()), key=natural_order)


def likely_event(column: Column, aside: Sequence[str] = ()) -> str | None:
    """The value that stands for the event, where its name or the usual codes say so."""
    labels = [label for label in labels_of(column) if label not in aside]
    yes, no = (YES, NO) if NOT_YET.isdisjoint(name_words(column.name)) else (NO, YES)
    if labels == ["1", "2"]:  # as R's survival package has it
        return "2"
    named = [x for x in labels if x.casefold() in yes or HAPPENED & set(name_words(x))]
    named = [x for x in named if not {"no", "not"} & set(name_words(x)) or x.casefold() in yes]
    others = [x for x in labels if x.casefold() not in no and NOT_YET.isdisjoint(name_words(x))]
    return next((each[0] for each in (others, named) if len(each) == 1), None)


def read_follow_up(table: Table, recipe: Recipe, used: np.ndarray, numbers: np.ndarray) -> FollowUp:
    """Without its horizon. `numbers` holds each row's number, as the user counts them."""
    column = table[str(recipe.follow_up)]
    if recipe.task is not Task.CLASSIFICATION or len(recipe.targets) != 1:
        raise UserError("Follow-up needs one target, which says whether the event happened.")
    target, until = table[recipe.targets[0]], ""
    if recipe.start:
        durations, ended, until = _days(table[recipe.start], column)
    elif column.kind == "date":
        raise UserError(
            f"Column {quote(column.name)} holds dates, so name the column of start dates too."
        )
    else:
        durations = parse_numbers(column, "lengths of follow-up")
    if target is column and recipe.start:
        classes, endings = ("no", "yes"), np.where(ended, EVENT, CENSORED)
    elif target is column:
        raise UserError(
            f"{quote(column.name)} is both the target and the follow-up. Choose the column that "
            "says whether the event happened as the target."
        )
    else:
        classes, endings = _endings(target, recipe)
        if recipe.start:
            durations[~ended & (endings != CENSORED)] = np.nan
    wanted = "a length of follow-up, which cannot be negative"
    if recipe.start:
        wanted = f"a number of days since {quote(recipe.start)}: it ends before it starts"
    refuse_odd(column, durations, used & (durations < 0), numbers, wanted)
    unit = "day" if recipe.start else unit_of(column.name)
    return FollowUp(column.name, unit, classes, durations, endings.astype(np.int8), until)


def _days(start: Column, end: Column) -> tuple[np.ndarray, np.ndarray, str]:
    """From start to end or, with no end, to the last date in either; who has one; and that date."""
    for column in (start, end):
        if column.kind != "date" or column.values.isna().all():
            raise UserError(
                f"Column {quote(column.name)} holds no dates, but a start date goes with an end "
                "date. Choose another column, or change its kind."
            )
    first, last = start.values.to_numpy(), end.values.to_numpy()
    ended = last < _NEVER
    latest = np.r_[first[first < _NEVER], last[ended]].max()
    days = (np.where(ended, last, latest) - first) / np.timedelta64(1, "D")
    return days, ended, str(latest.astype("datetime64[D]"))


def _endings(target: Column, recipe: Recipe) -> tuple[tuple[str, str], np.ndarray]:
    labels, name = labels_of(target), quote(target.name)
    if len(labels) > MOST_ENDINGS:
        raise UserError(
            f"{name} has {len(labels):,} different values, so it cannot say whether an event "
            "happened. Choose the column that does as the target."
        )

    def spelt(typed: str) -> str:
        label = match_label(typed, labels)
        alike = [each for each in labels if each.casefold() == label.casefold()]
        if not alike:
            raise UserError(f"{name} never holds {quote(label)}. {suggest_name(label, labels)}")
        return label if label in labels else alike[0]

    competing = [spelt(each) for each in recipe.competing]
    event = spelt(recipe.event) if recipe.event else likely_event(target, competing)
    if event is None:
        raise UserError(
            f"Say which value of {name} is the event (on the command line, --positive). "
            + suggest_name("", labels)
        )
    if event in competing:
        raise UserError(f"{quote(event)} is both the event and a competing outcome. Choose one.")
    others, values = [label for label in labels if label != event], to_labels(target)
    free = others[0] if len(others) == 1 and not competing else f"not {event}"
    endings = np.select(
        [values.isna(), values == event, values.isin(competing)], [-1, EVENT, COMPETING], CENSORED
    )
    return (free, event), endings


def with_horizon(
    follow_up: FollowUp, asked: float | None, used: np.ndarray, counts: np.ndarray | None
) -> FollowUp:
    """Refuses a horizon that few of the rows reach, or by which none has had the event."""
    durations, name = follow_up.durations[used], quote(follow_up.column)
    events = durations[follow_up.endings[used] == EVENT]
    order = np.argsort(-durations)
    reach = np.cumsum(np.ones(len(order)) if counts is None else counts[used][order])
    enough = durations[order[reach >= FEWEST_AT_HORIZON]]
    if not len(events) or not len(enough) or not enough[0]:
        raise UserError(
            f"Time to an event needs some events, and {FEWEST_AT_HORIZON} rows with a follow-up "
            f"above 0 in {name}. Choose other columns, or add rows."
        )
    longest = float(enough[0])
    horizon = _usual_horizon(durations, events, longest, follow_up.unit) if asked is None else asked
    if not horizon > 0:
        raise UserError("The horizon must be above 0.")
    if horizon > longest:
        reached = int(reach[durations[order] >= horizon].max(initial=0))
        raise UserError(
            f"The horizon of {follow_up.span(horizon)} is reached by {pluralise(reached, 'row')}, "
            f"and it takes {FEWEST_AT_HORIZON} to tell who was free of the event. The longest "
            f"that would do is {follow_up.span(_rounded_down(longest))}."
        )
    if events.min() > horizon:
        raise UserError(
            f"The first event comes at {follow_up.span(events.min())}, after the horizon. "
            "Choose a longer one."
        )
    return replace(follow_up, horizon=float(horizon), longest=longest)


def _usual_horizon(durations: np.ndarray, events: np.ndarray, longest: float, unit: str) -> float:
    """A round time just short of the median follow-up, or of the median event if later."""
    aim = min(max(np.median(durations), np.median(events)) or longest, longest)
    decade = 10.0 ** math.floor(math.log10(aim))
    usual = _ROUND.get(unit, ())
    times = usual if usual and usual[0] <= aim <= 2 * usual[-1] else [decade * n for n in (1, 2, 5)]
    horizon = max((time for time in times if time <= aim), default=aim)
    return float(horizon if np.mean(events <= horizon) >= 0.2 else aim)


def _rounded_down(time: float) -> float:
    step = min(1.0, 10.0 ** (math.floor(math.log10(time)) - 2))
    return math.floor(time / step + 1e-9) * step
