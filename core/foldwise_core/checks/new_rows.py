"""Checks of new rows, or of a test file, against the training rows."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise_core.checks.shift import (
    ColumnShift,
    ScoreShift,
    Shift,
    measure_shift,
    spans_outside,
    tells_the_time,
)
from foldwise_core.design.context import column_values, is_coded
from foldwise_core.findings import Finding
from foldwise_core.results import Predictions
from foldwise_core.scoring.format_scores import format_number, format_percent
from foldwise_core.splitting.splits import Split
from foldwise_core.study.rows import hash_rows
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote

_WHY = "The model has little to go on there, so its tested score may not hold for these rows."
_MOST_DESCRIBED = 2
_FEWEST_KNOWN = 10


def check_new_rows(
    study: Study,
    split: Split,
    tested: Predictions | None = None,
    predicted: Predictions | None = None,
) -> tuple[Finding, ...]:
    """`tested` holds the model's answers for held-out rows, and `predicted` for the new ones."""
    shift = measure_shift(study, split.pool, split.test, tested, predicted)
    found = [
        *_known_rows(study, split),
        *drift_findings(study, split.pool, split.test, shift, "new", _WHY),
    ]
    for column in (study.table[name] for name in study.inputs):
        if column.kind == "category" and not tells_the_time(study, column):
            values = column.values
            found += _unseen(column.name, values.iloc[split.pool], values.iloc[split.test])
    return tuple(found)


def _known_rows(study: Study, split: Split) -> Iterator[Finding]:
    """Only where rows seldom repeat: with few inputs, a new row matches an old one by chance."""
    if not study.task.has_folds or len(split.test) < _FEWEST_KNOWN:
        return
    hashes = pd.Series(hash_rows(study.table, study.inputs))
    old, new = hashes.iloc[split.pool], hashes.iloc[split.test]
    known = int(new.isin(old).sum())
    if known >= len(new) / 2 and old.duplicated(keep=False).mean() < 0.2:
        yield Finding(
            code="known_rows",
            level="warning",
            seen=f"Of these {len(new):,} rows, {known:,} are in the data that the model learnt "
            "from, so their outcome is known already.",
            why="The model does better on such rows than on new ones, and it may be too late to "
            "act on them.",
            advice="Use a file of rows whose outcome is still open.",
        )


def drift_findings(
    study: Study, old: np.ndarray, new: np.ndarray, shift: Shift, which: str, why: str
) -> Iterator[Finding]:
    """One finding for all the columns, which is only a note if every move is moderate."""
    moved = [column for column in shift.columns if column.clear or column.far_rows]
    score = shift.score if shift.score and shift.score.clear else None
    if not moved and not score:
        return
    large = [column for column in moved if column.large]
    named = large or moved
    where = f" in {join_words(quote(column.name) for column in named)}" if named else ""
    sentences = [f"The {which} rows differ from the training rows{where}."]
    if score:
        sentences.append(_describe_score(score))
        if not named and shift.columns:
            names = join_words(quote(column.name) for column in shift.columns[:3])
            sentences.append(f"No one input has moved far; the most changed: {names}.")
    yield Finding(
        code="drift",
        level="warning" if large or score else "note",
        seen=" ".join(sentences),
        examples=" ".join(_describe(study, old, new, column) for column in named[:_MOST_DESCRIBED]),
        why=why,
        advice="Check that the columns still mean the same, in the same units. If the population "
        "has changed, train on rows from the new one.",
        column=named[0].name if named else "",
    )


def _describe_score(score: ScoreShift) -> str:
    if score.label is None:
        after, before = format_number(score.after), format_number(score.before)
        return f"The average prediction is {after}, against {before}."
    return (
        f"The average score for {quote(score.label, 30)} is {format_percent(score.after)}, "
        f"against {format_percent(score.before)}."
    )


def _describe(study: Study, old_rows: np.ndarray, new_rows: np.ndarray, shift: ColumnShift) -> str:
    column, name = study.table[shift.name], quote(shift.name)
    old, new = column.values.iloc[old_rows], column.values.iloc[new_rows]
    if shift.far_rows:
        spans = spans_outside(column_values(column, old_rows), column_values(column, new_rows))
        return (
            f"{name} is far outside its range of {_span(old, 0)} in "
            f"{pluralise(shift.far_rows, 'row')}, such as "
            f"{_value(new.iloc[spans.argmax()])}."
        )
    before, now = old.isna().mean(), new.isna().mean()
    if abs(now - before) >= 0.1 or now == 1 or before == 1:
        return f"{name} is missing in {now:.0%} of them, against {before:.0%}."
    if is_coded(column) or old.nunique() <= 5:
        was, now_is = old.value_counts(normalize=True), new.value_counts(normalize=True)
        value = now_is.sub(was, fill_value=0).abs().idxmax()
        return (
            f"{name} is {quote(_value(value))} in {now_is.get(value, 0):.0%} of them, against "
            f"{was.get(value, 0):.0%}."
        )
    return f"{name} is mostly {_span(new, 0.1)}, against {_span(old, 0.1)}."


def _span(values: pd.Series, tail: float) -> str:
    ends = values.dropna().quantile([tail, 1 - tail], interpolation="nearest")
    return " to ".join(dict.fromkeys(map(_value, ends)))


def _value(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    if isinstance(value, float):
        return f"{value:,.0f}" if value % 1 == 0 and abs(value) < 1e15 else format_number(value)
    return str(value)


def _unseen(name: str, old: pd.Series, new: pd.Series) -> list[Finding]:
    strange = new[new.notna() & ~new.isin(old.unique())]
    if strange.empty:
        return []
    finding = Finding(
        code="unseen_categories",
        level="warning",
        seen=f"Column {quote(name)} has values that training never saw, in "
        f"{pluralise(len(strange), 'row')}.",
        examples=f"It has {join_words(map(quote, strange.unique()))}.",
        why=_WHY,
        advice="Check their spelling.",
        column=name,
    )
    return [finding]
