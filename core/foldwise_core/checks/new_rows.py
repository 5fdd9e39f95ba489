"""Checks of new rows against the training rows: unseen categories and drift."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.findings import Finding
from foldwise_core.splitting.splits import Split
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote

DRIFT = 0.25  # the share of rows that would have to change for the two files to look alike
_CHANCE = 1.95  # Kolmogorov-Smirnov: chance exceeds it once in a thousand times
_WHY = "The model has little to go on there, so its tested score may not hold for these rows."


def check_new_rows(study: Study, split: Split) -> tuple[Finding, ...]:
    found = []
    for name in study.inputs:
        column = study.table[name]
        old, new = column.values.iloc[split.pool], column.values.iloc[split.test]
        if column.kind == "category":
            found += _unseen(name, old, new)
        if seen := _drift(column, old, new):
            advice = "Check that the column still means the same, or run again on recent data."
            found.append(Finding("drift", "warning", seen, _WHY, advice, name))
    return tuple(found)


def _unseen(name: str, old: pd.Series, new: pd.Series) -> list[Finding]:
    strange = new[new.notna() & ~new.isin(old.unique())]
    if strange.empty:
        return []
    seen = (
        f"Column {quote(name)} has values that training never saw, in "
        f"{pluralise(len(strange), 'row')}: {join_words(map(quote, strange.unique()))}."
    )
    return [Finding("unseen_categories", "warning", seen, _WHY, "Check their spelling.", name)]


def _drift(column: Column, old: pd.Series, new: pd.Series) -> str:
    """What has changed by more than both DRIFT and chance, if anything."""

    def stands_out(gap: float) -> bool:
        return gap > max(DRIFT, _CHANCE * np.sqrt(1 / len(old) + 1 / len(new)))

    name = f"Column {quote(column.name)}"
    before, now = old.isna().mean(), new.isna().mean()
    if stands_out(abs(now - before)):
        return f"{name} is missing in {now:.0%} of the new rows, against {before:.0%} in training."
    old, new = old.dropna(), new.dropna()
    if old.empty or new.empty or column.kind == "text":
        return ""
    if column.kind == "category":
        was, now_is = old.value_counts(normalize=True), new.value_counts(normalize=True)
        change = now_is.sub(was, fill_value=0).abs()
        value = change.idxmax()
        if not stands_out(change.max()):
            return ""
        return (
            f"{name} is {quote(value)} in {now_is[value]:.0%} of the new rows, against "
            f"{was[value]:.0%} in training."
        )
    a, b = np.sort(old.to_numpy()), np.sort(new.to_numpy())
    both = np.r_[a, b]
    below = np.searchsorted(a, both, "right") / len(a) - np.searchsorted(b, both, "right") / len(b)
    if not stands_out(np.abs(below).max()):
        return ""
    return f"{name} has shifted: mostly {_span(new)} in the new rows, and {_span(old)} in training."


def _span(values: pd.Series) -> str:
    ends = values.quantile([0.1, 0.9], interpolation="nearest")
    words = (f"{e:%Y-%m-%d}" if isinstance(e, pd.Timestamp) else f"{e:,.6g}" for e in ends)
    return " to ".join(dict.fromkeys(words))
