"""Find the column of actual outcomes in a file of predictions, by its name and by its values."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.labels import to_labels
from foldwise_core.external.matching import ValueMatch, could_be_probability, match_values
from foldwise_core.external.named_columns import NamedColumns
from foldwise_core.external.names import (
    ACTUAL,
    CLUSTER,
    OUTCOME,
    likely_count_column,
    likely_fold_column,
    name_contains,
)
from foldwise_core.external.recipe import group_score_columns
from foldwise_core.study.guess import guess_targets

_EVENT = re.compile(
    r"(churn|surviv|fraud|default|recid|relaps|recur|readmi|convert|cancel|diagnos|laps|attrit)\w*"
    r"|died|dead|death|event|left|won|bad|spam|exited"
)
_MOST_TRIED, _MOST_GUESSES, _MOST_CLASSES = 200, 12, 100
_LEAD = 1.5  # times the next column's match


class NameSign(IntEnum):
    """How plainly a name says that its column is the outcome."""

    NONE = 0
    EVENT = 1  # "defaulted"
    OUTCOME = 2  # "label_value"
    ACTUAL = 3  # "actual_sales"
    LINKED = 4  # "churn", beside "churn_risk"
    PLAIN = 5  # "y_true"


@dataclass(frozen=True)
class LikelyOutcome:
    """With no name, nothing stands out. `match` is then the best that any column has."""

    name: str | None = None
    sign: NameSign = NameSign.NONE
    match: ValueMatch = field(default_factory=ValueMatch)


def find_outcome(table: Table, named: NamedColumns) -> LikelyOutcome:
    aside = {likely_fold_column(table), likely_count_column(table), *named.guesses}
    free = [
        column
        for column in table.columns
        if column.kind in ("number", "category", "text") or column.name in named.actual
        if column.name not in aside and not name_contains(column.name, CLUSTER)
    ]
    signs = {column.name: _sign(column.name, named) for column in free}
    guesses = [table[name] for name in named.guesses] or list(filter(could_be_probability, free))
    tried = sorted(free, key=lambda column: -signs[column.name])[:_MOST_TRIED]
    found = [
        LikelyOutcome(column.name, sign, match or ValueMatch())
        for column in tried
        for sign, match in [(signs[column.name], _match(column, guesses, named))]
        if match or sign >= (NameSign.LINKED if named.guesses else NameSign.OUTCOME)
    ]
    found.sort(key=lambda each: (-each.sign, -each.match.strength))
    if found and (best := _standing_out(found, bool(named.guesses))):
        return best
    if named.guesses:
        return LikelyOutcome(match=max((f.match for f in found), default=ValueMatch(), key=_order))
    usual = guess_targets(replace(table, columns=tuple(free))) if free else ()
    return LikelyOutcome(next(iter(usual), None))


def _order(match: ValueMatch) -> tuple[bool, float]:
    return match.holds, match.strength


def _sign(name: str, named: NamedColumns) -> NameSign:
    words = named.words[name]
    signs = {
        NameSign.PLAIN: name in named.actual,
        NameSign.LINKED: any(named.is_about(guess, name) for guess in named.guesses),
        NameSign.ACTUAL: not ACTUAL.isdisjoint(words),
        NameSign.OUTCOME: not OUTCOME.isdisjoint(words) or words == ["answer"],
        NameSign.EVENT: any(map(_EVENT.fullmatch, words)),
    }
    return next((sign for sign, shown in signs.items() if shown), NameSign.NONE)


def _match(column: Column, guesses: list[Column], named: NamedColumns) -> ValueMatch | None:
    """The best of the guesses, or of those that are named after the column if any are."""
    if 2 < column.values.nunique() <= _MOST_CLASSES and not could_be_probability(column):
        classes = list(to_labels(column).cat.categories)
        scores = group_score_columns([guess.name for guess in guesses], classes)
        if any(len(model) >= max(3, len(classes) / 2) for model in scores):
            return ValueMatch(1, clear=True, holds=True)
    own = [guess for guess in guesses if named.is_about(guess.name, column.name)]
    matches = (
        match_values(column, guess, guess.name in named.predicted)
        for guess in (own or guesses)[:_MOST_GUESSES]
        if guess is not column
    )
    return max(filter(None, matches), key=_order, default=None)


def _standing_out(found: list[LikelyOutcome], has_guesses: bool) -> LikelyOutcome | None:
    """Of columns in order of their names and then their matches. One may repeat another."""
    best = found[0]
    rivals = [f.match for f in found[1:] if abs(f.match.strength - best.match.strength) > 1e-9]
    if best.sign >= NameSign.ACTUAL or (len(found) == 1 and has_guesses):
        return best
    if best.sign:  # a poor model is still a model, unless it suits another column
        return best if best.match.clear or not any(rival.holds for rival in rivals) else None
    clear = [rival for rival in rivals if rival.clear]
    # Only probabilities can tell the outcome from an input that the model leans on.
    comes_true = best.match.holds and best.match.lead
    ahead = comes_true and all(best.match.strength > _LEAD * rival.strength for rival in clear)
    return best if best.match.clear and (ahead or not clear) else None
